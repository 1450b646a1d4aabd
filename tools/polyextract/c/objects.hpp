#pragma once

#include "c/draft.hpp"
#include "c/evaluator.hpp"

namespace polyloom::c {

/// The references that differ only in their subscripts, as one array of the model.
struct Object {
  struct Dimension {
    /// The step of the place that it belongs to.
    int step = 0;
    /// In elements of that step.
    Polynomial stride;
    /// What no subscript reaches, if that is known and needed.
    std::optional<Polynomial> extent;
  };

  /// One of them. Without a root, everything.
  Place place;
  Type type;
  std::vector<const Reference*> references;
  std::vector<Dimension> dimensions;
  /// For which parameters its address may be formed.
  Cases valid = always();

  [[nodiscard]] bool isWritten() const;
  /// The leading dimensions that lead to a pointer.
  [[nodiscard]] int tableDims() const;
  [[nodiscard]] bool isDelinearised() const;
};

struct Objects {
  std::vector<Object> all;
  /// For each reference, its object's number and a subscript for each dimension.
  std::map<const Reference*, std::pair<int, std::vector<Polynomial>>> subscripts;
};

/// Groups `references` and gives each group its dimensions. Throws a Refusal.
Objects findObjects(Evaluator& evaluator, const Drafts& drafts,
                    const std::vector<const Reference*>& references);

/// The array for `object`, without its name. `names` has the names of the region's parameters.
Array describeObject(const Evaluator& evaluator, const Drafts& drafts, const Object& object,
                     const std::map<int, std::string>& names);

} // namespace polyloom::c
