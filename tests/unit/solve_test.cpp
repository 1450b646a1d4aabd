#include "samples.hpp"
#include "seeds.hpp"
#include "solve/generators.hpp"
#include "solve/lexmin.hpp"

namespace polyloom {
namespace {

using namespace oracle;
using namespace samples;

constexpr int side = 5;

void addTo(Lexmin& problem, const Constraint& constraint) {
  const Affine& row = constraint.value.affine;
  Lexmin::Terms terms;
  for (int v = 0; v < row.size(); ++v) terms.push_back({v, row[v]});
  if (constraint.isEquality)
    problem.addEquality(terms, row.constant());
  else
    problem.addInequality(terms, row.constant());
}

std::optional<Point> solution(Lexmin& problem) {
  Budget budget(100'000);
  const std::optional<Vector> found = problem.solve(budget);
  if (!found) return std::nullopt;
  Point point;
  for (const Int& x : *found) point.push_back(x.small());
  return point;
}

TEST(Lexmin, FindsTheLeastPointAfterEachFurtherConstraint) {
  forEachSeed(700, [](Dice& dice) {
    const int dims = dice.between(1, 4);
    Lexmin problem(dims);
    for (int v = 0; v < dims; ++v) problem.addInequality({{v, -1}}, side);
    std::vector<Point> points = box(dims, 0, side);
    for (int round = 0; round < 5 && !points.empty(); ++round) {
      const Constraint constraint{randomAffine(dice, dims, dice.among({2, 7})), dice.chance(15)};
      addTo(problem, constraint);
      std::erase_if(points, [&constraint](const Point& x) { return !holds({constraint}, x); });
      ASSERT_EQ(solution(problem), points.empty() ? std::nullopt : std::optional(points[0]));
    }
  });
}

TEST(Lexmin, EndsOnAnUnboundedProblemWithRationalPointsOnly) {
  Lexmin problem(2);
  problem.addEquality({{0, 2}, {1, -2}}, -1);
  EXPECT_EQ(solution(problem), std::nullopt);
}

Int linearPart(const Affine& row, const Vector& x) {
  return row.at(x) - row.constant();
}

/// Whether `row >= 0` at every rational point that the generators span.
bool holdsOn(const Generators& generators, const Affine& row) {
  using std::ranges::all_of;
  const auto atVertex = [&row](const Generators::Vertex& vertex) {
    return linearPart(row, vertex.numerators) + row.constant() * vertex.denominator >= 0;
  };
  return all_of(generators.vertices, atVertex) &&
         all_of(generators.rays, [&row](const Vector& x) { return linearPart(row, x) >= 0; }) &&
         all_of(generators.lines, [&row](const Vector& x) { return linearPart(row, x) == 0; });
}

TEST(Generators, SatisfyTheConstraintsAndSpanEveryIntegerPoint) {
  int spanned = 0;
  forEachSeed(300, [&spanned](Dice& dice) {
    const int dims = dice.between(1, 3);
    System system;
    for (int k = dice.between(1, 5); k > 0; --k)
      (dice.chance(15) ? system.equalities : system.inequalities)
          .push_back(randomAffine(dice, dims, 3));
    const Generators generators = generatorsOf(system, dims).value();
    for (const Affine& row : system.inequalities) EXPECT_TRUE(holdsOn(generators, row));
    for (const Affine& row : system.equalities)
      EXPECT_TRUE(holdsOn(generators, row) && holdsOn(generators, -row));
    for (int k = 0; k < 10; ++k) {
      const Affine row = randomAffine(dice, dims, 2);
      if (!holdsOn(generators, row)) continue;
      Polyhedron outside(dims, system);
      outside.addInequality(-row - 1);
      EXPECT_TRUE(IslSet(outside).isEmpty());
      ++spanned;
    }
  });
  EXPECT_GT(spanned, 0);
}

} // namespace
} // namespace polyloom
