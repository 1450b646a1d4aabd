#include "tile/shapes.hpp"

#include "tile/corners.hpp"
#include "tile/register_block.hpp"
#include "tile/usage.hpp"

namespace polyloom {
namespace {

/// An update, and the two of its outputs that a register block spans.
struct Product {
  Update update;
  Update::Loop row;
  Update::Loop column;
  Factors operands;
};

/// Whether `loops` may have `least` iterations or more together.
bool isLong(const Site& site, int s, const std::vector<Update::Loop>& loops, std::int64_t least) {
  std::int64_t iterations = 1;
  for (const Update::Loop& loop : loops)
    iterations = std::min(iterations * site.constantLength(s, loop.counter).value_or(least), least);
  return iterations >= least;
}

/// Chooses the two outputs of a register block, if statement `s` suits one. The columns become
/// vector lanes, so an output that moves through adjacent elements is tried first.
std::optional<Product> productOf(const Site& site, const std::vector<Values>& rows, int s) {
  const std::optional<Update> update = updateOf(site, rows, s);
  if (!update || !isLong(site, s, update->sums, cost::shortestBlockedSum)) return std::nullopt;
  std::vector<Update::Loop> outputs(update->outputs.rbegin(), update->outputs.rend());
  std::erase_if(outputs, [&](const Update::Loop& loop) {
    return !isLong(site, s, {loop}, cost::shortestBlockedOutput);
  });
  std::ranges::stable_partition(outputs, [&](const Update::Loop& loop) {
    return strideOf(site, s, *update->element, loop.counter) == Stride::Unit;
  });
  for (const Update::Loop& column : outputs)
    for (const Update::Loop& row : outputs)
      if (row.counter != column.counter)
        if (std::optional<Factors> operands =
                operandsOf(site, *update, row.counter, column.counter))
          return Product{*update, row, column, std::move(*operands)};
  return std::nullopt;
}

/// The statements that are products over the same two rows.
std::vector<Core> coresOf(const Site& site, const Values& row, const Values& column) {
  const std::vector<Values> rows = site.rows();
  std::vector<Core> cores;
  for (const int s : site.nest().statements()) {
    const std::optional<Update> update = updateOf(site, rows, s);
    if (!update || update->outputs.size() != 2) continue;
    const auto follows = [&](const Values& values) {
      const int counter = site.counterOf(s, values);
      const Affine& value = values.at(s).affine;
      return std::ranges::find(update->outputs, counter, &Update::Loop::counter) !=
                 update->outputs.end() &&
             value[counter].isUnit() && site.variesOnlyWith(s, value, counter);
    };
    const int i = site.counterOf(s, row);
    const int j = site.counterOf(s, column);
    if (i != j && follows(row) && follows(column) && operandsOf(site, *update, i, j))
      cores.push_back({s, update->sums[0].counter});
  }
  return cores;
}

bool anyCorner(const Site& site, const std::vector<Core>& cores, const Values& row) {
  return std::ranges::any_of(cores, [&](const Core& core) { return hasCorner(site, core, row); });
}

/// Plans one tile: register blocks for its bulk, and smaller tiles for its corners, whose own
/// corners are plain loops. `small` is 0 for a cache tile, and else the side of a tile in a corner.
std::optional<Nodes> inTile(const Site& site, const std::vector<Core>& cores,
                            const Product& product, const std::vector<Tiled>& tiles,
                            std::int64_t small) {
  const std::vector<Phase> phases = cutCorners(site, cores, tiles);
  bool hasBlock = false;
  Nodes nodes = inPhases(site, phases, [&](const Phase& phase) {
    const Values& row = product.row.row;
    const Values& column = product.column.row;
    std::optional<Nodes> own;
    if (phase.isBulk) {
      own = registerBlock(phase.site, phase.cores[0].statement, small == 0 ? tiles[0] : Tiled{row},
                          small == 0 ? tiles[1] : Tiled{column}, small);
      hasBlock = hasBlock || own;
    } else if (small == 0 && !phase.cores.empty() &&
               (tiles[0].size == 0 || tiles[0].size > cost::cornerTile)) {
      Site corner = phase.site;
      corner.explain("the corners, in smaller tiles");
      std::vector<Tiled> smaller;
      for (const Values* cut : {&row, &column})
        if (anyCorner(corner, phase.cores, *cut)) smaller.push_back({*cut, cost::cornerTile});
      for (const Tiled& tiled : smaller) corner.tiles(tiled.row, tiled.size, false);
      own = inTile(corner, phase.cores, product, smaller, cost::cornerTile);
    }
    return own ? std::move(*own) : planned(phase.site);
  });
  return hasBlock ? std::optional(std::move(nodes)) : std::nullopt;
}

std::int64_t multipleBelow(std::int64_t size, std::int64_t unit) {
  return std::max<std::int64_t>(size / unit, 1) * unit;
}

/// A multiple of `unit` near `size`. Where the loop's length can be guessed, it gives tiles of
/// about the same size.
std::int64_t evenSize(const Site& site, const Product& product, const Update::Loop& loop,
                      std::int64_t size, std::int64_t unit) {
  size = multipleBelow(size, unit);
  const std::int64_t length = likelyLength(site, product.update.statement, loop.counter);
  if (length < size) return size;
  const std::int64_t tiles = (length + size - 1) / size;
  return multipleBelow((length + tiles - 1) / tiles + unit - 1, unit);
}

/// The tiles of the rows and of the columns. They are as wide as lets the packed panel fill most of
/// the level 2 cache. Where the range of the sum depends on them they are square, so that the
/// diagonal cuts few.
std::vector<Tiled> tilesFor(const Site& site, const Product& product, bool isSquare) {
  const Machine& machine = site.machine();
  const RegisterBlock block = blockFor(machine, product.update, product.operands, 0);
  const std::int64_t columns = shareOf(machine.level2Bytes, cost::panelShare) /
                               panelDepth(machine, product.update) /
                               std::max(product.update.element->type.bytes, cost::narrowestLane);
  if (isSquare) {
    const std::int64_t unit = std::lcm(std::lcm(block.rows, block.columns), cost::cornerTile);
    const std::int64_t side =
        sizeForCores(site, product.row.row,
                     multipleBelow(std::min(columns, cost::widestSquareTile), unit), unit);
    return {{product.row.row, side}, {product.column.row, side}};
  }
  const std::int64_t tallest = product.update.sums.size() > 1 ? cost::tallestConvolutionTile
                               : site.hasThreads() && !site.job().options.isPlain
                                   ? cost::tallestSharedTile
                                   : cost::tallestFixedTile;
  return {
      {product.row.row,
       multipleBelow(std::min(cost::productTileAspect * columns, tallest), block.rows)},
      {product.column.row, evenSize(site, product, product.column,
                                    std::min(columns, cost::widestProductTile), block.columns)}};
}

/// Parallel tiles of the rows (0) or the columns (1). They shrink where there are many threads.
void addSharedTiles(Site& site, const Product& product, const std::vector<Tiled>& tiles, int side) {
  const RegisterBlock block = blockFor(site.machine(), product.update, product.operands, 0);
  if (!site.hasSharedTiles(product.update.statement, tiles[side].row))
    site.sharedTiles(tiles[side].row, side == 0 ? block.rows : block.columns,
                     cost::smallestSharedTile, tiles[side].size);
}

/// For statements that have only one output in common, such as a row's scaling and its product:
/// parallel strips of that output, within which each group of statements is planned by itself.
std::optional<Nodes> inSeparateStrips(Site site, const Product& product) {
  const std::vector<Tiled> tiles = tilesFor(site, product, false);
  for (const int side : {0, 1}) {
    if (!(side == 0 ? product.row : product.column).isCommon ||
        !site.nest().isParallel(tiles[side].row))
      continue;
    if (site.job().options.sizes.empty())
      addSharedTiles(site, product, tiles, side);
    else
      site.givenTiles(tiles[side].row, side, Node::Mode::Parallel);
    const std::vector<std::vector<int>> groups = site.nest().groups(false);
    return groups.size() > 1 ? std::optional(inGroups(site, groups)) : std::nullopt;
  }
  return std::nullopt;
}

/// The tiles of the user's sizes, with a parallel loop outside or else in a pipeline.
void addGivenTiles(Site& site, std::vector<Tiled>& tiles, int first) {
  using Mode = Node::Mode;
  for (const int side : {first, 1 - first}) {
    const Mode other = side == first ? Mode::Pipelined : Mode::Serial;
    const bool isParallel = site.nest().isParallel(tiles[side].row);
    tiles[side] = site.givenTiles(tiles[side].row, side, isParallel ? Mode::Parallel : other);
  }
}

/// Further outputs, such as a batch, go outside on threads. The two of the block are then tiled:
/// with a parallel one outside, or in waves if neither is parallel.
std::optional<Nodes> planProduct(Site site, const Product& product) {
  for (const Update::Loop& batch : product.update.outputs) {
    if (batch.counter == product.row.counter || batch.counter == product.column.counter) continue;
    if (!batch.isCommon || !site.nest().isParallel(batch.row)) return std::nullopt;
    site.tiles(batch.row, 1, true);
  }
  const Values& row = product.row.row;
  const Values& column = product.column.row;
  if (!product.row.isCommon || !product.column.isCommon) return inSeparateStrips(site, product);
  if (!site.nest().isForward(row) || !site.nest().isForward(column)) return std::nullopt;
  const std::vector<Core> cores = coresOf(site, row, column);
  const bool isRowParallel = site.nest().isParallel(row);
  const bool isColumnParallel = site.nest().isParallel(column);
  std::vector<Tiled> tiles =
      tilesFor(site, product, anyCorner(site, cores, row) || anyCorner(site, cores, column));

  const int first = isRowParallel || !isColumnParallel ? 0 : 1;
  site.explain("tiles that fit the cache");
  if (!site.job().options.sizes.empty()) {
    addGivenTiles(site, tiles, first);
  } else if (!isRowParallel && !isColumnParallel && site.hasThreads()) {
    if (!site.wavefront({tilesOf(row, tiles[0].size), tilesOf(column, tiles[1].size)},
                        {tileName(site, row), tileName(site, column)}))
      return std::nullopt;
  } else {
    if ((isRowParallel || isColumnParallel) && !anyCorner(site, cores, tiles[first].row))
      addSharedTiles(site, product, tiles, first);
    else
      site.tiles(tiles[first].row, tiles[first].size, true);
    site.tiles(tiles[1 - first].row, tiles[1 - first].size, isRowParallel && isColumnParallel);
  }
  site.enterTile();
  return inTile(site, cores, product, tiles, 0);
}

} // namespace

std::optional<Nodes> contraction(const Site& site) {
  const std::vector<int> deepest = site.deepest();
  if (site.loopsLeft() < 3 || site.isJammed()) return std::nullopt;
  const std::vector<Values> rows = site.rows();
  for (const int s : deepest)
    if (const std::optional<Product> product = productOf(site, rows, s))
      if (std::optional<Nodes> nodes = planProduct(site.below(), *product))
        return site.above(std::move(*nodes));
  return std::nullopt;
}

std::optional<Nodes> triangularStrips(Site site) {
  const std::vector<int> deepest = site.deepest();
  if (deepest.size() != 1 || site.isJammed() || site.loopsLeft() != 2) return std::nullopt;
  const std::optional<Update> update = updateOf(site, site.rows(), deepest[0]);
  if (!update || !update->outputs[0].isCommon) return std::nullopt;
  const Values& row = update->outputs[0].row;
  const Core core{deepest[0], update->sums[0].counter};
  // An original whose inner loop updates adjacent outputs from adjacent operands streams already.
  const int inner = site.statement(core.statement).domain.dims() - 1;
  if (inner != core.sum && stridesOf(site, core.statement, inner).far == 0) return std::nullopt;
  if (!hasCorner(site, core, row) || !site.nest().isForward(row)) return std::nullopt;
  site.explain("strips whose rows are independent up to the strip");
  site.tiles(row, cost::latencyChains, false);
  site.enterTile();
  const std::vector<Phase> phases = cutCorners(site, {core}, {{row, cost::latencyChains}});
  const auto isFree = [&](const Phase& phase) {
    return phase.isBulk && phase.site.nest().isParallel(row);
  };
  if (std::ranges::none_of(phases, isFree)) return std::nullopt;
  return inPhases(site, phases, [&](const Phase& phase) {
    return isFree(phase) ? parallelNest(phase.site, {{core.statement, row.at(core.statement)}})
                         : planned(phase.site);
  });
}

} // namespace polyloom
