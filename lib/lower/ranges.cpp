#include "lower/ranges.hpp"

namespace polyloom {
namespace {

/// By how many iterations a bound of one piece may be loosened to serve for all.
constexpr int greatestSlack = 64;
constexpr int mostTightLists = 8;

/// `row` with the least constant added that makes it hold on `piece`.
std::optional<Affine> loosened(Affine row, const Polyhedron& piece, int variable) {
  for (const Affine& own : piece.system().inequalities)
    if (own.hasSameTerms(row)) {
      row.setConstant(std::max(row.constant(), own.constant()));
      return row;
    }
  if (piece.implies(row)) return row;
  if (!piece.implies(row + greatestSlack * abs(row[variable]))) return std::nullopt;
  Int slack = 1;
  while (!piece.implies(row + slack)) slack = slack < 4 ? slack + 1 : slack * 2;
  return row + slack;
}

std::vector<Quasi> boundsFrom(const std::vector<Affine>& rows, int variable, int side) {
  std::vector<Quasi> bounds;
  for (const Affine& row : rows)
    if (row[variable].sign() == side) addOnce(bounds, boundFrom(row, variable));
  return bounds;
}

std::vector<Affine> commonBounds(const std::vector<Polyhedron>& shadows,
                                 const std::vector<std::vector<Affine>>& own,
                                 const Polyhedron& context) {
  const int variable = shadows[0].dims() - 1;
  std::vector<Polyhedron> pieces = shadows;
  for (Polyhedron& piece : pieces) piece.intersect(context);
  Polyhedron hull(variable + 1);
  std::vector<Affine> tried;
  for (const std::vector<Affine>& rows : own) {
    for (const Affine& candidate : rows) {
      const auto isAlike = [&](const Affine& other) { return other.hasSameTerms(candidate); };
      if (std::ranges::any_of(tried, isAlike)) continue;
      tried.push_back(candidate);
      std::optional<Affine> row = candidate;
      for (const Polyhedron& piece : pieces)
        if (row) row = loosened(*row, piece, variable);
      if (row) hull.addInequality(*row);
    }
  }
  return boundsOn(hull.gist(context), variable);
}

/// The bounds `shared`, which come from `rows`, with those of each list of `own` that are unlike
/// them; or alone, if some list has no other. This ends a tile where its last statement ends.
Limit tightened(const std::vector<Quasi>& shared, const std::vector<Affine>& rows,
                const std::vector<std::vector<Affine>>& own, int variable, int side) {
  Limit limit;
  for (std::vector<Affine> others : own) {
    std::erase_if(others, [&](const Affine& other) {
      return std::ranges::any_of(rows, [&](const Affine& row) { return row.hasSameTerms(other); });
    });
    std::vector<Quasi> list = shared;
    append(list, boundsFrom(others, variable, side));
    if (list.size() == shared.size() || count(limit) == mostTightLists) return {shared};
    addOnce(limit, list);
  }
  return limit;
}

/// The least and the greatest value of `value` on all the pieces.
std::optional<Int> extremeOf(const std::vector<Polyhedron>& pieces, const Quasi& value, int side) {
  std::optional<Int> result;
  for (const Polyhedron& piece : pieces) {
    const std::optional<Int> bound = piece.upperBound(Int(side) * value);
    if (!bound) return std::nullopt;
    result = result ? std::max(*result, *bound) : *bound;
  }
  return result ? std::optional(side * *result) : std::nullopt;
}

Limit variableExtent(const std::vector<Polyhedron>& pieces, const Quasi& size, int known) {
  std::vector<Polyhedron> sizes;
  sizes.reserve(pieces.size());
  for (const Polyhedron& piece : pieces) addOnce(sizes, imageOf(piece, known, {size}).shadow());
  return rangeOf(sizes, Polyhedron(known)).upper;
}

} // namespace

std::vector<Affine> boundsOn(const Polyhedron& polyhedron, int variable) {
  std::vector<Affine> rows;
  for (const Affine& row : polyhedron.system().equalities)
    if (row.uses(variable)) append(rows, {row, -row});
  for (const Affine& row : polyhedron.system().inequalities)
    if (row.uses(variable)) rows.push_back(row);
  return rows;
}

Quasi boundFrom(const Affine& row, int variable) {
  const Int& factor = row[variable];
  const Affine rest = row - Affine::variable(variable, factor);
  return factor.sign() > 0 ? floorDiv(Quasi(-rest + (factor - 1)), factor)
                           : floorDiv(Quasi(rest), -factor);
}

Range rangeOf(const std::vector<Polyhedron>& shadows, const Polyhedron& context, bool isTight) {
  if (shadows.empty()) return {};
  const int variable = shadows[0].dims() - 1;
  std::vector<std::vector<Affine>> own;
  for (const Polyhedron& shadow : shadows) addOnce(own, boundsOn(shadow.gist(context), variable));
  Range range{.rows = own.size() == 1 ? own[0] : commonBounds(shadows, own, context)};
  for (const int side : {1, -1}) {
    Limit& limit = side > 0 ? range.lower : range.upper;
    limit = {boundsFrom(range.rows, variable, side)};
    if (!limit[0].empty()) {
      if (isTight && limit[0].size() == 1)
        limit = tightened(limit[0], range.rows, own, variable, side);
      continue;
    }
    range.hasGaps = true;
    limit.clear();
    for (const std::vector<Affine>& rows : own) addOnce(limit, boundsFrom(rows, variable, side));
    if (contains(limit, std::vector<Quasi>())) limit.clear();
  }
  return range;
}

std::optional<Box> boxOf(const std::vector<Polyhedron>& pieces, int known) {
  if (pieces.empty()) return std::nullopt;
  const int variable = pieces[0].dims() - 1;
  const Quasi value = Affine::variable(variable);
  std::vector<Quasi> candidates;
  for (const Polyhedron& piece : pieces)
    for (const Affine& row : boundsOn(piece.shadow(), variable))
      if (row[variable].sign() > 0) addOnce(candidates, boundFrom(row, variable));

  std::optional<Box> best;
  std::vector<Quasi> offsets;
  for (const Quasi& candidate : candidates) {
    const std::optional<Int> least = extremeOf(pieces, value - candidate, -1);
    if (!least) continue;
    offsets.push_back(candidate + *least);
    const std::optional<Int> greatest = extremeOf(pieces, value - candidate, 1);
    if (!greatest) continue;
    const Int extent = *greatest - *least + 1;
    if (!best || extent < best->extent[0][0].affine.constant())
      best = Box{offsets.back(), {{constant(extent)}}};
  }
  if (best) return best;
  std::ranges::stable_sort(offsets, {}, &Quasi::size);
  for (const Quasi& offset : offsets)
    if (Limit extent = variableExtent(pieces, value - offset + 1, known); !extent.empty())
      return Box{offset, std::move(extent)};
  return std::nullopt;
}

Conjunction holdsWhole(const Polyhedron& piece, const std::vector<Box>& boxes) {
  const int first = piece.dims() - count(boxes);
  const Polyhedron shadow = piece.shadow();
  std::vector<Affine> rows;
  for (int v = first; v < piece.dims(); ++v)
    for (const Affine& row : boundsOn(shadow, v)) addOnce(rows, row);
  Conjunction condition;
  for (Quasi worst : rows) {
    for (int b = count(boxes) - 1; b >= 0; --b) {
      const Box& box = boxes[b];
      if (!worst.uses(first + b)) continue;
      const bool falls = worst.affine[first + b].sign() < 0;
      worst = substituted(worst, first + b, falls ? box.offset + box.extent[0][0] - 1 : box.offset);
    }
    condition.push_back({std::move(worst)});
  }
  return condition;
}

Polyhedron without(const Polyhedron& set, const std::vector<int>& variables) {
  std::vector<int> where = consecutive(0, set.dims());
  for (const int v : variables) where[v] = -1;
  Polyhedron result = set.moved(set.dims(), where);
  result.simplify();
  return result;
}

Polyhedron imageOf(const Polyhedron& domain, int parameters, const std::vector<Quasi>& values) {
  const int dims = parameters + count(values);
  std::vector<int> where = consecutive(0, parameters);
  append(where, consecutive(dims, domain.dims() - parameters));
  Polyhedron graph = domain.moved(dims + domain.dims() - parameters, where);
  for (int l = 0; l < count(values); ++l)
    graph.addEquality(values[l].renumbered(where) - Affine::variable(parameters + l));
  return graph.projected(dims);
}

} // namespace polyloom
