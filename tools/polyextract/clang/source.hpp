#pragma once

#include "clang/annotations.hpp"
#include "clang/macros.hpp"
#include "clang/types.hpp"

namespace polyloom::c {

/// Where `cursor` stands in the file; -1 for an end that lies in another.
Span spanOf(const Unit& unit, CXCursor cursor);

/// What the body of a C++ function names, and another function may not be able to.
struct Mentions {
  std::vector<CXCursor> declarations;
  /// The members that its own text names.
  std::vector<CXCursor> fields;
  /// The variables of a function around it.
  std::vector<const Variable*> captures;
  /// Whether it has text, such as that of a `sizeof`, which means the same only where it stands.
  bool dependsOnScope = false;
  /// Whether it has the value of a template's argument.
  bool dependsOnBuild = false;
};

class Project;

/// All that is known about one C or C++ file.
class Source {
public:
  Source(Unit parsed, const Dialect& dialect, Project& project);

  /// A function that the file itself defines, with where it stands.
  struct Definition : Span {
    CXCursor cursor;
  };

  [[nodiscard]] const std::vector<Definition>& definitions() const { return definitions_; }
  /// Whether the text in `span`, or a macro in it, may hold a loop.
  [[nodiscard]] bool hasLoopKeyword(Span span) const;
  /// The function that `declaration` declares, or null unless the file itself defines it. In C++
  /// a header of the user's will do too; the span of such a function is empty.
  const Procedure* function(CXCursor declaration);
  /// The same for all the declarations of one variable, in all files.
  Variable& variable(CXCursor declaration);
  /// An automatic variable that the source only implies. `key` then counts as its declaration.
  Variable& invented(CXCursor key, Variable model);
  /// The `this` of a member function.
  Variable& objectOf(CXCursor function);

  const Unit unit;
  const Text text;
  const Annotations annotations;
  const Dialect dialect;
  const Macros macros;
  Project& project;
  Types& types;
  /// The functions that are called, by the declaration that the call sees.
  CursorMap<Procedure> callees;
  /// The typedefs that casts name.
  std::deque<CXCursor> typedefs;
  /// The code that was not lowered at all, and what it is.
  std::vector<std::pair<Span, std::string>> unread;
  /// By the definition, for the functions that have been lowered.
  CursorMap<Mentions> mentions;

private:
  Variable& declaredVariable(CXCursor declaration);
  void findDefinitions(CXCursor scope);
  void findSpoiltNames(CXCursor scope);
  [[nodiscard]] std::optional<Refusal> errorIn(CXCursor definition) const;

  std::vector<Definition> definitions_;
  /// The names whose declarations libclang could not read.
  std::set<std::string> spoilt_;
  CursorMap<Procedure> functions_;
  CursorMap<Variable> variables_;
};

} // namespace polyloom::c
