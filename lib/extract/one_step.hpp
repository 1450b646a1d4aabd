#pragma once

#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// A Block of what runs from one end of the body of `loop` to the next, with its calls inlined. An
/// Assume among its own statements stands for the loop's test. Throws a Refusal.
///
///     while (t++ < n) { a; }   =>   { assume t < n; t++; { a; } }
Tree oneStep(Excerpt& excerpt, const Tree& loop);

/// The constant that the statement `node` adds to an integer variable, if that is all it does.
std::optional<Int> incrementBy(const Tree& node);
/// What it adds to a real variable, as `dt` in `time = time + dt`; or null.
const Tree* tickOf(const Tree& node);

} // namespace polyloom::extract
