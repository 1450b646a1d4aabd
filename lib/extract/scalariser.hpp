#pragma once

#include "extract/evaluator.hpp"

namespace polyloom::extract {

inline bool isMatrixProduct(const Tree& node) {
  return node.returnsArray() && node.callee == nullptr;
}

/// Loops over the elements of an array expression.
struct ElementLoops {
  /// Counts without their bodies, innermost first.
  std::vector<Tree> heads;
  std::vector<Tree> counters;
  /// For each dimension, the number of the iteration from 0.
  std::vector<Tree> steps;

  [[nodiscard]] Tree around(std::vector<Tree> body) const;
};

/// Turns the array expressions of one statement into expressions for single elements, at the
/// evaluator's point. A function with a parameter `before` adds to it the statements that must run
/// before its result is used. All throw a Refusal.
class Scalariser {
public:
  Scalariser(Evaluator& evaluator, int offset)
      : evaluator(evaluator), excerpt(evaluator.excerpt), build(excerpt.build), offset(offset) {}

  /// `node` with both ends in each Range.
  Tree withBounds(Tree node);
  /// Likewise, and with a variable in place of each part that is to be computed only once, such as
  /// the sum in `a / sum(a)`. The functions below take what this one returns.
  Tree prepared(Tree node, std::vector<Tree>& before);
  /// One Range for each dimension of `node`.
  [[nodiscard]] std::vector<Tree> rangesOf(const Tree& node) const;
  /// A counter is the subscript of its Range, unless that has a stride.
  ElementLoops loopsOver(const std::vector<Tree>& ranges, int firstDimension = 0);
  /// The element of `node` that lies `steps` from the first.
  Tree elementOf(Tree node, Run steps, std::vector<Tree>& before);

  /// Declares an array or a scalar of the region's own.
  Tree newVariable(const std::string& name, const DataType& type, int rank,
                   std::vector<Tree>& before);
  /// `ranges` without their strides, for a new array of the same shape.
  [[nodiscard]] std::vector<Tree> denseRanges(std::vector<Tree> ranges) const;
  [[nodiscard]] Tree assignment(Tree target, Tree value) const;
  [[nodiscard]] Tree choice(Tree condition, std::vector<Tree> taken,
                            std::vector<Tree> other = {}) const;
  /// Has the guard ensure that `a <= b`.
  void assumeAtMost(const Tree& a, const Tree& b);
  /// The language demands that the sections in `node` have the shape of `ranges`. Where a shape is
  /// asked of an array, the guard tests that too, so that several statements can share loops.
  void assumeConformance(const Tree& node, const std::vector<Tree>& ranges);

  Evaluator& evaluator;
  Excerpt& excerpt;
  const Builder& build;
  /// Where the statement stands.
  const int offset;

private:
  Tree stored(const std::string& name, Run values, std::vector<Tree>& before);
  Tree savedArray(const Tree& value, std::vector<Tree>& before);
  Tree elementOfCall(const Tree& call, std::vector<Tree> steps, std::vector<Tree>& before);
  Tree shiftedElement(const Tree& call, std::vector<Tree> steps, std::vector<Tree>& before);
};

/// The results of the reduction `call`: one, or for a place in a whole array
/// one for each dimension. If `call` has a dimension, `steps` select the line that it reduces.
///
///     sum(a(:, :), 2)   =>   total = 0; do j = 1, m; total = a(i, j) + total; end do
///
/// The order and the special cases are those of gfortran.
std::vector<Tree> reduced(Scalariser& scalariser, const Tree& call, Run steps,
                          std::vector<Tree>& before);

} // namespace polyloom::extract
