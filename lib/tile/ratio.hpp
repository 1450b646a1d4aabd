#pragma once

#include "arith/matrix.hpp"
#include "sets/set.hpp"

#include <optional>

/// Constant aspect-ratio tiling (Iooss, Rajopadhye, Alias and Zou, 2014). If every tile extent is a
/// fixed multiple d of a size b, and each index is split as `x = d·b·block + local`, then a
/// polyhedron becomes a union of polyhedra in the blocks, the locals and b, and an affine function
/// becomes a piecewise affine one.
namespace polyloom {

/// A tile extent: `factor` times the size number `size`.
struct Ratio {
  Int factor = 1;
  int size = 0;
};

struct RatioTask {
  int parameters = 0;
  /// Over the parameters and the indices, in disjoint pieces without locals.
  Set domain;
  /// One for each axis.
  std::vector<Ratio> ratios;
  /// Unimodular; each row gives an axis in the indices.
  Matrix axes;
  /// A function on the domain, if there is one, with a ratio for each of its values.
  std::vector<Affine> image;
  std::vector<Ratio> imageRatios;
  /// Whether each tile is to lie in one piece.
  bool merges = false;

  /// The size of the axes that `form` moves along, or else `otherwise`; nothing if they differ.
  [[nodiscard]] std::optional<int> sizeOf(const Affine& form, int otherwise) const;
};

/// Its variables are the sizes; the block and the local of each of `splits`; the block of each
/// axis; and each index less that of its tile's origin.
struct RatioTiling {
  /// A parameter, as `size · block + local`.
  struct Split {
    int parameter = 0;
    int size = 0;
    friend bool operator==(const Split&, const Split&) = default;
  };
  struct Piece {
    Conjunction condition;
    /// For each value of the function, its block times its ratio's factor, and its local.
    std::vector<Affine> scaledBlocks;
    std::vector<Affine> locals;
  };

  int sizes = 0;
  std::vector<Split> splits;
  /// Disjoint, and not empty.
  std::vector<Piece> pieces;
};

/// Every constraint must have one size, and every value that of its ratio. Throws `OutOfBudget`,
/// and spends 1 on each piece that it tries.
RatioTiling tiledByRatio(const RatioTask& task, Budget& budget);

} // namespace polyloom
