#pragma once

#include "fortran/draft.hpp"

namespace polyloom::fortran {

/// What the guard must test, in this order, for the model of `drafts` to be right: that variables
/// exist, that macros, kinds and constants are as they were read, that subscripts stay in their
/// columns, and that pointers overlap nothing. Throws a Refusal where no test can tell.
std::vector<BuildCheck> checksFor(Evaluator& evaluator, const Drafts& drafts);

} // namespace polyloom::fortran
