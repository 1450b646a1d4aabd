#pragma once

#include "extract/dialect.hpp"
#include "fortran/syntax.hpp"

#include <deque>
#include <set>

namespace polyloom::fortran {

/// A type as it is declared.
struct TypeSpec {
  /// Void for a derived type, a character, or none.
  Type::Kind base = Type::Kind::Void;
  /// Of the type without `kind`. Empty if no type is declared.
  std::string spelling;
  /// Whether it is `double precision` or `double complex`.
  bool isDouble = false;
  Term kind;
  /// The name of a derived type.
  std::string derived;
  /// Where it is declared.
  int offset = 0;
  /// Whether it is a CLASS, and so may be any extension of that type.
  bool isPolymorphic = false;
};

struct Entity {
  enum class Role : std::uint8_t {
    Variable,
    Constant,
    StatementFunction,
    Procedure,
    Intrinsic,
    Type,
    Associate
  };

  std::string name;
  const Scope* scope = nullptr;
  Role role = Role::Variable;
  TypeSpec type;
  /// Each dimension's bounds: a Range, or the upper one alone.
  std::vector<Term> bounds;
  /// The bytes of the parentheses around them.
  std::pair<int, int> boundsPlace;
  /// Of a Constant, a StatementFunction or an Associate; or the default of a component.
  Term value;
  std::vector<std::string> arguments;
  /// Of a Procedure that stands after a CONTAINS.
  const Scope* definition = nullptr;
  /// Of a Procedure that a submodule defines: the lines from its heading in the interface block on.
  std::span<const Line> interface;
  /// Of a Procedure: whether its name may stand for a procedure of another name.
  bool isGenericOrBound = false;
  /// Of a Procedure: whether its interface says that a submodule defines it.
  bool isSeparate = false;
  /// The procedures that a generic name stands for, or the one that a binding does.
  std::vector<std::string> specifics;
  /// Of a binding: the dummy argument that gets the object, or "" for the first; and whether an
  /// extension may replace it.
  std::optional<std::string> passedObject;
  bool isOverridable = true;
  /// How many entities its scope declared before it.
  int number = 0;
  /// Of a Type.
  const Scope* components = nullptr;
  /// The name of its COMMON block.
  std::optional<std::string> common;
  bool isDummy = false;
  bool isIntentIn = false;
  bool isIntentOut = false;
  bool isValue = false;
  bool isOptional = false;
  bool isAllocatable = false;
  bool isPointer = false;
  bool isTarget = false;
  bool isEquivalenced = false;
  /// Whether it may be read where its name does not stand, or after its procedure returns.
  bool outlasts = false;
  /// Why no region may use it, if none may: `is volatile`.
  std::string obstacle;

  [[nodiscard]] int rank() const { return count(bounds); }
  [[nodiscard]] bool isAssumedSize() const;
};

struct Use {
  std::string module;
  bool isOnly = false;
  /// For each name here, the module's.
  std::map<std::string, std::string> names;
};

class Library;
class VectorCalls;

/// A program unit, a procedure, a construct with names of its own, or a derived type.
struct Scope {
  Library* library = nullptr;
  const Scope* host = nullptr;
  /// Itself, or the nearest scope around it that is no construct.
  Scope* unit = nullptr;
  /// It gains the variables with implicit types as they are met.
  mutable std::map<std::string, Entity> entities;
  std::vector<Use> uses;
  /// By first letter. Without a spelling, the host's rule holds.
  std::map<char, TypeSpec> implicit;
  bool isImplicitNone = false;
  /// Whether the host's implicit types do not hold here, as in a submodule or an interface.
  bool startsImplicitRules = false;
  bool isModule = false;
  /// Whether it is a procedure that other units can call by its `name` alone.
  bool isExternal = false;
  bool isMain = false;
  bool isPure = false;
  bool isElemental = false;
  /// Whether it is a derived type, and whether code may run when an object of that ends.
  bool isType = false;
  bool isFinalised = false;
  /// Whether it lies in a DO CONCURRENT, a FORALL or a WHERE.
  bool isConcurrent = false;
  bool savesAll = false;
  bool isPrivateByDefault = false;
  std::map<std::string, bool> isPrivate;
  /// The members of each COMMON block, in order.
  std::map<std::string, std::vector<const Entity*>> commonBlocks;
  std::set<std::string> threadPrivateBlocks;
  /// Why its declarations are not all known, if they are not.
  std::string obstacle;

  /// Of a procedure: its name, its dummy arguments, and a function's variable for its value.
  std::string name;
  std::vector<std::string> arguments;
  const Entity* result = nullptr;
  /// Of a unit: its lines before CONTAINS, its statements, and the procedures after CONTAINS.
  std::span<const Line> lines;
  /// Of a unit: the lines from the end of its declarations on.
  std::span<const Line> executableLines;
  Constructs body;
  std::vector<const Scope*> contained;
  /// The labels that statements refer to, with the offsets of these.
  std::multimap<int, int> jumps;
  /// Where its constructs do not match up. Its body is then empty.
  std::optional<Refusal> fault;

  Entity& declare(const std::string& name) const;
  [[nodiscard]] bool mayMention(const std::string& name) const;
};

/// What a name stands for in a scope.
struct Meaning {
  const Entity* entity = nullptr;
  /// Why it is not known, if it may be declared in a place that was not read.
  std::string doubt;
};

Meaning meaningOf(const Scope& scope, const std::string& name);
/// All those of a generic name, which every module and every host may extend.
std::vector<Meaning> meaningsOf(const Scope& scope, const std::string& name);
/// Null under IMPLICIT NONE.
const TypeSpec* implicitType(const Scope& scope, const std::string& name);

/// Whether a procedure other than its own has a name for `variable`.
bool isSeenElsewhere(const Entity& variable);

/// What may be done with the procedures of a file. Each allows those before it.
enum class Usage : std::uint8_t {
  /// Only their declarations count: their statements may change, or another's may run.
  Declared,
  Analysed,
  /// Their statements may also be compiled as a part of the main file.
  Copied,
};

/// Owns the files and scopes that have been read.
class Library {
public:
  Library(const Options& options, const Dialect& dialect);

  Scope& newScope(const Scope* host, bool isUnit);

  const Options& options;
  const Dialect& dialect;
  /// Of the main file.
  VectorCalls* vectorCalls = nullptr;
  std::deque<File> files;
  std::map<std::string, const Scope*> modules;
  /// The names of all the procedures that are bound to types, or are their components.
  std::set<std::string> boundNames;

  /// A unit that the main file does not have.
  struct Other {
    Usage usage = Usage::Declared;
    const LineTable* lines = nullptr;
  };

  std::map<const Scope*, Other> others;
  std::deque<LineTable> lineTables;

  /// Lets calls find `unit`, if it is an external procedure or one of a submodule.
  void link(const Scope& unit);
  /// The one such unit that a call of `name` runs, or null. `declared` is null or what the name
  /// means.
  [[nodiscard]] const Scope* definitionOf(const std::string& name, const Entity* declared) const;

  [[nodiscard]] Usage usageOf(const Scope& unit) const {
    return others.contains(&unit) ? others.at(&unit).usage : Usage::Copied;
  }

private:
  std::deque<Scope> scopes_;
  /// By their module, which is null for an external one, and their name.
  std::multimap<std::pair<const Scope*, std::string>, const Scope*> linked_;
};

} // namespace polyloom::fortran
