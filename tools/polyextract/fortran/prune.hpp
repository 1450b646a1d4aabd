#pragma once

#include "fortran/draft.hpp"
#include "fortran/liveness.hpp"

namespace polyloom::fortran {

/// Removes the assignments to scalars that nothing reads, now that their values stand in subscripts
/// and bounds. Keeps `isExit` only where the counter has no other use.
void pruneAssignments(const Excerpt& excerpt, Liveness& liveness, Drafts& drafts);

/// Makes a scalar local to a loop's body if every iteration sets it before it reads it, though only
/// under a condition on data. The model cannot show that: it has only may-writes.
void localiseTemporaries(Excerpt& excerpt, Liveness& liveness, Drafts& drafts);

} // namespace polyloom::fortran
