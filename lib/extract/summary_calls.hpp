#pragma once

#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// Statements that end the program, such as a message and then `exit(1)`.
struct ErrorExit {
  /// A branch in the tree of `procedure`; null if it is an arm of a `switch`.
  const Tree* branch = nullptr;
  const Procedure* procedure = nullptr;
  /// Where the loop's text leads to it.
  int offset = 0;

  [[nodiscard]] Refusal refusal() const {
    return {offset, "an error exit that cannot wait for the iterations before it", Reason::Jump};
  }
};

/// What `expandCalls` learns besides the new tree.
struct Expansion {
  /// The variables outside the callees that these name, each with the loop's calls that lead there.
  std::multimap<const Variable*, const Tree*> namedInCalls;
  /// Those that have no name at the loop, by the variables that stand for them in the tree.
  std::map<const Variable*, const Variable*> hidden;
  std::vector<ErrorExit> exits;
  /// The most bytes that the variables of the callees take on the stack at one time.
  std::int64_t stackBytes = 0;
};

/// Rewrites `loop`, a copy of a statement of `procedure`, for analysis alone: each call of a known
/// procedure becomes that procedure's statements, on variables of their own. The result is never
/// printed, and uses some kinds of Tree in ways of its own:
///
/// - a Label holds the statements of one call, and a Return leaves the nearest Label;
/// - a Declare whose initialiser is a Reference makes its variable another name for that memory.
///   Two integer variables follow for each dimension, outermost first, which hold its bounds;
/// - a Goto is the error exit number `value`;
/// - an Opaque statement has unknown effects, and an Opaque expression only an unknown value.
///
/// Throws a Refusal if the result would be too large.
void expandCalls(Excerpt& excerpt, const Procedure& procedure, Tree& loop, Expansion& expansion);

/// Whether running `statement` surely ends the program.
bool endsProgram(FrontEnd& frontEnd, const Tree& statement);
/// Whether the statement `node` is only there for the effects of its operands, as the expansion of
/// `assert` is: a cast to void, a comma, or GNU C's statement inside an expression.
bool onlyGroups(const Tree& node);

/// The bytes of a variable of this type on the stack. If they are not constant, a generous guess.
std::int64_t stackBytesOf(const DataType& type, Language language);

} // namespace polyloom::extract
