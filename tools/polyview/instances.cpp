#include "steps.hpp"

#include "model/evaluate.hpp"
#include "support/text.hpp"

#include <set>

namespace polyloom::view {
namespace {

using Point = std::vector<Int>;
constexpr std::int64_t budgetForSets = 4'000'000;

/// A set in which points are looked up.
class Lookup {
public:
  Lookup(const Set& set, Budget& budget) {
    for (const Polyhedron& piece : set.pieces()) append(cases_, quantifierFree(piece, budget));
  }

  [[nodiscard]] bool has(const Point& point) const {
    return std::ranges::any_of(cases_, [&](const Conjunction& c) { return holdsAt(c, point); });
  }

private:
  std::vector<Conjunction> cases_;
};

/// The least `most` values of dimension `v` in `set`.
std::vector<Int> firstValues(Set set, int v, int most, Budget& budget) {
  const Affine x = Affine::variable(v);
  std::vector<Int> values;
  while (count(values) < most) {
    budget.spend(200);
    std::vector<Int> bounds;
    for (const Polyhedron& piece : set.pieces())
      if (const std::optional<Int> bound = piece.lowerBound(x)) bounds.push_back(*bound);
    if (bounds.empty()) break;
    const Int least = std::ranges::min(bounds);
    if (!set.where({{x - least, true}}).isIntegerEmpty()) values.push_back(least);
    set = set.where({{x - least - 1}});
  }
  return values;
}

void listStatement(Scene& scene, const Figure& figure, int s, Budget& budget) {
  const Statement& statement = scene.region->statements[s];
  const int first = count(scene.parameters);
  Set domain = pinned(statement.domain, scene.parameters);
  std::vector<Point> points = {scene.parameters};
  for (int d = 0; d < statement.depth(); ++d) {
    const std::string& name = statement.counters[d].name;
    const bool isAxis = std::ranges::count(figure.sourceAxes, name, &Axis::name) > 0;
    const int room = isAxis ? figure.window : 1;
    std::vector<Int> values = firstValues(domain, first + d, room + 1, budget);
    if (count(values) > room) {
      values.pop_back();
      domain = domain.where({{-Affine::variable(first + d) + values.back()}});
      addOnce(scene.notes, "Loop " + name + " is cut to its first " +
                               (isAxis ? counted(room, "value") : "value") + ".");
    }
    for (const Point& outer : std::exchange(points, {}))
      for (const Int& value : values) points.emplace_back(outer).push_back(value);
  }
  const Lookup lookup(domain, budget);
  for (const Point& point : points) {
    if (!lookup.has(point)) continue;
    const std::optional<bool> runs =
        statement.guard ? polyloom::holdsAt(statement.guard->condition, point) : true;
    if (runs == false) continue;
    Instance& instance = scene.instances.emplace_back(
        Instance{.statement = s, .point = point, .isCertain = runs.has_value()});
    for (int d = 0; d < statement.depth(); ++d)
      instance.source[statement.counters[d].name] = point[first + d];
  }
}

class ArrowFinder {
public:
  explicit ArrowFinder(Scene& scene) : scene_(scene) {
    for (int k = 0; k < count(scene.instances); ++k)
      byStatement_[scene.instances[k].statement].push_back(k);
    for (int f = 0; f < count(scene.figures); ++f)
      for (const int s : scene.figures[f].statements) figureOf_[s] = f;
  }

  /// Calls `found` on each pair of drawn instances.
  template <class Found>
  void forEachPair(const Dependence& dependence, const Found& found) {
    if (!figureOf_.contains(dependence.source) || !figureOf_.contains(dependence.target) ||
        figureOf_[dependence.source] != figureOf_[dependence.target])
      return;
    const Lookup lookup(dependence.pairs, budget_);
    const auto parameters = static_cast<std::ptrdiff_t>(scene_.parameters.size());
    for (const int from : byStatement_[dependence.source]) {
      Point pair = scene_.instances[from].point;
      const std::ptrdiff_t own = count(pair);
      pair.resize(dependence.pairs.dims());
      pairs_.spend(count(byStatement_[dependence.target]));
      for (const int to : byStatement_[dependence.target]) {
        const Point& target = scene_.instances[to].point;
        std::copy(target.begin() + parameters, target.end(), pair.begin() + own);
        if (lookup.has(pair)) found(from, to);
      }
    }
  }

private:
  const Scene& scene_;
  std::map<int, std::vector<int>> byStatement_;
  std::map<int, int> figureOf_;
  Budget budget_{budgetForSets};
  Budget pairs_{100'000'000};
};

} // namespace

bool holdsAt(const Conjunction& condition, const std::vector<Int>& point) {
  return std::ranges::all_of(condition, [&](const Constraint& constraint) {
    const int sign = constraint.value.at(point).sign();
    return constraint.isEquality ? sign == 0 : sign >= 0;
  });
}

void listInstances(Scene& scene) {
  for (const Figure& figure : scene.figures) {
    for (const int s : figure.statements) {
      try {
        Budget budget(budgetForSets);
        listStatement(scene, figure, s, budget);
      } catch (const OutOfBudget&) {
        scene.notes.push_back("The domain of " + scene.region->statements[s].name() +
                              " is too intricate to draw.");
      }
    }
  }
}

void listArrows(Scene& scene, const Dependences& dependences, bool reassociate) {
  constexpr int mostArrows = 40'000;
  const std::vector<Binding> bindings = bindingDependences(*scene.region, dependences, reassociate);
  std::set<std::pair<int, int>> drawn;
  Budget room(mostArrows);
  const auto isOutOfOrder = [&](int from, int to) {
    return !scene.fault.empty() && scene.instances[from].step >= scene.instances[to].step;
  };
  const auto add = [&](int from, int to, bool isFlow) {
    if (!drawn.emplace(from, to).second) return;
    room.spend(1);
    scene.arrows.push_back({from, to, isFlow, false,
                            isFlow && scene.instances[from].owner != scene.instances[to].owner});
  };
  ArrowFinder finder(scene);
  std::set<std::pair<int, int>> broken;
  // By the instance and the access that must come first.
  std::map<std::pair<int, int>, int> nextWrites;
  try {
    for (const Dependence& dependence : dependences.values)
      finder.forEachPair(dependence, [&](int from, int to) { add(from, to, true); });
    for (const Binding& binding : bindings) {
      const Dependence& dependence = *binding.dependence;
      const bool overwrites = dependence.isAnti || dependence.isOutput;
      if (!overwrites && scene.fault.empty()) continue;
      finder.forEachPair(dependence, [&](int from, int to) {
        if (!binding.isReduction && isOutOfOrder(from, to)) broken.emplace(from, to);
        if (!overwrites) return;
        int& next = nextWrites.try_emplace({from, dependence.sourceAccess}, to).first->second;
        if (originalTime(scene, to) < originalTime(scene, next)) next = to;
      });
    }
    for (const auto& [access, to] : nextWrites) add(access.first, to, false);
  } catch (const OutOfBudget&) {
    scene.notes.emplace_back("There are too many dependences to draw them all.");
  }
  for (Arrow& arrow : scene.arrows) arrow.isBroken = broken.contains({arrow.from, arrow.to});
}

} // namespace polyloom::view
