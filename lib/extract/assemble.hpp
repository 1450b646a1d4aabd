#pragma once

#include "extract/draft.hpp"
#include "model/program.hpp"

namespace polyloom::extract {

/// The model of `excerpt`, without numbers for its statements. Throws a Refusal.
Region modelRegion(Excerpt& excerpt);
/// The same with the statements that `draft` makes, taken as they are.
Region modelRegion(Excerpt& excerpt, const std::function<Drafts(Evaluator&)>& draft);

} // namespace polyloom::extract
