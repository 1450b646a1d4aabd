#include "deps/nest.hpp"
#include "model/naming.hpp"
#include "openscop/conversion.hpp"
#include "solve/elimination.hpp"
#include "support/text.hpp"
#include "transform/portions.hpp"
#include "transform/split.hpp"

namespace polyloom::openscop {
namespace {

constexpr std::int64_t conditionBudget = 2'000'000;
constexpr int mostFloors = 64;

using Rows = std::vector<Quasi>;

/// Finds the unknown variables of a system as functions of the known ones, one at a time.
/// `a·v + r = 0` gives v, and so does `0 <= r - a·v < a`. Where neither is left, an equality takes
/// one unknown out of all other rows.
class Solver {
public:
  Solver(System system, int known, int dims)
      : system_(std::move(system)), values_(std::max(system_.width(), dims)),
        isKnown_(values_.size()), isPivot_(system_.equalities.size()) {
    for (int v = 0; v < known; ++v) define(v, Affine::variable(v));
    for (bool goesOn = true; goesOn;) goesOn = useEquality() || usePair() || pivot();
  }

  [[nodiscard]] std::optional<Quasi> valueOf(int v) const {
    return isKnown_[v] ? std::optional(values_[v]) : std::nullopt;
  }

private:
  [[nodiscard]] std::vector<int> unknownsIn(const Affine& row) const {
    std::vector<int> unknowns;
    for (int v = 0; v < row.size(); ++v)
      if (row.uses(v) && !isKnown_[v]) unknowns.push_back(v);
    return unknowns;
  }

  void define(int v, Quasi value) {
    values_[v] = std::move(value);
    isKnown_[v] = true;
  }

  /// Gives `v`, whose coefficient is negative, the greatest value with `row >= 0`.
  bool defineBy(const Affine& row, int v) {
    Quasi value = floorDiv(Quasi(row - Affine::variable(v, row[v])).composed(values_), -row[v]);
    if (value.floorCount() > mostFloors) return false;
    define(v, std::move(value));
    return true;
  }

  bool useEquality() {
    return std::ranges::any_of(system_.equalities, [&](const Affine& row) {
      const std::vector<int> unknowns = unknownsIn(row);
      return count(unknowns) == 1 && defineBy(Int(-row[unknowns[0]].sign()) * row, unknowns[0]);
    });
  }

  bool usePair() {
    return std::ranges::any_of(system_.inequalities, [&](const Affine& upper) {
      const std::vector<int> unknowns = unknownsIn(upper);
      if (count(unknowns) != 1 || upper[unknowns[0]].sign() > 0) return false;
      const auto closes = [&](const Affine& lower) {
        const Affine room = lower + upper;
        return room.isConstant() && room.constant() < lower[unknowns[0]];
      };
      return std::ranges::any_of(system_.inequalities, closes) && defineBy(upper, unknowns[0]);
    });
  }

  bool pivot() {
    for (int e = 0; e < count(system_.equalities); ++e) {
      const Affine equality = system_.equalities[e];
      const std::vector<int> unknowns = unknownsIn(equality);
      if (isPivot_[e] || unknowns.empty()) continue;
      // The least coefficient keeps a stride in the other rows, where it may close a pair.
      const int v = std::ranges::min(unknowns, {}, [&](int u) { return abs(equality[u]); });
      for (Affine& row : system_.equalities) cancel(row, v, equality);
      for (Affine& row : system_.inequalities) cancel(row, v, equality);
      system_.equalities[e] = equality;
      isPivot_[e] = true;
      return true;
    }
    return false;
  }

  System system_;
  std::vector<Quasi> values_;
  std::vector<bool> isKnown_;
  std::vector<bool> isPivot_;
};

/// Where the parameters and iterators of an entry stand among the variables of `statement`, or -1.
/// Iterators go by their order, unless there are more of them, as after Pluto has tiled.
std::vector<int> placesOf(const Scop& scop, const Entry& entry, const Region& region,
                          const Statement& statement) {
  std::vector<int> places(scop.parameters.size() + entry.iterators.size(), -1);
  for (int k = 0; k < count(scop.parameters); ++k)
    for (int p = 0; p < region.parameterCount(); ++p)
      if (region.parameters[p].name == scop.parameters[k] ||
          region.parameters[p].text == scop.parameters[k])
        places[k] = p;
  for (int d = 0; d < statement.depth(); ++d) {
    const std::string name = sourceName(region, statement.counters[d].name);
    const auto named = std::ranges::find(entry.iterators, name) - entry.iterators.begin();
    const auto k = count(entry.iterators) == statement.depth() ? d : named;
    if (k == count(entry.iterators))
      throw Error(entry.location, "expected an iterator " + shown(name) + ", as in " +
                                      statement.name() + " on line " +
                                      std::to_string(statement.line) + " of the source");
    places[scop.parameters.size() + k] = region.parameterCount() + d;
  }
  return places;
}

/// The scatterings of one region.
struct Scattered {
  std::vector<Portion> portions;
  /// For each portion.
  std::vector<Rows> rows;
};

void addPortions(const Scop& scop, const Entry& entry, const Region& region, int s,
                 Scattered& result) {
  const Statement& statement = region.statements[s];
  if (!entry.scattering)
    throw Error(entry.location, "expected a scattering for " + statement.name());
  const Relation& scattering = *entry.scattering;
  const int known = statement.domain.dims();
  std::vector<int> places = placesOf(scop, entry, region, statement);
  append(places, consecutive(known, scattering.outputs));

  Divider divider(region, s);
  Scattered own;
  Rows rows;
  for (Polyhedron part : scattering.points.pieces()) {
    // The domain defines the iterators that the source lacks.
    if (count(entry.iterators) > statement.depth())
      part.intersect(entry.domain->points.pieces()[0]);
    part = part.moved(known + scattering.outputs, places);
    const Solver solver(part.system(), known, part.dims());
    rows.clear();
    for (int level = 0; level < scattering.outputs; ++level) {
      const std::optional<Quasi> value = solver.valueOf(known + level);
      if (!value)
        throw Error(scattering.location, "expected dimension " + std::to_string(level + 1) +
                                             " to be a function of the counters and parameters "
                                             "that " +
                                             statement.name() + " has in the source");
      rows.push_back(*value);
    }
    Budget budget(conditionBudget);
    const Condition condition = count(scattering.points.pieces()) == 1
                                    ? Condition(1)
                                    : quantifierFree(part.projected(known), budget);
    append(own.portions, divider.take(condition, scattering.location));
    own.rows.resize(own.portions.size(), rows);
  }
  if (const auto missing = divider.someLeft())
    throw Error(scattering.location, "expected a part that applies to " + *missing);
  if (count(own.portions) < 2) {
    own.portions.assign(1, {s});
    own.rows.resize(1, rows);
  }
  append(result.portions, std::move(own.portions));
  append(result.rows, std::move(own.rows));
}

std::vector<Scattered> scatteredRegions(const Document& document, const Program& program) {
  std::vector<std::pair<const Scop*, const Entry*>> entries;
  for (const Scop& scop : document)
    for (const Entry& entry : scop.entries) entries.emplace_back(&scop, &entry);
  int statements = 0;
  for (const Region& region : program.regions) statements += count(region.statements);
  if (statements != count(entries))
    throw Error(document[0].location, "expected " + counted(statements, "statement") +
                                          ", as in the model of " + onOneLine(program.path) +
                                          ", but found " + std::to_string(entries.size()));
  std::vector<Scattered> result;
  auto next = entries.begin();
  for (const Region& region : program.regions) {
    Scattered& scattered = result.emplace_back();
    for (int s = 0; s < count(region.statements); ++s, ++next)
      addPortions(*next->first, *next->second, region, s, scattered);
    if (count(scattered.portions) == count(region.statements)) scattered.portions.clear();
  }
  return result;
}

/// The tree for the rows from `level` on. The first loop that carries nothing goes on threads.
std::vector<Node> nodesOf(const Nest& nest, const std::vector<Rows>& rows, int level,
                          std::vector<std::string> outerNames, bool isInParallel) {
  Values values;
  std::map<Int, std::vector<int>> byValue;
  bool hasRow = false;
  for (const int s : nest.statements()) {
    hasRow = hasRow || level < count(rows[s]);
    values[s] = level < count(rows[s]) ? rows[s][level] : Quasi();
    byValue[values[s].affine.constant()].push_back(s);
  }
  if (!hasRow) return {};
  if (std::ranges::all_of(values, [](const auto& value) { return value.second.isConstant(); })) {
    if (byValue.size() == 1) return nodesOf(nest, rows, level + 1, outerNames, isInParallel);
    std::vector<Node> parts;
    for (const auto& [value, statements] : byValue) {
      Node& part = parts.emplace_back(Node{.kind = Node::Kind::Part});
      for (const int s : statements) part.members[s] = {};
      part.children = nodesOf(nest.only(statements), rows, level + 1, outerNames, isInParallel);
    }
    return parts;
  }
  Node loop{.kind = Node::Kind::Loop, .values = values};
  loop.name = unusedName(loopName(nest.region(), values), outerNames);
  outerNames.push_back(loop.name);
  if (!isInParallel && nest.isParallel(values)) loop.mode = Node::Mode::Parallel;
  loop.children = nodesOf(nest.inside(values), rows, level + 1, std::move(outerNames),
                          isInParallel || loop.mode == Node::Mode::Parallel);
  return {std::move(loop)};
}

} // namespace

void adoptScatterings(const Document& document, const Analysis& analysis, Stream& stream) {
  const std::vector<Scattered> regions = scatteredRegions(document, analysis.program);
  std::vector<Mapping> mappings;
  bool isAffine = true;
  for (const Scattered& scattered : regions) {
    Mapping& mapping = mappings.emplace_back(Mapping{.portions = scattered.portions});
    for (const Rows& rows : scattered.rows) {
      StatementMap& map = mapping.statements.emplace_back();
      for (const Quasi& row : rows) map.rows.push_back(row.affine);
      map.qualities.resize(rows.size(), Quality::Unknown);
      isAffine = isAffine && std::ranges::all_of(rows, &Quasi::isAffine);
    }
  }
  if (isAffine) return stream.put("sched", writeSched(analysis.program, mappings));

  Program target = analysis.program;
  std::vector<Plan> plans(regions.size());
  for (int r = 0; r < count(regions); ++r) {
    const Dependences dependences =
        split(target.regions[r], analysis.dependences[r], regions[r].portions);
    target.regions[r] = split(target.regions[r], regions[r].portions);
    const Nest whole = Nest(target.regions[r], dependences, false);
    plans[r].tree.children = nodesOf(whole, regions[r].rows, 0, {}, false);
  }
  stream.drop("sched");
  stream.put("trc", writeTrc(analysis.program, mappings));
  stream.put("tile", writeTile(target, plans));
}

} // namespace polyloom::openscop
