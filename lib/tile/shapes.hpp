#pragma once

#include "tile/site.hpp"

/// Each shape plans all the instances at a site whose next row is a loop, or declines.

namespace polyloom {

/// Plans the instances at `site` in the first shape that suits them, below the site's chain.
Nodes planned(const Site& site);
/// Runs groups of the statements one after another, each planned by itself.
Nodes inGroups(const Site& site, const std::vector<std::vector<int>>& groups);
/// Runs `part`, which has the groups from `first` up to `end`, between the others.
Nodes aroundPart(const Site& site, const std::vector<std::vector<int>>& groups, int first, int end,
                 const Node& part);
/// The groups of statements that run one after another at `row`: those that a constant row tells
/// apart, or those that have no such loop and can leave it. One group if there are no others.
std::vector<std::vector<int>> groupsAt(const Site& site, const Values& row);
/// Keeps in buffers indexed by `loops` the elements that are updated in every loop that remains.
void holdSums(Site& site, const std::vector<std::string>& loops);
/// The statements by their values in a constant row.
std::vector<std::vector<int>> groupsBy(const Values& row);

/// Tiles of the sizes that the options give, in a pipeline unless a row is parallel.
std::optional<Nodes> plainTiles(Site site);

/// Cache tiles, packed operands and a register block, for an update of `x[i][j]` in loops `k` whose
/// operands each lack `i` or `j`.
std::optional<Nodes> contraction(const Site& site);

/// Sweeps through one matrix, of which some sum along its rows and some down its columns, share
/// strips of rows. The sums down the columns make the strips a pipeline.
std::optional<Nodes> sharedSweeps(const Site& site);

/// Consecutive groups that each read a few rows of what earlier ones wrote share strips of rows.
/// The rows that need a neighbouring strip's values run afterwards.
///
///     for y: P(y)                  for strip: for y: { P(y);  if inside: C(y - 1) }
///     for y: C(y - 1 .. y + 1)     for border: for y: C(y)
std::optional<Nodes> fusedChain(const Site& site, const std::vector<std::vector<int>>& groups);

/// Strips of a recurrence such as a triangular solve, whose rows are independent up to the strip.
///
///     for i                     for ii step 8
///       for k < i        =>       for k < ii: x[ii .. ii+7] -= ...
///         x[i] -= ...             for i in the strip: for k in ii .. i-1: x[i] -= ...
std::optional<Nodes> triangularStrips(Site site);

/// Threads, vectors and jamming for a nest whose row `row` is parallel.
Nodes parallelNest(Site site, const Values& row);

/// Sinks a strip of the parallel row `row` into the loops below it, as vector lanes.
///
///     for i (parallel)                for ii step W
///       for j (carries p[j-1])   =>     for j
///         S(i, j)                         for i in ii .. ii+W-1 (simd)
///
/// Unless `width` gives it, W suits the registers, or else the prefetcher.
Nodes lanes(Site site, const Values& row, int width = 0);

/// Panels of steps, for a serial loop in each step of which the columns after it are updated in
/// parallel, as in an orthogonalisation. A strip of columns takes a whole panel while it is in
/// cache.
std::optional<Nodes> panels(Site site);

/// Keeps the target of each reduction and fold in a scalar. False if one is not a single element.
bool holdReductions(Site& site);
/// A loop whose only dependences are those of reductions into single elements.
std::optional<Nodes> reductionLoop(Site site);
/// A loop with much work between sums or scattered updates that must keep their order.
std::optional<Nodes> takingTurns(Site site, const Values& row);

/// Diamond tiles in time and the first space row, for sweeps that are parallel within a time step.
std::optional<Nodes> timeTiles(Site site);

/// Wavefronts of tiles, with skewed rows interleaved, for a band in which no row is parallel.
std::optional<Nodes> wavefrontTiles(Site site);

/// The inside of one tile of such a band. Its sweeps get vectors if they are parallel within a
/// step. Otherwise the last two rows are skewed, and several iterations of the outer one are
/// interleaved.
Nodes inSerialTile(Site site);

/// Blocks of steps, for an update `d[i][j] = f(d[i][k], d[k][j])` in place. The rows and columns of
/// a block's pivots run first and save their values; the rest is then a contraction.
std::optional<Nodes> savedPivots(Site site);

/// Cuts a loop at the one iteration that writes what the others read, leaving parallel parts.
std::optional<Nodes> splitAtPivot(const Site& site);

} // namespace polyloom
