#include "extract/summary_cover.hpp"

#include "support/ranges.hpp"

namespace polyloom::extract {
namespace {

constexpr int mostBoxes = 96;
constexpr std::int64_t coverBudget = 2'000'000;

struct Interval {
  Polynomial low;
  Polynomial high;

  friend bool operator==(const Interval&, const Interval&) = default;
};

/// Elements that are surely written, if none of `needs` and `tests` is negative.
struct Written {
  std::vector<Interval> sides;
  /// The guard may test these, such as that a loop runs at all.
  std::vector<Polynomial> needs;
  /// These are the user's conditions, and hold only where a use is under them too.
  std::vector<Polynomial> tests;

  friend bool operator==(const Written&, const Written&) = default;
};

using Boxes = std::vector<Written>;

/// What is written on each way out of some code; nothing if there is no such way.
struct Ways {
  std::optional<Boxes> end = Boxes();
  std::optional<Boxes> broken;
  std::optional<Boxes> continued;
  std::optional<Boxes> returned;
};

bool isNonNegativeNumber(const Polynomial& value) {
  return value.isConstant() && value.constant().sign() >= 0;
}

bool hasAll(const std::vector<Polynomial>& all, const std::vector<Polynomial>& some) {
  return std::ranges::all_of(some, [&all](const Polynomial& x) { return contains(all, x); });
}

bool obviouslyHolds(const Written& outer, const Written& inner) {
  for (int d = 0; d < count(outer.sides); ++d)
    if (outer.sides[d] != inner.sides[d] &&
        !(isNonNegativeNumber(inner.sides[d].low - outer.sides[d].low) &&
          isNonNegativeNumber(outer.sides[d].high - inner.sides[d].high)))
      return false;
  return hasAll(inner.needs, outer.needs) && hasAll(inner.tests, outer.tests);
}

class Coverage {
public:
  /// If it `guesses`, boxes are also joined where their sizes only probably fit.
  Coverage(const Summary& summary, Symbols& symbols, Corners& corners, const Place& sample,
           bool guesses)
      : summary_(summary), symbols_(symbols), corners_(corners), sample_(sample),
        guesses_(guesses) {}

  const Touch* run(bool keepsLast) {
    const Ways ways = follow(summary_.effects, {}, true);
    if (uncovered_ != nullptr || !keepsLast) return uncovered_;
    const Boxes last = inLastIteration(common(ways.end, ways.continued).value_or(Boxes()));
    for (const Touch& touch : summary_.touches)
      if (touch.writes && touch.place.isInSameArray(sample_) && !covers(last, touch)) return &touch;
    return nullptr;
  }

private:
  /// The ways out of `effect`, which starts with `known`. If it `checks`, it tests the reads too.
  Ways follow(const Effect& effect, Boxes known, bool checks) {
    switch (effect.kind) {
    case Effect::Kind::Touch: visit(summary_.touches[effect.touch], known, checks); break;
    case Effect::Kind::Sequence: return sequence(effect, std::move(known), checks);
    case Effect::Kind::Choice: return choice(effect, known, checks);
    case Effect::Kind::Loop: return loop(effect, std::move(known), checks);
    case Effect::Kind::Call: {
      const Ways inner = follow(effect.parts[0], std::move(known), checks);
      return {common(inner.end, inner.returned)};
    }
    case Effect::Kind::Break: return {.end = std::nullopt, .broken = std::move(known)};
    case Effect::Kind::Continue: return {.end = std::nullopt, .continued = std::move(known)};
    case Effect::Kind::Return: return {.end = std::nullopt, .returned = std::move(known)};
    case Effect::Kind::Stop: return {std::nullopt};
    }
    return {std::move(known)};
  }

  void visit(const Touch& touch, Boxes& known, bool checks) {
    if (!touch.place.isInSameArray(sample_)) return;
    if (!touch.writes) {
      if (checks && uncovered_ == nullptr && !covers(known, touch)) uncovered_ = &touch;
      return;
    }
    Written box;
    for (const Step& step : touch.place.steps) {
      if (!symbols_.isKnown(step.index)) return;
      const Polynomial index = symbols_.withPins(step.index);
      box.sides.push_back({index, index});
    }
    add(known, std::move(box));
  }

  void addJumps(Ways& all, const Ways& part) {
    all.broken = common(all.broken, part.broken);
    all.continued = common(all.continued, part.continued);
    all.returned = common(all.returned, part.returned);
  }

  Ways sequence(const Effect& effect, Boxes known, bool checks) {
    Ways all{std::move(known)};
    for (const Effect& part : effect.parts) {
      if (!all.end) break;
      Ways own = follow(part, std::move(*all.end), checks);
      addJumps(all, own);
      all.end = std::move(own.end);
    }
    return all;
  }

  Ways choice(const Effect& effect, const Boxes& known, bool checks) {
    const std::vector<Ways> both = {follow(effect.parts[0], known, checks),
                                    follow(effect.parts[1], known, checks)};
    Ways all{common(both[0].end, both[1].end)};
    for (const int k : {0, 1}) {
      addJumps(all, both[k]);
      if (!all.end || effect.parts[k].slacks.empty()) continue;
      for (Written box : both[k].end.value_or(Boxes())) {
        append(box.tests, effect.parts[k].slacks);
        add(*all.end, std::move(box));
      }
    }
    return all;
  }

  Ways loop(const Effect& effect, Boxes known, bool checks) {
    const Ways once = follow(effect.parts[0], {}, false);
    Boxes each;
    Boxes before = known;
    Interval range;
    if (effect.counter >= 0) {
      each = common(once.end, once.continued).value_or(Boxes());
      range = {symbols_.withPins(*symbols_[effect.counter].least),
               symbols_.withPins(*symbols_[effect.counter].greatest)};
      Interval earlier = range;
      (effect.step.sign() > 0 ? earlier.high : earlier.low) =
          Polynomial::of(effect.counter) - effect.step;
      for (const Written& box : each)
        if (std::ranges::any_of(box.sides, [&](const Interval& side) {
              return contains(side.low.symbols(), effect.counter);
            }))
          addSwept(before, box, effect, earlier);
    }
    if (checks) follow(effect.parts[0], std::move(before), true);
    Ways all{.returned = once.returned ? std::optional(known) : std::nullopt};
    // Only the first value of a counter that skips some is known.
    if (effect.step.sign() > 0) range.high = range.high - (effect.step - 1);
    if (effect.step.sign() < 0) range.low = range.low - (effect.step + 1);
    for (const Written& box : each) addSwept(known, box, effect, range);
    all.end = std::move(known);
    return all;
  }

  /// Whether `value` is the same in all iterations of a loop, apart from its linear use of
  /// `counter`.
  [[nodiscard]] bool isLinearIn(const Polynomial& value, int counter, int level) const {
    return symbols_.levelOf(value.substituted(counter, {})) < level &&
           symbols_.levelOf(value.coefficientOf(counter)) < level;
  }

  /// Adds what the iterations of `loop` with counters in `range` write, if each writes `box`. One
  /// side of the box may move with the counter, and must leave no gaps.
  void addSwept(Boxes& boxes, Written box, const Effect& loop, const Interval& range) {
    const int v = loop.counter;
    for (std::vector<Polynomial>* conditions : {&box.needs, &box.tests})
      for (const Polynomial& condition : std::exchange(*conditions, {})) {
        if (!isLinearIn(condition, v, loop.level)) return;
        addOnce(*conditions, condition.substituted(v, range.low));
        addOnce(*conditions, condition.substituted(v, range.high));
      }
    int moving = 0;
    bool needsIteration = true;
    for (auto& [low, high] : box.sides) {
      const Polynomial slope = low.coefficientOf(v);
      if (!isLinearIn(low, v, loop.level) || !isLinearIn(high, v, loop.level) ||
          slope != high.coefficientOf(v))
        return;
      if (slope.isZero()) continue;
      const int sign = corners_.typical(slope).sign() < 0 ? -1 : 1;
      const Polynomial overlap = high - low + 1 - Int(sign) * abs(loop.step) * slope;
      append(box.needs, {overlap, Int(sign) * slope});
      needsIteration = !overlap.isZero() || !loop.step.isUnit();
      low = low.substituted(v, sign > 0 ? range.low : range.high);
      high = high.substituted(v, sign > 0 ? range.high : range.low);
      ++moving;
    }
    if (needsIteration) box.needs.push_back(range.high - range.low);
    std::erase_if(box.needs, isNonNegativeNumber);
    if (moving <= 1 && std::ranges::none_of(box.needs, &Polynomial::isConstant))
      add(boxes, std::move(box));
  }

  Boxes inLastIteration(const Boxes& each) {
    const Iterations& iterations = summary_.iterations;
    const int v = iterations.counter;
    const bool isKnown = iterations.limits.size() == 1 && iterations.step.isUnit();
    Boxes last;
    for (Written box : each) {
      bool isValid = true;
      const auto restate = [&](Polynomial& value) {
        isValid = isValid && isLinearIn(value, v, 1) && (isKnown || symbols_.levelOf(value) == 0);
        if (isValid && isKnown) value = value.substituted(v, iterations.limits[0]);
      };
      std::ranges::for_each(box.needs, restate);
      std::ranges::for_each(box.tests, restate);
      for (Interval& side : box.sides) {
        restate(side.low);
        restate(side.high);
      }
      if (isValid) add(last, std::move(box));
    }
    return last;
  }

  /// Whether `gap` is a difference of sizes that are probably the same, such as `nx - (n - 2)`.
  bool isLikelyZero(const Polynomial& gap) {
    return !gap.isConstant() && symbols_.levelOf(gap) == 0 && corners_.isLikely(gap) &&
           corners_.isLikely(-gap);
  }

  /// One box for `a` and `b`, if `b` goes on where `a` ends along one side.
  std::optional<Written> joined(const Written& a, const Written& b) {
    const auto isOneSided = [&](const Polynomial& need) {
      return symbols_.levelOf(need) > 0 && !(contains(a.needs, need) && contains(b.needs, need));
    };
    if (a.tests != b.tests || std::ranges::any_of(a.needs, isOneSided) ||
        std::ranges::any_of(b.needs, isOneSided))
      return std::nullopt;
    std::vector<Polynomial> needs = b.needs;
    const auto mayHold = [&](const Polynomial& gap, bool mayBePositive) {
      if (gap.isZero() || (mayBePositive && isNonNegativeNumber(gap))) return true;
      needs.push_back(gap);
      return guesses_ && isLikelyZero(gap);
    };
    int side = -1;
    for (int d = 0; d < count(a.sides); ++d) {
      const Interval& first = a.sides[d];
      const Interval& second = b.sides[d];
      const std::size_t known = needs.size();
      if (first == second ||
          (mayHold(first.low - second.low, false) && mayHold(second.high - first.high, false)))
        continue;
      needs.resize(known);
      if (side >= 0 || !mayHold(first.high + 1 - second.low, true) ||
          corners_.typical(second.high - first.high).sign() < 0 ||
          corners_.typical(second.low - first.low).sign() < 0)
        return std::nullopt;
      side = d;
    }
    if (side < 0) return std::nullopt;
    Written both = a;
    both.sides[side].high = b.sides[side].high;
    for (const Polynomial& need : needs) addOnce(both.needs, need);
    return both;
  }

  void add(Boxes& boxes, Written box) {
    budget_.spend(1 + count(boxes));
    if (std::ranges::any_of(boxes, [&](const Written& x) { return obviouslyHolds(x, box); }))
      return;
    std::erase_if(boxes, [&](const Written& x) { return obviouslyHolds(box, x); });
    for (auto other = boxes.begin(); other != boxes.end(); ++other) {
      std::optional<Written> both = joined(*other, box);
      if (!both) both = joined(box, *other);
      if (!both) continue;
      boxes.erase(other);
      return add(boxes, std::move(*both));
    }
    if (count(boxes) < mostBoxes) boxes.push_back(std::move(box));
  }

  /// What is written on both of two ways.
  std::optional<Boxes> common(const std::optional<Boxes>& a, const std::optional<Boxes>& b) {
    if (!a || !b || *a == *b) return a ? a : b;
    Boxes both;
    for (const auto& [own, others] : {std::pair(&*a, &*b), std::pair(&*b, &*a)})
      for (const Written& box : *own)
        if (std::ranges::any_of(*others, [&](const Written& x) { return obviouslyHolds(x, box); }))
          add(both, box);
    return both;
  }

  /// What the guard must test for `box` to hold the element of `touch`.
  std::optional<Corners::Conditions> conditionsFor(const Written& box, const Touch& touch) {
    budget_.spend(1);
    std::vector<Polynomial> gaps = box.needs;
    for (int d = 0; d < count(box.sides); ++d) {
      const Step& step = touch.reach.steps[d];
      Interval used{touch.place.steps[d].index, touch.place.steps[d].index};
      if (!symbols_.isKnown(used.low)) used = {step.index, step.index};
      append(gaps, {used.low - box.sides[d].low, box.sides[d].high - used.high});
    }
    std::erase_if(gaps, isNonNegativeNumber);
    if (std::ranges::any_of(gaps, &Polynomial::isConstant)) return std::nullopt;
    for (const Polynomial& test : box.tests)
      if (!symbols_.provesNonNegative(test, touch.domain)) return std::nullopt;
    Corners::Conditions all;
    for (const Polynomial& gap : gaps) {
      constexpr int costOfComparison = 20;
      budget_.spend(costOfComparison);
      std::optional<Corners::Conditions> own = corners_.conditionsFor(gap, touch.domain);
      if (!own) return own;
      append(all, std::move(*own));
    }
    return all;
  }

  bool covers(const Boxes& boxes, const Touch& touch) {
    std::optional<Corners::Conditions> fewest;
    for (const Written& box : boxes) {
      std::optional<Corners::Conditions> own = conditionsFor(box, touch);
      if (own && own->empty()) return true;
      if (own && (!fewest || own->size() < fewest->size())) fewest = std::move(own);
    }
    if (fewest) corners_.assume(*fewest);
    return fewest.has_value();
  }

  const Summary& summary_;
  Symbols& symbols_;
  Corners& corners_;
  const Place& sample_;
  bool guesses_;
  const Touch* uncovered_ = nullptr;
  Budget budget_{coverBudget};
};

} // namespace

const Touch* firstUncovered(const Summary& summary, Symbols& symbols, Corners& corners,
                            const Place& sample, bool keepsLast) {
  // A wrong guess makes the guard fail, so guessing comes last.
  if (Coverage(summary, symbols, corners, sample, false).run(keepsLast) == nullptr) return nullptr;
  return Coverage(summary, symbols, corners, sample, true).run(keepsLast);
}

} // namespace polyloom::extract
