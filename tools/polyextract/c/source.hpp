#pragma once

#include "c/annotations.hpp"
#include "c/macros.hpp"
#include "c/syntax.hpp"
#include "region/dialect.hpp"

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
  const Function* function(CXCursor declaration);
  /// The same for all the declarations of one variable.
  Variable& variable(CXCursor declaration);

  const Unit unit;
  const Dialect& dialect;
  const Text text;
  const Annotations annotations;
  const Macros macros;

private:
  struct CursorHash {
    std::size_t operator()(CXCursor cursor) const { return clang_hashCursor(cursor); }
  };
  struct CursorEquality {
    bool operator()(CXCursor a, CXCursor b) const { return clang_equalCursors(a, b) != 0; }
  };
  template <class Value>
  using CursorMap = std::unordered_map<CXCursor, Value, CursorHash, CursorEquality>;

  void findSpoiltNames();
  [[nodiscard]] std::optional<Refusal> errorIn(CXCursor definition) const;

  std::vector<Definition> definitions_;
  /// The names whose declarations libclang could not read.
  std::set<std::string> spoilt_;
  CursorMap<Function> functions_;
  CursorMap<Variable> variables_;
};

} // namespace polyloom::c
