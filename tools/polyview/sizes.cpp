#include "steps.hpp"

namespace polyloom::view {
namespace {

using Sizes = std::vector<Int>;

Constraint equal(int variable, const Int& value) {
  return {Affine::variable(variable) - value, true};
}

std::optional<Sizes> somePoint(const Set& set) {
  for (const Polyhedron& piece : set.pieces())
    if (std::optional<Sizes> point = piece.samplePoint()) return point;
  return std::nullopt;
}

class Climber {
public:
  Climber(const Scene& scene, Set allowed) : scene_(scene), allowed_(std::move(allowed)) {
    for (int p = 0; p < region().parameterCount(); ++p)
      if (boundsLoops(p)) movable_.push_back(p);
  }

  std::optional<Sizes> run() {
    if (!start()) return std::nullopt;
    for (bool hasMoved = true; hasMoved && trials_ > 0;) {
      hasMoved = move(movable_, 1);
      if (hasMoved) continue;
      for (const int p : movable_) hasMoved = move({p}, 1) || move({p}, -1) || hasMoved;
    }
    // A shift or a stride of 0 would be the least typical.
    Set rest = allowed_.where(holding(sizes_));
    for (int p = 0; p < region().parameterCount(); ++p)
      if (const Set more = rest.where({equal(p, 2)}); somePoint(more)) rest = more;
    return somePoint(rest).value_or(sizes_);
  }

private:
  [[nodiscard]] const Region& region() const { return *scene_.region; }

  [[nodiscard]] bool boundsLoops(int p) const {
    return std::ranges::any_of(region().statements, [p](const Statement& statement) {
      return std::ranges::any_of(statement.domain.pieces(),
                                 [p](const Polyhedron& piece) { return piece.system().uses(p); });
    });
  }

  /// The other parameters follow these as the context demands.
  [[nodiscard]] Conjunction holding(const Sizes& sizes) const {
    return listOf(movable_, [&](int p) { return equal(p, sizes[p]); });
  }

  /// With as many statements running as can.
  bool start() {
    Set running = allowed_;
    for (const Figure& figure : scene_.figures) {
      for (const int s : figure.statements) {
        const Set both = region().statements[s].domain.intersected(running);
        for (const Polyhedron& piece : both.pieces()) {
          Polyhedron narrower = piece.projected(running.dims());
          if (!narrower.simplify() || !narrower.samplePoint()) continue;
          running = narrower;
          break;
        }
      }
    }
    const std::optional<Sizes> first = somePoint(running);
    if (!first) return false;
    sizes_ = *first;
    excess_ = excessAt(sizes_);
    return true;
  }

  /// For each drawn counter of each statement, how far its range goes beyond the window.
  [[nodiscard]] std::vector<Int> excessAt(const Sizes& sizes) const {
    std::vector<Int> excess;
    for (const Figure& figure : scene_.figures) {
      for (const int s : figure.statements) {
        const Set domain = pinned(region().statements[s].domain, sizes);
        for (int v = count(sizes); v < std::min(domain.dims(), count(sizes) + 3); ++v)
          excess.push_back(rangeOf(domain, v) - figure.window);
      }
    }
    return excess;
  }

  static Int rangeOf(const Set& domain, int v) {
    std::vector<Int> ends;
    for (const Polyhedron& piece : domain.pieces())
      append(ends, {piece.lowerBound(Affine::variable(v)).value_or(0),
                    piece.upperBound(Affine::variable(v)).value_or(0)});
    return ends.empty() ? 0 : std::ranges::max(ends) - std::ranges::min(ends) + 1;
  }

  /// A bound such as `n / 4` needs a longer move.
  bool move(const std::vector<int>& parameters, int direction) {
    for (const int length : {1, 4}) {
      if (parameters.empty() || --trials_ < 0) return false;
      Sizes next = sizes_;
      for (const int p : parameters) next[p] += direction * length;
      if (!somePoint(allowed_.where(holding(next)))) continue;
      const std::vector<Int> excess = excessAt(next);
      Int gain = 0;
      for (int k = 0; k < count(excess); ++k) {
        if (excess[k] > std::max(excess_[k], Int(0))) return false;
        gain += excess[k] - excess_[k];
      }
      if (gain <= 0) continue;
      sizes_ = std::move(next);
      excess_ = excess;
      return true;
    }
    return false;
  }

  const Scene& scene_;
  Set allowed_;
  std::vector<int> movable_;
  Sizes sizes_;
  std::vector<Int> excess_;
  int trials_ = 300;
};

} // namespace

Set pinned(const Set& set, const std::vector<Int>& values) {
  Conjunction condition;
  for (int v = 0; v < count(values); ++v) condition.push_back(equal(v, values[v]));
  return set.where(condition);
}

void chooseSizes(Scene& scene, const std::map<std::string, Int>& given) {
  const Region& region = *scene.region;
  Conjunction condition;
  for (int p = 0; p < region.parameterCount(); ++p)
    if (const auto value = given.find(region.parameters[p].name); value != given.end())
      condition.push_back(equal(p, value->second));
  const std::optional<Sizes> sizes = Climber(scene, region.context.where(condition)).run();
  if (!sizes && !condition.empty())
    throw Error(region.location, "the region's context does not allow the values of --set");
  scene.parameters = sizes.value_or(Sizes(region.parameters.size()));
}

} // namespace polyloom::view
