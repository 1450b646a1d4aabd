#include "tile/corners.hpp"

namespace polyloom {
namespace {

std::vector<Affine> boundsOfSum(const Site& site, const Core& core) {
  std::vector<Affine> bounds =
      site.statement(core.statement).domain.pieces()[0].system().inequalities;
  std::erase_if(bounds, [&](const Affine& row) { return !row.uses(core.sum); });
  return bounds;
}

/// The bounds of the sum, and those that follow from them. A tile that is no aligned square may lie
/// across a diagonal such as `j < i`; there `k < i`, which follows from `k < j`, is the tighter
/// bound.
std::vector<Affine> impliedBounds(const Site& site, const Core& core,
                                  const std::vector<Tiled>& tiles) {
  std::vector<Affine> bounds = boundsOfSum(site, core);
  if (tiles.size() != 2 || (tiles[0].size > 0 && tiles[0].size == tiles[1].size)) return bounds;
  const Polyhedron& domain = site.statement(core.statement).domain.pieces()[0];
  for (const Tiled& tiled : tiles) {
    std::vector<int> where = consecutive(0, domain.dims());
    where[site.counterOf(core.statement, tiled.row)] = -1;
    const Polyhedron shadow = domain.moved(domain.dims(), where).shadow();
    for (const Affine& row : shadow.system().inequalities)
      if (row.uses(core.sum)) addOnce(bounds, row);
  }
  return bounds;
}

/// The bounds of the sum that vary in the tile, each at the place where it is tightest.
Conjunction tightestBounds(const Site& site, const Core& core, const std::vector<Tiled>& tiles) {
  Conjunction condition;
  for (const Affine& bound : impliedBounds(site, core, tiles)) {
    Quasi tightest = bound;
    for (const Tiled& tiled : tiles) {
      const int counter = site.counterOf(core.statement, tiled.row);
      const Quasi& value = tiled.row.at(core.statement);
      const Int factor = bound[counter] * value.affine[counter];
      const Quasi first = tiled.size > 0 ? tiled.size * floorDiv(value, tiled.size) : tiled.origin;
      const Affine extent = tiled.extent + tiled.size;
      tightest = tightest + factor * ((factor.sign() < 0 ? first + extent - 1 : first) - value);
    }
    if (tightest != bound) condition.push_back({std::move(tightest)});
  }
  return condition;
}

/// A statement, or the bulk or one corner of a core. Atoms that depend on each other form one
/// phase.
struct Atom {
  int statement = 0;
  Conjunction condition;
  const Core* core = nullptr;
  bool isBulk = false;
};

std::vector<Atom> atomsOf(const Site& site, const std::vector<Core>& cores,
                          const std::vector<Tiled>& tiles) {
  std::vector<Atom> atoms;
  for (const int s : site.nest().statements()) {
    if (std::ranges::find(cores, s, &Core::statement) == cores.end()) atoms.push_back({s});
    for (const Core& core : cores) {
      if (core.statement != s) continue;
      const Conjunction bulk = tightestBounds(site, core, tiles);
      std::vector<Conjunction> conditions = negated(bulk);
      conditions.insert(conditions.begin(), bulk);
      for (const Conjunction& own : conditions) {
        atoms.push_back({s, core.condition, &core, own == bulk});
        append(atoms.back().condition, own);
      }
    }
  }
  return atoms;
}

} // namespace

bool hasCorner(const Site& site, const Core& core, const Values& row) {
  const int counter = site.counterOf(core.statement, row);
  return std::ranges::any_of(boundsOfSum(site, core),
                             [counter](const Affine& bound) { return bound.uses(counter); });
}

std::vector<Phase> cutCorners(const Site& site, const std::vector<Core>& cores,
                              const std::vector<Tiled>& tiles) {
  const std::vector<Atom> atoms = atomsOf(site, cores, tiles);
  auto members = listOf(atoms, [](const Atom& x) { return Members{{x.statement, x.condition}}; });
  Partition partition = site.nest().partition(members);

  std::vector<Phase> phases;
  std::vector<int> exhausted;
  for (std::vector<int> group : components(count(atoms), partition.edges)) {
    std::erase_if(group, [&](int a) { return partition.parts[a].pieces().empty(); });
    if (group.empty()) continue;
    Phase phase{
        {}, site.at(partition.parts[group[0]]), {}, group.size() == 1 && atoms[group[0]].isBulk};
    for (const int a : group) {
      const Atom& atom = atoms[a];
      // A Part has one conjunction for each statement. So a phase with several atoms of a statement
      // takes all that earlier phases left of it, and no later phase can have any.
      if (contains(exhausted, atom.statement) && !phase.members.contains(atom.statement)) return {};
      if (!phase.members.emplace(atom.statement, atom.condition).second) {
        phase.members[atom.statement].clear();
        exhausted.push_back(atom.statement);
      }
      if (atom.core != nullptr)
        phase.cores.push_back({atom.statement, atom.core->sum, atom.condition});
    }
    phases.push_back(std::move(phase));
  }
  if (std::ranges::none_of(phases, &Phase::isBulk)) return {};

  members = listOf(phases, &Phase::members);
  partition = site.nest().partition(members);
  for (int p = 0; p < count(phases); ++p) phases[p].site = site.at(std::move(partition.parts[p]));
  return phases;
}

Nodes inPhases(const Site& site, const std::vector<Phase>& phases,
               const std::function<Nodes(const Phase&)>& plan) {
  if (phases.size() == 1) return site.above(plan(phases[0]));
  Nodes parts;
  for (const Phase& phase : phases) parts.push_back(partWith(phase.members, plan(phase)));
  return site.above(std::move(parts));
}

} // namespace polyloom
