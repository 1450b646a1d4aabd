#pragma once

#include "distribute/distribution.hpp"
#include "emit/generate.hpp"
#include "emit/runtime.hpp"
#include "emit/variables.hpp"

namespace polyloom {

/// The routines of a region take one list of values: the first and last place of two blocks, the
/// sizes from here on, and then the counters of the steps.
inline constexpr int firstSizeInList = 4;

/// The names that a distributed program adds to a file, and how its language spells them.
struct Naming {
  Language language;
  Runtime& runtime;

  /// For a generated routine or variable.
  [[nodiscard]] std::string own(const std::string& word) const {
    return runtime.own("mpi_" + word);
  }
  /// Of something in `runtime/mpi_*`, which the file then gets.
  [[nodiscard]] std::string support(const std::string& word) const {
    return runtime.use("mpi_" + word);
  }
  /// In Fortran, a variable of the type of operand `k`, whose size the compiler can be asked for.
  [[nodiscard]] std::string sample(int k) const { return own("sample" + std::to_string(k)); }
  /// `list[k]`.
  [[nodiscard]] std::string item(const std::string& list, int k) const;
};

/// A routine whose statements are calls. Its region has only parameters.
struct Caller {
  std::string name;
  std::string purpose;
  Region region;
  Code code;
};

/// An array or a named constant as the routines of a region see it.
struct Operand {
  std::string name;
  Type type;
  int rank = 0;
  bool isWritten = false;
  /// The variables for its offset and, but for the last dimension, its strides.
  std::vector<std::string> layout;

  /// Whether the loops have its value in a variable.
  [[nodiscard]] bool isValue() const { return rank == 0 && !isWritten; }
};

/// A routine that runs one block of a stage in one step.
struct Worker {
  std::string name;
  std::string purpose;
  Region region;
  Plan plan;
  Kernel kernel;
};

/// A region as routines that any rank can run.
struct Outlined {
  std::vector<Operand> operands;
  std::vector<Worker> workers;
  /// Each lists the elements of one set of `Traffic`, or widens a box to them.
  std::vector<Caller> sets;
  /// Describes the region to the support and goes through its steps. All ranks run it.
  Caller driver;
  /// Finds the box of each array from the sizes, before the first rank wakes the others.
  Caller measure;
  /// Takes the region's place: measures the boxes, and calls `launch` with their corners.
  Kernel launch;
};

/// `kernel` is the region's code for a single rank. Throws an Error if the distribution is not
/// legal, and Unscannable or OutOfBudget as `scan` does.
Outlined outlined(const Region& region, const Dependences& dependences, const Plan& plan,
                  const Kernel& kernel, const Distribution& distribution, const Naming& naming,
                  int number, bool assumeLegal);

/// The text for one distributed region.
struct PrintedRegion {
  /// Takes the region's place, and runs the code for a single rank where the others are of no use.
  std::string block;
  /// For the end of the file.
  std::string routines;
};

/// `region` has a check that the ranks are ready, and `launch` the least work for all of them.
/// `single` is the code for one rank, as whole lines.
PrintedRegion printedInC(const Region& region, const Plan& launch, const Outlined& parts,
                         const std::string& single, const std::string& indent,
                         const Naming& naming);
PrintedRegion printedInFortran(const Region& region, const Plan& launch, const Outlined& parts,
                               const std::string& single, const Program& program,
                               const Naming& naming);

/// What a file needs to start the ranks. `messengers` is the text of the routines `exchange` and
/// `broadcast`.
Additions startUpInC(const std::string& messengers, const Program& program, const Naming& naming);
Additions startUpInFortran(const std::string& messengers, const Program& program,
                           const Naming& naming);

} // namespace polyloom
