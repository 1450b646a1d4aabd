#pragma once

#include "extract/calls.hpp"
#include "extract/pivoting.hpp"

#include <deque>

namespace polyloom::extract {

struct Rules;

/// The variable that `place` starts from, then each member that it selects, and a null for each
/// pointer that it follows. Places with the same path differ only in their subscripts.
using Path = std::vector<const Variable*>;
Path pathOf(const Tree& place);

/// The user's parallel constructs around some statements.
struct Enclosure {
  /// Whether there is one, so that the threads are taken.
  bool isParallel = false;
  /// Whether new code there may name only the variables that the statements name.
  bool restrictsNames = false;
};

/// How far the statements of an Excerpt are rewritten. What is refused is tried again with less.
enum class Rewriting : std::uint8_t {
  None,
  /// Small procedures are inlined, and invariants leave time loops.
  SmallCalls,
  /// Like SmallCalls, for new code that may be abandoned: see `tentativeRegionOf`.
  Tentative,
  /// Procedures with nests of their own are inlined too.
  AllCalls,
  /// The run is one time loop, and the excerpt is what `stepsAhead` makes of it.
  StepsAhead,
};

/// The statements that are to become a region, and what their trees alone tell.
class Excerpt {
public:
  /// `rewrite` changes the copy of each statement first.
  Excerpt(Calls& calls, const Site& site, const Procedure& procedure, Run run, Rewriting rewriting,
          const std::function<void(Excerpt&, Tree&)>& rewrite = {});
  Excerpt(const Excerpt&) = delete;
  Excerpt& operator=(const Excerpt&) = delete;

  [[nodiscard]] Run statements() const { return code.operands; }
  /// An offset for a refusal of the whole. A run is split there.
  [[nodiscard]] int middle() const { return run_[run_.size() / 2].begin; }
  [[nodiscard]] bool declares(const Variable* variable) const {
    return declared_.contains(variable);
  }
  /// Whether it may change the variable by its name, wholly or in part.
  [[nodiscard]] bool assigns(const Variable* variable) const { return written_.contains(variable); }
  /// The variables that `node` declares or may change by name, also through its calls.
  [[nodiscard]] std::vector<const Variable*> writtenIn(const Tree& node) const;
  /// Whether the memory that `place` names may be changed by a call, or under a name like its own.
  [[nodiscard]] bool mayChange(const Tree& place) const;
  /// Whether the name of `variable` means that variable at the start of the region.
  [[nodiscard]] bool sees(const Variable* variable) const;

  /// Throws a Refusal if inlining has brought in a call of a procedure that has no name here.
  void requireInlinedCallees() const;
  /// The declarations of the globals that inlining has brought in, and that have no name here.
  [[nodiscard]] std::vector<BuildCheck> declarations() const;

  /// How the region first spells `name`, in a language that ignores case.
  [[nodiscard]] const std::string& spellingOf(const std::string& name) const;

  /// Whether the value that `variable` has at this point of `code` may be read.
  [[nodiscard]] bool isReadFrom(const Tree& statement, const Variable* variable) const;
  [[nodiscard]] bool isReadAfter(const Tree& statement, const Variable* variable) const;
  [[nodiscard]] bool isLiveOut(const Variable* variable) const;
  /// Whether `variable` is a local array that only these statements use, and they run only once.
  [[nodiscard]] bool isWorkArray(const Variable* variable) const;

  /// The first and last subscript in one dimension of an array whose Shape has bounds. For an
  /// empty array they may be any that hold nothing.
  [[nodiscard]] std::pair<Tree, Tree> boundsOf(const Tree& array, int dimension) const;

  /// Keeps a tree that is not in `code` alive.
  const Tree& keep(Tree node) { return trees_.emplace_back(std::move(node)); }
  /// A variable of the region's own.
  const Variable* newVariable(std::string name, DataType type);
  const Variable* newVariable(Variable model);
  /// A 64-bit integer that an edit of the `opening` declares.
  const Variable* outerVariable(const std::string& name);
  DataType arrayOf(DataType element, int rank);
  /// An array's type with its bounds, but without the extents that count from 0.
  DataType withoutExtents(const DataType& type);
  /// Adds to `before` the declaration of a new variable that holds `value`, and returns a use of
  /// it.
  Tree saved(const std::string& name, Tree value, std::vector<Tree>& before);

  Calls& calls;
  const Site& site;
  const Procedure& procedure;
  const Rewriting rewriting;
  /// Where its steps stand, if it runs steps ahead.
  const std::optional<Opening> opening;
  const Rules& rules;
  const Dialect& dialect;
  const Builder build;
  const Enclosure enclosure;
  /// The texts of its directives' `if` clauses; and of `num_threads`, once a team has been seen.
  std::vector<std::string> conditions;
  std::optional<std::string> threads;
  /// The names in all their clauses, which must keep their meaning around the original code.
  std::vector<std::string> namesInClauses;
  /// A linked Block with copies of the statements, in simpler forms.
  Tree code;
  bool hasUnknownCall = false;
  Pivoting pivoting;
  /// The procedures whose statements stand in `code`.
  std::vector<const Procedure*> inlined;
  /// Where those are called that hold loops, and the first that only `AllCalls` inlines.
  std::set<int> callsWithLoops;
  std::optional<int> largeCall;
  /// Whether `hoistInvariants` has changed it.
  bool hasHoisted = false;
  /// The variables that `code` names, in order.
  std::vector<const Variable*> variables;

private:
  [[nodiscard]] bool mayRunAgain() const;

  Run run_;
  std::set<const Variable*> declared_;
  std::set<const Variable*> written_;
  std::set<Path> targets_;
  /// By their lower case.
  std::map<std::string, std::string> spellings_;
  mutable std::map<const Variable*, bool> isLiveOut_;
  std::deque<Tree> trees_;
  std::deque<Variable> variables_;
  std::deque<Shape> shapes_;
};

} // namespace polyloom::extract
