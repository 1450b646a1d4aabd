#include "extract/sections.hpp"

namespace polyloom::extract {
namespace {

/// One Range for each dimension of the expression `node`.
std::vector<const Tree*> rangesOf(const Tree& node) {
  if (node.is(Kind::Range)) return {&node};
  if (node.is(Kind::Element)) {
    std::vector<const Tree*> ranges = rangesOf(node[1]);
    append(ranges, rangesOf(node[0]));
    return ranges;
  }
  for (const Tree& operand : node.operands)
    if (!node.isInquiry() && rankOf(operand) > 0) return rangesOf(operand);
  return {};
}

/// The subscripts of a place, also those before a member.
std::vector<const Tree*> allSubscriptsOf(const Tree& place) {
  if (place.is(Kind::Variable)) return {};
  std::vector<const Tree*> subscripts = allSubscriptsOf(place[0]);
  if (place.is(Kind::Element)) subscripts.push_back(&place[1]);
  return subscripts;
}

class Scalariser {
public:
  Scalariser(Evaluator& evaluator, const Tree& assignment)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), build_(excerpt_.build),
        offset_(assignment.begin), target_(withBounds(assignment[0])),
        value_(withBounds(assignment[1])) {
    if (assignment.mayAllocate && rankOf(value_) > 0) assumeSameShape();
  }

  Tree run() {
    for (const Tree* subscript : allSubscriptsOf(target_))
      if (mayReadTarget(*subscript))
        throw Refusal{offset_, "the subscripts of this section depend on the array itself"};
    std::vector<Tree> counters;
    for (const Tree* range : rangesOf(target_)) counters.push_back(addLoop(*range));
    if (!mayReadTarget(value_)) return nest(elementOf(target_), elementOf(value_));
    const Variable* buffer = excerpt_.newVariable(pathOf(target_).back()->name + "_new",
                                                  excerpt_.arrayOf(target_.type, count(counters)));
    const Tree element = elementTree(variableTree(buffer, offset_), counters);
    return blockTree({declarationTree(buffer, {}, offset_), nest(element, elementOf(value_)),
                      nest(elementOf(target_), element)},
                     offset_);
  }

private:
  /// `node` with both ends in each Range.
  Tree withBounds(Tree node) {
    changeEachTree(node, [this](Tree& part) {
      if (!part.is(Kind::Element) || !part[1].is(Kind::Range)) return;
      std::vector<Tree>& ends = part.operands[1].operands;
      auto [lower, upper] = excerpt_.boundsOf(wholeArrayOf(part), part.type.rank());
      // LBOUND of an empty array is 1, whatever bound the user's other one was meant for.
      if (ends[0].is(Kind::Empty) != ends[1].is(Kind::Empty) && !part[0].type.shape->isOpen &&
          lower.isInquiry() && evaluator_.assumed(lower) != Polynomial(Int(1)))
        assumeAtMost(lower, upper);
      if (ends[0].is(Kind::Empty)) ends[0] = std::move(lower);
      if (ends[1].is(Kind::Empty)) ends[1] = std::move(upper);
    });
    return node;
  }

  void assumeAtMost(const Tree& a, const Tree& b) {
    if (!evaluator_.assumeNonNegative(build_.arithmetic(b, Op::Subtract, a)))
      throw Refusal{offset_, "this assignment depends on a shape that may change",
                    Reason::ChangedValue};
  }

  /// Otherwise the assignment would allocate its target anew.
  void assumeSameShape() {
    const std::vector<const Tree*> own = rangesOf(target_);
    const std::vector<const Tree*> given = rangesOf(value_);
    for (int d = 0; d < count(own); ++d) {
      assumeAtMost(build_.lengthOf(*given[d]), build_.lengthOf(*own[d]));
      assumeAtMost(build_.lengthOf(*own[d]), build_.lengthOf(*given[d]));
    }
  }

  /// Returns its counter, which is the target's subscript unless `range` has a stride.
  Tree addLoop(const Tree& range) {
    const Variable* variable = excerpt_.newVariable(
        std::string(1, static_cast<char>('i' + loops_.size())), {wideType(build_.language)});
    Tree counter = variableTree(variable, offset_);
    const bool isDense = range[2].is(Kind::Empty);
    steps_.push_back(isDense ? build_.arithmetic(counter, Op::Subtract, range[0]) : counter);
    loops_.push_back(statementTree(
        Kind::Count, declarationTree(variable, {}, offset_), isDense ? range[0] : build_.number(0),
        isDense ? range[1]
                : build_.arithmetic(build_.lengthOf(range), Op::Subtract, build_.number(1)),
        build_.number(1)));
    return counter;
  }

  /// Whether all that the subscript `a` selects is below all that `b` does.
  bool isBelow(const Tree& a, const Tree& b) {
    const auto end = [this](const Tree& subscript, int side) {
      const bool isDense = subscript.is(Kind::Range) && subscript[2].is(Kind::Empty);
      const Tree& value = isDense ? subscript[side] : subscript;
      return rankOf(value) > 0 ? std::nullopt : evaluator_.assumed(value);
    };
    const std::optional<Polynomial> high = end(a, 1);
    const std::optional<Polynomial> low = end(b, 0);
    return high && low &&
           evaluator_.symbols.provesNonNegative(*low - *high - 1, evaluator_.state.domain);
  }

  /// Whether `node` may read an element of the target other than the one that is being set.
  bool mayReadTarget(const Tree& node) {
    if (node.isInquiry()) return false;
    const auto isTarget = [this](const Tree* place) { return pathOf(*place) == pathOf(target_); };
    if (std::ranges::any_of(node.operands, [this](const Tree& x) { return mayReadTarget(x); }) ||
        (node.callee != nullptr &&
         std::ranges::any_of(excerpt_.calls.effectsOf(node).reads, isTarget)))
      return true;
    if (!node.isPlace() || !node.type.isNumber() || !isTarget(&node)) return false;
    const std::vector<const Tree*> read = allSubscriptsOf(node);
    const std::vector<const Tree*> set = allSubscriptsOf(target_);
    bool isSame = true;
    for (int d = 0; d < count(set); ++d) {
      if (isBelow(*read[d], *set[d]) || isBelow(*set[d], *read[d])) return false;
      isSame = isSame && isSameTree(*read[d], *set[d]);
    }
    return !isSame;
  }

  /// The element of `node` at the counters. Its dimensions are those from `first` on.
  [[nodiscard]] Tree elementOf(Tree node, int first = 0) const {
    if (node.is(Kind::Range))
      return build_.arithmetic(node[0], Op::Add,
                               node[2].is(Kind::Empty)
                                   ? steps_[first]
                                   : build_.arithmetic(steps_[first], Op::Multiply, node[2]));
    const int inSubscript = node.is(Kind::Element) ? rankOf(node[1]) : 0;
    for (int k = 0; k < count(node.operands); ++k)
      node.operands[k] = elementOf(std::move(node.operands[k]), first + (k == 0 ? inSubscript : 0));
    return node;
  }

  [[nodiscard]] Tree nest(Tree target, Tree value) const {
    Tree node = assignmentTree(std::move(target), std::move(value));
    node.begin = offset_;
    for (Tree loop : loops_) {
      loop.operands.push_back(std::move(node));
      node = std::move(loop);
    }
    return node;
  }

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  const Builder& build_;
  const int offset_;
  const Tree target_;
  const Tree value_;
  /// For each dimension, a loop without a body, and the number of its iteration from 0.
  std::vector<Tree> loops_;
  std::vector<Tree> steps_;
};

} // namespace

Tree loopsFor(Evaluator& evaluator, const Tree& assignment) {
  return Scalariser(evaluator, assignment).run();
}

} // namespace polyloom::extract
