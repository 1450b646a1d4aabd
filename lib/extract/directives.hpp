#pragma once

#include "extract/draft.hpp"

/// The user's own OpenMP directives. Running a construct on one thread is one of its valid
/// executions, so a region may hold it as serial code, once its clauses are honoured.
namespace polyloom::extract {

/// The statements of `construct`, a Block with a directive, among which regions may lie.
Run openPartOf(const FrontEnd& frontEnd, const Tree& construct);
/// Throws a Refusal if `statement` lies in a construct, but not in its open part.
void checkNotGoverned(const FrontEnd& frontEnd, const Tree& statement);

Enclosure enclosureOf(const Tree& statement);

/// Turns the constructs in `statement`, a copy of one of `procedure`, into serial code.
///
///     #pragma omp parallel for private(t)       { int i;
///     for (i = 0; i < n; i++) {            =>     for (i = 0; i < n; i++) {    (with the
///     directive)
///       t = ...                                     double t; t = ...
///
/// Each loop that a directive governs gets that directive, and the Blocks lose theirs. Throws a
/// Refusal where the result might depend on the number of threads.
void takeOverDirectives(Excerpt& excerpt, const Procedure& procedure, Tree& statement);

/// Throws a Refusal unless each loop with a directive is a loop of the model, and the guard can
/// evaluate what the clauses say.
void checkTakenOver(const Excerpt& excerpt, const Drafts& drafts);

/// Notes in `counter` what the directive of its `loop` does and promises.
void noteDirective(const Dialect& dialect, const Draft::Loop& loop, Counter& counter);

/// Marks the access by which `statement`, made from `draft`, updates a variable of a `reduction`
/// clause. Throws a Refusal if it uses that variable in another way.
void markReductions(const Dialect& dialect, const Region& region, const Draft& draft,
                    Statement& statement);

} // namespace polyloom::extract
