#pragma once

#include <cstdint>

/// Every number by which a pass weighs one form of the code against another. None affects a result.
///
/// Each comment gives the unit, and then how the value was found:
///
/// - Trial: near what was fastest when single kernels were rewritten outside the tools, on two
/// cores of an AMD Zen 5
///   (AVX-512, 48 KiB of level 1 and 1 MiB of level 2 cache). Other machines were not tried.
/// - Derived: it follows from the hardware, or from another value here.
/// - Judged: an estimate. The benchmark runs with it, but no comparison with other values is on
/// record.
///
/// Limits on the tools' own work are no costs, and stand beside the searches that they bound.
namespace polyloom::cost {

// ---- The work of a statement. One operation is an addition or a multiplication. ----

/// Operations. Judged, from their usual throughput.
inline constexpr int division = 6;
inline constexpr int call = 12;
/// Iterations of a loop inside a statement, whose length is not known. Judged, from the rows of
/// sparse matrices.
inline constexpr int usualRow = 16;

// ---- When new code pays at all. ----

/// Operations in a region, below which guards and scratch cost more than any shape saves. Judged.
inline constexpr std::int64_t leastWork = 40'000;
/// Operations in a parallel loop, below which waking the threads costs more. Judged.
inline constexpr std::int64_t leastParallelWork = 300'000;
/// Further operations where the guard runs the subscripts ahead. Judged, from a program whose short
/// gathers on threads made the serial loops beside them fetch their data from the other core.
inline constexpr std::int64_t leastProbedWork = 1'000'000;
/// A sweep follows a heavier one on to the threads if it has this part of its work. Judged.
inline constexpr int lightestJoinedSweep = 32;

/// Operations for each row of a table of pointers that a guard lists, and for each that it sorts.
/// Derived: from 2 and 250 cycles, for loops that do 8 operations in a cycle and gain a half.
inline constexpr int listedRow = 32;
inline constexpr int sortedRow = 1000;
/// Operations for each subscript that a guard works out ahead. Judged.
inline constexpr int probe = 2;
/// Operations for each store that pay for keeping its old value. Judged.
inline constexpr int journalledStore = 20;
/// Operations for each update that pay for logging it and making it later. Judged.
inline constexpr int deferredUpdate = 16;
/// How often a condition on data is taken to hold. Judged, from pairs of particles within a cutoff.
inline constexpr double usualOdds = 0.25;

// ---- The lengths of loops, in iterations. "Short" always means a constant length below the value.
// ----

/// A shorter innermost loop is unrolled, and gets no vectors. Judged.
inline constexpr int shortestVectorLoop = 4;
/// A shorter loop is not tiled as time. Judged.
inline constexpr int shortestTimeLoop = 4;
/// A shorter loop is not chosen to supply the lanes of a nest. Derived: one 512-bit vector of
/// doubles.
inline constexpr int shortestLaneLoop = 8;
/// A loop with a constant bound above this is scheduled as if the bound were a parameter. Judged.
inline constexpr int greatestSmallBound = 12;
/// A shorter loop is a window or the components of a point, and no dimension of a sweep. Judged.
inline constexpr int shortestSweep = 16;
/// A shorter loop counts as a constant factor when work is weighed against messages. Judged.
inline constexpr int shortestDistributedLoop = 24;
/// A shorter loop counts as a constant factor in finding a region's heaviest statements. Judged.
inline constexpr int shortestHeavyLoop = 64;
/// Nested loops with at most this many iterations together are unrolled. Derived: a 3 x 3 x 3
/// stencil.
inline constexpr int mostUnrolled = 27;
/// The longest step of a loop that is tiled. With a longer one most tiles are empty. Judged.
inline constexpr int longestTiledStep = 32;
/// What a loop of unknown length is taken to have: in general, in a nest of more than three loops,
/// in the advice on a blocking, and as a sliding window. Judged.
inline constexpr std::int64_t usualLength = 1024;
inline constexpr std::int64_t usualLengthInDeepNest = 256;
inline constexpr std::int64_t usualLengthForAdvice = 1000;
inline constexpr std::int64_t usualWindow = 4;

// ---- The machine. ----

/// Bytes. Derived: those of x86-64 and of most ARM cores.
inline constexpr int cacheLineBytes = 64;
/// Bytes of a vector lane. Derived: C computes on narrower integers as `int`.
inline constexpr int narrowestLane = 4;
/// Bytes. Cache tiles of narrower elements get no more elements than those of doubles. Judged.
inline constexpr int narrowestTileElement = 8;
/// The part of the level 2 cache that one tile's data may fill. Judged.
inline constexpr double level2Share = 0.5;
/// Cores. With more, waves of tiles are cut finer so that none is idle. Judged.
inline constexpr int fewCores = 4;

// ---- Register blocks and their tiles. ----

/// Rows, and vectors in a row with 32 registers. Trial: a 6 x 4 block took 0.013 s on a product of
/// matrices on which 4 x 2 took 0.019 s.
inline constexpr int blockRows = 6;
inline constexpr int blockVectors = 4;
/// The registers that this needs. With fewer, a row has half the vectors. Derived.
inline constexpr int registersForBlock = 32;
/// Rows if the operands need more registers, and the most in a corner, whose side they divide.
/// Judged.
inline constexpr int reducedBlockRows = 4;
inline constexpr int cornerBlockRows = 8;
/// Iterations of the outputs, and of the sums together, that make a block worth its packing.
/// Judged.
inline constexpr int shortestBlockedOutput = 4;
inline constexpr int shortestBlockedSum = 8;
/// Iterations of the sums in one packed panel. Trial: about 240 was best.
inline constexpr std::int64_t deepestPanel = 256;
/// Packed rows of that depth that must fit the level 1 cache. Judged.
inline constexpr int panelRowsInLevel1 = 16;
/// The depth grows by one part in this many, since packed rows at a power of two would compete for
/// the same sets of the cache. Judged.
inline constexpr int panelPadding = 32;
/// The part of the level 2 cache that a packed panel may fill. Judged.
inline constexpr double panelShare = 25.0 / 32;
/// The greatest sides of a tile, in iterations: its columns, and both sides where it must be square
/// because the range of the sum depends on them. Judged.
inline constexpr std::int64_t widestProductTile = 256;
inline constexpr std::int64_t widestSquareTile = 192;
/// Its rows: where they shrink at run time to suit the threads; where they do not; and under
/// several sums, whose outputs tend to be short. They are at most `productTileAspect` times the
/// columns that fit the cache. Judged.
inline constexpr std::int64_t tallestSharedTile = 576;
inline constexpr std::int64_t tallestFixedTile = 256;
inline constexpr std::int64_t tallestConvolutionTile = 96;
inline constexpr int productTileAspect = 3;
/// The least side to which a tile shrinks for the threads. Derived: four blocks of rows.
inline constexpr std::int64_t smallestSharedTile = 24;
/// The side of the tiles into which the corners of a tile are cut again. Judged.
inline constexpr std::int64_t cornerTile = 16;
/// The user's own tile sizes get register blocks within this range. Judged.
inline constexpr int smallestBlockedTile = 16;
inline constexpr int largestBlockedTile = 1024;
/// Steps of an update in place that share their saved pivots. Trial: 64 to 96 were best for LU;
/// not tried on shortest paths.
inline constexpr int pivotSteps = 64;

// ---- Jamming: the iterations of an outer loop that go through the inner loops together. ----

/// Independent sums or recurrences that hide the latency of an operation. Trial: 8 to 10 rows in
/// products with a vector, and 8 skewed rows in Gauss-Seidel.
inline constexpr int latencyChains = 8;
/// The same for skewed rows of integers, whose latency is shorter. Judged.
inline constexpr int integerChains = 3;
/// Updates of a vector before it is stored. Judged.
inline constexpr int jammedUpdates = 4;
/// Rows of a stencil that share their loads. Trial: 4 for the five-point stencil. That a body of
/// more than `lightStencil` operations gets half as many is judged.
inline constexpr int stencilRows = 4;
inline constexpr int lightStencil = 8;
/// Iterations between two reads of one element, up to which jamming can share the load. Judged.
inline constexpr int stencilRadius = 2;

// ---- Tasks for threads. ----

/// Operations in one task of a loop without inner loops, and its fewest iterations. Judged.
inline constexpr int taskOperations = 32768;
inline constexpr int shortestTask = 32;
/// Operations in the body of such a loop, from which it gets threads even inside a serial loop.
/// Judged.
inline constexpr int heavyInnermostBody = 20;
/// Rows in one task of a nest of two loops, and in one of jammed rows or of a nest of three.
/// Judged.
inline constexpr int taskRows = 8;
inline constexpr int tallTaskRows = 16;
/// Iterations in one task of a reduction. Judged.
inline constexpr int reductionTask = 16384;
/// The side of the tiles of a transposition, in iterations. Judged.
inline constexpr int transposedTile = 32;

// ---- Strips of a parallel loop as vector lanes. ----

/// Operations in a light and in a heavy body. Judged.
inline constexpr int lightLaneBody = 4;
inline constexpr int heavyLaneBody = 24;
/// Vectors in a strip that stays in registers. Trial: 4 (32 doubles) for the heavy recurrences of
/// ADI. The others are judged.
inline constexpr int vectorsOfLightBody = 8;
inline constexpr int vectorsOfHeavyBody = 4;
inline constexpr int vectorsOfOtherBody = 2;
/// Strips of a light body in one task, so that neighbours stay on one thread. Judged.
inline constexpr int stripsPerTask = 4;
/// Bytes of each row that a strip takes as it streams down a matrix, so that the hardware
/// prefetches them; half as many above `lightStreamBody` operations; and at least this many
/// vectors. Judged.
inline constexpr int streamBytes = 1024;
inline constexpr int lightStreamBody = 8;
inline constexpr int narrowestStreamVectors = 4;
/// Operations in the body that pay for gathering one element. Judged.
inline constexpr int gather = 5;
/// Bytes of a strip of columns, whose elements are also the steps of a panel. Judged, from a trial
/// in which 16 to 24 columns of doubles were good for an orthogonalisation.
inline constexpr int panelStripBytes = 256;
/// Steps in a panel of an elimination that exchanges rows. Trial, at 1500 rows.
inline constexpr int stepsInPanel = 32;

// ---- Fused sweeps. ----

/// Operations and loads that may be spent on computing an element of a temporary array again for
/// its further readers. Judged: about what storing it and loading it from a cache cost.
inline constexpr int mostRecomputed = 8;
/// Rows of a strip that goes through a chain of sweeps; the most that its two borders may take; and
/// the rows that each sweep does before the next one follows. Judged.
inline constexpr int chainRows = 32;
inline constexpr int widestChainBorder = 12;
inline constexpr int chainWindowRows = 4;
/// Sweeps in one chain, and groups of statements that share one pass through a matrix. Judged.
inline constexpr int longestChain = 6;
inline constexpr int mostSharedSweeps = 8;
/// Rows of a strip in that pass with `largeLevel2` bytes of cache or more, and otherwise half as
/// many; and the columns in one step of its pipeline. Judged.
inline constexpr int sweepRows = 32;
inline constexpr std::int64_t largeLevel2 = 1 << 20;
inline constexpr int sweepStepColumns = 256;
/// Statements that the scheduler fuses into one loop body. Judged.
inline constexpr int mostFusedStatements = 24;

// ---- Time tiles. Widths are in iterations. ----

/// The part of the level 1 cache that a diamond fills in one dimension of space. Judged.
inline constexpr double lineDiamondShare = 0.75;
/// The width of a diamond in two dimensions and in more, and the units down to which it is halved
/// for many cores. Judged.
inline constexpr std::int64_t planeDiamond = 64;
inline constexpr std::int64_t planeDiamondUnit = 16;
inline constexpr std::int64_t solidDiamond = 24;
inline constexpr std::int64_t solidDiamondUnit = 12;
/// Points that each iteration of that width is taken to hold in the cache. Judged.
inline constexpr int leastDiamondDepth = 16;
/// In a plane, this many steps on this many rows run together, and their columns, a multiple of
/// `planeColumnUnit`, fit the level 1 cache. Judged.
inline constexpr int fusedSteps = 2;
inline constexpr int fusedRows = 4;
inline constexpr int planeColumnUnit = 16;

// ---- Waves of tiles, where no loop is parallel. Sides are in iterations. All judged. ----

/// Of a nest of two loops. The width is divided by the cores per `fewCores`, up to `mostCrowding`.
inline constexpr std::int64_t planeWaveHeight = 96;
inline constexpr std::int64_t planeWaveWidth = 2048;
inline constexpr int mostCrowding = 16;
/// Of a deeper nest. The height is halved above `highCrowding`, and the width down to the height.
inline constexpr std::int64_t solidWaveHeight = 16;
inline constexpr std::int64_t solidWaveWidth = 64;
inline constexpr int highCrowding = 4;

// ---- The last passes, which shape the code for the compiler. ----

/// Operations that it costs to start a team once. Judged.
inline constexpr int teamStart = 16000;
/// Operations in a step, below which sweeps with regions of their own do better without time tiles.
/// Trial: tiles lost 10% to 50% on stencils of 40 x 40 to 64 x 64, and won from 150 x 150 on.
inline constexpr int tiledStepOfCopies = 200'000;
/// A pipeline counts as this many of its stages, since they hand over to each other. Judged.
inline constexpr int pipelineStages = 8;
/// Tasks of a team, above which tiles are handed out several at a time. Judged.
inline constexpr int mostTasks = 512;
/// Bytes of a row in a strip of columns, up to which neighbouring strips write the same cache lines
/// so often that one thread should take both. Judged.
inline constexpr int narrowStripBytes = 512;
/// Iterations that the compiler is asked to unroll. Judged.
inline constexpr int longestUnrolled = 64;
/// Scalars that carry a recurrence. Derived: with their temporaries they fill 16 registers.
inline constexpr int mostCarried = 10;
/// Rows whose neighbours are shuffled out of one load. Derived: each takes two of 32 registers.
inline constexpr int mostWindows = 12;

// ---- Tiles whose size b is read at run time. ----

/// The greatest default for b, in iterations. Judged.
inline constexpr int largestUsualTile = 4096;
/// The default is rounded down to the first of these that it reaches. Derived: whole vectors, and
/// for a product whole blocks of 6 x 32.
inline constexpr int productTileUnits[] = {96, 32, 8};
inline constexpr int plainTileUnits[] = {64, 32, 8};

// ---- Distribution over ranks. ----

/// Operations in a region, below which waking the ranks and collecting their results costs more.
/// Judged.
inline constexpr std::int64_t leastDistributedWork = 4'000'000;
/// The size of blocks that are dealt round: in rows if each place is one iteration, and in tiles if
/// the places cross a wavefront. Judged.
inline constexpr std::int64_t rowsPerBlock = 16;
inline constexpr std::int64_t skewedTilesPerBlock = 2;

// ---- Advice on a blocking by hand. ----

/// The most rows that a block may cross and still find their lines in the cache. Judged.
inline constexpr std::int64_t mostRowsCrossed = 64;

/// Operations: what it costs an iteration to wait its turn for the tail of a body, and the data
/// that then come from another core. An estimate, from some 500 ns.
inline constexpr int orderedTurn = 5000;
/// Per cent of such a body's work that must lie before its tail. Two threads then gain 1.5 at best.
inline constexpr int leastUnorderedPercent = 35;

} // namespace polyloom::cost
