#pragma once

#include "distribute/cuts.hpp"
#include "mpi/outlined.hpp"

namespace polyloom {

/// All that the routines of a region need from the place where it stands.
class Operands {
public:
  Operands(const Region& region, const Dependences& dependences, const Naming& naming);

  /// The arrays with memory, and then the named constants that `adopt` has met.
  [[nodiscard]] const std::vector<Operand>& all() const { return operands_; }
  [[nodiscard]] const std::vector<int>& arrays() const { return arrays_; }
  [[nodiscard]] const std::vector<Expr>& constants() const { return constants_; }
  /// The place of an array in `all`, and that of its first dimension among those of all.
  [[nodiscard]] int placeOf(int array) const;
  [[nodiscard]] int firstDimensionOf(int array) const;
  [[nodiscard]] int dimensions() const;

  /// Lays the arrays out as a rank has them: `a[a_start + $0 * a_stride + $1]`.
  void relocate(Region& region) const;
  /// Makes each named constant in the code an operand.
  void adopt(Code& code);
  /// Lets the parameters come from the routine's list. Any after the region's own are `steps`
  /// steps and then the bounds of blocks.
  void bindParameters(Region& region, int steps) const;

private:
  std::string newName(const std::string& wanted);
  void adopt(Expr& expr);

  const Region& region_;
  const Naming& naming_;
  std::vector<int> arrays_;
  std::vector<Expr> constants_;
  std::vector<Operand> operands_;
  std::vector<std::string> parameters_;
  /// All names in use, in lower case, and those of them that `newName` made.
  std::vector<std::string> taken_;
  std::vector<std::string> added_;
};

/// The elements of each of `arrays` that the region uses, over the parameters and the subscripts.
std::map<int, Set> usedElements(const Region& region, const std::vector<int>& arrays);

/// `kernel` with its guard and its last counter values, but with calls in place of its loops:
///
///     sizes = n, m; alpha_copy = alpha
///     measure(sizes, box)
///     addresses = &a[first][first], &a[second][first], &a[first][second], &alpha_copy
///     launch(region, sizes, box, addresses)
///
/// The addresses of those elements tell how an array lies in memory, whatever its declaration.
/// They exist only if the array is used at all, so the guard tests that too.
Kernel launchOf(const Region& region, Kernel kernel, const Operands& operands,
                const std::map<int, Set>& used, const Naming& naming, const Outlined& parts);

} // namespace polyloom
