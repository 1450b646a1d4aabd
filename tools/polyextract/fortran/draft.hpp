#pragma once

#include "fortran/evaluator.hpp"

namespace polyloom::fortran {

/// All the mentions of one variable with the same subscripts in one statement.
struct Reference {
  Path path;
  Term designator;
  /// In the model's order, as far as they are known.
  std::vector<std::optional<Polynomial>> subscripts;
  /// The dimensions, in Fortran's order, whose subscripts count the steps of a stride.
  std::vector<int> strided;
  /// Whether every instance of the statement makes it.
  bool isSure = false;
  bool reads = false;
  Access::Write write = Access::Write::None;
};

/// A statement over symbols. The `access` of an Element is the number of its Reference.
struct Draft {
  struct Loop {
    int counter = 0;
    int direction = 1;
    int offset = 0;
    /// As it stands in its procedure, or null.
    const Node* node = nullptr;
  };

  std::vector<Loop> loops;
  std::vector<int> position;
  Cases domain;
  int offset = 0;
  Expr body;
  std::vector<Reference> references;
  /// Whether all it does is give the counter of a loop its final value.
  bool isExit = false;
  /// Whether it calls a subroutine.
  bool calls = false;
};

struct Drafts {
  /// The first `dimensions` of the model that stand for one subscript, and the text of that.
  struct Flat {
    int dimensions = 1;
    std::string pattern;
  };

  std::vector<Draft> statements;
  /// The variables that only the region has, with the number of loops around their scope.
  std::map<const Entity*, int> locals;
  std::map<Path, Flat> flat;
  /// For a further dimension of an array, the text of its subscript, with `$` for the model's.
  std::map<std::pair<Path, int>, std::string> strided;
};

/// The subscripts of `designator` in the model's order: each part's backwards.
std::vector<const Term*> subscriptsOf(const Term& designator);

/// Gives `draft` the body and the references of `node`, which runs only if `guard` holds, if there
/// is one. Throws a Refusal.
void translate(Evaluator& evaluator, Drafts& drafts, Draft& draft, const Node& node,
               const Term* guard);

/// Splits the evaluator's excerpt into affine loops and conditions, and the statements inside them.
/// Throws a Refusal.
Drafts draftStatements(Evaluator& evaluator);

} // namespace polyloom::fortran
