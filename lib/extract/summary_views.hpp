#pragma once

#include "extract/summary.hpp"
#include "extract/summary_bounds.hpp"

namespace polyloom::extract {

/// The subscripts of one dimension of an array, as far as they are known.
struct Extent {
  std::optional<Polynomial> lower;
  std::optional<Polynomial> upper;

  [[nodiscard]] std::optional<Polynomial> length() const;
};

/// The bounds of an array that the loop itself names. Dimension 0 has adjacent elements.
Extent declaredExtent(Evaluator& evaluator, const Tree& array, int dimension);

/// The parameters of Fortran that are other names for their arguments.
///
/// An array with an explicit shape takes the elements of its argument in their order in memory.
/// Its dimensions are matched with the argument's by their strides, and the guard tests the sizes
/// that must be equal for that:
///
///     call solve(a(1, 1, k), n)
///     real x(n, n)                  x(i, j)  is  a(i, j, k)  if  n == size(a, 1)
class Views {
public:
  Views(Evaluator& evaluator, Corners& corners) : evaluator_(evaluator), corners_(corners) {}

  /// Takes in a Declare as `expandCalls` makes it. Returns whether the call may work on a copy, for
  /// which it reads all of the argument and may write all of it.
  bool bind(const Tree& declaration);
  [[nodiscard]] bool has(const Variable* variable) const { return views_.contains(variable); }
  Extent extentOf(const Tree& array, int dimension);
  /// Restates `touch` in terms of the arguments. False if it goes to a copy.
  bool resolve(Touch& touch);
  /// The arrays that must be contiguous if they are written, or calls would work on copies.
  [[nodiscard]] const std::vector<const Tree*>& contiguous() const { return contiguous_; }

private:
  struct Dimension {
    Extent extent;
    /// The step of the argument's place that it moves, and by how much. With -1, it is not known.
    int step = -1;
    Polynomial factor;
  };

  struct View {
    /// The first element of the argument.
    Place origin;
    const Tree* whole = nullptr;
    std::vector<Dimension> dimensions;
    bool isSequence = false;
    bool isCopy = false;
  };

  /// One dimension along which a section runs.
  struct Span {
    int dimension = 0;
    std::optional<Polynomial> stride;
    std::optional<Polynomial> length;
    bool isWhole = false;
  };

  std::optional<Polynomial> valueOf(const Tree& node);
  std::vector<Span> findOrigin(const Tree& argument, View& view);
  void matchStrides(View& view);
  int dimensionsFilled(const Polynomial& stride, const Tree& array, int first);
  bool isContiguous(const View& view, const std::vector<Span>& spans);
  Place mapped(const View& view, const Place& place, bool keepsToBounds);

  Evaluator& evaluator_;
  Corners& corners_;
  std::map<const Variable*, View> views_;
  std::vector<const Tree*> contiguous_;
};

} // namespace polyloom::extract
