#include "extract/summary_references.hpp"

#include "extract/rules.hpp"
#include "extract/summary_views.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

constexpr int mostReferencesToArray = 64;

/// Touches of one array whose subscripts differ by numbers, and only where the iterations do not.
struct Cluster {
  Touch first;
  /// For each step, the least and the greatest that the others add to the subscript of `first`.
  std::vector<std::pair<Int, Int>> spread;
};

class Condenser {
public:
  Condenser(Evaluator& evaluator, Corners& corners, const Summary& summary)
      : evaluator_(evaluator), symbols_(evaluator.symbols), corners_(corners), summary_(summary) {}

  std::vector<Reference> run(const std::vector<const Touch*>& touches) {
    std::vector<std::vector<Cluster>> arrays;
    for (const Touch* touch : touches) {
      auto array = std::ranges::find_if(arrays, [touch](const std::vector<Cluster>& x) {
        return x[0].first.reach.isInSameArray(touch->reach);
      });
      add(array != arrays.end() ? *array : arrays.emplace_back(), *touch);
    }
    std::vector<Reference> references;
    for (const std::vector<Cluster>& clusters : arrays) {
      if (count(clusters) > mostReferencesToArray) throw OutOfBudget();
      const bool isWritten =
          std::ranges::any_of(clusters, [](const Cluster& x) { return x.first.writes; });
      for (const Cluster& cluster : clusters) {
        Reference& reference = references.emplace_back(referenceFor(cluster));
        if (isWritten && !evaluator_.excerpt.rules.measuresArrays)
          keepInColumns(reference, cluster.first);
        for (Step& step : reference.place.steps) simplify(step, reference);
      }
    }
    return references;
  }

private:
  /// Whether the least value of `subscript` in an iteration depends on the iteration.
  bool moves(const Polynomial& subscript) {
    Corners::Conditions unused;
    const std::optional<Polynomial> least = corners_.bound(subscript, -1, 1, unused);
    return least && symbols_.levelOf(*least) > 0;
  }

  void add(std::vector<Cluster>& clusters, const Touch& touch) {
    const std::vector<Step>& steps = touch.reach.steps;
    for (Cluster& cluster : clusters) {
      const Touch& first = cluster.first;
      if (first.writes != touch.writes || first.isSure != touch.isSure ||
          first.mayOverrun != touch.mayOverrun || first.domain != touch.domain)
        continue;
      std::vector<std::pair<Int, Int>> spread = cluster.spread;
      bool fits = true;
      for (int k = 0; k < count(steps) && fits; ++k) {
        if (steps[k].index == first.reach.steps[k].index) continue;
        const Polynomial gap = symbols_.withPins(steps[k].index - first.reach.steps[k].index);
        fits = gap.isConstant() && k >= touch.reach.lastPointer() && !moves(steps[k].index);
        spread[k] = {std::min(spread[k].first, gap.constant()),
                     std::max(spread[k].second, gap.constant())};
      }
      if (!fits) continue;
      cluster.spread = std::move(spread);
      return;
    }
    clusters.push_back({touch, std::vector<std::pair<Int, Int>>(steps.size())});
  }

  Polynomial anyBetween(const Polynomial& least, const Polynomial& greatest) {
    return Polynomial::of(symbols_.add({.kind = Symbol::Kind::Counter,
                                        .type = symbols_.wide,
                                        .level = 2,
                                        .least = least,
                                        .greatest = greatest}));
  }

  Reference referenceFor(const Cluster& cluster) {
    const Touch& touch = cluster.first;
    Reference reference{.place = touch.reach,
                        .type = touch.type,
                        .offset = touch.offset,
                        .node = touch.whole,
                        .domain = touch.domain,
                        .isSure = touch.isSure,
                        .reads = !touch.writes,
                        .write = touch.writes ? Access::Write::May : Access::Write::None,
                        .isInCall = true};
    for (int k = 0; k < count(cluster.spread); ++k) {
      Polynomial& index = reference.place.steps[k].index;
      const auto& [least, greatest] = cluster.spread[k];
      if (least != greatest) index = index + anyBetween(Polynomial(least), Polynomial(greatest));
      if (symbols_.isKnown(index))
        index = symbols_.resolved(symbols_.withPins(index), touch.domain);
      confine(index, reference);
    }
    return reference;
  }

  /// Adds the bounds of the counters in `index` that have no loop in the domain.
  void confine(const Polynomial& index, Reference& reference) {
    for (const int v : index.symbols()) {
      const Symbol& symbol = symbols_[v];
      if (symbol.kind != Symbol::Kind::Counter || !symbol.least || !symbol.greatest ||
          contains(symbolsIn(reference.domain), v))
        continue;
      for (const Polynomial& slack :
           {Polynomial::of(v) - *symbol.least, *symbol.greatest - Polynomial::of(v)})
        if (const std::optional<Cases> cases =
                symbols_.isKnown(slack) ? symbols_.whereNonNegative(slack) : std::nullopt)
          reference.domain = symbols_.intersection(reference.domain, *cases);
    }
  }

  [[nodiscard]] bool dependsOnData(const Polynomial& index) const {
    return symbols_.anyPart(index, [this](int v) {
      const Symbol& symbol = symbols_[v];
      if (symbol.kind != Symbol::Kind::Counter) return symbol.kind == Symbol::Kind::Unknown;
      return !symbol.least || !symbol.greatest || dependsOnData(*symbol.least) ||
             dependsOnData(*symbol.greatest);
    });
  }

  void simplify(Step& step, Reference& reference) {
    const Polynomial& index = step.index;
    if (!symbols_.isKnown(index)) return;
    const auto isData = [this](int v) {
      return symbols_[v].kind == Symbol::Kind::Counter && !symbols_[v].least &&
             !symbols_[v].greatest;
    };
    const bool isInTable = &step - reference.place.steps.data() < reference.place.lastPointer();
    if (symbols_.anyPart(index, isData) || (isInTable && dependsOnData(index)))
      step.index = Polynomial::of(evaluator_.unknown({}));
    else if (!isInTable)
      flattenSlab(step, reference);
  }

  /// If each iteration has a slab of a flat array, the shape within the slab does not matter:
  ///
  ///     a[k*n*m + j*n + i]   =>   a[k*n*m + q],  0 <= q < n*m
  void flattenSlab(Step& step, Reference& reference) {
    const int counter = summary_.iterations.counter;
    const Polynomial stride = step.index.coefficientOf(counter);
    Polynomial rest = step.index.substituted(counter, {});
    const auto isProduct = [&](int v) {
      return symbols_[v].level > 0 && !rest.coefficientOf(v).isConstant();
    };
    if (symbols_.levelOf(stride) > 0 || std::ranges::none_of(rest.symbols(), isProduct)) return;
    Corners::Conditions conditions;
    const std::optional<Polynomial> least = corners_.bound(rest, -1, 0, conditions);
    const std::optional<Polynomial> greatest = corners_.bound(rest, 1, 0, conditions);
    if (stride.isZero() || !least || !greatest || !corners_.isLikely(stride - (*greatest - *least)))
      return;
    corners_.assume(conditions);
    Polynomial start = *least;
    const Polynomial slabs = start.divide(stride);
    const Polynomial offset = anyBetween(start, *greatest - slabs * stride);
    step.index = (Polynomial::of(counter) + slabs) * stride + offset;
    confine(offset, reference);
  }

  bool assumeWithin(const Polynomial& offset, const Polynomial& length, const Cases& domain) {
    if (dependsOnData(offset)) return false;
    return evaluator_.assumptions.assume({{offset}, {length - offset - 1}}, domain);
  }

  /// The model takes different subscripts for different elements, so in Fortran each subscript but
  /// the last must keep to its bounds. A parameter may run through several dimensions of its
  /// argument, which then count as one.
  void keepInColumns(Reference& reference, const Touch& touch) {
    const Tree& array = *touch.whole;
    const int rank = array.type.rank();
    if (rank < 2 || (holds(array, Kind::Element) && !touch.mayOverrun)) return;
    const auto index = [&](int d) -> Polynomial& {
      return reference.place.steps.rbegin()[d].index;
    };
    const Refusal refusal{touch.offset, "a subscript of " + shown(touch.reach.name()) +
                                            " may run out of its bounds"};
    for (int d = 0; d + 1 < rank; ++d) {
      if (!touch.mayOverrun && dependsOnData(index(d))) continue;
      const Extent extent = declaredExtent(evaluator_, array, d);
      if (!extent.length()) throw refusal; // NOLINT(misc-throw-by-value-catch-by-reference)
      const Polynomial offset = index(d) - *extent.lower;
      Polynomial length = *extent.length();
      const int first = d;
      for (; touch.mayOverrun && d + 2 < rank; ++d) {
        const Extent next = declaredExtent(evaluator_, array, d + 1);
        if (!next.length() || index(d + 1) != *next.lower) break;
        length = length * *next.length();
      }
      if (!assumeWithin(offset, length, reference.domain))
        throw refusal; // NOLINT(misc-throw-by-value-catch-by-reference)
      const bool isAffine = symbols_.piecesOf(offset, reference.domain).has_value();
      for (int folded = first; folded <= d && (d > first || !isAffine); ++folded)
        index(folded) = Polynomial::of(evaluator_.unknown({}));
    }
  }

  Evaluator& evaluator_;
  Symbols& symbols_;
  Corners& corners_;
  const Summary& summary_;
};

} // namespace

std::vector<Reference> referencesFor(Evaluator& evaluator, Corners& corners, const Summary& summary,
                                     const std::vector<const Touch*>& touches) {
  return Condenser(evaluator, corners, summary).run(touches);
}

} // namespace polyloom::extract
