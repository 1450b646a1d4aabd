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
  /// Whether some class of the user's may name its parts by `std::tuple_element`.
  bool hasOwnTuples = false;

  [[nodiscard]] bool mayBeRelinked(CXCursor declaration) const;
  /// Whether another build may take a header's function from lines that this one leaves out.
  [[nodiscard]] bool mayBeRedefined(CXCursor definition) const;

private:
  void noteSkipped(std::string_view lines);

  const Unit& unit_;
  /// The words in the user's lines that only another build compiles, and whether these include a
  /// header of the user's.
  std::set<std::string> skipped_;
  bool skipsHeader_ = false;
};

} // namespace polyloom::c
