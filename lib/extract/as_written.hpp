#pragma once

#include "extract/summary_calls.hpp"

namespace polyloom::extract {

/// The source text of a loop's body, of which the new code is to hold a copy.
class LoopText {
public:
  virtual ~LoopText() = default;

  /// Whether OpenMP can give each thread its own `variable`, and all the text then uses that.
  [[nodiscard]] virtual bool mayBePrivate(const Variable& variable) const = 0;
  /// Whether only the statements of the loop's procedure have a name for `variable`, and it ends
  /// with that procedure.
  [[nodiscard]] virtual bool isLocal(const Variable& variable) const = 0;
  /// The splices that make `exit` wait its turn before it does anything. Throws a Refusal.
  [[nodiscard]] virtual std::vector<Edit> splicesFor(const ErrorExit& exit) const = 0;
  /// The edits that put `lines` in the place of the statement `call`; none if it shares its text.
  [[nodiscard]] virtual std::vector<Edit> replaced(const Tree& call,
                                                   const std::vector<std::string>& lines) const = 0;
  /// The splices that make the iterations take turns for `block`, the body, from its statement
  /// `first` on; none if that shares its text.
  [[nodiscard]] virtual std::vector<Edit> orderedFrom(const Tree& block, int first) const = 0;
  /// The copy calls `callee` a second time. If a compiler would have inlined its only call, these
  /// edits have it inline both.
  [[nodiscard]] virtual std::vector<Edit> keepingInlined(const Procedure& /*callee*/) const {
    return {};
  }

  Span body;
  /// What makes the copy fit beside the original, such as new labels.
  std::vector<Edit> edits;
  /// The names in the text.
  std::string names;
};

/// A region that runs the iterations of `loop`, a statement of `procedure`, on threads, with its
/// body as it is written. The body and all the procedures that it calls are summarised as the
/// sections of arrays that an iteration may read and write. What each iteration writes before it
/// reads becomes private. Throws a Refusal unless the iterations are then independent, but for a
/// tail of the body that they can run in turn.
Region regionAsWritten(Calls& calls, const Procedure& procedure, const Tree& loop);

} // namespace polyloom::extract
