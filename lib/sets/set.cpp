#include "sets/set.hpp"

#include "solve/elimination.hpp"
#include "support/ranges.hpp"

namespace polyloom {
namespace {

/// Charges for making `piece` as well as for the test.
bool hasPoint(const Polyhedron& piece, Budget& budget) {
  budget.spend(10 +
               std::int64_t{piece.dims() + piece.locals()} * count(piece.system().inequalities));
  return hasIntegerSolution(piece.system(), budget);
}

/// Adds the points of `piece` that break `condition` to `result`, in disjoint pieces.
void subtractInto(Set& result, Polyhedron piece, const Conjunction& condition, Budget& budget) {
  Polyhedron overlap = piece.where(condition);
  if (!hasPoint(overlap, budget)) {
    result.addUnchecked(std::move(piece));
    return;
  }
  for (const Constraint& constraint : condition) {
    const std::size_t before = result.pieces().size();
    for (const Conjunction& broken : negated({constraint})) {
      Polyhedron outside = piece.where(broken);
      if (outside.simplify() && hasPoint(outside, budget)) result.addUnchecked(std::move(outside));
    }
    if (result.pieces().size() > before) piece.add({constraint});
  }
}

/// Every constraint as inequalities.

/// The union, if the constraints of each that hold on the other describe it. Locals count as
/// dimensions: a union that is exact with them is exact without.
std::optional<Polyhedron> joined(const Polyhedron& a, const Polyhedron& b) {
  if (a.locals() != b.locals()) return std::nullopt;
  Polyhedron hull(a.dims() + a.locals());
  const auto cutting = [&hull](const Polyhedron& piece, const Polyhedron& other) {
    std::vector<Affine> cuts;
    for (Affine& row : piece.halfSpaces())
      other.implies(row) ? hull.addInequality(row) : cuts.push_back(std::move(row));
    return cuts;
  };
  const std::vector<Affine> cutsOfA = cutting(a, b);
  if (cutsOfA.empty()) return a;
  const std::vector<Affine> cutsOfB = cutting(b, a);
  for (const Affine& cut : cutsOfA) {
    Polyhedron outsideA = hull;
    outsideA.addInequality(-cut - 1);
    for (const Affine& other : cutsOfB)
      if (!outsideA.implies(other)) return std::nullopt;
  }
  Polyhedron result(a.dims(), hull.system());
  result.removeRedundant();
  return result;
}

} // namespace

Set::Set(Polyhedron piece) : dims_(piece.dims()) {
  pieces_.push_back(std::move(piece));
}

void Set::add(Polyhedron piece) {
  if (piece.simplify() && !piece.isIntegerEmpty()) pieces_.push_back(std::move(piece));
}

void Set::unite(const Set& other) {
  append(pieces_, other.pieces_);
}

Set Set::where(const Conjunction& condition) const {
  Set result(dims_);
  for (Polyhedron piece : pieces_) {
    piece.add(condition);
    result.add(std::move(piece));
  }
  return result;
}

Set Set::intersected(const Set& other) const {
  Set result(dims_);
  for (const Polyhedron& piece : pieces_) {
    for (const Polyhedron& limit : other.pieces_) {
      result.add(piece.intersected(limit));
    }
  }
  return result;
}

Set Set::minus(const Set& other, Budget& budget) const {
  Set result = *this;
  for (const Polyhedron& hole : other.pieces_) {
    if (result.pieces_.empty()) break;
    for (const Conjunction& condition : quantifierFree(hole, budget)) {
      Set rest(dims_);
      for (Polyhedron& piece : result.pieces_)
        subtractInto(rest, std::move(piece), condition, budget);
      result = std::move(rest);
    }
  }
  return result;
}

Set Set::moved(int dims, const std::vector<int>& where) const {
  Set result(dims);
  for (const Polyhedron& piece : pieces_) result.addUnchecked(piece.moved(dims, where));
  return result;
}

Set Set::extended(int dims) const {
  return moved(dims, consecutive(0, dims_));
}

Set Set::projected(int dims) const {
  Set result(dims);
  for (const Polyhedron& piece : pieces_) addOnce(result.pieces_, piece.projected(dims));
  return result;
}

bool Set::isIntegerEmpty() const {
  return std::ranges::all_of(pieces_, &Polyhedron::isIntegerEmpty);
}

bool Set::isSubsetOf(const Set& other, Budget& budget) const {
  return minus(other, budget).isIntegerEmpty();
}

Set Set::disjoint(Budget& budget) const {
  Set result(dims_);
  Set before(dims_);
  for (const Polyhedron& piece : pieces_) {
    result.unite(Set(piece).minus(before, budget));
    before.addUnchecked(piece);
  }
  return result;
}

Set Set::coalesced() const {
  Set result(dims_);
  std::vector<Polyhedron>& done = result.pieces_;
  for (Polyhedron piece : pieces_) {
    if (piece.isIntegerEmpty()) continue;
    piece.removeRedundant();
    for (int k = count(done) - 1; k >= 0; --k) {
      std::optional<Polyhedron> both = joined(done[k], piece);
      if (!both) continue;
      piece = std::move(*both);
      done.erase(done.begin() + k);
      k = count(done);
    }
    done.push_back(std::move(piece));
  }
  return result;
}

Polyhedron simpleHull(const std::vector<Polyhedron>& pieces) {
  if (pieces.empty()) return {0, System::contradiction()};
  std::vector<Affine> candidates;
  for (const Polyhedron& piece : pieces)
    for (const Affine& row : piece.shadow().halfSpaces()) addOnce(candidates, row);
  Polyhedron hull(pieces[0].dims());
  for (const Affine& row : candidates)
    if (std::ranges::all_of(pieces, [&row](const Polyhedron& piece) { return piece.implies(row); }))
      hull.addInequality(row);
  hull.simplify();
  return hull;
}

} // namespace polyloom
