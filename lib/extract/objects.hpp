#pragma once

#include "extract/draft.hpp"
#include "symbolic/spelling.hpp"

namespace polyloom::extract {

using Reach = Array::Reach;

/// The references that differ only in their subscripts, as one array of the model.
struct Object {
  struct Dimension {
    /// The step of the place that it belongs to.
    int step = 0;
    /// In elements of that step.
    Polynomial stride;
    /// What no subscript reaches, if that is known and needed.
    std::optional<Polynomial> extent;
    /// Of the first dimension of a step: what is added to all its subscripts.
    Polynomial offset;
  };

  /// One of them. Without a root, everything.
  Place place;
  Type type;
  std::vector<const Reference*> references;
  std::vector<Dimension> dimensions;
  /// For which parameters its address may be formed.
  Cases valid = always();
  bool hasConditionalRows = false;

  [[nodiscard]] bool isWritten() const;
  /// The leading dimensions that lead to a pointer.
  [[nodiscard]] int tableDims() const;
  [[nodiscard]] bool isDelinearised() const;
  /// The flat subscript of one step from the model's: `($0 * ny + $1) * nx + $2`.
  [[nodiscard]] std::string subscriptText(int step, const Spelling& spell) const;
  [[nodiscard]] std::vector<std::int64_t> extentHints(const Symbols& symbols) const;
};

struct Objects {
  std::vector<Object> all;
  /// For each reference, its object's number and a subscript for each dimension.
  std::map<const Reference*, std::pair<int, std::vector<Polynomial>>> subscripts;
};

/// Groups `references` and gives each group its dimensions. Throws a Refusal.
Objects findObjects(Evaluator& evaluator, const Drafts& drafts,
                    const std::vector<const Reference*>& references);

} // namespace polyloom::extract
