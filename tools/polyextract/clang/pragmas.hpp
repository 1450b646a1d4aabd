#pragma once

#include "clang/source.hpp"

/// The pragmas of OpenMP and OpenACC.
namespace polyloom::c {

/// Puts each statement of `body` that such a pragma governs into a Block with that directive, and
/// adds an empty Block for each that stands alone. A macro that may be a pragma counts as a
/// directive that is not known. Dormant pragmas are comments.
void attachDirectives(const Source& source, Tree& body);

/// Whether it is a pragma of OpenMP or OpenACC.
bool isParallelPragma(const Directive& line);
/// Whether it is one that the compiler is known to ignore.
bool isDormant(const Source& source, const Directive& line);
/// Whether the code in `span` may yield a `_Pragma` that is not dormant.
bool mayYieldPragma(const Source& source, Span span);
/// The text of the macro or `_Pragma` at `offset`, if the tree holds the directive that it yields.
std::optional<Span> directiveMacroAt(const Source& source, int offset);

} // namespace polyloom::c
