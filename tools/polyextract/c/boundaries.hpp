#pragma once

#include "c/excerpt.hpp"

/// Where statements stand in the text, and whether that text can be replaced.
namespace polyloom::c {

/// The offset after the last token of `statement`.
int endOf(const Source& source, const Node& statement);

/// Where a directive of OpenMP or OpenACC, or a macro that may be one, governs `statement`.
std::optional<int> parallelDirectiveOf(const Source& source, const Node& statement);

/// The text of `statements`, which follow one another. Throws a Refusal unless a block can stand in
/// its place, as far as macros, directives and conditionals are concerned.
Span replaceableSpan(const Source& source, std::span<const Node> statements);

} // namespace polyloom::c
