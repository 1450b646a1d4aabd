#include "tile/register_block.hpp"

#include "model/cost.hpp"
#include "tile/usage.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

/// The length of a sum that is a constant, or a window that slides with an output.
std::optional<std::int64_t> shortLength(const Site& site, const Update& update, int counter) {
  if (const auto length = site.constantLength(update.statement, counter)) return length;
  const bool slides = anyExpr(site.statement(update.statement).body, [&](const Expr& part) {
    const auto isUsed = [&part](int v) { return part.index.uses(v); };
    const int depth = site.statement(update.statement).depth();
    return isUsed(counter) &&
           std::ranges::count_if(consecutive(site.region().parameterCount(), depth), isUsed) > 1;
  });
  return slides ? std::optional(cost::usualWindow) : std::nullopt;
}

/// Whether no bound of a sum after the first depends on a loop that is still open.
bool hasBoxOfSums(const Site& site, const Update& update) {
  const std::vector<int> open = site.freeCounters(update.statement);
  for (const Affine& row :
       site.statement(update.statement).domain.pieces()[0].system().inequalities)
    for (int k = 1; k < count(update.sums); ++k)
      if (row.uses(update.sums[k].counter) &&
          std::ranges::count_if(open, [&row](int v) { return row.uses(v); }) > 1)
        return false;
  return true;
}

bool addPacks(Site& site, int s, const std::vector<const Expr*>& operands,
              const std::vector<std::string>& loops) {
  for (const Expr* operand : operands) {
    std::optional<Node> pack = buffered(site, Node::Kind::Pack, s, *operand, loops);
    if (!pack) return false;
    site.add(std::move(*pack));
  }
  return true;
}

} // namespace

RegisterBlock blockFor(const Machine& machine, const Update& update, const Factors& operands,
                       std::int64_t tile) {
  const std::int64_t lanes =
      std::max(machine.vectorBytes / std::max(update.element->type.bytes, cost::narrowestLane), 1);
  std::int64_t vectors = machine.vectorRegisters >= cost::registersForBlock
                             ? cost::blockVectors
                             : cost::blockVectors / 2;
  std::int64_t rows = cost::blockRows;
  // Besides the block: a row of each operand that lacks the row, one register for each of the
  // others, and one for a product.
  const auto fits = [&] {
    return (rows + count(operands.withoutRow)) * vectors + 1 + count(operands.withoutColumn) <=
           machine.vectorRegisters;
  };
  if (tile > 0) {
    while (vectors > 1 && vectors * lanes > tile) vectors /= 2;
    for (rows = cost::cornerBlockRows; rows > 1 && (!fits() || rows > tile);) rows /= 2;
    return {rows, std::min(vectors * lanes, tile)};
  }
  if (!fits()) rows = cost::reducedBlockRows;
  while (vectors > 1 && !fits()) vectors /= 2;
  return {rows, vectors * lanes};
}

std::int64_t panelDepth(const Machine& machine, const Update& update) {
  const std::int64_t depth =
      std::clamp<std::int64_t>(machine.level1Bytes / cost::panelRowsInLevel1 /
                                   std::max(update.element->type.bytes, cost::narrowestTileElement),
                               2, cost::deepestPanel);
  return depth + depth / cost::panelPadding;
}

std::optional<Nodes> registerBlock(Site site, int s, const Tiled& rows, const Tiled& columns,
                                   std::int64_t tile) {
  const Values row = {{s, rows.row.at(s)}};
  const Values column = {{s, columns.row.at(s)}};
  const std::optional<Update> update = updateOf(site, site.rows(), s);
  if (!update || update->outputs.size() != 2 || site.nest().pieces().size() != 1 ||
      !hasBoxOfSums(site, *update) || !site.nest().isParallel(row) ||
      !site.nest().isParallel(column))
    return std::nullopt;
  const std::optional<Factors> operands =
      operandsOf(site, *update, site.counterOf(s, row), site.counterOf(s, column));
  if (!operands) return std::nullopt;
  const RegisterBlock block = blockFor(site.machine(), *update, *operands, tile);
  const Values rowBlocks = tilesOf({{s, row.at(s) - rows.origin}}, block.rows);
  const Values columnBlocks = tilesOf({{s, column.at(s) - columns.origin}}, block.columns);

  // Short inner sums, such as the window of a convolution, go whole into a panel. The next one out
  // is tiled.
  std::int64_t depth = panelDepth(site.machine(), *update) / count(operands->withoutRow);
  int tiled = count(update->sums) - 1;
  for (; tiled > 0; --tiled) {
    const std::optional<std::int64_t> length =
        shortLength(site, *update, update->sums[tiled].counter);
    if (!length || *length > depth) break;
    depth /= std::max<std::int64_t>(*length, 1);
  }
  for (int k = 0; k < tiled; ++k) site.loop(update->sums[k].row);
  if (tile == 0 && update->sums.size() == 1 && !site.job().options.sizes.empty())
    site.givenTiles(update->sums[0].row, 2, Mode::Serial);
  else
    site.tiles(update->sums[tiled].row, std::max<std::int64_t>(depth, 2), false);

  const std::string i = site.reserve(row);
  const std::string j = site.reserve(column);
  site.reserve(rowBlocks, i.size() == 1 ? "b" : "_block");
  std::vector<std::string> panel = {site.reserve(columnBlocks, j.size() == 1 ? "b" : "_block")};
  std::vector<std::string> strip;
  for (int k = tiled; k < count(update->sums); ++k)
    strip.push_back(site.reserve(update->sums[k].row));
  append(panel, strip);
  panel.push_back(j);
  // An operand that is adjacent along the sum is packed row by row, which is a plain copy.
  const auto runsAlongSum = [&](const Expr* operand) {
    return anyExpr(*operand, [&](const Expr& part) {
      return part.kind == Expr::Kind::Element &&
             strideOf(site, s, part, update->sums.back().counter) == Stride::Unit;
    });
  };
  const bool copiesRows =
      strip.size() == 1 && std::ranges::all_of(operands->withoutColumn, runsAlongSum);
  strip.insert(copiesRows ? strip.begin() : strip.end(), i);

  if (!addPacks(site, s, operands->withoutRow, panel)) return std::nullopt;
  site.loop(rowBlocks);
  if (!addPacks(site, s, operands->withoutColumn, strip)) return std::nullopt;
  site.loop(columnBlocks);
  std::optional<Node> hold = buffered(site, Node::Kind::Hold, s, *update->element, {i, j});
  if (!hold) return std::nullopt;
  hold->note = "a block of " + std::to_string(block.rows) + " x " + std::to_string(block.columns) +
               " in registers";
  site.add(std::move(*hold));
  for (int k = tiled; k < count(update->sums); ++k) site.loop(update->sums[k].row);
  site.loop(row, Mode::Unrolled).isPadded = true;
  site.loop(column, Mode::Vector).isPadded = true;
  return site.above({});
}

} // namespace polyloom
