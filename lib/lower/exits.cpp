#include "lower/exits.hpp"

#include "deps/order.hpp"
#include "lower/outlining.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t exitBudget = 20'000'000;

/// The ends of `exit` that no other end of a loop on the same variable follows. The order is that
/// of the loops around, and then that of the text.
Set lastEnds(const Region& region, const LoopExit& exit, Budget& budget) {
  const int parameters = region.parameterCount();
  const int dims = parameters + exit.depth();
  Set last = exit.domain;
  for (const LoopExit& other : region.exits) {
    if (other.variable != exit.variable) continue;
    const Set pairs =
        other.domain.moved(dims + other.depth(), parametersThen(region, dims, other.depth()))
            .intersected(exit.domain);
    for (int level = 0; level <= commonDepth(exit, other); ++level)
      if (const std::optional<Conjunction> before =
              runsBefore(exit, parameters, other, dims, level))
        last = last.minus(pairs.where(*before).projected(dims), budget).coalesced();
  }
  return last;
}

} // namespace

Outline exitValues(const Region& region) {
  Outline all;
  Budget budget(exitBudget);
  std::map<std::string, Set> stored;
  for (int e = 0; e < count(region.exits); ++e) {
    const LoopExit& exit = region.exits[e];
    Action action;
    Expr value = action.index(Affine::variable(region.parameterCount() + exit.depth() - 1));
    value.type = exit.type;
    action.body = assignment(element(e, exit.type, {}), std::move(value));
    const Set last = lastEnds(region, exit, budget);
    Set& sizes = stored.emplace(exit.variable, Set(region.parameterCount())).first->second;
    sizes.unite(last.projected(region.parameterCount()));
    const auto isSame = [&](const LoopExit& other) { return other.variable == exit.variable; };
    if (std::none_of(region.exits.begin() + e + 1, region.exits.end(), isSame) &&
        isCoveredInParts(sizes, region))
      all.children.insert(all.children.begin(), Outline::leaf(Polyhedron(region.parameterCount()),
                                                              {action.body, {constant(0)}}));
    for (const Polyhedron& piece : last.pieces())
      all.children.push_back(Outline::nest(std::vector<std::string>(exit.depth(), "last"),
                                           Outline::leaf(piece, action)));
  }
  return all;
}

} // namespace polyloom
