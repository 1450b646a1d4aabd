#pragma once

#include "extract/front_end.hpp"
#include "fortran/common_blocks.hpp"
#include "fortran/types.hpp"

/// Gives names their variables and terms their types, and so turns the parser's constructs into
/// trees. The `origin` of a Variable is its Entity, that of a Procedure its Scope, that of a
/// constant or a call the Scope in which it stands, and that of a statement or an Opaque a
/// Provenance.
namespace polyloom::fortran {

using namespace extract;

struct Provenance {
  const Construct* construct = nullptr;
  /// Set if the tree stands only for this part of it.
  const Term* term = nullptr;
};

inline const Entity& entityOf(const Variable& variable) {
  return *static_cast<const Entity*>(variable.origin);
}

inline const Construct& constructOf(const Tree& statement) {
  return *static_cast<const Provenance*>(statement.origin)->construct;
}

/// One program unit, with the procedures that it calls and the variables that they use. A variable
/// has the name by which that unit knows it.
class UnitFrontEnd : public FrontEnd {
public:
  /// `units` are all those of `file`.
  UnitFrontEnd(const File& file, const LineTable& lines, const std::vector<const Scope*>& units,
               const Scope& unit);

  const Procedure* definitionOf(const Procedure& callee) override;
  [[nodiscard]] Location locate(const Procedure& procedure, int offset) const override;
  std::unique_ptr<Site> siteOf(const Procedure& procedure, Run run) override;

  /// Its `obstacle` is set if no region may use it. `name` is how the mention is spelt.
  const Variable* variableOf(const Entity& entity, const std::string& name);
  /// A counter that belongs to its loop.
  const Variable* newCounter(const std::string& name, const Type& type);
  /// The `callee` of a call of `definition`, which is null if it is not known.
  const Procedure* calleeOf(const Scope* definition, bool isFunction);
  const Provenance* provenance(const Construct& construct, const Term* term = nullptr);

  /// Notes that the call at `offset` of `caller` runs `name`, whose statements are not known.
  void noteMissing(const Scope& caller, int offset, const std::string& name);
  /// The names of such procedures that the unit's loops call, directly or not.
  std::set<std::string> missingCallees();

  const File& file;
  const std::vector<const Scope*>& units;
  const Scope& unit;
  Procedure procedure;

private:
  DataType dataTypeOf(const Entity& entity);
  [[nodiscard]] bool needsPorting(const Scope& callee) const;
  [[nodiscard]] std::string nameInUnit(const Entity& entity, const std::string& mention) const;
  void lower(const Scope& scope, Procedure& result, bool isCallee);
  void addMentions(Procedure& result);

  CommonBlocks commonBlocks_;
  std::multimap<const Scope*, std::pair<int, std::string>> missing_;
  std::map<const Entity*, Variable> variables_;
  std::deque<Variable> counters_;
  std::deque<Shape> shapes_;
  std::map<std::pair<const Scope*, bool>, Procedure> callees_;
  std::map<const Scope*, Procedure> definitions_;
  std::deque<Provenance> provenances_;
};

/// Lowers expressions, and puts the values of statement functions in the place of their calls. All
/// its functions throw a Refusal, which is Invalid if the code is not Fortran.
class ExpressionLowering {
public:
  ExpressionLowering(UnitFrontEnd& front, const Scope& scope) : scope(&scope), front_(front) {}

  /// A number or a truth value, or a section of them.
  Tree value(const Term& term);
  /// What an assignment or a loop sets.
  Tree target(const Term& term);
  /// The call of the subroutine that the Part `name` names.
  Tree subroutineCall(const Term& name);

  /// The value of an integer constant expression.
  [[nodiscard]] Int constant(const Term& term) const;

  const Scope* scope;
  /// The counters of DO CONCURRENT, or the arguments of a statement function.
  std::map<std::string, Tree> locals;
  /// Those of the loops around.
  std::vector<const Variable*> counters;

private:
  Tree anyValue(const Term& term);
  static Tree asValue(Tree lowered, const Term& term);
  Tree literal(const Term& term);
  Tree operation(const Term& term);
  Tree named(const Term& term);
  Tree associated(const Term& term, const Entity& name);
  [[nodiscard]] const Entity& implied(const Term& name) const;
  Tree designator(const Term& term, const Entity& root);
  Tree subscript(const Term& term);
  Tree called(const Term& call, const Entity* entity);
  Tree intrinsicCall(const Term& call);
  Tree arrayCall(const Term& call);
  Tree constructor(const Term& term);
  Tree inquiry(const Term& call);
  Tree expanded(const Term& call, const Entity& function);
  Tree usersCall(const Term& call, const Scope* definition, bool isFunction);
  [[nodiscard]] const Scope* definitionOf(const Term& name, const Entity* entity) const;
  void refuseVectorMath(const Tree& call, const std::string& what) const;

  UnitFrontEnd& front_;
  /// Where the outermost statement function that is being expanded was called.
  const Scope* caller_ = nullptr;
  int expansions_ = 0;
  int expandedTerms_ = 0;
};

/// Throws unless the sections among the operands have one rank.
void checkConformance(const Tree& operation);
Tree parenthesised(Tree value);

/// A Block for the statements of `unit`. What cannot be lowered becomes Opaque.
Tree lowerBody(UnitFrontEnd& front, const Scope& unit);

} // namespace polyloom::fortran
