#pragma once

#include "fortran/types.hpp"

namespace polyloom::fortran {

/// A variable and its components, without subscripts. Each is one array of the model.
using Path = std::vector<const Entity*>;

Path pathOf(const Term& designator);
/// The entity, if `term` is a scalar's name alone.
const Entity* scalarOf(const Term& term);
/// What `node` assigns to, counts with, or lets a subroutine change.
std::set<Path> writtenIn(const Node& node);

/// Resolved terms that are not in the source.
Term integerTerm(const Int& value, int offset = 0);
Term truthTerm(bool value);
Term unaryTerm(const std::string& op, Term operand);
/// It puts its operands in parentheses where they need them.
Term binaryTerm(const std::string& op, Term a, Term b);
Term inquiryTerm(const std::string& name, const Term& array, int dimension);
Node assignmentNode(Term target, Term value, int offset);

/// A copy of a run of statements in which all names are resolved and all terms have types, and
/// which has no CYCLE.
class Excerpt {
public:
  /// Throws a Refusal or a Fault.
  Excerpt(const File& file, std::span<const Node> run, bool isMarked);

  [[nodiscard]] const Scope& scope() const { return *run.front().scope; }
  /// For messages about the whole.
  [[nodiscard]] int middle() const { return run[run.size() / 2].offset; }
  [[nodiscard]] std::span<const Line> lines() const {
    return {run.front().first, run.back().last + 1};
  }

  /// A variable that only the region has.
  Term newVariable(const std::string& name, const Type& type, int offset);
  /// Whether `term` has one value all through the region.
  [[nodiscard]] bool isInvariant(const Term& term) const;
  /// Whether `name` is not the intrinsic function here.
  [[nodiscard]] bool hides(const std::string& name) const;
  /// `name`. Throws a Refusal if it is hidden.
  [[nodiscard]] std::string intrinsic(const std::string& name) const;

  const File& file;
  std::span<const Node> run;
  /// Whether a CALL is modelled.
  const bool takesCalls;
  Block statements;
  std::set<Path> written;
  /// The first mention of each of the user's variables and constants.
  std::vector<Term> designators;
  /// The variables that its functions read, with the offsets of the calls.
  std::vector<std::pair<const Entity*, int>> readByFunctions;

private:
  std::deque<Entity> made_;
  /// Whether a name may be a variable without a declaration.
  mutable std::map<std::string, bool> isImplied_;
};

} // namespace polyloom::fortran
