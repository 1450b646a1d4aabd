#include "lower/lower.hpp"
#include "samples.hpp"
#include "seeds.hpp"

#include <map>

namespace polyloom {
namespace {

using namespace oracle;
using namespace samples;

/// Runs generated code whose statements are those of `announcing`.
class Tracer {
public:
  /// With `reverses`, loops on threads or lanes run backward.
  Tracer(const Code& code, int n, bool reverses = false) : variables_(128), reverses_(reverses) {
    variables_[0] = n;
    run(code);
  }

  std::vector<Instance> trace;

private:
  [[nodiscard]] std::int64_t limit(const Limit& lists, int side) const {
    std::vector<std::int64_t> candidates;
    for (const std::vector<Quasi>& list : lists) {
      std::set<std::int64_t> values;
      for (const Quasi& value : list) values.insert(side * valueAt(value, variables_));
      candidates.push_back(*values.rbegin());
    }
    return side * std::ranges::min(candidates);
  }

  void loop(const Code& code) {
    const std::int64_t last = limit(code.upper, -1);
    const std::int64_t step = code.step.small();
    const bool isJammed = code.children.size() > 1;
    std::int64_t& x = variables_.at(code.variable);
    const std::int64_t first = limit(code.lower, 1);
    const Node::Mode mode = code.loop.mode;
    if (step < 0) {
      for (x = last; x >= first; x += step) run(code.children[0]);
      return;
    }
    if (reverses_ && first < last && (mode == Node::Mode::Parallel || mode == Node::Mode::Vector)) {
      for (x = last - (last - first) % step; x >= first; x -= step) run(code.children[0]);
      return;
    }
    for (x = first; x + (isJammed ? step - 1 : 0) <= last; x += step) run(code.children[0]);
    for (; isJammed && x <= last; ++x) run(code.children[1]);
  }

  void branch(const Code& code) {
    const bool isTaken = std::ranges::any_of(
        code.condition, [this](const Conjunction& choice) { return holds(choice, variables_); });
    if (isTaken || code.children.size() > 1) run(code.children[isTaken ? 0 : 1]);
  }

  void run(const Code& code) {
    if (code.kind == Code::Kind::Loop) return loop(code);
    if (code.kind == Code::Kind::If) return branch(code);
    if (code.kind == Code::Kind::Let)
      variables_.at(code.variable) =
          code.lower.empty() ? limit(code.upper, -1) : limit(code.lower, 1);
    for (const Code& child : code.children) run(child);
    if (code.kind != Code::Kind::Statement) return;
    trace.push_back({std::stoi(code.action.body.text), {}});
    for (const Expr& operand : code.action.body.operands)
      trace.back().point.push_back(valueAt(code.action.indices[operand.access], variables_));
  }

  Point variables_;
  bool reverses_;
};

/// Each statement just names its instance.
Region announcing(Region region) {
  for (int s = 0; s < count(region.statements); ++s) {
    Statement& statement = region.statements[s];
    statement.body = {.kind = Expr::Kind::Call, .text = std::to_string(s)};
    for (int v = 0; v <= statement.depth(); ++v)
      statement.body.operands.push_back({.kind = Expr::Kind::Index, .index = Affine::variable(v)});
  }
  return region;
}

/// Loops that skew, scale and tile, and parts that cut statements.
class TreeSampler {
public:
  TreeSampler(Dice& dice, const Region& region, bool jams)
      : dice_(dice), region_(region), jams_(jams) {}

  std::vector<Node> nodes(int levels) {
    if (levels == 0) return {};
    if (dice_.chance(15)) return {part(false, levels), part(true, levels)};
    Node inner = loop();
    inner.children = nodes(levels - 1);
    if (dice_.chance(70)) return {inner};
    Node tiles = inner;
    tiles.name += "tile";
    tiles.jam = 1;
    const int size = dice_.between(2, 4);
    for (auto& [s, value] : tiles.values) value = floorDiv(value, size);
    tiles.children = {inner};
    if (dice_.chance(50))
      tiles.children = {{.kind = Node::Kind::Full, .loops = {inner.name}, .children = {inner}}};
    return {tiles};
  }

private:
  Affine row(int statement) {
    const int depth = region_.statements[statement].depth();
    Affine value(dice_.between(-1, 1));
    for (int terms = dice_.among({0, 1, 1, 1, 1, 2}); terms > 0; --terms)
      value += Affine::variable(dice_.between(dice_.chance(10) ? 0 : std::min(1, depth), depth),
                                dice_.among({1, 1, 1, 1, -1, 2}));
    return value;
  }

  Node loop() {
    using enum Node::Mode;
    Node node{.kind = Node::Kind::Loop,
              .name = "c" + std::to_string(++loops_),
              .mode = dice_.among({Serial, Serial, Parallel, Parallel, Vector, Unrolled})};
    if (jams_ && node.mode == Serial) node.jam = dice_.between(2, 3);
    for (int s = 0; s < count(region_.statements); ++s) node.values[s] = row(s);
    return node;
  }

  Node part(bool isLast, int levels) {
    Node node{.kind = Node::Kind::Part};
    for (int s = 0; s < count(region_.statements); ++s) {
      if (isLast || dice_.chance(30))
        node.members[s] = {};
      else if (dice_.chance(50))
        node.members[s] = {{dice_.chance(25) ? -floorMod(Quasi(row(s)), 2) : row(s) - 2}};
    }
    node.children = nodes(levels - 1);
    return node;
  }

  Dice& dice_;
  const Region& region_;
  bool jams_;
  int loops_ = 0;
};

Point dateIn(const std::vector<Node>& nodes, const Instance& instance) {
  for (int k = 0; k < count(nodes); ++k) {
    const Node& node = nodes[k];
    std::int64_t time = k;
    if (node.kind == Node::Kind::Loop)
      time = valueAt(node.values.at(instance.statement), instance.point);
    const auto member = node.members.find(instance.statement);
    if (node.kind != Node::Kind::Part ||
        (member != node.members.end() && holds(member->second, instance.point)))
      return joined({time}, dateIn(node.children, instance));
  }
  return {};
}

/// The instances that isl lists, sorted by what the tree means.
std::vector<Instance> inOrderOf(const Node& tree, const Region& region, int n) {
  std::multimap<Point, Instance> byDate;
  for (const Instance& instance : instancesOf(region, n))
    byDate.emplace(dateIn(tree.children, instance), instance);
  std::vector<Instance> instances;
  instances.reserve(byDate.size());
  for (const auto& entry : byDate) instances.push_back(entry.second);
  return instances;
}

/// Without dependences, any tree is legal.
void checkTraces(Dice& dice, int levels, bool jams) {
  const Region region = announcing(randomRegion(dice));
  const Plan plan{.tree = {.children = TreeSampler(dice, region, jams).nodes(levels)}};
  const Kernel kernel = lowered(region, {}, plan, {});
  for (const int n : {-1, 0, 1, 2, 5}) {
    std::vector<Instance> actual = Tracer(kernel.code, n).trace;
    std::vector<Instance> expected = inOrderOf(plan.tree, region, n);
    if (jams) std::ranges::sort(actual);
    if (jams) std::ranges::sort(expected);
    ASSERT_EQ(actual, expected) << "n = " << n;
  }
}

TEST(Scan, AnEmptyTreeGivesTheOriginalOrder) {
  forEachSeed(100, [](Dice& dice) { checkTraces(dice, 0, false); });
}

TEST(Scan, LoopsRunEveryInstanceOnceInTheOrderOfTheTree) {
  forEachSeed(120, [](Dice& dice) { checkTraces(dice, dice.between(1, 3), false); });
}

TEST(Scan, JammedLoopsRunEveryInstanceOnce) {
  forEachSeed(100, [](Dice& dice) { checkTraces(dice, dice.between(1, 3), true); });
}

TEST(Scan, LargeFactorsLowerTheLimitOnParameters) {
  const auto bitsWith = [](int exponent) {
    const Affine i = Affine::variable(1);
    const Affine end = Affine::variable(0, Int::powerOfTwo(exponent));
    Dice dice(0);
    Region region = randomRegion(dice);
    region.statements = {{{{{"i"}}, {0, 0}, polyhedronOf(2, {{i}, {end - i}})}}};
    return lowered(announcing(region), {}, {}, {}).parameterBits;
  };
  EXPECT_EQ(bitsWith(0), 40);
  EXPECT_EQ(bitsWith(40), 21);
  EXPECT_THROW(bitsWith(58), Unscannable);
}

void expectOrdered(const Region& region, const Dependences& dependences, const Code& code, int n) {
  std::map<Instance, int> dates;
  for (const Instance& instance : Tracer(code, n, true).trace)
    dates.emplace(instance, count(dates));
  for (const Dependence& dependence : dependences.memory) {
    for (const Point& pair : IslSet(dependence.pairs).slice(n).points()) {
      const auto middle = pair.begin() + 1 + region.statements[dependence.source].depth();
      const Instance source{dependence.source, {pair.begin(), middle}};
      const Instance target{dependence.target, joined({n}, {middle, pair.end()})};
      ASSERT_LT(dates.at(source), dates.at(target)) << source << " -> " << target;
    }
  }
}

TEST(Scan, EveryTreeThatIsProvedRespectsTheDependences) {
  int proved = 0;
  forEachSeed(200, [&proved](Dice& dice) {
    const Region region = announcing(randomRegion(dice));
    const Dependences dependences{.memory = analyseDependences(region).memory};
    for (int attempt = 0; attempt < 10; ++attempt) {
      const Plan plan{
          .tree = {.children = TreeSampler(dice, region, true).nodes(dice.between(1, 2))}};
      try {
        expectOrdered(region, dependences, lowered(region, dependences, plan, {}).code, 3);
      } catch (const Error&) {
        continue;
      }
      proved += static_cast<int>(!dependences.memory.empty());
      break;
    }
  });
  EXPECT_GT(proved, 20);
}

} // namespace
} // namespace polyloom
