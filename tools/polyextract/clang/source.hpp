#pragma once

#include "clang/annotations.hpp"
#include "clang/macros.hpp"
#include "clang/types.hpp"

namespace polyloom::c {

/// All that is known about one C file.
class Source {
public:
  Source(Unit parsed, const Dialect& dialect);

  /// A function that the file itself defines, with where it stands.
  struct Definition : Span {
    CXCursor cursor;
  };

  [[nodiscard]] const std::vector<Definition>& definitions() const { return definitions_; }
  /// The function that `declaration` declares, or null unless the file itself defines it.
  const Procedure* function(CXCursor declaration);
  /// The same for all the declarations of one variable.
  Variable& variable(CXCursor declaration);

  const Unit unit;
  const Text text;
  const Annotations annotations;
  const Dialect dialect;
  const Macros macros;
  Types types;
  /// The functions that are called, by the declaration that the call sees.
  CursorMap<Procedure> callees;
  /// The typedefs that casts name.
  std::deque<CXCursor> typedefs;

private:
  void findSpoiltNames();
  [[nodiscard]] std::optional<Refusal> errorIn(CXCursor definition) const;

  std::vector<Definition> definitions_;
  /// The names whose declarations libclang could not read.
  std::set<std::string> spoilt_;
  CursorMap<Procedure> functions_;
  CursorMap<Variable> variables_;
};

} // namespace polyloom::c
