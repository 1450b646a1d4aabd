#include "lower/footprint.hpp"

#include "deps/aliasing.hpp"
#include "lower/loops.hpp"
#include "lower/probing.hpp"
#include "lower/ranges.hpp"
#include "model/cost.hpp"

namespace polyloom {
namespace {

/// The elements of one array that the region touches, over the parameters and the subscripts.
struct Use {
  std::vector<Polyhedron> elements;
  /// Those that `probes` stand for.
  std::vector<Polyhedron> probed;
  std::vector<Code> probes;
  bool isAccessed = false;
  bool isWritten = false;
};

std::vector<Use> usesOf(const Region& region, const Polyhedron& context) {
  const std::vector<bool> isProbed = probedArrays(region);
  const std::vector<bool> isWritten = writtenArrays(region);
  std::vector<Use> uses(region.arrays.size());
  const int parameters = region.parameterCount();
  for (const Statement& statement : region.statements)
    for (const Access& access : statement.accesses) {
      Use& use = uses[access.array];
      use.isAccessed = true;
      use.isWritten = use.isWritten || access.writes();
      const Array& array = region.arrays[access.array];
      if (array.reach == Array::Reach::Local) continue;
      const bool probes =
          isProbed[access.array] && !hasBoundedSubscripts(region, statement, access);
      if (probes) {
        const int number = static_cast<int>(&access - statement.accesses.data());
        for (const Probe& probe :
             probesOf(region, statement, number, isWritten).value_or(std::vector<Probe>()))
          use.probes.push_back(probingLoops(region, statement, probe, context));
      }
      std::vector<int> where = consecutive(0, parameters);
      where.resize(parameters + statement.depth(), -1);
      append(where, consecutive(parameters, array.rank));
      const Set touched = access.relation.intersected(statement.domain);
      for (const Polyhedron& piece : touched.pieces()) {
        Polyhedron elements = piece.moved(parameters + array.rank, where);
        elements.simplify();
        addOnce(probes ? use.probed : use.elements, elements);
      }
    }
  return uses;
}

/// Visits the rows in use. Reading a pointer is safe only where the original reads it too.
Code rowsOf(const Array& array, const Use& use, const Polyhedron& context) {
  Action action;
  for (const int v : consecutive(context.dims(), array.tableDims))
    action.index(Affine::variable(v));
  const bool readsPointer = array.tableDims > 0 || array.address.find("->") != std::string::npos ||
                            array.address.find_first_of("[*") != std::string::npos;
  if (!readsPointer || !use.isAccessed) return {.kind = Code::Kind::Statement};
  Set rows(context.dims() + array.tableDims);
  for (const Polyhedron& piece : use.elements) rows.add(piece.projected(rows.dims()));
  for (const Polyhedron& piece : use.probed) rows.add(piece.projected(rows.dims()));
  constexpr std::int64_t rowBudget = 2'000'000;
  Budget budget(rowBudget);
  rows = rows.coalesced().disjoint(budget).coalesced();
  Outline all;
  for (const Polyhedron& piece : rows.pieces())
    all.children.push_back(Outline::nest(std::vector<std::string>(array.tableDims, "row"),
                                         Outline::leaf(piece, action)));
  return writeLoops(all, context);
}

void findLimits(Footprint& footprint, const Array& array, const Use& use,
                const Polyhedron& context) {
  for (int d = array.tableDims; d < array.rank; ++d) {
    std::vector<Polyhedron> shadows;
    for (const Polyhedron& piece : use.elements)
      addOnce(shadows,
              imageOf(piece, context.dims(), {Affine::variable(context.dims() + d)}).shadow());
    Range range = rangeOf(shadows, context);
    if (d > array.tableDims && use.isWritten && (range.lower.empty() || range.upper.empty()))
      throw Unscannable("a subscript of " + array.name + " may run past its row");
    footprint.lower.push_back(std::move(range.lower));
    footprint.upper.push_back(std::move(range.upper));
  }
}

} // namespace

std::vector<Footprint> footprintsOf(const Region& region, const Polyhedron& context) {
  std::vector<Use> uses = usesOf(region, context);
  for (Use& use : uses)
    std::erase_if(use.elements, [&](Polyhedron piece) {
      piece.intersect(context);
      return piece.isIntegerEmpty();
    });
  const std::vector<bool> isUnbounded = unboundedArrays(region);
  const Aliasing aliasing(region);
  const auto isMeasured = [&](int a) {
    return !region.arrays[a].address.empty() && !isUnbounded[a] &&
           (!uses[a].isAccessed || !uses[a].elements.empty() || !uses[a].probes.empty());
  };
  std::vector<Footprint> footprints;
  for (int a = 0; a < count(region.arrays); ++a) {
    const Array& array = region.arrays[a];
    if (!uses[a].isAccessed && !array.address.empty() && aliasing.isMixed(a))
      throw Unscannable("the loops may change " + array.element);
    if (!isMeasured(a) || (!uses[a].isAccessed && array.rank > 0)) continue;
    Footprint footprint{.array = a, .isWritten = uses[a].isWritten};
    for (int b = 0; b < count(region.arrays); ++b) {
      const bool mayShare = a == b ? array.tableDims > 0 : mayOverlap(array, region.arrays[b]);
      if (mayShare && isMeasured(b) && (uses[a].isWritten || uses[b].isWritten))
        footprint.apart.push_back(b);
    }
    const bool mayFold = array.rank > 1 || (array.rank == 1 && !isDense(array));
    if (footprint.apart.empty() && !(footprint.isWritten && mayFold)) continue;
    if (uses[a].probes.empty() || !uses[a].elements.empty())
      findLimits(footprint, array, uses[a], context);
    footprint.probes = uses[a].probes;
    footprint.rows = rowsOf(array, uses[a], context);
    footprints.push_back(std::move(footprint));
  }
  return footprints;
}

} // namespace polyloom
