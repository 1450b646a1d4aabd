#pragma once

#include "ir/tree.hpp"

namespace polyloom::ir {

/// Tells whether the value of one variable may still be read. It sees only the uses in the tree,
/// which must be linked, so the variable should be private.
class Liveness {
public:
  /// For a tree that is only a part of a procedure, and has no Goto.
  Liveness(const Variable* variable, bool isLiveAtEnd)
      : variable_(variable), isLiveAtEnd_(isLiveAtEnd) {}
  /// For the body of `procedure`.
  Liveness(const Variable* variable, const Procedure& procedure);

  [[nodiscard]] bool before(const Tree& statement) const;
  [[nodiscard]] bool after(const Tree& statement) const;

private:
  /// What may happen to the value that the variable has before some statements.
  struct Fate {
    bool isRead = false;
    /// Whether it may still be there at their end.
    bool survives = true;
    /// Whether it may still be there at a Break or Continue that leaves them.
    bool leaves = false;
  };

  [[nodiscard]] Fate fateIn(Run statements) const;
  [[nodiscard]] Fate fateIn(const Tree& node) const;
  [[nodiscard]] Fate fateInIf(const Tree& node) const;
  [[nodiscard]] bool isReadIn(Run parts) const;
  [[nodiscard]] bool isReadByClause(const Tree& node) const;
  [[nodiscard]] bool isReadByIteration(const Tree& loop) const;

  const Variable* variable_;
  bool isLiveAtEnd_ = false;
  /// Whether it is live at any place to which a Goto may lead.
  bool isLiveAtJump_ = false;
};

} // namespace polyloom::ir
