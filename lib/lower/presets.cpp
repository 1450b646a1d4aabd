#include "lower/outlining.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t coverBudget = 200'000;

} // namespace

bool isCoveredInParts(const Set& points, const Region& region) {
  try {
    Budget budget(coverBudget);
    const Set sizes = points.projected(region.parameterCount());
    const auto covers = [&](const Set& some) { return region.context.isSubsetOf(some, budget); };
    return covers(sizes) && std::ranges::none_of(sizes.pieces(), covers);
  } catch (const OutOfBudget&) {
    return false;
  }
}

Outline afterPresets(Outline code, const Region& region, const Dependences& dependences) {
  std::map<int, Set> stored;
  for (const Temporary& temporary : dependences.temporaries)
    stored.emplace(temporary.array, Set(region.parameterCount()))
        .first->second.unite(temporary.lastValues.projected(region.parameterCount()));
  Outline all;
  for (const auto& [a, sizes] : stored) {
    const Array& array = region.arrays[a];
    const bool isNumber = array.type.isInteger() || array.type.kind == Type::Kind::Real;
    if (array.rank > 0 || array.reach != Array::Reach::Hidden || !isNumber ||
        !isCoveredInParts(sizes, region))
      continue;
    const Expr zero{.kind = Expr::Kind::Constant, .type = array.type, .text = "0"};
    all.children.push_back(Outline::leaf(Polyhedron(region.parameterCount()),
                                         {assignment(element(a, array.type, {}), zero)}));
  }
  all.children.push_back(std::move(code));
  return all;
}

} // namespace polyloom
