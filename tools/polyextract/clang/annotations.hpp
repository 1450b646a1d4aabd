#pragma once

#include "clang/text.hpp"

namespace polyloom::c {

/// What the file and its headers say of names outside the syntax tree: in pragmas, and in lines
/// that only another build compiles. Each set may hold more names than it must.
struct Annotations {
  /// `isOnlyBuild` says that no other build than the one that was parsed matters.
  Annotations(const Unit& unit, bool isOnlyBuild);

  /// The variables of which each thread may have its own.
  std::set<std::string> threadLocal;
  /// The functions and variables that the linker may bind to another definition or another name.
  std::set<std::string> relinked;
  /// The names after any `#define` of the user's, compiled or not.
  std::set<std::string> defined;
  /// Whether some type may have the attribute `may_alias`.
  bool hasAliasingType = false;

  [[nodiscard]] bool mayBeRelinked(CXCursor declaration) const;

private:
  const Unit& unit_;
};

} // namespace polyloom::c
