#include "transform/portions.hpp"

#include "deps/witness.hpp"
#include "support/text.hpp"

namespace polyloom {

Divider::Divider(const Region& region, int statement)
    : region_(region), statement_(statement), dims_(region.statements[statement].domain.dims()) {}

int Divider::variableOf(const Expr& test, const Location& where) {
  addOnce(tests_, test);
  if (count(tests_) > mostTests)
    throw Error(where, "a statement may have at most " + counted(mostTests, "opaque condition"));
  return dims_ + static_cast<int>(std::ranges::find(tests_, test) - tests_.begin());
}

Set Divider::instances(const Conjunction& condition) const {
  return region_.statements[statement_].domain.extended(dims_ + count(tests_)).where(condition);
}

bool Divider::isPossible(const Conjunction& condition) const {
  return !instances(condition).isIntegerEmpty();
}

Conjunction Divider::shortened(Conjunction condition) const {
  for (int k = count(condition) - 1; k >= 0; --k) {
    Conjunction others = condition;
    others.erase(others.begin() + k);
    const auto isImplied = [&](const Polyhedron& piece) { return piece.implies(condition[k]); };
    if (std::ranges::all_of(instances(others).pieces(), isImplied)) condition = std::move(others);
  }
  return condition;
}

Portion Divider::portionOf(const Conjunction& condition) const {
  Portion portion{statement_};
  std::map<int, bool> outcomes;
  for (const Constraint& constraint : condition) {
    if (const int last = constraint.value.size() - 1; last >= dims_)
      outcomes[last - dims_] = constraint.value.affine[last].sign() > 0;
    else
      portion.cases.front().push_back(constraint);
  }
  for (const auto& [test, holds] : outcomes) portion.outcomes.push_back({tests_[test], holds});
  return portion;
}

std::vector<Portion> Divider::take(const Condition& condition, const Location& where) {
  const int first = count(taken_);
  for (const Conjunction& wanted : condition) {
    for (const Conjunction& free : std::exchange(left_, {})) {
      if (!isPossible(concatenated(free, wanted))) {
        left_.push_back(free);
        continue;
      }
      taken_.push_back(shortened(concatenated(free, wanted)));
      for (const Conjunction& other : negated(shortened(wanted)))
        if (isPossible(concatenated(free, other)))
          left_.push_back(shortened(concatenated(free, other)));
      if (count(taken_) + count(left_) > mostCases)
        throw Error(where,
                    "the conditions on a statement may make at most " + counted(mostCases, "case"));
    }
  }
  std::vector<Portion> portions;
  for (int k = first; k < count(taken_); ++k) {
    Portion portion = portionOf(taken_[k]);
    const auto same = std::ranges::find(portions, portion.outcomes, &Portion::outcomes);
    if (same == portions.end())
      portions.push_back(std::move(portion));
    else
      append(same->cases, std::move(portion.cases));
  }
  return portions;
}

std::string Divider::example(const Conjunction& condition) const {
  std::string text =
      someInstance(region_, {statement_, instances(condition).pieces().front().projected(dims_)});
  const char* conjunction = ", if { ";
  for (const auto& [test, holds] : portionOf(condition).outcomes)
    text += std::exchange(conjunction, " and { ") +
            describe(region_, region_.statements[statement_], test) +
            (holds ? " } is true" : " } is false");
  return text;
}

std::optional<std::string> Divider::someTaken(const Condition& condition) const {
  for (const Conjunction& wanted : condition)
    for (const Conjunction& gone : taken_)
      if (isPossible(concatenated(gone, wanted))) return example(concatenated(gone, wanted));
  return std::nullopt;
}

std::optional<std::string> Divider::someLeft() const {
  for (const Conjunction& free : left_)
    if (isPossible(free)) return example(free);
  return std::nullopt;
}

} // namespace polyloom
