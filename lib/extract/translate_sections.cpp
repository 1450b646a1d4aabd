// An assignment with a MATMUL stays one statement on sections, since the order of its sums is the
// library's or the compiler's own. Its accesses are the boxes around those sections.

#include "extract/scalariser.hpp"
#include "extract/translator.hpp"
#include "model/cost.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

Expr spelt(std::string text, const Type& type, std::vector<Expr> operands) {
  return {.kind = Expr::Kind::Call,
          .type = type,
          .text = std::move(text),
          .operands = std::move(operands)};
}

/// A section of the array that has as many elements as dimension `d` of `node`, or null.
const Tree* rangeFor(const Tree& node, int d) {
  if (node.is(Kind::Element)) {
    if (!node[1].is(Kind::Range)) return rangeFor(node[0], d);
    return d == 0 ? &node[1] : rangeFor(node[0], d - 1);
  }
  if (node.function == ArrayFunction::Transpose) return rangeFor(node[0], 1 - d);
  if (node.returnsArray())
    return d == 0 && rankOf(node[0]) == 2 ? rangeFor(node[0], 0) : rangeFor(node[1], 1);
  return rangeFor(*std::ranges::find_if(node.operands, rankOf), d);
}

} // namespace

Expr Translator::wholeAssignment(const Tree& node) {
  Scalariser bounds(evaluator_, node.begin);
  Expr target = wholeValue(node[0], node);
  Reference& store = draft_.references.back();
  store.write = Access::Write::May;
  Expr value = wholeValue(node[1], node);
  // Otherwise the assignment would allocate its target anew.
  Tree bounded = node;
  changeEachTree(bounded, [&](Tree& part) {
    if (part.is(Kind::Element) && part.type.isNumber()) part = bounds.withBounds(part);
  });
  for (int d = 0; node.mayAllocate && d < rankOf(node[0]); ++d) {
    const Tree own = excerpt_.build.lengthOf(*rangeFor(bounded[0], d));
    const Tree given = excerpt_.build.lengthOf(*rangeFor(bounded[1], d));
    bounds.assumeAtMost(own, given);
    bounds.assumeAtMost(given, own);
  }
  evaluator_.forget(node);
  std::erase_if(assigned_, [&](const Place& place) { return place.root == ownerOf(node[0]); });
  return spelt(std::string(sectionAssignment), {}, {std::move(target), std::move(value)});
}

Expr Translator::wholeValue(const Tree& node, const Tree& statement) {
  const bool isTranspose = node.function == ArrayFunction::Transpose;
  if (node.is(Kind::ArrayCall) && !isTranspose)
    throw Refusal{node.begin, "'matmul' in one statement with " + shown(node.text)};
  if (rankOf(node) == 0) return expression(node);
  if (node.isPlace()) return wholeSection(node, statement);
  if (node.callee != nullptr) throw excerpt_.calls.refusalOf(node);
  Expr result{.kind = exprKindOf(node),
              .type = node.type.number,
              .op = node.op,
              .intrinsic = isTranspose ? Intrinsic::Other : node.intrinsic,
              .text = node.text};
  for (const Tree& operand : node.operands)
    result.operands.push_back(wholeValue(operand, statement));
  return result;
}

/// The statement names the array itself, as a function would, so no copy may stand in for it.
Expr Translator::wholeSection(const Tree& node, const Tree& statement) {
  const Tree& array = wholeArrayOf(node);
  const auto isList = [](const Tree& subscript) {
    return !subscript.is(Kind::Range) && rankOf(subscript) > 0;
  };
  const std::vector<Tree> subscripts = subscriptsOf(node);
  if (!array.isArrayPlace() || holds(array, Kind::Element) || excerpt_.declares(ownerOf(array)) ||
      std::ranges::any_of(subscripts, isList))
    throw Refusal{statement.begin, "'matmul' on other than sections of the procedure's own arrays"};
  Place place = evaluator_.place(array);
  Expr result = spelt(evaluator_.textOf(place), node.type.number, {});
  Symbols& symbols = evaluator_.symbols;
  // The references of the subscripts point into these trees.
  const Tree bounded = Scalariser(evaluator_, statement.begin).withBounds(node);
  const std::vector<Tree>& ends =
      excerpt_.keep(blockTree(subscriptsOf(bounded), node.begin)).operands;
  for (int d = 0; d < count(ends); ++d) {
    if (!ends[d].is(Kind::Range)) {
      result.operands.push_back(expression(ends[d]));
    } else if (isSameTree(subscripts[d], rangeTree())) {
      result.operands.push_back(constantExpr(":", symbols.wide));
    } else {
      Expr& range =
          result.operands.emplace_back(spelt(std::string(sectionRange), symbols.wide, {}));
      for (const Tree& part : ends[d].operands)
        if (!part.is(Kind::Empty)) range.operands.push_back(expression(part));
    }
  }
  for (int d = count(ends) - 1; d >= 0; --d) {
    const bool isRange = ends[d].is(Kind::Range);
    Symbol any{.kind = Symbol::Kind::Unknown, .type = symbols.wide, .level = Symbols::unknownLevel};
    if (!isRange || ends[d][2].is(Kind::Empty)) {
      any.least = evaluator_.assumed(isRange ? ends[d][0] : ends[d]);
      any.greatest = evaluator_.assumed(isRange ? ends[d][1] : ends[d]);
    }
    if (!any.least || !any.greatest) any.least = any.greatest = std::nullopt;
    place.steps.push_back(
        {.kind = Step::Kind::Subscript,
         .index = !isRange && any.least ? *any.least : Polynomial::of(symbols.add(any)),
         .array = &dimensionOf(array, d)});
  }
  draft_.references.push_back({.place = std::move(place),
                               .type = node.type.number,
                               .offset = statement.begin,
                               .domain = state_.domain,
                               .reads = true,
                               .isInCall = true});
  return result;
}

} // namespace polyloom::extract
