#include "transform/classify.hpp"

#include "transform/levels.hpp"

namespace polyloom {
namespace {

using Group = std::vector<int>;

/// The pairs of a dependence that no outer target loop separates.
struct Pending {
  Binding binding;
  Polyhedron pairs;
};

bool isOpen(Quality quality) {
  return quality == Quality::Unknown || quality == Quality::Space;
}

class Classifier {
public:
  Classifier(const Region& region, Mapping& mapping) : region_(region), mapping_(mapping) {}

  void classify(const Group& group, int level, std::vector<Pending> pending) {
    if (!hasOpenLoop(group, level)) return;
    if (const auto parts = partsAt(mapping_, group, level)) {
      settle(group, level, Quality::Order);
      for (const Group& part : *parts) classify(part, level + 1, within(part, pending));
      return;
    }
    settle(group, level, qualityOf(group, level, pending));
    for (Pending& dependence : pending) dependence.pairs.addEquality(distance(dependence, level));
    classify(group, level + 1, std::move(pending));
  }

private:
  [[nodiscard]] bool hasOpenLoop(const Group& group, int level) const {
    return std::ranges::any_of(group, [&](int s) {
      const std::vector<Quality>& qualities = mapping_.statements[s].qualities;
      return level < count(qualities) &&
             std::any_of(qualities.begin() + level, qualities.end(), isOpen);
    });
  }

  static std::vector<Pending> within(const Group& part, const std::vector<Pending>& pending) {
    std::vector<Pending> inside;
    for (const Pending& candidate : pending)
      if (std::ranges::binary_search(part, candidate.binding.dependence->source) &&
          std::ranges::binary_search(part, candidate.binding.dependence->target))
        inside.push_back(candidate);
    return inside;
  }

  /// A positive multiple of the target's value in the loop less the source's.
  [[nodiscard]] Affine distance(const Pending& pending, int level) const {
    const Dependence& dependence = *pending.binding.dependence;
    const StatementMap& source = mapping_.statements[dependence.source];
    const StatementMap& target = mapping_.statements[dependence.target];
    return source.denominator * rowAt(target, level).renumbered(targetPlaces(region_, dependence)) -
           target.denominator * rowAt(source, level).renumbered(sourcePlaces(region_, dependence));
  }

  [[nodiscard]] bool carries(const Pending& pending, int level) const {
    const Affine value = distance(pending, level);
    return !value.isZero() && (pending.pairs.allows(value - 1) || pending.pairs.allows(-value - 1));
  }

  [[nodiscard]] bool isSaid(const Group& group, int level, Quality quality) const {
    return std::ranges::any_of(group, [&](int s) {
      const std::vector<Quality>& qualities = mapping_.statements[s].qualities;
      return level < count(qualities) && qualities[level] == quality;
    });
  }

  [[nodiscard]] Quality qualityOf(const Group& group, int level,
                                  const std::vector<Pending>& pending) const {
    const auto usesCounters = [&](int s) {
      return rowAt(mapping_.statements[s], level).size() > region_.parameterCount();
    };
    if (std::ranges::none_of(group, usesCounters)) return Quality::Order;
    if (isSaid(group, level, Quality::Time)) return Quality::Time;
    Quality quality = Quality::Parallel;
    for (const Pending& dependence : pending) {
      if (!carries(dependence, level)) continue;
      if (!dependence.binding.isReduction)
        return isSaid(group, level, Quality::Space) ? Quality::Forward : Quality::Time;
      quality = Quality::Reduction;
    }
    return quality;
  }

  void settle(const Group& group, int level, Quality quality) {
    for (const int s : group) {
      std::vector<Quality>& qualities = mapping_.statements[s].qualities;
      if (level < count(qualities) && isOpen(qualities[level])) qualities[level] = quality;
    }
  }

  const Region& region_;
  Mapping& mapping_;
};

} // namespace

Mapping classified(const Region& region, const Dependences& dependences, Mapping mapping) {
  std::vector<Pending> pending;
  for (const Binding& binding : bindingDependences(region, dependences, mapping.reassociate))
    pending.push_back({binding, binding.dependence->pairs});
  Classifier(region, mapping)
      .classify(consecutive(0, count(region.statements)), 0, std::move(pending));
  return mapping;
}

} // namespace polyloom
