#pragma once

#include "extract/draft.hpp"

/// Gives the loops that share an outer loop the shapes in which they can be scheduled together.
namespace polyloom::extract {

/// Assumes that a loop which fills a work array is long enough for the reads at its ends.
///
///     for k {
///       for (i = 0; i < n; i++) line[i] = a[k][i];      assume n >= 2
///       x[k] = line[0] + line[n - 2];
///     }
///
/// With a shorter loop those reads would see what an earlier `k` left, and the array could get no
/// copies.
void assumeLinesFilled(Evaluator& evaluator, const Drafts& drafts);

/// Makes parameters of the quotients that place a source in a time loop, as in `e[n / 2] += pulse`.
/// A schedule can keep such a statement in step with the sweeps only if its place is affine.
void nameFixedPoints(Symbols& symbols, Drafts& drafts);

/// Splits the flat loops of a time loop into the rows that its other loops see.
///
///     for i, j: v[i * m + j] = ...           for i, j: v[i * m + j] = ...
///     for k < n * m: u[k] = v[k]       =>    for i < n, j < m: u[i * m + j] = v[i * m + j]
///
/// The rows are known only after a first draft of all the statements.
class FlatLoops {
public:
  explicit FlatLoops(Evaluator& evaluator) : evaluator_(evaluator) {}

  /// The nest to draft in the place of `loop`, which lies in the outermost loop of the nest `nest`.
  std::optional<Tree> inRows(const Tree& loop, int nest);
  /// Looks for rows in the first draft, and says whether a loop can now be split.
  bool findRows(const Drafts& drafts);

private:
  /// The lengths of the loops that `size` iterations split into, outermost first.
  [[nodiscard]] std::vector<Polynomial> lengthsFor(Polynomial size, int nest) const;

  Evaluator& evaluator_;
  /// By nest: the sizes of its flat loops, and the distances between its rows and planes.
  std::vector<std::pair<int, Polynomial>> sizes_;
  std::map<int, std::vector<Polynomial>> strides_;
};

} // namespace polyloom::extract
