#pragma once

#include "distribute/distribution.hpp"
#include "emit/variables.hpp"

namespace polyloom {

/// The names that a distributed program adds to a file, and how its language spells them.
struct Naming {
  explicit Naming(const Program& program);

  Language language;
  /// Starts every name of mpi/runtime.hpp and of `Outlined`.
  std::string prefix;

  [[nodiscard]] std::string operator()(const std::string& word) const { return prefix + word; }
  /// For a routine that the user's code calls. Other files do not have that name.
  [[nodiscard]] std::string outer(const std::string& word) const { return outer_ + word; }
  /// `list[k]`.
  [[nodiscard]] std::string item(const std::string& list, int k) const;

private:
  std::string outer_;
};

/// A routine whose statements are calls. Its region has only parameters.
struct Caller {
  std::string name;
  std::string purpose;
  Region region;
  Code code;
};

/// What one statement of a Caller passes: some routines or lists by name, and then some integers.
struct CallArguments {
  /// An empty one stands for no routine.
  std::vector<std::string> routines;
  std::vector<std::string> lists;
  std::vector<std::string> integers;
};

CallArguments argumentsOf(const Action& call, const Variables& variables);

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
  /// Follows `run`, `measure` and `region` in the names of its routines.
  std::string number;
  int sizes = 0;
  int dimensions = 0;
  std::vector<Operand> operands;
  std::vector<Worker> workers;
  std::vector<Caller> sets;
  /// All ranks run this one.
  Caller driver;
  /// Finds the box of each array from the sizes, before the first rank wakes the others.
  Caller measure;
  /// Takes the region's place: measures the boxes, and calls `run` with their corners.
  Kernel launch;
};

/// `kernel` is the region's code for a single rank. Throws an Error if the distribution is not
/// legal, and Unscannable or OutOfBudget as `scan` does.
Outlined outlined(const Region& region, const Dependences& dependences, const Plan& plan,
                  const Kernel& kernel, const Distribution& distribution, const Naming& naming,
                  int number, bool assumeLegal);

} // namespace polyloom
