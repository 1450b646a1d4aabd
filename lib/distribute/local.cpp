#include "distribute/cuts.hpp"
#include "distribute/traffic.hpp"
#include "lower/code.hpp"
#include "model/naming.hpp"
#include "model/parameters.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

/// The instances of a statement in the cut; nothing if those are all that it has.
std::optional<Set> narrowedDomain(const Cut& cut, int statement) {
  const Set& whole = cut.nest.region().statements[statement].domain;
  Set own(whole.dims());
  for (const Piece& piece : cut.nest.pieces())
    if (piece.statement == statement) own.addUnchecked(piece.domain);
  return own.pieces() == whole.pieces() ? std::nullopt : std::optional(own);
}

std::vector<Dependence> withinCut(const std::vector<Dependence>& all, const Cut& cut, int added) {
  const Region& region = cut.nest.region();
  std::vector<Dependence> kept;
  for (const Dependence& dependence : all) {
    Set pairs = dependence.pairs;
    if (const std::optional<Set> from = narrowedDomain(cut, dependence.source))
      pairs = pairs.intersected(*from);
    if (const std::optional<Set> to = narrowedDomain(cut, dependence.target))
      pairs = pairs.intersected(to->moved(pairs.dims(), targetPlaces(region, dependence)));
    pairs = afterInserting(pairs, region.parameterCount(), added);
    for (const Polyhedron& piece : pairs.pieces()) kept.emplace_back(dependence).pairs = piece;
  }
  return kept;
}

/// The nodes down to the cut without the Parts, and all below it.
Node treeThrough(const Cut& cut) {
  std::vector<Node> below = cut.nodes.back()->children;
  for (int n = count(cut.nodes) - 1; n > 0; --n) {
    Node node = *cut.nodes[n];
    if (node.kind == Node::Kind::Part ||
        (node.statement >= 0 && !contains(cut.nest.statements(), node.statement)))
      continue;
    node.children = std::move(below);
    below = {std::move(node)};
  }
  return {.children = std::move(below)};
}

} // namespace

std::vector<std::string> namesInUse(const Region& region) {
  std::vector<std::string> taken = region.reserved;
  append(taken, listOf(region.arrays, &Array::name));
  append(taken, listOf(region.parameters, &Parameter::name));
  for (const Statement& statement : region.statements)
    append(taken, listOf(statement.counters, &Counter::name));
  return listOf(taken, lowerCase);
}

std::vector<std::string> stepAndBlockNames(const Cut& cut) {
  std::vector<std::string> taken = namesInUse(cut.nest.region());
  std::vector<std::string> names;
  for (const Node* step : cut.steps()) names.push_back("this_" + lowerCase(step->name));
  append(names, {"first", "last", "their_first", "their_last"});
  for (std::string& name : names) taken.push_back(name = unusedName(name, taken));
  return names;
}

LocalWork localWork(const Dependences& dependences, const Plan& plan, const Cut& cut,
                    const Stage& stage) {
  const Region& region = cut.nest.region();
  std::vector<std::string> names = stepAndBlockNames(cut);
  names.resize(names.size() - 2);
  const int parameters = region.parameterCount();
  const int added = count(names);
  const auto more =
      listOf(names, [](const std::string& x) { return Parameter{x, x, indexType()}; });

  LocalWork work{withParameters(region, more), {}, plan};
  work.region.checks.clear();
  work.region.exits.clear();
  for (Statement& statement : work.region.statements)
    statement.domain = Set(statement.domain.dims());
  // Simplifying would hide from the scanner that these floors are those of the tile loops.
  for (const auto& [s, domain] : cut.nest.pieces()) {
    const std::vector<int> where = placesAfterInserting(domain.dims(), parameters, added);
    Polyhedron own = domain.moved(domain.dims() + added, where);
    own.add(inStepAndBlock(cut, stage, s, where, parameters));
    work.region.statements[s].domain.addUnchecked(std::move(own));
  }

  work.dependences = {withinCut(dependences.memory, cut, added),
                      withinCut(dependences.values, cut, added), dependences.temporaries};
  for (Temporary& temporary : work.dependences.temporaries)
    temporary.lastValues = afterInserting(temporary.lastValues, parameters, added);
  work.plan.tree = treeThrough(cut);
  work.plan.leastWork = 0;
  changeValues(work.plan.tree, [&](int, Quasi& value) {
    value = value.renumbered(placesAfterInserting(value.size(), parameters, added));
  });
  return work;
}

} // namespace polyloom
