#pragma once

#include "clang/source.hpp"

/// Where statements stand in the text, and whether that text can be replaced.
namespace polyloom::c {

/// The offset after the last token of the statement at `cursor`, with its semicolon.
int endOf(const Source& source, CXCursor cursor);

/// Whether some of `statement` stands in another file.
bool hasForeignCode(const Tree& statement);

/// The text of `statements`, which follow one another. Throws a Refusal unless a block can stand in
/// its place, as far as macros, directives and conditionals are concerned.
Span replaceableSpan(const Source& source, Run statements);

} // namespace polyloom::c
