#pragma once

#include "extract/draft.hpp"
#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// The references that the body of `draft` and the functions that it calls still make.
std::vector<const Reference*> referencesOf(const Draft& draft);

/// Removes the assignments to scalars and to the region's own variables that nothing reads, now
/// that values stand in subscripts and bounds. Keeps `exitOf` only where the variable has no other
/// use.
void pruneAssignments(const Excerpt& excerpt, Drafts& drafts);

/// Makes a scalar local to a loop's body if every iteration sets it before it reads it, though only
/// under a condition on data. The model cannot show that: it has only may-writes. Likewise if
/// the scalar only feeds an update, so that `substituteTemporaries` may remove it.
void localiseTemporaries(Excerpt& excerpt, Drafts& drafts);

} // namespace polyloom::extract
