#pragma once

#include "extract/evaluator.hpp"

namespace polyloom::extract {

/// One mention of memory.
struct Reference {
  /// Without a root, all that an unknown call can reach.
  Place place;
  Type type;
  int offset = 0;
  /// The place as the source has it, unless `isInCall`.
  const Tree* node = nullptr;
  /// The part of the statement's domain in which it may be reached, and whether it surely is.
  Cases domain;
  bool isSure = false;
  bool reads = false;
  Access::Write write = Access::Write::None;
  /// Whether a function that the statement calls makes it, so that no Element stands for it.
  bool isInCall = false;
  /// Whether it is part of a `State::Formula`, and so is made later than in the source.
  bool isRepeated = false;
  /// The Unknown symbols of its subscripts. Their values are the operands of its Element.
  std::vector<int> unknowns;
};

/// A statement over symbols. The `access` of an Element is the number of its Reference.
struct Draft {
  struct Loop {
    int counter = 0;
    int direction = 1;
    int offset = 0;
    /// As it stands in the excerpt; null if it was made for a section.
    const Tree* node = nullptr;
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
  /// The counters that a pointer may reach.
  std::vector<const Tree*> aliasedCounters;
  /// Whether a `State::Formula` may take the place of its variable. That makes perfect nests of
  /// code that takes `t = alpha * b(l, j)` out of the innermost loop by hand.
  bool repeatsFormulas = false;
};

/// Splits the evaluator's excerpt into affine loops and conditions, and the statements inside them.
/// Throws a Refusal.
Drafts draftStatements(Evaluator& evaluator, bool repeatsFormulas);

} // namespace polyloom::extract
