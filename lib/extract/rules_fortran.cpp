// In Fortran the standard keeps variables apart, and the checks of the Site do the rest. What is
// left is that the columns of one array follow one another.

#include "extract/rules.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

std::string textInFortran(const Place& place, const std::function<std::string(int)>& subscript) {
  std::string text = place.root->name;
  std::vector<std::string> list;
  for (int k = 0; k < count(place.steps); ++k) {
    if (!place.steps[k].isIndexed()) {
      text += "%" + place.steps[k].member->name;
      continue;
    }
    list.insert(list.begin(), subscript(k));
    if (!place.steps[k].array->target.isArray())
      text += "(" + join(std::exchange(list, {}), ", ") + ")";
  }
  return text;
}

/// Assumes that subscript `d` of `reference` stays within its bounds. False if nothing ensures it.
bool assumeInBounds(Evaluator& evaluator, const Reference& reference, int d) {
  const Polynomial& subscript = reference.place.steps.rbegin()[d].index;
  const auto [lower, upper] = evaluator.excerpt.boundsOf(wholeArrayOf(*reference.node), d);
  const std::optional<Value> least = evaluator.value(lower);
  const std::optional<Value> greatest = evaluator.value(upper);
  if (!least || !greatest) return !reference.node->mayOverrun;
  std::vector<Assumptions::Clause>& clauses = evaluator.assumptions.clauses;
  const std::size_t known = clauses.size();
  const bool isAbove =
      evaluator.assumptions.assume({{subscript - least->polynomial}}, reference.domain);
  const bool isBelow =
      evaluator.assumptions.assume({{greatest->polynomial - subscript}}, reference.domain);
  // A new clause says that the subscript fits or that its loops do not run. Where the array is
  // asked for its bounds, the first alone is as good a test, and shorter.
  const std::vector<int> bounds = (greatest->polynomial - least->polynomial).symbols();
  const auto isAboutBounds = [&bounds](const Polynomial& value) {
    return std::ranges::any_of(value.symbols(), [&bounds](int v) { return contains(bounds, v); });
  };
  for (Assumptions::Clause& clause : std::span(clauses).subspan(known))
    if (upper.isInquiry() && std::ranges::any_of(clause, isAboutBounds))
      std::erase_if(clause, std::not_fn(isAboutBounds));
  return isAbove && isBelow;
}

/// Old code runs through all of `a(n, m)` as `a(i, 1)`, so that other subscripts name the same
/// elements. The model takes them for different ones, which matters if the array is written.
void assumeInColumns(Evaluator& evaluator, const Reference& reference, bool isWritten) {
  const Tree& array = wholeArrayOf(*reference.node);
  const bool mayOverrun = reference.node->mayOverrun;
  if (!mayOverrun && (!isWritten || holds(array, Kind::Element))) return;
  for (int d = 0; d + 1 < array.type.rank(); ++d) {
    const Polynomial& subscript = reference.place.steps.rbegin()[d].index;
    const bool isAffine = evaluator.symbols.isKnown(subscript) &&
                          evaluator.symbols.piecesOf(subscript, reference.domain);
    if (isAffine ? !assumeInBounds(evaluator, reference, d) && (reference.isSure || mayOverrun)
                 : mayOverrun)
      throw Refusal{reference.offset, "subscript " + std::to_string(d + 1) + " of " +
                                          shown(reference.place.name()) +
                                          " runs out of its bounds"};
  }
}

void assumeLayoutInFortran(Assembly& assembly) {
  for (const Object& object : assembly.objects.all)
    for (const Reference* reference : object.references)
      if (!reference->isInCall && !assembly.drafts.locals.contains(object.place.root))
        assumeInColumns(assembly.evaluator, *reference, object.isWritten());
}

void describeInFortran(const Assembly& assembly, const Object& object, Array& array) {
  const Variable& root = *object.place.root;
  const bool isReached =
      std::ranges::any_of(object.references, &Reference::isInCall) ||
      (assembly.evaluator.excerpt.hasUnknownCall && (root.isShared || root.isAliased));
  array.reach = isReached ? Reach::Exclusive : Reach::Hidden;
  const Spelling spell(assembly.evaluator.symbols);
  array.element =
      textInFortran(object.place, [&](int k) { return object.subscriptText(k, spell); });
  // With a size, a subscript that is not known is taken to stay within its bounds.
  if (array.rank > 0) array.size = "sizeof(" + root.name + ")";
}

} // namespace

const Rules& rulesOfFortran() {
  static const Rules rules{
      .ignoresCase = true,
      .declaresAroundOriginal = true,
      .textOf = textInFortran,
      .rowExtent = [](Symbols&, const Object&, int) { return std::optional<Polynomial>(); },
      .assumeLayout = assumeLayoutInFortran,
      .describe = describeInFortran,
      .protectConstants = [](Assembly&) {}};
  return rules;
}

} // namespace polyloom::extract
