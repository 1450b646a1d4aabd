#pragma once

#include "c/place.hpp"
#include "model/program.hpp"
#include "symbolic/symbols.hpp"

namespace polyloom::c {

/// One mention of memory.
struct Reference {
  /// Without a root, all that an unknown call can reach.
  Place place;
  Type type;
  int offset = 0;
  /// The part of the statement's domain in which it may be reached, and whether it surely is.
  Cases domain;
  bool isSure = false;
  bool reads = false;
  Access::Write write = Access::Write::None;
  /// Whether a function that the statement calls makes it, so that no Element stands for it.
  bool isInCall = false;
  /// The Unknown symbols of its subscripts. Their values are the operands of its Element.
  std::vector<int> unknowns;
};

/// A statement over symbols. The `access` of an Element is the number of its Reference.
struct Draft {
  struct Loop {
    int counter = 0;
    int direction = 1;
    /// As it stands in its function.
    const Node* node = nullptr;
  };

  std::vector<Loop> loops;
  std::vector<int> position;
  Cases domain;
  int offset = 0;
  Expr body;
  std::vector<Reference> references;
  /// Set if all it does is give this counter of a loop its final value.
  const Variable* exitOf = nullptr;
};

/// A variable that the region declares.
struct Local {
  int depth = 0;
  /// Of an array, as far as they are known.
  std::vector<std::optional<Polynomial>> extents;
};

struct Drafts {
  std::vector<Draft> statements;
  std::map<const Variable*, Local> locals;
  /// The variables outside the function's control that count loops.
  std::vector<const Node*> exposedCounters;
};

} // namespace polyloom::c
