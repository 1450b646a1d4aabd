// The names of an ASSOCIATE stand for their selectors.

#include "fortran/lower.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

bool isRange(const Term& term) {
  return term.is(Term::Kind::Range);
}

/// The subscript of an array for `subscript` of its section `range`, which counts from 1.
Tree subscriptWithin(const Tree& range, const Tree& first, const Tree& subscript) {
  const Builder build{Language::Fortran};
  const auto scaled = [&](Tree steps) {
    return range[2].is(Kind::Empty) ? steps
                                    : build.arithmetic(std::move(steps), Op::Multiply, range[2]);
  };
  const auto moved = [&](const Tree& own) {
    return build.arithmetic(first, Op::Add,
                            scaled(build.arithmetic(own, Op::Subtract, build.number(1))));
  };
  if (!subscript.is(Kind::Range)) return moved(subscript);
  return rangeTree(subscript[0].is(Kind::Empty) ? range[0] : moved(subscript[0]),
                   subscript[1].is(Kind::Empty) ? range[1] : moved(subscript[1]),
                   subscript[2].is(Kind::Empty) ? range[2] : scaled(subscript[2]));
}

} // namespace

Tree ExpressionLowering::associated(const Term& term, const Entity& name) {
  const auto refusal = [&term](const std::string& what, Reason reason = Reason::Construct) {
    return Refusal{term.offset, shown(term[0].spelt) + " is associated with " + what, reason};
  };
  const auto isHidden = [&](const Term& part) {
    if (!part.is(Term::Kind::Designator)) return false;
    const std::string& root = part[0].text;
    return meaningOf(*scope, root).entity != meaningOf(*name.scope->host, root).entity ||
           locals.contains(root);
  };
  if (anyTerm(name.value, isHidden)) throw refusal("a name that is hidden here");
  std::vector<Tree>* const statements = std::exchange(before, nullptr);
  Tree selector = anyValue(name.value);
  before = statements;
  changeEachTree(selector, [&term](Tree& part) { part.begin = term.offset; });
  // A pointer may have moved since the construct began.
  if (findTree(selector, hasPointer) != nullptr) throw refusal("a pointer", Reason::Pointer);
  if (!selector.isPlace() && (rankOf(selector) > 0 || callsUsers(selector)))
    throw refusal("an array expression or a call");
  if (term.isName() && rankOf(selector) == 0) return selector;
  if (rankOf(selector) == 0) {
    Term whole = name.value;
    whole.offset = term.offset;
    if (term[0].hasList) {
      whole.operands.back().hasList = true;
      whole.operands.back().operands = term[0].operands;
    }
    whole.operands.insert(whole.operands.end(), term.operands.begin() + 1, term.operands.end());
    Tree result = anyValue(whole);
    changeEachTree(result, [&term](Tree& part) { part.begin = term.offset; });
    return result;
  }
  const Tree& array = wholeArrayOf(selector);
  std::vector<Tree> subscripts = subscriptsOf(selector);
  if (count(term.operands) > 1 || rankOf(array) > 0 ||
      std::ranges::count(subscripts, Kind::Range, &Tree::kind) != rankOf(selector))
    throw refusal("a section of components, or one with a vector subscript");
  if (!term[0].hasList) return selector;
  if (count(term[0].operands) != rankOf(selector))
    throw Fault{term.offset, shown(term[0].spelt) + " has rank " +
                                 std::to_string(rankOf(selector)) + ", but " +
                                 counted(count(term[0].operands), "subscript")};
  auto given = term[0].operands.begin();
  for (int d = 0; d < count(subscripts); ++d) {
    const Tree range = subscripts[d];
    if (!range.is(Kind::Range)) continue;
    // With a stride, the last subscript of a section need not be one of its elements.
    if (isRange(*given) && !range[2].is(Kind::Empty) && (*given)[1].is(Term::Kind::Missing) &&
        !(*given)[2].is(Term::Kind::Missing))
      throw refusal("a section whose stride is changed again");
    const std::optional<Tree>& lower = dimensionOf(array, d).lower;
    const Tree first = !range[0].is(Kind::Empty) ? range[0]
                       : lower && lower->is(Kind::Literal)
                           ? *lower
                           : inquiryTree(Kind::LowerBound, wideType(Language::Fortran), array, d);
    subscripts[d] = subscriptWithin(range, first, subscript(*given++));
  }
  return elementTree(array, std::move(subscripts));
}

} // namespace polyloom::fortran
