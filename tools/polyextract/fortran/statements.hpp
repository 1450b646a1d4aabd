#pragma once

#include "fortran/phrases.hpp"
#include "fortran/scope.hpp"

/// Reads single statements, and the heads of constructs, for the parser of blocks.
namespace polyloom::fortran {

/// A DO whose end is still to come.
struct OpenLoop {
  std::string name;
  int label = 0;
  /// The label of the CONTINUE or END DO that ends it, if a jump there only ends an iteration.
  int quietEnd = 0;
};

/// What `read` cannot read makes `node` an Other.
void tolerate(Construct& node, const std::function<void()>& read);

/// Declares the names of an ASSOCIATE, or of a SELECT if `selects`.
void readAssociations(Phrases& in, Scope& scope, bool selects);
/// The condition under which a CASE with these values is taken.
Term caseTest(const Term& selector, const std::vector<Term>& values);
/// The mask and the loops in the head of `what`, innermost first. Each starts as a copy of `loop`.
Constructs readCounters(Phrases& in, const Construct& loop, const std::string& what);

/// Makes `node` a Jump that messages call `what`.
void noteJumps(Phrases& in, const Scope& scope, Construct& node, const std::string& what);
/// Reads a statement that is no assignment and holds no other.
void readKeywordStatement(Phrases& in, const Scope& scope, const std::vector<OpenLoop>& loops,
                          Construct& node);

} // namespace polyloom::fortran
