#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// Tells whether the value of a variable of one procedure may still be read. Its nodes are those
/// of the parser.
class Liveness {
public:
  explicit Liveness(const Scope& unit) : unit_(unit) {}

  bool isLiveAfter(const Node& statement, const Entity& variable);
  /// Whether no iteration of `loop` passes a value on, nor takes one from before.
  bool isPrivateTo(const Node& loop, const Entity& variable);

private:
  /// What may happen to the value that a variable has before some statements.
  struct Fate {
    bool isRead = false;
    /// Whether it may be still there at their end, or at an EXIT or CYCLE.
    bool survives = true;
    bool leaves = false;
  };

  Fate fateIn(std::span<const Node> statements, const std::string& name);
  Fate fateIn(const Node& node, const std::string& name);
  bool isAlwaysLive(const Entity& variable);
  bool isReadOutsideItsLoops(const std::string& name);

  const Scope& unit_;
  std::map<const Entity*, bool> isAlwaysLive_;
  std::map<std::string, bool> isReadOutside_;
};

} // namespace polyloom::fortran
