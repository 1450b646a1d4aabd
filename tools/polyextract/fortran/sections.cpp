#include "fortran/sections.hpp"

#include "fortran/resolve.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// A declared bound, if it still has its value and its meaning in the region.
std::optional<Term> steadyBound(Excerpt& excerpt, const Entity& array, const Term& bound) {
  const auto isSteady = [&](const Term& term) {
    if (term.is(Term::Kind::Missing) || term.is(Term::Kind::Other)) return false;
    if (!term.is(Term::Kind::Part)) return !term.is(Term::Kind::Designator) || term.isName();
    const Entity* entity = meaningOf(*array.scope, term.text).entity;
    return entity != nullptr && entity == meaningOf(excerpt.scope(), term.text).entity &&
           (entity->role == Entity::Role::Constant ||
            (entity->isIntentIn && !entity->isPointer && !entity->isTarget));
  };
  const bool mayHideMacros = !excerpt.file.macros.empty() && !bound.is(Term::Kind::Literal, "1");
  if (mayHideMacros || anyTerm(bound, std::not_fn(isSteady))) return std::nullopt;
  return resolved(bound, excerpt.scope(), excerpt);
}

class Scalariser {
public:
  Scalariser(Evaluator& evaluator, Drafts& drafts, const Node& assignment)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), drafts_(drafts),
        target_(explicitly(assignment.terms[0])), value_(explicitly(assignment.terms[1])),
        offset_(assignment.offset) {
    const Term& last = assignment.terms[0].operands.back();
    if (last.entity->isAllocatable && !last.hasList && value_.rank > 0) assumeSameShape();
  }

  Block run() {
    if (std::ranges::any_of(target_.operands,
                            [this](const Term& part) { return mayReadTarget(part); }))
      throw Refusal{offset_, "the subscripts of this section depend on the array itself"};
    std::vector<Term> counters;
    for (const Term* range : rangesOf(target_)) {
      const Term& counter = counters.emplace_back(excerpt_.newVariable(
          std::string(1, static_cast<char>('i' + counters.size())), wideInteger(), offset_));
      const bool isDense = (*range)[2].is(Term::Kind::Missing);
      steps_.push_back(isDense ? binaryTerm("-", counter, (*range)[0]) : counter);
      Term last = isDense ? (*range)[1] : binaryTerm("-", lengthOf(*range), integerTerm(1));
      loops_.push_back(
          loopNode(counter, isDense ? (*range)[0] : integerTerm(0), std::move(last), {}));
    }
    if (!mayReadTarget(value_)) return {nest(elementOf(target_), elementOf(value_))};
    Term buffer =
        excerpt_.newVariable(target_.operands.back().text + "_new", target_.type, offset_);
    drafts_.locals[buffer[0].entity] = count(evaluator_.state.counters);
    buffer.operands[0].operands = counters;
    buffer.operands[0].hasList = true;
    return {nest(buffer, elementOf(value_)), nest(elementOf(target_), buffer)};
  }

private:
  /// `term` with a Range that has both bounds for each dimension of each array.
  Term explicitly(Term term) {
    if (term.rank == 0) return term;
    if (!term.is(Term::Kind::Designator)) {
      for (Term& operand : term.operands) operand = explicitly(std::move(operand));
      return term;
    }
    const auto part = std::ranges::find_if(term.operands, &Term::rank);
    Term array = term;
    array.operands.resize(part - term.operands.begin() + 1);
    array.operands.back().hasList = false;
    array.operands.back().operands.clear();
    Term all = termOf(Term::Kind::Range, "", term.offset, std::vector<Term>(3));
    all.rank = 1;
    if (!std::exchange(part->hasList, true)) part->operands.assign(part->rank, all);
    for (int d = 0; d < count(part->operands); ++d) {
      Term& subscript = part->operands[d];
      if (!subscript.is(Term::Kind::Range)) {
        subscript = explicitly(std::move(subscript));
        continue;
      }
      const bool isOpen = part->entity->isAssumedSize() && d + 1 == part->entity->rank();
      if (isOpen && subscript[1].is(Term::Kind::Missing))
        throw Fault{term.offset, "the size of " + shown(part->spelt) + " is not known"};
      auto [lower, upper] = boundsOf(excerpt_, array, d);
      // LBOUND of an empty array is 1, whatever bound the user's other one was meant for.
      if (subscript[0].is(Term::Kind::Missing) != subscript[1].is(Term::Kind::Missing) && !isOpen &&
          lower.is(Term::Kind::Inquiry) && evaluator_.value(lower) != Polynomial(Int(1)))
        assumeNonNegative(binaryTerm("-", upper, lower));
      if (subscript[0].is(Term::Kind::Missing)) subscript.operands[0] = std::move(lower);
      if (subscript[1].is(Term::Kind::Missing)) subscript.operands[1] = std::move(upper);
    }
    return term;
  }

  /// One Range for each dimension of `term`.
  static std::vector<const Term*> rangesOf(const Term& term) {
    if (term.is(Term::Kind::Range)) return {&term};
    std::vector<const Term*> ranges;
    for (const Term& operand : term.operands)
      if (operand.rank > 0 && (ranges.empty() || term.is(Term::Kind::Part)))
        append(ranges, rangesOf(operand));
    return ranges;
  }

  /// Negative if it is empty.
  static Term lengthOf(const Term& range) {
    const Term span = binaryTerm("-", range[1], range[0]);
    if (range[2].is(Term::Kind::Missing)) return binaryTerm("+", span, integerTerm(1));
    return binaryTerm("/", binaryTerm("+", span, range[2]), range[2]);
  }

  void assumeNonNegative(const Term& term) {
    const std::optional<Polynomial> value = evaluator_.value(term);
    if (!value || !evaluator_.assumptions.assume({{*value}}, evaluator_.state.domain))
      throw Refusal{term.offset, "this assignment depends on a shape that may change"};
  }

  /// Otherwise the assignment would allocate its target anew.
  void assumeSameShape() {
    const std::vector<const Term*> own = rangesOf(target_);
    const std::vector<const Term*> given = rangesOf(value_);
    for (int d = 0; d < count(own); ++d) {
      assumeNonNegative(binaryTerm("-", lengthOf(*own[d]), lengthOf(*given[d])));
      assumeNonNegative(binaryTerm("-", lengthOf(*given[d]), lengthOf(*own[d])));
    }
  }

  /// Whether all that `a` selects is below all that `b` does.
  bool isBelow(const Term& a, const Term& b) {
    const auto end = [this](const Term& subscript, int side) {
      const bool isDense = subscript.is(Term::Kind::Range) && subscript[2].is(Term::Kind::Missing);
      return evaluator_.value(isDense ? subscript[side] : subscript);
    };
    const std::optional<Polynomial> high = end(a, 1);
    const std::optional<Polynomial> low = end(b, 0);
    return high && low &&
           evaluator_.symbols.provesNonNegative(*low - *high - 1, evaluator_.state.domain);
  }

  /// Whether `term` may read an element of the target other than the one that is being set.
  bool mayReadTarget(const Term& term) {
    if (term.is(Term::Kind::Inquiry)) return false;
    if (std::ranges::any_of(term.operands, [this](const Term& x) { return mayReadTarget(x); }))
      return true;
    if (!term.is(Term::Kind::Designator) || pathOf(term) != pathOf(target_)) return false;
    const std::vector<const Term*> read = subscriptsOf(term);
    const std::vector<const Term*> set = subscriptsOf(target_);
    bool isSame = true;
    for (int d = 0; d < count(set); ++d) {
      if (isBelow(*read[d], *set[d]) || isBelow(*set[d], *read[d])) return false;
      isSame = isSame && lowerCase(textOf(*read[d])) == lowerCase(textOf(*set[d]));
    }
    return !isSame;
  }

  /// The element of `term` at the counters. Its dimensions are those from `first` on.
  [[nodiscard]] Term elementOf(Term term, int first = 0) const {
    if (term.rank == 0) return term;
    if (term.is(Term::Kind::Range))
      return binaryTerm("+", term[0],
                        term[2].is(Term::Kind::Missing) ? steps_[first]
                                                        : binaryTerm("*", steps_[first], term[2]));
    for (Term& operand : term.operands) {
      const int rank = operand.rank;
      operand = elementOf(std::move(operand), first);
      if (term.is(Term::Kind::Part)) first += rank;
    }
    term.rank = 0;
    return term;
  }

  [[nodiscard]] Node nest(Term target, Term value) const {
    Node node = assignmentNode(std::move(target), std::move(value), offset_);
    for (Node loop : loops_) {
      loop.blocks[0].push_back(std::move(node));
      node = std::move(loop);
    }
    return node;
  }

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  Drafts& drafts_;
  const Term target_;
  const Term value_;
  const int offset_;
  /// For each dimension, a loop without a body, and the number of its iteration from 0.
  Block loops_;
  std::vector<Term> steps_;
};

} // namespace

Block loopsFor(Evaluator& evaluator, Drafts& drafts, const Node& assignment) {
  return Scalariser(evaluator, drafts, assignment).run();
}

std::pair<Term, Term> boundsOf(Excerpt& excerpt, const Term& array, int dimension) {
  const Entity& entity = *array.operands.back().entity;
  const Term& bounds = entity.bounds[dimension];
  const bool isRange = bounds.is(Term::Kind::Range);
  const std::optional<Term> lower =
      isRange ? steadyBound(excerpt, entity, bounds[0]) : integerTerm(1);
  const std::optional<Term> upper = steadyBound(excerpt, entity, isRange ? bounds[1] : bounds);
  if (lower && upper) return {*lower, *upper};
  return {inquiryTerm("lbound", array, dimension), inquiryTerm("ubound", array, dimension)};
}

Node loopNode(Term counter, Term first, Term last, Block body) {
  const int offset = counter.offset;
  return {.kind = Node::Kind::Do,
          .offset = offset,
          .terms = {std::move(counter), std::move(first), std::move(last), integerTerm(1)},
          .blocks = {std::move(body)},
          .isConcurrent = true};
}

} // namespace polyloom::fortran
