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

struct RecordType {
  const Entity* type = nullptr;
  bool isPolymorphic = false;
};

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
  std::unique_ptr<LoopText> textOf(const Procedure& procedure, const Tree& loop) override;

  /// Its `obstacle` is set if no region may use it. `name` is how the mention is spelt.
  const Variable* variableOf(const Entity& entity, const std::string& name);
  /// A counter that belongs to its loop, or a value that belongs to its statement.
  const Variable* newVariable(const std::string& name, const DataType& type);
  /// Its `type` is null unless it is a derived type that is known.
  [[nodiscard]] RecordType recordTypeOf(const DataType& type) const;
  DataType dataTypeFor(const RecordType& record, const std::string& spelling = "type");
  /// The `callee` of a call of `definition`, which is null if it is not known.
  const Procedure* calleeOf(const Scope* definition, bool isFunction, bool isNamed = true);
  const Provenance* provenance(const Construct& construct, const Term* term = nullptr);

  /// Whether the constants and macros of `callee` are spelt out where the unit lacks them.
  [[nodiscard]] bool needsPorting(const Scope& callee) const;
  /// Notes that the call at `offset` of `caller` runs `name`, whose statements are not known.
  void noteMissing(const Scope& caller, int offset, const std::string& name);
  /// The names of such procedures that the unit's loops call, directly or through the file's other
  /// procedures. Those in `followed` are passed over, and the others are added to it.
  std::set<std::string> missingCallees(std::set<const Scope*>& followed);

  const File& file;
  const std::vector<const Scope*>& units;
  const Scope& unit;
  Procedure procedure;
  /// The labels that copies of its statements have taken.
  std::set<int> newLabels;

private:
  DataType dataTypeOf(const Entity& entity);
  [[nodiscard]] std::string nameInUnit(const Entity& entity, const std::string& mention) const;
  void lower(const Scope& scope, Procedure& result, bool isCallee);
  void addMentions(Procedure& result);

  CommonBlocks commonBlocks_;
  std::multimap<const Scope*, std::pair<int, std::string>> missing_;
  std::map<const Entity*, Variable> variables_;
  std::deque<Variable> ownVariables_;
  std::map<const Shape*, RecordType> records_;
  std::deque<Shape> shapes_;
  std::map<std::tuple<const Scope*, bool, bool>, Procedure> callees_;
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
  /// The call of the subroutine that the Designator `callee` names.
  Tree subroutineCall(const Term& callee);
  /// Whether the Designator `term` names a variable, or a component, of a derived type.
  [[nodiscard]] bool namesRecord(const Term& term) const;
  /// Adds to `before` the statements for an assignment to such a variable.
  void assignRecord(const Term& target, const Term& value);
  /// Adds the assignments of the default values of its components.
  void addDefaults(const Tree& record, std::vector<Tree>& statements);

  /// The value of an integer constant expression.
  [[nodiscard]] Int constant(const Term& term) const;

  const Scope* scope;
  /// The counters of DO CONCURRENT, or the arguments of a statement function.
  std::map<std::string, Tree> locals;
  /// Those of the loops around.
  std::vector<const Variable*> counters;
  /// Takes the statements that compute values of derived types. Null where there is no place for
  /// any.
  std::vector<Tree>* before = nullptr;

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
  Tree undeclaredCall(const Term& call, const Entity* entity);
  Tree intrinsicCall(const Term& call);
  Tree arrayCall(const Term& call);
  Tree matrixProduct(const Term& call);
  Tree constructor(const Term& term);
  Tree inquiry(const Term& call);
  Tree expanded(const Term& call, const Entity& function);
  std::vector<Tree> argumentsOf(const Term& call);
  Tree usersCall(const Term& call, const Procedure* callee, std::vector<Tree> arguments);
  /// Unless it `isNamed`, the text of `use` does not call `definition`.
  Tree specificCall(const Term& use, const Scope& definition, std::vector<Tree> arguments,
                    bool isNamed);
  Tree genericCall(const Term& call, const Entity& generic, bool isFunction);
  Tree boundCall(const Tree& object, const Term& binding, bool isFunction);
  /// For an operation, or for the target of an assignment. Nothing if that is an intrinsic one.
  std::optional<Tree> definedCall(const Term& use, std::vector<Tree> operands);
  /// The object of a Designator whose last Part is a binding, if it is one.
  std::optional<Tree> objectOf(const Term& term);
  [[nodiscard]] std::vector<const Entity*> componentsOf(const Tree& record) const;
  Tree memberNamed(const Tree& record, const Entity& component);
  Tree newRecord(const Term& use, const Entity* type);
  Tree structure(const Term& call, const Entity& type, std::vector<Tree> values);
  void addCopy(const Tree& target, Tree value, std::vector<Tree>& statements);
  [[nodiscard]] const Scope* definitionOf(const Term& name, const Entity* entity) const;
  /// Marks a call that must keep its scalar form. Refuses one that may have a vector form.
  void settleVectorMath(Tree& call, const std::string& what) const;

  UnitFrontEnd& front_;
  /// Where the outermost statement function that is being expanded was called.
  const Scope* caller_ = nullptr;
  int expansions_ = 0;
  int expandedTerms_ = 0;
};

/// Whether `variable` is a local one of the unit that no statement outside `lines` reads or sets.
bool isUsedOnlyIn(const UnitFrontEnd& front, const Variable& variable, std::span<const Line> lines);

/// Throws unless the sections among the operands have one rank.
void checkConformance(const Tree& operation);
Tree parenthesised(Tree value);
/// An array as the section of all its elements.
Tree asSection(Tree place);
/// Whether `place` is a pointer, or lies behind one.
bool hasPointer(const Tree& place);

/// A Block for the statements of `unit`. What cannot be lowered becomes Opaque.
/// That of a callee starts with what the language does to its variables on entry.
Tree lowerBody(UnitFrontEnd& front, const Scope& unit, bool isCallee);

} // namespace polyloom::fortran
