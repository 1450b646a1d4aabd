#pragma once

#include "tile/update.hpp"

namespace polyloom {

/// The elements that stay in vector registers while a sum runs.
struct RegisterBlock {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// The largest block that leaves registers for the operands. If `tile` is not 0, the block is for a
/// corner tile of that side, and its own sides divide it.
RegisterBlock blockFor(const Machine& machine, const Update& update, const Factors& operands,
                       std::int64_t tile);

/// The iterations of the sums that one pair of packed panels covers.
std::int64_t panelDepth(const Machine& machine, const Update& update);

/// Plans one tile of an update whose sums have the same range all over it.
///
///     for kk                      pack b[jr][k][j]
///       for ir                    pack a[k][i]
///         for jr                  hold x[i][j]
///           for k: for i (unrolled): for j (vector): x[i][j] += a[k][i] * b[jr][k][j]
///
/// Partial blocks are padded, so that one kernel serves. Nothing if a dependence is in the way.
std::optional<Nodes> registerBlock(Site site, int s, const Tiled& rows, const Tiled& columns,
                                   std::int64_t tile);

} // namespace polyloom
