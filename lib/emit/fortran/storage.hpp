#pragma once

#include "emit/buffers.hpp"
#include "emit/fortran/lines.hpp"
#include "emit/fortran/statements.hpp"

namespace polyloom {

/// Gives a kernel's buffers their memory. Small ones are variables of a BLOCK. Large ones of
/// constant size are stretches of one allocatable array for each type, so that compilers see their
/// strides. The rest are allocatable arrays of their own.
class FortranStorage {
public:
  /// What a BLOCK needs for its buffers.
  struct Opening {
    std::vector<std::string> declarations;
    std::vector<std::string> statements;
    /// To be released at its end.
    std::vector<std::string> names;
  };

  explicit FortranStorage(FortranVariables& variables) : variables_(variables) {}

  FortranStatements::Place place(const Buffer& buffer, bool isPerThread, Occupancy& occupancy,
                                 Opening& opening);

  /// The USE statement that the scratch memory needs, which must come first.
  void use(FortranLines& lines) const;
  void declare(FortranLines& lines) const;
  /// Allocates if the variable `safe` is true, and clears it if there is no memory.
  void allocate(const std::string& safe, FortranLines& lines) const;
  /// Clears and aligns what was allocated.
  void prepare(FortranLines& lines) const;

private:
  struct Arena {
    Type type;
    std::string name;
    /// Of one thread's slice.
    std::int64_t bytes = 0;
    bool isPerThread = false;
    bool isFilled = true;
  };

  struct Allocatable {
    const Buffer* buffer = nullptr;
    std::string name;
    bool isPerThread = false;
  };

  FortranStatements::Place inArena(const Buffer& buffer, std::int64_t bytes, bool isPerThread,
                                   Occupancy& occupancy, Opening& opening);
  FortranStatements::Place onItsOwn(const Buffer& buffer, bool isPerThread, Opening& opening);
  [[nodiscard]] std::vector<std::string> boundsOf(const Buffer& buffer) const;
  [[nodiscard]] bool needsThreads() const;

  FortranVariables& variables_;
  std::vector<Arena> arenas_;
  std::vector<Allocatable> allocatables_;
};

} // namespace polyloom
