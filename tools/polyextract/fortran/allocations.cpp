#include "fortran/allocations.hpp"

#include "fortran/phrases.hpp"
#include "fortran/types.hpp"

namespace polyloom::fortran {
namespace {

/// The last Part of each object that an ALLOCATE in `line` names. An IF may stand before it.
std::vector<Term> allocatedIn(const Line& line) try {
  Phrases in(line);
  if (in.accept("if")) in.skipList();
  if (line.kind != Line::Kind::Statement || !in.accept("allocate") || !in.sees("(")) return {};
  std::vector<Term> objects;
  for (const Term& item : in.list())
    if (item.is(Term::Kind::Designator) && item.keyword.empty())
      objects.push_back(item.operands.back());
  return objects;
} catch (const Refusal&) {
  return {};
}

std::optional<Int> lowerBoundIn(const Term& bounds, const Scope& scope) {
  const bool isGiven = bounds.is(Term::Kind::Range) && !bounds[0].is(Term::Kind::Missing);
  return isGiven ? constantValue(bounds[0], scope) : 1;
}

bool startsAtOne(const std::vector<Term>& bounds, const Scope& scope) {
  return std::ranges::all_of(bounds, [&](const Term& x) { return lowerBoundIn(x, scope) == 1; });
}

} // namespace

std::optional<Int> likelyLowerBound(const Entity& array, int dimension) {
  if (!array.isAllocatable || array.isDummy) return std::nullopt;
  const Scope& scope = *array.scope;
  std::set<std::optional<Int>> found;
  // An assignment or a SOURCE= copies the bounds of another array.
  bool copiesBounds = false;
  bool allStartAtOne = std::ranges::all_of(
      scope.entities, [&](const auto& entry) { return startsAtOne(entry.second.bounds, scope); });
  for (const File& file : scope.library->files)
    for (const Line& line : file.lines) {
      copiesBounds = copiesBounds || line.text.starts_with(array.name + "=");
      for (const Term& object : allocatedIn(line)) {
        allStartAtOne = allStartAtOne && startsAtOne(object.operands, scope);
        if (object.text != array.name) continue;
        copiesBounds = copiesBounds || !object.hasList;
        if (count(object.operands) == array.rank())
          found.insert(lowerBoundIn(object[dimension], scope));
      }
    }
  if (found.empty() && copiesBounds && allStartAtOne) return 1;
  return count(found) == 1 ? *found.begin() : std::nullopt;
}

} // namespace polyloom::fortran
