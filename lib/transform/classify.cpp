#include "deps/witness.hpp"
#include "transform/complete.hpp"

namespace polyloom {
namespace {

using Group = std::vector<int>;

bool isOpen(Quality quality) {
  return quality == Quality::Unknown || quality == Quality::Space;
}

class Classifier {
public:
  Classifier(const Region& region, Mapping& mapping, bool assumeLegal)
      : region_(region), mapping_(mapping), assumeLegal_(assumeLegal) {}

  /// `pending` has the pairs that no outer target loop separates.
  void classify(const Group& group, int level, std::vector<Live> pending) {
    if (level >= levelsOf(mapping_, group)) return;
    if (const auto parts = partsAt(mapping_, group, level)) {
      settle(group, level, Quality::Order);
      for (const Group& part : *parts) classify(part, level + 1, within(part, pending));
      return;
    }
    if (isSaid(group, level, Quality::Unknown) || isSaid(group, level, Quality::Space))
      settle(group, level, qualityOf(group, level, pending));
    else
      checkClaims(group, level, pending);
    for (Live& dependence : pending) dependence.pairs.addEquality(distance(dependence, level));
    classify(group, level + 1, std::move(pending));
  }

private:
  [[nodiscard]] Quality qualityAt(int s, int level) const {
    return mapping_.statements[s].qualityAt(level);
  }

  void checkClaims(const Group& group, int level, const std::vector<Live>& pending) const {
    const auto isOnThreads = [&](int s) { return mapping_.statements[s].claimsParallel(level); };
    const bool isProvedLater = std::ranges::all_of(group, isOnThreads);
    for (const Live& live : pending) {
      for (const int s : {live.dependence().source, live.dependence().target}) {
        const bool isReduction = live.binding.isReduction;
        if (isReduction ? qualityAt(s, level) == Quality::Parallel
                        : isOnThreads(s) && !isProvedLater)
          requireUncarried(live, level, s);
      }
    }
  }

  void requireUncarried(const Live& live, int level, int claimant) const {
    for (const int sign : {1, -1}) {
      Live carried = live;
      carried.pairs.addInequality(Int(sign) * distance(live, level) - 1);
      if (carried.pairs.isIntegerEmpty()) continue;
      const Witness found = witness(region_, carried);
      if (!found.isCertain && assumeLegal_) continue;
      throw Error(region_.location,
                  "target loop " + std::to_string(level + 1) + " of " +
                      region_.statements[claimant].name() + " is not parallel: it carries " +
                      found.text +
                      (live.binding.isReduction ? " (quality 4 allows a reduction)" : ""));
    }
  }

  static std::vector<Live> within(const Group& part, const std::vector<Live>& pending) {
    return filtered(pending, [&](const Live& live) {
      return std::ranges::binary_search(part, live.dependence().source) &&
             std::ranges::binary_search(part, live.dependence().target);
    });
  }

  /// A positive multiple of the target's value in the loop less the source's.
  [[nodiscard]] Affine distance(const Live& pending, int level) const {
    const Dependence& dependence = *pending.binding.dependence;
    const StatementMap& source = mapping_.statements[dependence.source];
    const StatementMap& target = mapping_.statements[dependence.target];
    return source.denominator * rowAt(target, level).renumbered(targetPlaces(region_, dependence)) -
           target.denominator * rowAt(source, level).renumbered(sourcePlaces(region_, dependence));
  }

  [[nodiscard]] bool carries(const Live& pending, int level) const {
    const Affine value = distance(pending, level);
    return !value.isZero() && (pending.pairs.allows(value - 1) || pending.pairs.allows(-value - 1));
  }

  [[nodiscard]] bool isSaid(const Group& group, int level, Quality quality) const {
    return std::ranges::any_of(group, [&](int s) { return qualityAt(s, level) == quality; });
  }

  [[nodiscard]] Quality qualityOf(const Group& group, int level,
                                  const std::vector<Live>& pending) const {
    const auto usesCounters = [&](int s) {
      return rowAt(mapping_.statements[s], level).size() > region_.parameterCount();
    };
    if (std::ranges::none_of(group, usesCounters)) return Quality::Order;
    if (isSaid(group, level, Quality::Time)) return Quality::Time;
    Quality quality = Quality::Parallel;
    for (const Live& dependence : pending) {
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
  bool assumeLegal_;
};

} // namespace

Mapping classified(const Region& region, const Dependences& dependences, Mapping mapping,
                   bool assumeLegal) {
  std::vector<Live> pending;
  for (const Binding& binding : bindingDependences(region, dependences, mapping.reassociate))
    pending.push_back({binding, binding.dependence->pairs});
  Classifier(region, mapping, assumeLegal)
      .classify(consecutive(0, count(region.statements)), 0, std::move(pending));
  return mapping;
}

} // namespace polyloom
