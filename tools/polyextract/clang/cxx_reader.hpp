#pragma once

#include "clang/cxx_trees.hpp"

/// Lowers what C++ adds to C. The trees are those that C would give for the same computation.
namespace polyloom::c {

/// The reader of one function, which knows C and hands each cursor of C++ to `readCxx` first.
class FunctionReader {
public:
  FunctionReader(Source& source, CXCursor function) : source(source), function(function) {}
  virtual ~FunctionReader() = default;

  virtual Tree read(CXCursor cursor) = 0;
  /// Likewise, with where the statement starts and ends.
  virtual Tree statement(CXCursor cursor) = 0;
  /// Fills in `node`, which has its type and its place, by the rules of C.
  virtual void readAsC(Tree& node, CXCursor cursor) = 0;

  Source& source;
  const CXCursor function;
  /// The function's parameters and variables, as far as it has been read.
  std::vector<const Variable*> declared;
  Mentions mentions;
  /// Those of the statement that is being read: see cxx_checks.hpp.
  std::vector<Tree> checks;
};

/// These fill in `node`, which has its type and its place.
void readCxxExpression(FunctionReader& reader, Tree& node, CXCursor cursor);
void readCxxStatement(FunctionReader& reader, Tree& node, CXCursor cursor);
void readCxxCall(FunctionReader& reader, Tree& node, CXCursor cursor);

/// The object whose member the expression `member` names, which may be that of `this`.
Tree objectOf(FunctionReader& reader, CXCursor member);

/// Gives the Declare `node` of `variable` the initialiser that it has in effect.
void finishCxxDeclaration(Source& source, Tree& node, CXCursor variable);

/// An Opaque for code that is not even read, such as a lambda. The variables in it escape.
Tree unreadTree(Source& source, CXCursor cursor, const std::string& what);

/// Whether the statements of `definition` mean the same if they stand in `caller` at `offset`, as
/// far as its directives, macros and attributes are concerned.
bool isPortable(Source& source, const Procedure& definition, int offset);
/// Whether `caller` may name all that `definition` names.
bool mayNameAllOf(const Source& source, CXCursor caller, const Procedure& definition);

} // namespace polyloom::c
