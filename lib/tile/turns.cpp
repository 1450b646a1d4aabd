#include "tile/shapes.hpp"

#include "deps/turns.hpp"
#include "model/cost.hpp"

namespace polyloom {
namespace {

/// Iterations in one task. Tasks end in order, so their lengths should even out.
constexpr int shortestTurn = 4;

/// What one iteration of a loop does, roughly.
struct Load {
  double operations = 0;
  double updates = 0;
  /// Whether the original gains little from vectors along the updates.
  bool isScalar = false;
};

void addUpdates(const Expr& expr, const Statement& statement, const std::vector<int>& arrays,
                double times, Load& load) {
  if (expr.kind == Expr::Kind::Assign &&
      contains(arrays, statement.accesses[expr.operands[0].access].array)) {
    load.updates += times;
    const auto isAffine = [](const Expr& subscript) { return subscript.kind == Expr::Kind::Index; };
    load.isScalar = load.isScalar || !std::ranges::all_of(expr.operands[0].operands, isAffine);
  }
  if (isLoop(expr) || (expr.kind == Expr::Kind::Call && !isOneInstruction(expr)))
    load.isScalar = true;
  if (isLoop(expr)) times *= cost::usualRow;
  if (expr.kind == Expr::Kind::If) times *= cost::usualOdds;
  for (const Expr& operand : expr.operands) addUpdates(operand, statement, arrays, times, load);
}

} // namespace

std::optional<Nodes> takingTurns(Site site, const Values& row) {
  if (!site.hasThreads() || site.job().options.isPlain || site.region().isSerial ||
      (site.isRepeated() && site.loopsLeft() == 1 &&
       loopDepthOf(site.statement(site.deepest()[0]).body) == 0))
    return std::nullopt;
  const std::optional<std::vector<int>> arrays = deferredArrays(site.nest(), row);
  if (!arrays) return std::nullopt;
  Load load;
  for (const int s : site.nest().statements()) {
    const Statement& statement = site.statement(s);
    const int counter = site.counterOf(s, row);
    if (counter < 0 || site.isShorterThan(s, counter, cost::shortestSweep)) return std::nullopt;
    double times = 1;
    for (const int v : site.freeCounters(s))
      if (v != counter)
        times *= static_cast<double>(
            std::min<Int>(
                constantLength(statement.domain.pieces()[0], v).value_or(cost::shortestHeavyLoop),
                cost::usualLength)
                .small());
    load.operations += times * operationsIn(statement.body);
    addUpdates(statement.body, statement, *arrays, times, load);
  }
  const bool isRare = load.operations >= cost::shortestHeavyLoop * load.updates;
  if (load.operations < cost::deferredUpdate * load.updates || !(load.isScalar || isRare))
    return std::nullopt;
  site.explain("threads compute the terms, and take turns to make the updates in order");
  int chunk = cost::taskOperations;
  while (chunk > shortestTurn && chunk * load.operations > cost::taskOperations) chunk /= 2;
  site.loop(tilesOf(row, chunk), Node::Mode::Ordered);
  site.loop(row);
  return site.above({});
}

} // namespace polyloom
