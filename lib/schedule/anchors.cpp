#include "model/parameters.hpp"
#include "schedule/reshaping.hpp"

namespace polyloom {
namespace {

constexpr int mostAnchors = 3;

/// The subscripts of `statement` that are far from 0 and use no counter, such as `n - 1`. None
/// unless it shares a loop with a deeper statement, whose sweep it could join.
std::vector<Affine> anchorsOf(const Region& region, const Statement& statement) {
  const auto isDeeper = [&](const Statement& other) {
    return other.depth() > statement.depth() && commonDepth(statement, other) > 0;
  };
  if (std::ranges::none_of(region.statements, isDeeper)) return {};
  std::vector<Affine> anchors;
  for (const Access& access : statement.accesses) {
    for (Affine& place : affineSubscripts(region, access).value_or(std::vector<Affine>())) {
      const auto isNear = [&](const Affine& other) { return isSmall(place - other); };
      if (place.size() <= region.parameterCount() && !isSmall(place) &&
          std::ranges::none_of(anchors, isNear) && count(anchors) < mostAnchors)
        anchors.push_back(std::move(place));
    }
  }
  return anchors;
}

/// The variables from `first` on equal `values`.
Conjunction fixing(int first, const std::vector<Affine>& values) {
  Conjunction condition;
  for (int k = 0; k < count(values); ++k)
    condition.push_back({Affine::variable(first + k) - values[k], true});
  return condition;
}

} // namespace

Anchored::Anchored(const Region& region, const Dependences& dependences) : source_(region) {
  for (const Statement& statement : region.statements)
    anchors_.push_back(anchorsOf(region, statement));
  if (std::ranges::all_of(anchors_, [](const auto& anchors) { return anchors.empty(); })) return;
  region_ = region;
  for (int s = 0; s < count(region.statements); ++s) addLoops(s);
  dependences_ = {.memory = dependences.memory, .temporaries = dependences.temporaries};
  for (Dependence& dependence : dependences_.memory) dependence.pairs = widened(dependence);
}

void Anchored::restore(Mapping& mapping) const {
  for (int s = 0; s < count(anchors_); ++s)
    for (Affine& row : mapping.statements[s].rows)
      for (int k = 0; k < count(anchors_[s]); ++k) row.substitute(firstNew(s) + k, anchors_[s][k]);
}

void Anchored::addLoops(int statement) {
  Statement& placed = region_.statements[statement];
  const int first = firstNew(statement);
  const int added = count(anchors_[statement]);
  placed.counters.resize(placed.depth() + added);
  placed.position.resize(placed.depth() + 1);
  placed.domain = placed.domain.extended(first + added).where(fixing(first, anchors_[statement]));
  for (Access& access : placed.accesses)
    access.relation = afterInserting(access.relation, first, added);
}

Polyhedron Anchored::widened(const Dependence& dependence) const {
  const std::vector<Affine>& ofSource = anchors_[dependence.source];
  const std::vector<Affine>& ofTarget = anchors_[dependence.target];
  const int dims = dependence.pairs.dims();
  const int first = firstNew(dependence.source);
  Polyhedron pairs = dependence.pairs.moved(dims + count(ofSource) + count(ofTarget),
                                            placesAfterInserting(dims, first, count(ofSource)));
  pairs.add(fixing(first, ofSource));
  pairs.add(fixing(dims + count(ofSource), ofTarget));
  return pairs;
}

int Anchored::firstNew(int statement) const {
  return source_.parameterCount() + source_.statements[statement].depth();
}

} // namespace polyloom
