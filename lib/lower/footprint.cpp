#include "lower/footprint.hpp"

#include "deps/aliasing.hpp"
#include "lower/loops.hpp"
#include "lower/probing.hpp"
#include "lower/ranges.hpp"
#include "lower/work.hpp"
#include "model/cost.hpp"
#include "model/cost_constants.hpp"
#include "sets/lattice.hpp"

namespace polyloom {
namespace {

/// Some elements of an array, over the parameters and the subscripts.
struct Touched {
  Polyhedron elements;
  /// If loops with steps give affine subscripts, those subscripts and the domain of the loops.
  std::vector<Affine> subscripts;
  Polyhedron domain;

  friend bool operator==(const Touched&, const Touched&) = default;
};

/// The elements of one array that the region touches.
struct Use {
  std::vector<Touched> bounded;
  /// Those that `probes` stand for.
  std::vector<Polyhedron> probed;
  std::vector<std::pair<const Statement*, Probe>> probes;
  bool isAccessed = false;
  bool isWritten = false;
};

std::vector<Use> usesOf(const Region& region) {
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
      const bool isBounded = hasBoundedSubscripts(region, statement, access);
      const bool probes = isProbed[access.array] && !isBounded;
      if (probes || (isProbed[access.array] && array.hasConditionalRows)) {
        const int number = static_cast<int>(&access - statement.accesses.data());
        for (Probe& probe :
             probesOf(region, statement, number, isWritten).value_or(std::vector<Probe>()))
          use.probes.emplace_back(&statement, std::move(probe));
      }
      const Set touched = access.relation.intersected(statement.domain);
      for (const Polyhedron& piece : touched.pieces()) {
        Touched part{piece.dropped(parameters, statement.depth()), {}, Polyhedron()};
        part.elements.simplify();
        if (piece.locals() > 0) {
          part.subscripts = affineSubscripts(region, access).value_or(std::vector<Affine>());
          part.domain = piece.projected(parameters + statement.depth());
          part.domain.simplify();
        }
        probes ? addOnce(use.probed, part.elements) : addOnce(use.bounded, part);
      }
    }
  return uses;
}

/// Lets each Statement stand for a range of its last subscript, in place of the loop over that.
void listInRanges(Code& code, int free) {
  std::vector<Quasi>& indices = code.action.indices;
  if (code.kind == Code::Kind::Statement) return indices.push_back(Quasi(indices.back()));
  const bool isInnermost = code.kind == Code::Kind::Loop && code.step == 1 &&
                           code.children[0].kind == Code::Kind::Statement;
  const auto usesLoop = [&code](const Quasi& index) { return index.uses(code.variable); };
  const std::vector<Quasi>& own = isInnermost ? code.children[0].action.indices : indices;
  if (!isInnermost || own.back() != Affine::variable(code.variable) ||
      std::ranges::count_if(own, usesLoop) > 1) {
    for (Code& child : code.children) listInRanges(child, free);
    return;
  }
  Code range = std::move(code.children[0]);
  range.action.indices.emplace_back(Affine::variable(free));
  code = withValue(code.variable, "first", code.lower, 1,
                   withValue(free, "last", code.upper, -1, std::move(range)));
}

/// Visits the rows in use. Reading a pointer is safe only where the original reads it too.
/// Returns the cost.
Work findRows(Footprint& footprint, const Array& array, const Use& use, const Polyhedron& context) {
  const bool readsPointer = array.tableDims > 0 || array.address.find("->") != std::string::npos ||
                            array.address.find_first_of("[*") != std::string::npos;
  footprint.rows = {.kind = Code::Kind::Statement};
  if (!readsPointer || !use.isAccessed) return {};
  const std::vector<int> subscripts = consecutive(context.dims(), array.tableDims);
  Action action;
  for (const int v : subscripts) action.index(Affine::variable(v));
  Set rows(context.dims() + array.tableDims);
  for (const Touched& part : use.bounded) rows.add(part.elements.projected(rows.dims()));
  for (const Polyhedron& piece : use.probed) rows.add(piece.projected(rows.dims()));
  constexpr std::int64_t rowBudget = 2'000'000;
  Budget budget(rowBudget);
  rows = rows.coalesced().disjoint(budget).coalesced();
  Outline all;
  std::vector<Quasi> most;
  for (const Polyhedron& piece : rows.pieces()) {
    all.children.push_back(Outline::nest(std::vector<std::string>(array.tableDims, "row"),
                                         Outline::leaf(piece, action)));
    std::vector<Quasi> lengths;
    for (const int v : subscripts)
      if (Quasi length = lengthOf(imageOf(piece, context.dims(), {Affine::variable(v)}));
          length != constant(1))
        lengths.push_back(std::move(length));
    if (lengths.size() > most.size()) most = std::move(lengths);
  }
  footprint.rows = writeLoops(all, context);
  if (array.tableDims > 0)
    listInRanges(footprint.rows, std::max(rows.dims(), firstFreeVariable(footprint.rows)));
  if (most.empty()) return {};
  most.insert(most.begin(), constant(-cost::listedRow));
  return {std::move(most)};
}

/// The nearest value of `lattice` at or above (`side` 1) or below (-1) `bound`.
Quasi aligned(const Quasi& bound, const Lattice& lattice, int side) {
  return bound + Int(side) * floorMod(Int(side) * (lattice.offset - bound), lattice.step);
}

/// A lower (`side` 1) or upper (-1) bound of `value` in the parameters, for which each loop of
/// `domain` ends at one of its own steps. A real shadow would put the last `t + 3` of
/// `for (t = 0; t < n; t += 4)` at `n + 2`, though `n` is a multiple of 4.
std::optional<Quasi> steppedBound(Quasi value, const Polyhedron& domain, int parameters, int side) {
  for (int v = domain.dims() - 1; v >= parameters; --v) {
    if (!value.uses(v)) continue;
    const int end = side * value.affine[v].sign();
    Polyhedron outer = domain.projected(v + 1);
    outer.simplify();
    const std::vector<Affine> rows = boundsOn(outer.shadow().gist(Polyhedron(0)), v);
    const auto row = std::ranges::find(rows, end, [v](const Affine& x) { return x[v].sign(); });
    if (row == rows.end() || (value - Affine::variable(v, value.affine[v])).uses(v))
      return std::nullopt;
    value = substituted(value, v, aligned(boundFrom(*row, v), latticeOf(outer, v), end));
  }
  return value;
}

/// A range for all `shadows`. Bounds that they share may be loose by a few elements, so each keeps
/// its own too unless that makes too many lists.
Range tightRangeOf(const std::vector<Polyhedron>& shadows, const Polyhedron& context) {
  constexpr int mostLists = 4;
  Range all = rangeOf(shadows, context);
  auto parts =
      listOf(shadows, [&](const Polyhedron& shadow) { return rangeOf({shadow}, context); });
  for (const int side : {1, -1}) {
    Limit& shared = side > 0 ? all.lower : all.upper;
    std::vector<Quasi> ends;
    bool isSimple = shared.size() == 1 && shared[0].size() == 1;
    for (const Range& part : parts) {
      const Limit& own = side > 0 ? part.lower : part.upper;
      isSimple = isSimple && !own.empty();
      if (isSimple) addExtreme(ends, own[0][0], -side);
    }
    if (!isSimple || count(ends) > mostLists || contains(ends, shared[0][0])) continue;
    const Quasi loose = std::exchange(shared, {})[0][0];
    for (const Quasi& end : ends) addExtreme(shared.emplace_back(1, end), loose, side);
  }
  return all;
}

/// Adds the limits and the step of the subscript `d`.
void findRange(Footprint& footprint, const Use& use, int d, const Polyhedron& context) {
  const int parameters = context.dims();
  std::vector<Polyhedron> plain;
  std::vector<Range> ranges;
  std::vector<Lattice> lattices;
  for (const Touched& part : use.bounded) {
    Polyhedron values = imageOf(part.elements, parameters, {Affine::variable(parameters + d)});
    values.simplify();
    addOnce(lattices, values.locals() > 0 ? latticeOf(values, parameters) : Lattice());
    if (part.subscripts.empty() || values.locals() == 0) {
      addOnce(plain, values.shadow());
      continue;
    }
    Range& own = ranges.emplace_back(rangeOf({values.shadow()}, context));
    for (const int side : {1, -1})
      if (const auto bound = steppedBound(part.subscripts[d], part.domain, parameters, side))
        for (std::vector<Quasi>& list : side > 0 ? own.lower : own.upper)
          addExtreme(list, *bound, side);
  }
  if (!plain.empty()) ranges.push_back(tightRangeOf(plain, context));
  const auto joined = [&ranges](Limit Range::* side) {
    Limit all;
    for (const Range& range : ranges) {
      if ((range.*side).empty()) return Limit();
      for (const std::vector<Quasi>& list : range.*side) addOnce(all, list);
    }
    return all;
  };
  Limit& lower = footprint.lower.emplace_back(joined(&Range::lower));
  footprint.upper.push_back(joined(&Range::upper));
  const Lattice lattice = lattices.size() == 1 && !lower.empty() ? lattices[0] : Lattice();
  for (std::vector<Quasi>& list : lower)
    for (Quasi& bound : list) bound = aligned(bound, lattice, 1);
  footprint.steps.push_back(lattice.step);
}

void findLimits(Footprint& footprint, const Array& array, const Use& use,
                const Polyhedron& context) {
  for (int d = array.tableDims; d < array.rank; ++d) {
    findRange(footprint, use, d, context);
    const bool isOpen = footprint.lower.back().empty() || footprint.upper.back().empty();
    if (d > array.tableDims && use.isWritten && isOpen)
      throw Unscannable("a subscript of " + array.name + " may run past its row");
  }
}

/// Whether the guard compares two arrays. Types alone keep them apart only where comparing would
/// mean listing rows, since some programs break the language's rule on types.
bool areCompared(const Region& region, int a, int b) {
  const Array& first = region.arrays[a];
  const Array& second = region.arrays[b];
  if (a == b) return first.tableDims > 0;
  return first.tableDims + second.tableDims > 0 ? mayAlias(region, a, b)
                                                : mayOverlap(first, second);
}

} // namespace

Work findFootprints(Kernel& kernel, const Region& region, const Plan& plan,
                    const Polyhedron& context) {
  std::vector<Use> uses = usesOf(region);
  for (Use& use : uses)
    std::erase_if(use.bounded, [&](Touched part) {
      part.elements.intersect(context);
      return part.elements.isIntegerEmpty();
    });
  const std::vector<bool> isUnbounded = unboundedArrays(region);
  const Aliasing aliasing(region);
  const auto isMeasured = [&](int a) {
    return !region.arrays[a].address.empty() && !isUnbounded[a] &&
           (!uses[a].isAccessed || !uses[a].bounded.empty() || !uses[a].probes.empty());
  };
  Prober prober(kernel, region);
  Work cost;
  for (int a = 0; a < count(region.arrays); ++a) {
    const Array& array = region.arrays[a];
    if (!uses[a].isAccessed && !array.address.empty() && aliasing.isMixed(a))
      throw Unscannable("the loops may change " + array.element);
    if (!isMeasured(a) || (!uses[a].isAccessed && array.rank > 0)) continue;
    Footprint footprint{.array = a, .isWritten = uses[a].isWritten};
    for (int b = 0; b < count(region.arrays); ++b)
      if (areCompared(region, a, b) && isMeasured(b) && (uses[a].isWritten || uses[b].isWritten))
        footprint.apart.push_back(b);
    const bool mayFold = array.rank > 1 || (array.rank == 1 && !isDense(array));
    if (footprint.apart.empty() && !(footprint.isWritten && (mayFold || kernel.isTentative)))
      continue;
    if (uses[a].probes.empty() || !uses[a].bounded.empty())
      findLimits(footprint, array, uses[a], context);
    for (const auto& [statement, probe] : uses[a].probes) {
      const std::vector<int> buffers = prober.add(*statement, probe);
      footprint.probed.resize(buffers.size());
      for (int d = 0; d < count(buffers); ++d) addOnce(footprint.probed[d], buffers[d]);
    }
    append(cost, findRows(footprint, array, uses[a], context));
    kernel.footprints.push_back(std::move(footprint));
  }
  append(cost, prober.finish(context, plan));
  return cost;
}

} // namespace polyloom
