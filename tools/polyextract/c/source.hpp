#pragma once

#include "c/macros.hpp"
#include "c/syntax.hpp"

namespace polyloom::c {

/// All that is known about one C file.
class Source {
public:
  /// Throws an Error unless `contents` is valid C.
  Source(const std::string& path, const std::string& contents,
         const std::vector<std::string>& flags);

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
  const Text text;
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

  [[nodiscard]] bool isThreadPrivate(const Variable& variable) const;

  std::vector<Definition> definitions_;
  CursorMap<Function> functions_;
  CursorMap<Variable> variables_;
};

} // namespace polyloom::c
