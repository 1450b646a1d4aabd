#include "extract/scalariser.hpp"

#include "support/text.hpp"

namespace polyloom::extract {

Tree ElementLoops::around(std::vector<Tree> body) const {
  const int begin = body.back().begin;
  Tree node = blockTree(std::move(body), begin);
  for (Tree loop : heads) {
    loop.operands.push_back(std::move(node));
    node = std::move(loop);
  }
  return node;
}

Tree Scalariser::withBounds(Tree node) {
  changeEachTree(node, [this](Tree& part) {
    if (isMatrixProduct(part))
      throw Refusal{part.begin, "'matmul' in a reduction, a WHERE or a FORALL", Reason::Construct};
    if (part.returnsArray()) throw excerpt.calls.refusalOf(part);
    if (!part.is(Kind::Element) || !part[1].is(Kind::Range)) return;
    std::vector<Tree>& ends = part.operands[1].operands;
    auto [lower, upper] = excerpt.boundsOf(wholeArrayOf(part), part.type.rank());
    // LBOUND of an empty array is 1, whatever bound the user's other one was meant for.
    if (ends[0].is(Kind::Empty) != ends[1].is(Kind::Empty) && !part[0].type.shape->isOpen &&
        lower.isInquiry() && evaluator.assumed(lower) != Polynomial(Int(1)))
      assumeAtMost(lower, upper);
    if (ends[0].is(Kind::Empty)) ends[0] = std::move(lower);
    if (ends[1].is(Kind::Empty)) ends[1] = std::move(upper);
  });
  return node;
}

Tree Scalariser::prepared(Tree node, std::vector<Tree>& before) {
  node = withBounds(std::move(node));
  changeEachTree(node, [&](Tree& part) {
    if (!part.is(Kind::ArrayCall)) return;
    if (part.function == ArrayFunction::Construct) {
      part = stored("list", part.operands, before);
    } else if (part.function == ArrayFunction::Spread) {
      if (!part[0].isPlace() && rankOf(part[0]) > 0) part.operands[0] = savedArray(part[0], before);
    } else if (rankOf(part[0]) == 0) {
      // An elemental function that ignores its array has been inlined.
      throw Refusal{offset, "the shape of the argument of " + shown(part.text) + " is not known"};
    } else if (rankOf(part) == 0) {
      part = reduced(*this, part, {}, before)[0];
    } else if (isReduction(part.function) && !part.value) {
      part = stored("places", reduced(*this, part, {}, before), before);
    }
  });
  return node;
}

/// A new array of rank 1 with these elements.
Tree Scalariser::stored(const std::string& name, Run values, std::vector<Tree>& before) {
  const Tree array = newVariable(name, {values[0].type.number}, 1, before);
  for (int k = 0; k < count(values); ++k)
    before.push_back(assignment(elementTree(array, build.number(k)), values[k]));
  return elementTree(array, rangeTree(build.number(0), build.number(count(values) - 1)));
}

Tree Scalariser::savedArray(const Tree& value, std::vector<Tree>& before) {
  Tree section = elementTree(newVariable("values", {value.type.number}, rankOf(value), before),
                             denseRanges(rangesOf(value)));
  before.push_back(assignment(section, value));
  return section;
}

std::vector<Tree> Scalariser::rangesOf(const Tree& node) const {
  if (rankOf(node) == 0) return {};
  if (node.is(Kind::Range)) return {node};
  if (node.is(Kind::Element)) {
    std::vector<Tree> ranges = rangesOf(node[1]);
    append(ranges, rangesOf(node[0]));
    return ranges;
  }
  if (!node.is(Kind::ArrayCall)) return rangesOf(*std::ranges::find_if(node.operands, rankOf));
  std::vector<Tree> ranges = rangesOf(node[0]);
  const auto along = ranges.begin() + node.value.value_or(0).small();
  if (isReduction(node.function)) ranges.erase(along);
  if (node.function == ArrayFunction::Transpose) std::ranges::reverse(ranges);
  if (node.function == ArrayFunction::Spread)
    ranges.insert(along, rangeTree(build.number(1), node[1]));
  return ranges;
}

std::vector<Tree> Scalariser::denseRanges(std::vector<Tree> ranges) const {
  for (Tree& range : ranges)
    if (!range[2].is(Kind::Empty))
      range = rangeTree(build.number(0),
                        build.arithmetic(build.lengthOf(range), Op::Subtract, build.number(1)));
  return ranges;
}

ElementLoops Scalariser::loopsOver(const std::vector<Tree>& ranges, int firstDimension) {
  ElementLoops loops;
  for (const Tree& range : denseRanges(ranges)) {
    const char letter = static_cast<char>('i' + firstDimension + count(loops.heads));
    const Variable* counter = excerpt.newVariable({letter}, {wideType(build.language)});
    loops.counters.push_back(variableTree(counter, offset));
    loops.steps.push_back(build.arithmetic(loops.counters.back(), Op::Subtract, range[0]));
    loops.heads.push_back(statementTree(Kind::Count, declarationTree(counter, {}, offset), range[0],
                                        range[1], build.number(1)));
  }
  return loops;
}

Tree Scalariser::elementOf(Tree node, Run steps, std::vector<Tree>& before) {
  if (rankOf(node) == 0) return node;
  if (node.is(Kind::ArrayCall)) return elementOfCall(node, {steps.begin(), steps.end()}, before);
  if (node.is(Kind::Range))
    return build.arithmetic(
        node[0], Op::Add,
        node[2].is(Kind::Empty) ? steps[0] : build.arithmetic(steps[0], Op::Multiply, node[2]));
  const int inSubscript = node.is(Kind::Element) ? rankOf(node[1]) : 0;
  for (int k = 0; k < count(node.operands); ++k)
    node.operands[k] =
        elementOf(std::move(node.operands[k]), steps.subspan(k == 0 ? inSubscript : 0), before);
  return node;
}

Tree Scalariser::elementOfCall(const Tree& call, std::vector<Tree> steps,
                               std::vector<Tree>& before) {
  if (isReduction(call.function)) return reduced(*this, call, steps, before)[0];
  if (call.function == ArrayFunction::Transpose)
    std::ranges::reverse(steps);
  else if (call.function == ArrayFunction::Spread)
    steps.erase(steps.begin() + call.value->small());
  else
    return shiftedElement(call, std::move(steps), before);
  return build.sealed(elementOf(call[0], steps, before));
}

/// Each end has a statement of its own, so that the loops can be cut and the rest is contiguous.
///
///     cshift(a, 1)   =>   if (i + 1 > n) then; x = a(i + 1 - n); else; x = a(i + 1); end if
Tree Scalariser::shiftedElement(const Tree& call, std::vector<Tree> steps,
                                std::vector<Tree>& before) {
  const auto along = call.value.value_or(0).small();
  const bool rotates = call.function == ArrayFunction::Rotate;
  const Tree& shift = call[1];
  const Tree length = build.lengthOf(rangesOf(call)[along]);
  const Tree moved = build.arithmetic(steps[along], Op::Add, shift);
  Tree result = newVariable("shifted", call.type, 0, before);
  const auto copyFrom = [&](Tree step) {
    std::vector<Tree> statements;
    steps[along] = std::move(step);
    statements.push_back(assignment(result, elementOf(call[0], steps, statements)));
    return statements;
  };
  std::vector<Tree> cases = copyFrom(moved);
  const auto addEnd = [&](Tree isBeyond, const Tree& distance, Op back) {
    if (rotates) assumeAtMost(distance, length);
    cases = {choice(std::move(isBeyond),
                    rotates ? copyFrom(build.arithmetic(moved, back, length))
                            : std::vector{assignment(result, call[2])},
                    std::move(cases))};
  };
  const std::optional<Polynomial> amount = evaluator.assumed(shift);
  const int sign = amount && amount->isConstant() ? amount->constant().sign() : 0;
  if (sign >= 0) addEnd(build.test(moved, Op::GreaterEqual, length), shift, Op::Subtract);
  if (sign <= 0)
    addEnd(build.test(moved, Op::Less, build.number(0)),
           build.arithmetic(build.number(0), Op::Subtract, shift), Op::Add);
  append(before, std::move(cases));
  return result;
}

Tree Scalariser::newVariable(const std::string& name, const DataType& type, int rank,
                             std::vector<Tree>& before) {
  const Variable* variable = excerpt.newVariable(name, excerpt.arrayOf(type, rank));
  before.push_back(declarationTree(variable, {}, offset));
  return variableTree(variable, offset);
}

Tree Scalariser::assignment(Tree target, Tree value) const {
  Tree node = assignmentTree(std::move(target), std::move(value));
  node.begin = offset;
  return node;
}

Tree Scalariser::choice(Tree condition, std::vector<Tree> taken, std::vector<Tree> other) const {
  Tree node = statementTree(Kind::If, std::move(condition), blockTree(std::move(taken), offset));
  if (!other.empty()) node.operands.push_back(blockTree(std::move(other), offset));
  node.begin = offset;
  return node;
}

void Scalariser::assumeAtMost(const Tree& a, const Tree& b) {
  if (!evaluator.assumeNonNegative(build.arithmetic(b, Op::Subtract, a)))
    throw Refusal{offset, "this assignment depends on a shape or a shift that may change",
                  Reason::ChangedValue};
}

void Scalariser::assumeConformance(const Tree& node, const std::vector<Tree>& ranges) {
  if (!node.isExpression() || rankOf(node) != count(ranges)) return;
  if (!node.isPlace() && !node.is(Kind::ArrayCall)) {
    for (const Tree& operand : node.operands) assumeConformance(operand, ranges);
    return;
  }
  const std::vector<Tree> own = rangesOf(node);
  for (int d = 0; d < count(own); ++d) {
    const Tree gap =
        build.arithmetic(build.lengthOf(own[d]), Op::Subtract, build.lengthOf(ranges[d]));
    if (findTree(gap, std::mem_fn(&Tree::isInquiry)) == nullptr) continue;
    const std::optional<Polynomial> value = evaluator.assumed(gap);
    const auto isOther = [this](int v) {
      return evaluator.symbols[v].kind != Symbol::Kind::Parameter;
    };
    if (value && value->degree() == 1 && !evaluator.symbols.anyPart(*value, isOther))
      evaluator.assumptions.assume({{*value}, {-*value}}, always());
  }
}

} // namespace polyloom::extract
