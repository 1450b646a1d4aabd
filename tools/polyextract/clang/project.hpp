#pragma once

#include "compiler/reading.hpp"
#include "clang/source.hpp"

namespace polyloom::c {

/// The main file, and those of --with, joined as the linker will join them. Another file is parsed
/// only when a procedure that it may define is asked for.
///
/// All files share their types. A variable with external linkage is one Variable in all trees; if
/// the main file declares it, it is the main file's.
class Project {
public:
  explicit Project(const Readings& readings);

  /// Whether a file other than the main one has this declaration.
  [[nodiscard]] bool isForeign(CXCursor cursor) const;
  /// The file that has this declaration.
  [[nodiscard]] Source& sourceOf(CXCursor cursor);

  /// The procedure that a call of `callee` is sure to run, or null.
  const Procedure* definitionOf(const Procedure& callee);
  /// Whether `procedure` is compiled with the main file's flags.
  [[nodiscard]] bool isCompiledAlike(const Procedure& procedure) const;
  /// What stands for `variable`, which another file declares, in all trees. Throws a Refusal if
  /// two files declare it in different ways.
  Variable& unified(Variable& variable);

  /// Whether the main file declares the same thing as `declaration` before the byte `offset`.
  [[nodiscard]] bool isDeclaredBefore(CXCursor declaration, int offset);
  /// Likewise for anything of this name, outside its functions.
  [[nodiscard]] bool isDeclaredBefore(const std::string& name, int offset);
  /// Whether it defines `record`, with the same name and members, before that byte.
  [[nodiscard]] bool definesBefore(CXType record, int offset);

  /// The linker's names of the functions that a loop of `function` calls, directly or through the
  /// main file's other functions, and whose definitions are not known.
  std::set<std::string> missingCallees(const Procedure& function);
  /// The other files, and those of their headers that have been read.
  [[nodiscard]] std::vector<std::string> otherPaths() const;

  Types types;
  Source main;

private:
  struct Other {
    const OtherFile* file = nullptr;
    bool isRead = false;
    /// Null if its procedures are of no use here.
    std::unique_ptr<Source> source;
    bool isAlike = false;
    bool mayBeInterposed = false;
    /// The functions with external linkage that it defines, by the linker's name.
    std::map<std::string, CXCursor> functions;
  };

  /// A declaration of the main file, and from which byte on it holds.
  struct Declared {
    CXCursor cursor;
    int offset = 0;
  };

  void read(Other& other);
  [[nodiscard]] const Other* otherOf(CXCursor cursor) const;
  const Procedure* externalDefinitionOf(CXCursor declaration);
  const std::map<std::string, Declared>& declarations();
  void addDeclarations(CXCursor scope, int& offset);

  const Readings& readings_;
  std::vector<Other> others_;
  /// By their Unified Symbol Resolution, which is the same in all files; those that are no tags
  /// also by their names.
  std::optional<std::map<std::string, Declared>> declarations_;
  std::map<std::string, Variable*> variables_;
  std::map<const Procedure*, const Procedure*> definitions_;
  /// The other files' procedures that `makePortable` has seen.
  std::set<const Procedure*> portable_;
};

} // namespace polyloom::c
