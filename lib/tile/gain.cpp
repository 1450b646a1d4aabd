#include "tile/gain.hpp"

#include "deps/aliasing.hpp"
#include "tile/usage.hpp"

#include <functional>

namespace polyloom {
namespace {

/// Those of `statements` with the most loops whose length is not a constant. They take most of the
/// time.
std::vector<int> heaviestOf(const Site& site, const std::vector<int>& statements) {
  std::map<int, std::vector<int>> byDegree;
  for (const int s : statements) {
    // The loops in a statement that leaves the region run at most once.
    const int inner = mayLeave(site.statement(s)) ? 0 : loopDepthOf(site.statement(s).body);
    byDegree[site.longLoops(s, cost::shortestHeavyLoop) + inner].push_back(s);
  }
  return byDegree.empty() ? std::vector<int>() : byDegree.rbegin()->second;
}

/// Whether a node that instances of statement `s` reach passes `test`.
bool anyNodeOf(const Node& node, int s, const std::function<bool(const Node&)>& test) {
  if (node.kind == Node::Kind::Part && !node.members.contains(s)) return false;
  return test(node) || std::ranges::any_of(node.children, [&](const Node& child) {
           return anyNodeOf(child, s, test);
         });
}

/// The outermost loop around `statement` that its author runs in this way, or -1.
int levelWith(const Statement& statement, Counter::Sharing sharing) {
  const auto loop = std::ranges::find(statement.counters, sharing, &Counter::sharing);
  return loop == statement.counters.end() ? -1
                                          : static_cast<int>(loop - statement.counters.begin());
}

bool isOnThreads(const Node& node) {
  return node.mode == Node::Mode::Parallel || node.mode >= Node::Mode::Pipelined;
}

class GainJudge {
public:
  GainJudge(const Site& whole, const Node& tree)
      : whole_(whole), region_(whole.region()), tree_(tree),
        heaviest_(heaviestOf(whole, whole.nest().statements())),
        isTentative_(isTentative(region_)) {}

  [[nodiscard]] bool gains() const {
    if (std::ranges::any_of(heaviest_, [this](int s) { return losesLanesOfCopy(s); })) return false;
    return keepsAuthorsThreads() && std::ranges::any_of(heaviest_, [this](int s) {
             const bool needsMore =
                 region_.isSerial || levelWith(whole_.statement(s), Counter::Sharing::Threads) >= 0;
             return anyNodeOf(tree_, s, [&](const Node& node) {
               if (node.mode == Node::Mode::Ordered) return !needsMore;
               if (isTentative_) return node.mode == Node::Mode::Parallel;
               return (needsMore ? givesMoreThanThreads(node, s) : speedsUp(node, s)) &&
                      isBeyondCopies(node, s);
             });
           });
  }

private:
  /// Whether `value` uses a counter of statement `s` from the level `first` up to before `end`.
  [[nodiscard]] bool usesLevels(const Quasi& value, int first, int end) const {
    return std::ranges::any_of(consecutive(region_.parameterCount() + first, end - first),
                               [&value](int v) { return value.uses(v); });
  }

  [[nodiscard]] static bool isTileLoop(const Node& node, int s) {
    return node.values.contains(s) && (node.size.isSet() || !node.values.at(s).isAffine());
  }

  [[nodiscard]] bool sumsInVectors(const Node& node, int s) const {
    return node.kind == Node::Kind::Hold && node.children[0].mode == Node::Mode::Vector &&
           levelWith(whole_.statement(s), Counter::Sharing::Lanes) < 0;
  }

  [[nodiscard]] bool speedsUp(const Node& node, int s) const {
    return node.mode == Node::Mode::Parallel || node.jam > 1 || isTileLoop(node, s) ||
           sumsInVectors(node, s) || losesItsWalls(node, s);
  }

  /// Whether `node` is a vector loop along which a subscript is clamped or wraps around. Compilers
  /// gather such elements at best, while our loop loads adjacent ones.
  [[nodiscard]] bool losesItsWalls(const Node& node, int s) const {
    if (node.mode != Node::Mode::Vector || !node.values.contains(s)) return false;
    // The scheduler may have cut the ends off already.
    const int counter = node.values.at(s).size() - 1;
    const auto isEnd = [&](const auto& other) {
      const Statement& piece = whole_.statement(other.first);
      return other.first != s && piece.number == whole_.statement(s).number &&
             whole_.isShorterThan(other.first, counter, cost::shortestVectorLoop);
    };
    if (std::ranges::any_of(node.values, isEnd)) return true;
    return std::ranges::any_of(elementsOf(whole_.statement(s)), [&](const Expr* element) {
      const auto isAffine = [](const Expr& part) {
        return part.kind == Expr::Kind::Index || part.kind == Expr::Kind::Convert ||
               isOneOf(part.op, {Op::Add, Op::Subtract});
      };
      return !element->operands.empty() && temporaryOf(whole_, s, *element) == nullptr &&
             strideOf(whole_, s, *element, counter) == Stride::Unit &&
             anyExpr(element->operands.back(), [&](const Expr& part) {
               return !isAffine(part) && part.kind != Expr::Kind::Element &&
                      variesWith(whole_, s, part, counter);
             });
    });
  }

  /// Tiles on threads may only be the threads' shares. Serial ones serve the caches.
  [[nodiscard]] bool givesMoreThanThreads(const Node& node, int s) const {
    if (node.kind != Node::Kind::Loop)
      return node.statement == s && (!node.loops.empty() || sumsInVectors(node, s));
    if (!node.values.contains(s)) return false;
    const Statement& statement = whole_.statement(s);
    const int depth = statement.depth();
    const Quasi& value = node.values.at(s);
    const auto isFusedWith = [&](int other) {
      const int common = commonDepth(statement, whole_.statement(other));
      return node.values.contains(other) && usesLevels(value, common, depth) &&
             common < whole_.statement(other).depth() && sharesAnArray(s, other);
    };
    const bool hasOtherLanes =
        node.mode == Node::Mode::Vector && depth > 0 && !usesLevels(value, depth - 1, depth);
    return node.jam > 1 || (isTileLoop(node, s) && node.mode != Node::Mode::Parallel) ||
           hasOtherLanes || losesItsWalls(node, s) || std::ranges::any_of(heaviest_, isFusedWith);
  }

  /// Whether the regions of the loops that were copied could not do the same: `node` runs a loop
  /// from around them, or one of another call too.
  [[nodiscard]] bool isBeyondCopies(const Node& node, int s) const {
    const Statement& statement = whole_.statement(s);
    const auto copy = std::ranges::find_if(statement.counters, &Counter::isCopy);
    if (copy == statement.counters.end()) return true;
    if (!node.values.contains(s)) return false;
    const auto joinsOtherCall = [&](int other) {
      return node.values.contains(other) && whole_.statement(other).line != statement.line &&
             sharesAnArray(s, other);
    };
    return usesLevels(node.values.at(s), 0, static_cast<int>(copy - statement.counters.begin())) ||
           std::ranges::any_of(heaviest_, joinsOtherCall);
  }

  /// Whether `s` gets no vectors here, though the loop that it was copied from allows them.
  [[nodiscard]] bool losesLanesOfCopy(int s) const {
    const Statement& statement = whole_.statement(s);
    // A scalar that is set under an argument's flag is private where that flag is a parameter.
    const auto isCarried = [&](const Dependence& dependence) {
      const Access& store = whole_.statement(dependence.source).accesses[dependence.sourceAccess];
      return (store.reads || region_.arrays[store.array].rank > 0) &&
             dependence.level == statement.depth() - 1 &&
             commonDepth(statement, whole_.statement(dependence.source)) == statement.depth() &&
             commonDepth(statement, whole_.statement(dependence.target)) == statement.depth();
    };
    const auto hasLanes = [s](const Node& node) {
      return node.mode == Node::Mode::Vector && node.values.contains(s);
    };
    return statement.depth() > 0 && statement.counters.back().isCopy &&
           loopDepthOf(statement.body) == 0 &&
           std::ranges::none_of(whole_.job().dependences.values, isCarried) &&
           !anyNodeOf(tree_, s, hasLanes);
  }

  [[nodiscard]] bool sharesAnArray(int s, int other) const {
    return std::ranges::any_of(whole_.statement(s).accesses, [&](const Access& access) {
      return region_.arrays[access.array].rank > 0 &&
             std::ranges::count(whole_.statement(other).accesses, access.array, &Access::array) > 0;
    });
  }

  /// Whether threads share out `s` below `node`, and do not start anew in each iteration of the
  /// loop at `level`.
  [[nodiscard]] bool hasThreadsAround(const Node& node, int s, int level) const {
    if (node.kind == Node::Kind::Part && !node.members.contains(s)) return false;
    if (node.values.contains(s)) {
      if (isOnThreads(node)) return true;
      if (!isTileLoop(node, s) && usesLevels(node.values.at(s), level, level + 1)) return false;
    }
    return std::ranges::any_of(
        node.children, [&](const Node& child) { return hasThreadsAround(child, s, level); });
  }

  /// Whether the main work of each of the author's parallel loops is still on threads.
  [[nodiscard]] bool keepsAuthorsThreads() const {
    std::map<std::vector<int>, std::vector<int>> byLoop;
    for (const int s : whole_.nest().statements()) {
      const std::vector<int>& position = whole_.statement(s).position;
      if (const int level = levelWith(whole_.statement(s), Counter::Sharing::Threads); level >= 0)
        byLoop[{position.begin(), position.begin() + level + 1}].push_back(s);
    }
    return std::ranges::all_of(byLoop, [this](const auto& loop) {
      return !region_.isSerial && std::ranges::all_of(heaviestOf(whole_, loop.second), [&](int s) {
        return hasThreadsAround(tree_, s, count(loop.first) - 1);
      });
    });
  }

  const Site& whole_;
  const Region& region_;
  const Node& tree_;
  const std::vector<int> heaviest_;
  /// Then only threads make up for the checks.
  const bool isTentative_;
};

} // namespace

bool gainsOverOriginal(const Site& whole, const Node& tree) {
  return GainJudge(whole, tree).gains();
}

} // namespace polyloom
