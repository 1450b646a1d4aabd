#include "samples.hpp"
#include "seeds.hpp"
#include "sets/set.hpp"

namespace polyloom {
namespace {

using namespace oracle;
using namespace samples;

constexpr int radius = 3;

/// A bounded set, and its points as found by trying them all.
struct Sample {
  Set set;
  Points points;
};

Sample boundedSample(Dice& dice, int dims, int pieces) {
  Sample sample{Set(dims), {}};
  for (int k = 0; k < pieces; ++k) {
    Conjunction condition = randomCondition(dice, dims);
    for (const Point& point : box(dims, -radius, radius))
      if (holds(condition, point)) sample.points.insert(point);
    for (int v = 0; v < dims; ++v)
      for (const int sign : {1, -1}) condition.push_back({Affine::variable(v, sign) + radius});
    sample.set.addUnchecked(polyhedronOf(dims, condition));
  }
  return sample;
}

Polyhedron randomPolyhedron(Dice& dice, int dims) {
  return polyhedronOf(dims, randomCondition(dice, dims));
}

Points pointsOf(const Set& set) {
  return IslSet(set).points();
}

/// Counts a point once for each piece that holds it.
int multiplicity(const Set& set) {
  int sum = 0;
  for (const Polyhedron& piece : set.pieces()) sum += count(pointsOf(piece));
  return sum;
}

Set withoutQuantifiers(const Polyhedron& polyhedron) {
  Budget budget(plenty);
  Set set(polyhedron.dims());
  for (const Conjunction& condition : quantifierFree(polyhedron, budget))
    set.addUnchecked(polyhedronOf(polyhedron.dims(), condition));
  return set;
}

TEST(Quasi, FloorsAndRemaindersEvaluateAsTheirIntegers) {
  forEachSeed(300, [](Dice& dice) {
    const Affine a = randomAffine(dice, 2, 7);
    const Affine b = randomAffine(dice, 2, 7);
    const int p = dice.between(1, 6);
    const int q = dice.between(1, 6);
    const Quasi value = floorDiv(floorDiv(Quasi(a), p) - 2 * floorMod(Quasi(b), q), q);
    for (const Point& x : box(2, -radius, radius)) {
      const Int inner = floorDiv(Int(valueAt(a, x)), p) - 2 * floorMod(Int(valueAt(b, x)), q);
      ASSERT_EQ(valueAt(value, x), floorDiv(inner, q).small());
    }
  });
}

TEST(SetsByEnumeration, EachPointMeetsAConditionOrOnePartOfItsNegation) {
  forEachSeed(200, [](Dice& dice) {
    const Conjunction condition = randomCondition(dice, 2);
    std::vector<Conjunction> parts = negated(condition);
    parts.push_back(condition);
    for (const Point& x : box(2, -radius, radius))
      ASSERT_EQ(std::ranges::count_if(parts, [&x](const auto& part) { return holds(part, x); }), 1);
  });
}

TEST(SetsByEnumeration, EmptinessAndSamplePoints) {
  forEachSeed(500, [](Dice& dice) {
    const Sample a = boundedSample(dice, dice.between(1, 3), 1);
    EXPECT_EQ(a.set.isIntegerEmpty(), a.points.empty());
    const auto found = a.set.pieces()[0].samplePoint();
    ASSERT_EQ(found.has_value(), !a.points.empty());
    if (!found) return;
    Point point;
    for (int v = 0; v < a.set.dims(); ++v) point.push_back((*found)[v].small());
    EXPECT_TRUE(a.points.contains(point));
  });
}

TEST(SetsByEnumeration, ProjectionAndItsQuantifierFreeForm) {
  forEachSeed(300, [](Dice& dice) {
    const Sample a = boundedSample(dice, 3, 1);
    const int dims = dice.between(1, 2);
    Points expected;
    for (const Point& x : a.points) expected.emplace(x.begin(), x.begin() + dims);
    const Polyhedron projection = a.set.pieces()[0].projected(dims);
    EXPECT_EQ(pointsOf(projection), expected);
    EXPECT_EQ(pointsOf(withoutQuantifiers(projection)), expected);
    EXPECT_EQ(projection.shadow().locals(), 0);
    EXPECT_TRUE(std::ranges::includes(pointsOf(projection.shadow()), expected));
  });
}

TEST(SetsByEnumeration, IntersectionDifferenceAndInclusion) {
  forEachSeed(200, [](Dice& dice) {
    const int dims = dice.between(1, 3);
    const Sample a = boundedSample(dice, dims, dice.between(1, 2));
    const Sample b = boundedSample(dice, dims, dice.between(1, 2));
    Points both;
    Points rest;
    for (const Point& x : a.points) (b.points.contains(x) ? both : rest).insert(x);
    Budget budget(plenty);
    EXPECT_EQ(pointsOf(a.set.intersected(b.set)), both);
    EXPECT_EQ(pointsOf(a.set.minus(b.set, budget)), rest);
    EXPECT_EQ(a.set.isSubsetOf(b.set, budget), rest.empty());
  });
}

TEST(SetsByEnumeration, DisjointPiecesStayDisjointWhenCoalesced) {
  forEachSeed(150, [](Dice& dice) {
    const Sample a = boundedSample(dice, dice.between(1, 2), 3);
    Budget budget(plenty);
    const Set pieces = a.set.disjoint(budget);
    for (const Set& set : {pieces, pieces.coalesced()}) {
      EXPECT_EQ(pointsOf(set), a.points);
      EXPECT_EQ(multiplicity(set), count(a.points));
    }
  });
}

TEST(SetsByEnumeration, BoundsAndImplications) {
  forEachSeed(300, [](Dice& dice) {
    const int dims = dice.between(1, 3);
    const Sample a = boundedSample(dice, dims, 1);
    if (a.points.empty()) return;
    const Polyhedron& piece = a.set.pieces()[0];
    const Quasi value = floorDiv(Quasi(randomAffine(dice, dims, 4)), dice.between(1, 3));
    std::set<std::int64_t> values;
    for (const Point& x : a.points) values.insert(valueAt(value, x));
    const std::int64_t least = *values.begin();
    const std::int64_t most = *values.rbegin();
    EXPECT_LE(piece.lowerBound(value).value().small(), least);
    EXPECT_GE(piece.upperBound(value).value().small(), most);
    EXPECT_TRUE(piece.implies(value - least));
    EXPECT_FALSE(piece.implies(value - (least + 1)));
    EXPECT_TRUE(piece.allows(value - most));
    EXPECT_FALSE(piece.allows(value - (most + 1)));
  });
}

TEST(SetsByIsl, EmptinessOfUnboundedPolyhedra) {
  forEachSeed(1000, [](Dice& dice) {
    const int dims = dice.between(2, 4);
    Polyhedron a = randomPolyhedron(dice, dims);
    a.add(randomCondition(dice, dims));
    EXPECT_EQ(a.isIntegerEmpty(), IslSet(a).isEmpty()) << IslSet(a);
  });
}

TEST(SetsByIsl, SimplifyingKeepsThePoints) {
  forEachSeed(300, [](Dice& dice) {
    const int dims = dice.between(1, 3);
    const Polyhedron a = randomPolyhedron(dice, dims);
    Polyhedron simpler = a;
    EXPECT_TRUE(simpler.simplify() || IslSet(a).isEmpty());
    EXPECT_EQ(IslSet(simpler), IslSet(a));
    simpler.removeRedundant();
    EXPECT_EQ(IslSet(simpler), IslSet(a));
  });
}

TEST(SetsByIsl, ProjectionAndItsQuantifierFreeForm) {
  forEachSeed(200, [](Dice& dice) {
    const Polyhedron a = randomPolyhedron(dice, 3);
    const int dims = dice.between(1, 2);
    const IslSet expected = IslSet(a).projected(dims);
    EXPECT_EQ(IslSet(a.projected(dims)), expected);
    EXPECT_EQ(IslSet(withoutQuantifiers(a.projected(dims))), expected);
  });
}

TEST(SetsByIsl, DifferenceAndCoalescing) {
  forEachSeed(150, [](Dice& dice) {
    const int dims = dice.between(1, 3);
    const Set a = randomSet(dice, dims, dice.between(1, 2));
    const Set b = randomSet(dice, dims, dice.between(1, 2));
    Budget budget(plenty);
    Set parts = a.minus(b, budget);
    EXPECT_EQ(IslSet(parts), IslSet(a) - IslSet(b));
    parts.unite(a.intersected(b));
    EXPECT_EQ(IslSet(parts.coalesced()), IslSet(a));
    EXPECT_TRUE(IslSet(a).isSubsetOf(IslSet(simpleHull(a.pieces()))));
  });
}

TEST(SetsByIsl, GistIsTheSameWithinItsContext) {
  forEachSeed(300, [](Dice& dice) {
    const int dims = dice.between(1, 3);
    const Polyhedron a = randomPolyhedron(dice, dims);
    const Polyhedron context = randomPolyhedron(dice, dice.between(1, dims));
    const IslSet within(context.extended(dims));
    EXPECT_EQ(IslSet(a.gist(context)) & within, IslSet(a) & within);
  });
}

TEST(Sets, RationalPointsAreNotIntegerPoints) {
  const Affine x = Affine::variable(0);
  const Affine y = Affine::variable(1);
  EXPECT_TRUE(polyhedronOf(2, {{2 * x - 2 * y - 1, true}}).isIntegerEmpty());
  // A real shadow with integer points, and an empty dark shadow.
  const Affine sum = 11 * x + 13 * y;
  const Affine difference = 7 * x - 9 * y;
  EXPECT_TRUE(polyhedronOf(2, {{sum - 27}, {-sum + 45}, {difference + 10}, {-difference + 4}})
                  .isIntegerEmpty());
}

TEST(Sets, GistAndCoalescingShorten) {
  const Affine x = Affine::variable(0);
  const Polyhedron positive = polyhedronOf(1, {{x - 1}});
  EXPECT_EQ(polyhedronOf(1, {{x}, {-x + 9}}).gist(positive), polyhedronOf(1, {{-x + 9}}));
  Set halves(positive);
  halves.add(polyhedronOf(1, {{-x}, {x + 5}}));
  EXPECT_EQ(halves.coalesced().pieces(), std::vector{polyhedronOf(1, {{x + 5}})});
}

TEST(Sets, DifferenceStopsAtItsBudget) {
  const Affine x = Affine::variable(0);
  Budget budget(1);
  EXPECT_THROW((void)Set(Polyhedron(1)).minus(polyhedronOf(1, {{x}}), budget), OutOfBudget);
}

} // namespace
} // namespace polyloom
