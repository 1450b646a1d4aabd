#include "deps/dependences.hpp"
#include "samples.hpp"
#include "seeds.hpp"

#include <map>

namespace polyloom {
namespace {

using namespace oracle;
using namespace samples;

enum Kind : std::uint8_t { Flow, Anti, Output };

/// Pairs of instances by `{kind, source, its access, target, its access, level}`.
using Pairs = std::map<std::vector<int>, Points>;

/// One access of one instance to one element.
struct Touch {
  /// The instance's place in the original order.
  int date = 0;
  Instance instance;
  int index = 0;
  const Access* access = nullptr;
};

/// The accesses to each element in their original order, by `{array, subscripts...}`.
std::map<Point, std::vector<Touch>> trace(const Region& region, int n) {
  std::map<Instance, int> dates;
  for (const Instance& instance : instancesOf(region, n)) dates.emplace(instance, count(dates));
  std::map<Point, std::vector<Touch>> touches;
  for (int s = 0; s < count(region.statements); ++s) {
    const Statement& statement = region.statements[s];
    for (int a = 0; a < count(statement.accesses); ++a) {
      const Access& access = statement.accesses[a];
      const IslSet domain(statement.domain.extended(access.relation.dims()));
      for (const Point& point : (IslSet(access.relation) & domain).slice(n).points()) {
        const auto subscripts = point.begin() + statement.domain.dims();
        const Instance instance{s, {point.begin(), subscripts}};
        touches[joined({access.array}, {subscripts, point.end()})].push_back(
            {dates.at(instance), instance, a, &access});
      }
    }
  }
  for (auto& [element, list] : touches) std::ranges::stable_sort(list, {}, &Touch::date);
  return touches;
}

void note(Pairs& pairs, const Region& region, Kind kind, const Touch& from, const Touch& to) {
  const Instance& source = from.instance;
  const Instance& target = to.instance;
  const int common =
      commonDepth(region.statements[source.statement], region.statements[target.statement]);
  int level = 0;
  while (level < common && source.point[1 + level] == target.point[1 + level]) ++level;
  pairs[{kind, source.statement, from.index, target.statement, to.index, level}].insert(
      joined(source.point, {target.point.begin() + 1, target.point.end()}));
}

Pairs conflicts(const Region& region, int n) {
  Pairs pairs;
  for (const auto& [element, touches] : trace(region, n)) {
    for (const Touch& from : touches) {
      for (const Touch& to : touches) {
        if (from.date >= to.date) continue;
        if (from.access->writes() && to.access->reads) note(pairs, region, Flow, from, to);
        if (from.access->reads && to.access->writes()) note(pairs, region, Anti, from, to);
        if (from.access->writes() && to.access->writes()) note(pairs, region, Output, from, to);
      }
    }
  }
  return pairs;
}

Pairs valueFlows(const Region& region, int n) {
  Pairs pairs;
  for (const auto& [element, touches] : trace(region, n)) {
    for (const Touch& to : touches) {
      int lastCertain = -1;
      for (auto from = touches.rbegin(); to.access->reads && from != touches.rend(); ++from) {
        if (from->date >= to.date || from->date < lastCertain || !from->access->writes()) continue;
        note(pairs, region, Flow, *from, to);
        if (from->access->write == Access::Write::Must) lastCertain = from->date;
      }
    }
  }
  return pairs;
}

Pairs pairsOf(const std::vector<Dependence>& dependences, int n) {
  Pairs pairs;
  for (const Dependence& d : dependences) {
    for (const Point& point : IslSet(d.pairs).slice(n).points()) {
      for (const auto& [kind, applies] :
           {std::pair{Flow, d.isFlow}, {Anti, d.isAnti}, {Output, d.isOutput}})
        if (applies)
          pairs[{kind, d.source, d.sourceAccess, d.target, d.targetAccess, d.level}].insert(point);
    }
  }
  return pairs;
}

void expectFlow(const Region& region, const std::vector<Dependence>& dependences, bool kills) {
  const std::vector<std::vector<IslSet>> expected = islFlow(region, kills);
  for (int s = 0; s < count(region.statements); ++s) {
    for (int t = 0; t < count(region.statements); ++t) {
      Set pairs(1 + region.statements[s].depth() + region.statements[t].depth());
      for (const Dependence& d : dependences)
        if (d.isFlow && d.source == s && d.target == t) pairs.addUnchecked(d.pairs);
      EXPECT_EQ(IslSet(pairs), expected[s][t]) << "S" << s + 1 << " -> S" << t + 1;
    }
  }
}

/// Value-based flow is exact only into reads of one element for each instance.
Region withSingleReads(Region region) {
  for (Statement& statement : region.statements) {
    for (Access& access : statement.accesses) access.reads = access.reads && access.isCertain;
  }
  return region;
}

TEST(DependencesByEnumeration, MemoryHoldsEveryConflictAndNothingElse) {
  forEachSeed(120, [](Dice& dice) {
    const Region region = randomRegion(dice);
    const int n = dice.between(1, 4);
    EXPECT_EQ(pairsOf(analyseDependences(region).memory, n), conflicts(region, n));
  });
}

TEST(DependencesByEnumeration, ValuesFlowFromTheLastCertainWriteOn) {
  forEachSeed(200, [](Dice& dice) {
    const Region region = withSingleReads(randomRegion(dice));
    const int n = dice.between(1, 4);
    EXPECT_EQ(pairsOf(analyseDependences(region).values, n), valueFlows(region, n));
  });
}

TEST(DependencesByEnumeration, NoFlowIntoAnUnknownElementIsMissed) {
  forEachSeed(100, [](Dice& dice) {
    const Region region = randomRegion(dice);
    Pairs found = pairsOf(analyseDependences(region).values, 3);
    for (const auto& [key, points] : valueFlows(region, 3))
      EXPECT_TRUE(std::ranges::includes(found[key], points));
  });
}

TEST(DependencesByEnumeration, NoValueOfATemporaryLeavesItsIteration) {
  int seen = 0;
  forEachSeed(300, [&seen](Dice& dice) {
    const Region region = randomRegion(dice);
    for (const Temporary& temporary : analyseDependences(region).temporaries) {
      for (const auto& [key, points] : valueFlows(region, 4)) {
        const int source = key[1];
        const int target = key[3];
        if (region.statements[source].accesses[key[2]].array != temporary.array) continue;
        const bool isInside = contains(temporary.statements, source);
        EXPECT_EQ(contains(temporary.statements, target), isInside);
        EXPECT_TRUE(!isInside || key[5] >= temporary.depth);
        seen += static_cast<int>(isInside);
      }
    }
  });
  EXPECT_GT(seen, 0);
}

TEST(DependencesByIsl, FlowAgreesForAllValuesOfTheParameter) {
  forEachSeed(60, [](Dice& dice) {
    const Region region = withSingleReads(randomRegion(dice));
    const Dependences dependences = analyseDependences(region);
    expectFlow(region, dependences.memory, false);
    expectFlow(region, dependences.values, true);
  });
}

TEST(Components, FollowTheEdgesAndThenTheLeastNode) {
  const std::vector<std::vector<int>> expected = {{1}, {2, 4}, {0}, {3}};
  EXPECT_EQ(components(5, {{4, 2}, {2, 4}, {4, 0}, {3, 3}}), expected);
}

} // namespace
} // namespace polyloom
