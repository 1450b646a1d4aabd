#include "tile/advice.hpp"

#include "deps/aliasing.hpp"
#include "tile/usage.hpp"

namespace polyloom {
namespace {

/// Judges a blocking by the statement that runs most often.
class Adviser {
public:
  Adviser(const Site& site, const Node& loop, const std::vector<Values>& passed,
          std::int64_t factor)
      : site_(site), name_(loop.name), factor_(factor), s_(site.deepest().front()),
        counter_(site.counterOf(s_, loop.values)), deeper_(site.freeCounters(s_)) {
    for (const Values& row : passed)
      if (const int counter = site.counterOf(s_, row); counter >= 0) passed_.push_back(counter);
    std::erase_if(deeper_, [&](int v) { return v == counter_ || contains(passed_, v); });
  }

  [[nodiscard]] Answer answer() const {
    if (passed_.empty() || counter_ < 0) return {-1, "the iterations keep their order"};
    if (const auto length = site_.constantLength(s_, counter_); length && *length <= factor_)
      return {-1, "one block holds the whole loop"};
    if (!std::ranges::all_of(statement().accesses, &Access::isCertain))
      return {0, "it is not known which memory " + statement().name() + " touches"};
    std::vector<int> sweep = passed_;
    append(sweep, deeper_);
    if (bytesTouched(sweep) <= static_cast<double>(site_.machine().level1Bytes) &&
        !crossesRows(sweep.back()))
      return {-1, "what one iteration of " + name_ + " touches stays in the level 1 cache anyway"};
    return deeper_.empty() ? asInnermostLoop() : aroundDeeperLoops(sweep);
  }

private:
  [[nodiscard]] const Statement& statement() const { return site_.statement(s_); }

  [[nodiscard]] bool varies(const Expr& element, int counter) const {
    return variesWith(site_, s_, element, counter);
  }

  [[nodiscard]] bool crossesRows(int counter) const {
    return stridesOf(site_, s_, counter).far > 0;
  }

  [[nodiscard]] double bytesOf(const Expr& element, const std::vector<int>& counters) const {
    double bytes = element.type.bytes;
    for (const int v : counters)
      if (varies(element, v))
        bytes *=
            static_cast<double>(site_.constantLength(s_, v).value_or(cost::usualLengthForAdvice));
    return bytes;
  }

  /// The bytes that `iterations` of the chosen loop touch, around the loops of `counters`.
  [[nodiscard]] double bytesTouched(const std::vector<int>& counters,
                                    std::int64_t iterations = 1) const {
    double bytes = 0;
    for (const Expr* element : elementsOf(statement()))
      bytes += bytesOf(*element, counters) *
               static_cast<double>(varies(*element, counter_) ? iterations : 1);
    return bytes;
  }

  /// Compilers interchange and jam loops by themselves, and better than a blocking does, unless
  /// they must fear that arrays overlap.
  [[nodiscard]] Answer unlessCompilersDoIt(const std::string& gain) const {
    const std::vector<Array>& arrays = site_.region().arrays;
    for (const Access& a : statement().accesses)
      for (const Access& b : statement().accesses)
        if (a.writes() && a.array != b.array && mayOverlap(arrays[a.array], arrays[b.array]))
          return {1, gain};
    return {0, gain + ", but a compiler at -O3 may do better by itself"};
  }

  /// The block becomes the innermost loop, which pays if it moves through memory better than the
  /// old one.
  [[nodiscard]] Answer asInnermostLoop() const {
    const Strides before = stridesOf(site_, s_, passed_.back());
    const Strides after = stridesOf(site_, s_, counter_);
    if (before.far == 0 || after.unit == 0)
      return {-1, "a short loop over " + name_ +
                      " would take the place of an innermost loop that moves through memory as "
                      "well or better"};
    if (after.far > before.far || (after.far > 0 && factor_ > cost::mostRowsCrossed))
      return {0, "some arrays are then read along their rows, but others across them"};
    if (factor_ * elementBytes(site_) / cost::cacheLineBytes < 2)
      return {0, "more of each cache line is used, but a block is shorter than two lines"};
    if (after.far > 0)
      return {1, "a block uses whole cache lines of the arrays that run either way"};
    return unlessCompilersDoIt(
        "the innermost loop then runs along rows, and uses whole cache lines");
  }

  /// The block has loops inside it, which pays if its iterations share data that would leave the
  /// cache.
  [[nodiscard]] Answer aroundDeeperLoops(const std::vector<int>& sweep) const {
    const auto cache = static_cast<double>(site_.machine().level2Bytes);
    const Expr* shared = nullptr;
    for (const Expr* element : elementsOf(statement())) {
      const bool isSwept = std::ranges::any_of(passed_, [&](int v) { return varies(*element, v); });
      if (isSwept && strideOf(site_, s_, *element, counter_) != Stride::Far &&
          (shared == nullptr || bytesOf(*element, sweep) > bytesOf(*shared, sweep)))
        shared = element;
    }
    if (shared == nullptr) return {-1, "the iterations of a block share no data"};
    const std::string reuse =
        "the iterations of a block share " + describe(site_.region(), statement(), *shared);
    if (bytesTouched(deeper_, factor_) > cache * cost::level2Share)
      return {-1, reuse + ", but a block does not fit the level 2 cache"};
    if (bytesOf(*shared, sweep) <= cache)
      return {0, reuse + ", which fits the level 2 cache anyway"};
    if (varies(*shared, counter_) || crossesRows(deeper_.back()))
      return {0, reuse + ", but the innermost loop does not run along its rows"};
    if (const Expr* sum = updatedElement(statement());
        sum != nullptr && !varies(*sum, passed_.back()))
      return {0, reuse + ", but a compiler can then no longer jam the steps of the sum"};
    return unlessCompilersDoIt(reuse + ", which then comes from the cache");
  }

  const Site& site_;
  std::string name_;
  std::int64_t factor_;
  int s_;
  /// Variables of the statement: the chosen loop's, and those of the loops above and below the
  /// block.
  int counter_;
  std::vector<int> deeper_;
  std::vector<int> passed_;
};

} // namespace

Answer adviceOn(const Nest& nest, const Dependences& dependences, const Machine& machine,
                const Node& loop, const std::vector<Values>& passed, std::int64_t factor) {
  const TileOptions options{.machine = machine};
  const Job job{nest.region(), dependences, options};
  const Site site(job, nest);
  return Adviser(site, loop, passed, factor).answer();
}

} // namespace polyloom
