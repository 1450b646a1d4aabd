#include "deps/dependences.hpp"
#include "deps/order.hpp"
#include "schedule/reshaping.hpp"
#include "solve/elimination.hpp"

namespace polyloom {
namespace {

/// Each mirror doubles the statements.
constexpr int mostMirrors = 3;
constexpr int mostPortionsInComponent = 64;

/// Where an instance works: some coordinates, the last subscript first.
using Place = std::vector<Affine>;

/// The element that `statement` writes, or else the next one of the same loop body does; failing
/// that, its counters.
Place placeOf(const Region& region, int statement) {
  const Statement& first = region.statements[statement];
  for (int s = statement; s < count(region.statements); ++s) {
    const Statement& next = region.statements[s];
    if (next.depth() != first.depth() || commonDepth(first, next) < first.depth()) break;
    for (const Access& access : next.accesses) {
      if (!access.writes()) continue;
      const std::optional<std::vector<Affine>> subscripts = affineSubscripts(region, access);
      if (subscripts && !subscripts->empty()) return {subscripts->rbegin(), subscripts->rend()};
    }
  }
  Place counters;
  for (int c = first.depth() - 1; c >= 0; --c)
    counters.push_back(Affine::variable(region.parameterCount() + c));
  return counters;
}

/// A coordinate of a place, or the difference of two, whose mirror is a diagonal.
struct Axis {
  int coordinate = 0;
  std::optional<int> less;

  [[nodiscard]] std::optional<Affine> of(const Place& place) const {
    if (coordinate >= count(place)) return std::nullopt;
    return less ? place[coordinate] - place[*less] : place[coordinate];
  }
};

struct Mirror {
  Axis axis;
  /// What the values of two mirrored places on the axis add up to; over the parameters.
  Affine sum;
};

/// `value` with as many variables as possible replaced by earlier ones through the equalities.
Affine reduced(Affine value, const Polyhedron& pairs) {
  std::vector<Affine> equalities = pairs.system().equalities;
  for (int v = pairs.dims() - 1; v >= 0; --v) {
    const auto pivot = std::ranges::find_if(
        equalities, [v](const Affine& row) { return row.size() == v + 1 && row[v].isUnit(); });
    if (pivot == equalities.end()) continue;
    const Affine equality = std::exchange(*pivot, Affine());
    for (Affine& row : equalities) cancel(row, v, equality);
    cancel(value, v, equality);
  }
  return value;
}

bool existsAtLargeSizes(Polyhedron pairs, int parameters) {
  for (int p = 0; p < parameters; ++p)
    pairs.addInequality(Affine::variable(p) - greatestSmallBound);
  return !pairs.isIntegerEmpty();
}

/// An upper bound of `value` in the parameters that it never falls far below.
std::optional<Affine> tightBound(const Polyhedron& pairs, const Affine& value, int parameters) {
  Polyhedron graph = pairs.extended(pairs.dims() + 1);
  graph.addEquality(value - Affine::variable(pairs.dims()));
  const Polyhedron range = graph.dropped(parameters, pairs.dims() - parameters).shadow();
  for (const Affine& row : range.system().inequalities) {
    if (row[parameters] != -1 || !range.implies(-row + greatestSmallBound)) continue;
    return row + Affine::variable(parameters);
  }
  return std::nullopt;
}

class Splitter {
public:
  Splitter(const Region& region, const Dependences& dependences) : region_(region) {
    for (int s = 0; s < count(region.statements); ++s) places_.push_back(placeOf(region, s));
    const std::vector<Binding> bindings = bindingDependences(region, dependences, false);
    std::vector<std::pair<int, int>> arcs;
    arcs.reserve(bindings.size());
    for (const Binding& binding : bindings)
      arcs.emplace_back(binding.dependence->source, binding.dependence->target);
    mirrors_.resize(region.statements.size());
    for (const std::vector<int>& component : components(count(region.statements), arcs)) {
      std::vector<const Dependence*> inside;
      for (const Binding& binding : bindings)
        if (std::ranges::binary_search(component, binding.dependence->source) &&
            std::ranges::binary_search(component, binding.dependence->target))
          inside.push_back(binding.dependence);
      const std::vector<Mirror> mirrors = mirrorsOf(component, inside);
      for (const int s : component) mirrors_[s] = mirrors;
    }
  }

  [[nodiscard]] int mostMirrorsOfOne() const {
    int most = 0;
    for (const std::vector<Mirror>& mirrors : mirrors_) most = std::max(most, count(mirrors));
    return most;
  }

  /// Cuts each statement at its first `mirrors` mirrors.
  [[nodiscard]] Splitting splitting(int mirrors) const {
    Splitting result;
    for (int s = 0; s < count(region_.statements); ++s) {
      const Statement& statement = region_.statements[s];
      Splitting own{{Portion{s}}, {sourceFrame(statement)}};
      for (int m = 0; m < std::min(mirrors, count(mirrors_[s])); ++m)
        own = halved(own, mirrors_[s][m]);
      append(result.portions, std::move(own.portions));
      append(result.frames, std::move(own.frames));
    }
    return result;
  }

private:
  /// The outer axes first.
  [[nodiscard]] std::vector<Mirror> mirrorsOf(const std::vector<int>& component,
                                              const std::vector<const Dependence*>& inside) const {
    int rank = 0;
    for (const int s : component) rank = std::max(rank, count(places_[s]));
    std::vector<Mirror> mirrors;
    const auto search = [&](const Axis& axis) {
      if (count(mirrors) == mostMirrors ||
          count(component) << (count(mirrors) + 1) > mostPortionsInComponent)
        return;
      for (const Dependence* dependence : inside) {
        if (std::optional<Affine> sum = mirroredSum(*dependence, axis)) {
          mirrors.push_back({axis, std::move(*sum)});
          return;
        }
      }
    };
    for (int c = rank - 1; c >= 0; --c) search({c, {}});
    for (int c = rank - 1; c > 0 && mirrors.empty(); --c) search({c, c - 1});
    return mirrors;
  }

  [[nodiscard]] std::optional<Affine> mirroredSum(const Dependence& dependence,
                                                  const Axis& axis) const {
    const std::optional<Affine> from = axis.of(places_[dependence.source]);
    std::optional<Affine> to = axis.of(places_[dependence.target]);
    if (!from || !to || (axis.less && dependence.source != dependence.target)) return std::nullopt;
    to = to->renumbered(targetPlaces(region_, dependence));
    const int parameters = region_.parameterCount();
    const Affine distance = reduced(*to - *from, dependence.pairs);
    if (isSmall(distance)) return std::nullopt;
    Affine sum = reduced(*to + *from, dependence.pairs);
    if (sum.size() > parameters && distance.size() > parameters) return std::nullopt;
    if (!existsAtLargeSizes(dependence.pairs, parameters)) return std::nullopt;
    return sum.size() <= parameters ? sum : tightBound(dependence.pairs, sum, parameters);
  }

  /// `whole` is of one statement. A half that has no instances is left out.
  [[nodiscard]] Splitting halved(const Splitting& whole, const Mirror& mirror) const {
    const int s = whole.portions.front().statement;
    const std::optional<Affine> value = mirror.axis.of(places_[s]);
    if (!value || !variesWidely(s, *value)) return whole;
    Affine belowMirror = mirror.sum - Int(2) * *value;
    belowMirror.divide(std::max(belowMirror.content(), Int(1)));
    Splitting halves;
    for (int c = 0; c < count(whole.portions); ++c) {
      for (const bool isUpper : {false, true}) {
        Portion half = whole.portions[c];
        half.cases[0].push_back({isUpper ? -belowMirror - 1 : belowMirror});
        if (region_.statements[s].domain.where(half.cases[0]).pieces().empty()) continue;
        halves.portions.push_back(std::move(half));
        halves.frames.push_back(whole.frames[c]);
        measureBy(halves.frames.back(), isUpper ? mirror.sum - *value : *value);
      }
    }
    return halves.portions.empty() ? whole : halves;
  }

  [[nodiscard]] bool variesWidely(int statement, Affine value) const {
    for (int p = 0; p < region_.parameterCount(); ++p) value.set(p, 0);
    return std::ranges::any_of(
        region_.statements[statement].domain.pieces(), [&](const Polyhedron& piece) {
          const std::optional<Int> greatest = piece.upperBound(value);
          return !greatest || piece.allows(-value + (*greatest - greatestSmallBound));
        });
  }

  /// Makes `value` a coordinate of `frame`, if it follows one counter.
  void measureBy(Frame& frame, Affine value) const {
    const int parameters = region_.parameterCount();
    const int v = value.size() - 1;
    if (!value[v].isUnit() || value.usesAny(parameters, v - parameters)) return;
    const int direction = value[v].sign();
    value.set(v, 0);
    frame[v - parameters] = {Int(-direction) * value, direction};
  }

  const Region& region_;
  /// These have an entry for each statement.
  std::vector<Place> places_;
  std::vector<std::vector<Mirror>> mirrors_;
};

} // namespace

std::vector<Splitting> splittingsOf(const Region& region, const Dependences& dependences) {
  const Splitter splitter(region, dependences);
  std::vector<Splitting> result;
  for (int mirrors = 1; mirrors <= splitter.mostMirrorsOfOne(); ++mirrors) {
    Splitting folded = splitter.splitting(mirrors);
    if (folded.portions.size() == region.statements.size()) continue;
    result.push_back({folded.portions, {}});
    result.push_back(std::move(folded));
  }
  return result;
}

} // namespace polyloom
