#pragma once

#include "extract/summary.hpp"
#include "extract/summary_bounds.hpp"

namespace polyloom::extract {

/// A few References that together reach all that `touches` do. These are uses of memory that all
/// iterations share. Throws a Refusal.
std::vector<Reference> referencesFor(Evaluator& evaluator, Corners& corners, const Summary& summary,
                                     const std::vector<const Touch*>& touches);

} // namespace polyloom::extract
