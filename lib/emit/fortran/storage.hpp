#pragma once

#include "emit/fortran/statements.hpp"
#include "emit/lines.hpp"

namespace polyloom {

/// Spells a kernel's scratch as allocatable arrays. An arena has one dimension, and a buffer in it
/// is a variable for its first subscript, so that compilers see the buffer's strides.
class FortranStorage {
public:
  FortranStorage(const Kernel& kernel, FortranVariables& variables);

  /// The bounds of a buffer's dimensions, in Fortran's order.
  [[nodiscard]] std::string boundsOf(const std::vector<Limit>& extents) const;
  /// Where a buffer in scratch lies, if the variable `start` has the value of `startOf`.
  [[nodiscard]] FortranStatements::Place placeOf(const Buffer& buffer,
                                                 const std::string& start) const;
  /// The first subscript of a buffer in an arena; empty for one that has a block of its own.
  [[nodiscard]] std::string startOf(const Buffer& buffer) const;

  /// The USE statement that the scratch needs, which must come first.
  void use(FortranLines& lines) const;
  void declare(FortranLines& lines) const;
  /// Allocates for `threads` threads, and sets the variable `safe` to whether there was memory.
  void allocate(const std::string& safe, const std::string& threads, FortranLines& lines) const;
  /// Clears and aligns what was allocated.
  void prepare(FortranLines& lines) const;

private:
  /// The elements of one thread's part of arena `k`.
  [[nodiscard]] std::string sliceOf(int k) const;
  [[nodiscard]] std::string alignedStart(int k) const;

  const std::vector<Scratch>& blocks_;
  FortranVariables& variables_;
  std::vector<std::string> names_;
};

} // namespace polyloom
