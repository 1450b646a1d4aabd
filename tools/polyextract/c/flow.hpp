#pragma once

#include "c/syntax.hpp"

/// Control flow and liveness on the syntax tree.
namespace polyloom::c {

/// A `break` or `continue` in `statement` that belongs to a loop or switch around it, or null.
const Node* jumpOutOf(const Node& statement, Node::Kind kind);
bool jumpsOut(const Node& statement);

/// Whether the value that the hidden `variable` has before or after `statement` may be read.
bool isLiveBefore(const Function& function, const Node& statement, const Variable* variable);
bool isLiveAfter(const Function& function, const Node& statement, const Variable* variable);

/// A loop's body that does the same without `continue`.
///
///     if (c) { a; continue; } b;   =>   if (c) { a; } else { b; }
///
/// Where that is not enough, the rest of the body is wrapped in `do ... while (0)`.
Node withoutContinue(const Node& body);

/// The depth of the deepest nest of `for` and `while` loops in `node`.
int loopDepth(const Node& node);

} // namespace polyloom::c
