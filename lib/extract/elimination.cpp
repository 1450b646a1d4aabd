#include "extract/elimination.hpp"

#include "deps/aliasing.hpp"
#include "extract/chosen_subscripts.hpp"

namespace polyloom::extract {
namespace {

using Form = Expr::Kind;

constexpr std::int64_t eliminationBudget = 5'000'000;

/// A copy of one element into another.
struct Move {
  int statement;
  const Expr* target;
  const Expr* source;
  const Expr* condition;
};

bool isVariable(const Expr& subscript, int variable) {
  return subscript.kind == Form::Index && subscript.index == Affine::variable(variable);
}

bool usesVariable(const Expr& expr, int variable) {
  return anyExpr(expr, [variable](const Expr& part) { return part.index.uses(variable); });
}

class EliminationFinder {
public:
  EliminationFinder(const Region& region, int loop)
      : region_(region), all_(region.statements), step_(region.parameterCount()),
        found_{.loop = loop} {
    for (int s = 0; s < count(all_); ++s)
      if (all_[s].position[0] == loop) inLoop_.push_back(s);
  }

  std::optional<Elimination> run(int heldRow) {
    for (const int s : inLoop_)
      if (mayLeave(all_[s])) found_.stop = s;
    // The matrix is what the deepest statement sets.
    const Statement& update = all_[*std::ranges::max_element(
        inLoop_, {}, [this](int s) { return std::pair(all_[s].depth(), writtenRank(s)); })];
    if (update.depth() != 3 || update.body.kind != Form::Assign ||
        update.body.operands[0].operands.size() != 2 || update.counters[0].direction < 0)
      return std::nullopt;
    found_.matrix = update.accesses[update.body.operands[0].access].array;
    const Aliasing aliasing(region_);
    for (int a = 0; a < count(region_.arrays); ++a)
      if (aliasing.isMixed(a)) return std::nullopt;
    // Without an exchange, either subscript may do for the rows.
    for (const int axis : {0, 1}) {
      found_.rowAxis = axis;
      found_.exchange = findExchange(heldRow);
      const bool isNeeded = found_.exchange || found_.stop >= 0;
      const bool hasPointers = found_.exchange && found_.exchange->isOfPointers;
      if (isNeeded && hasPointers == (heldRow >= 0) && findOperations() && guardReadsNoMore())
        return found_;
    }
    return std::nullopt;
  }

private:
  [[nodiscard]] int arrayOf(int s, const Expr& element) const {
    return all_[s].accesses[element.access].array;
  }
  [[nodiscard]] const Expr& rowOf(const Expr& element) const {
    return element.operands[found_.rowAxis];
  }
  [[nodiscard]] const Expr& columnOf(const Expr& element) const {
    return element.operands[1 - found_.rowAxis];
  }

  [[nodiscard]] std::size_t writtenRank(int s) const {
    return all_[s].body.kind == Form::Assign ? all_[s].body.operands[0].operands.size() : 0;
  }

  [[nodiscard]] bool uses(int s, int array, bool onlyWrites = false) const {
    return std::ranges::any_of(all_[s].accesses, [=](const Access& access) {
      return access.array == array && (access.writes() || !onlyWrites);
    });
  }

  /// Whether the loop of statement `s` at `level` may change `array`.
  [[nodiscard]] bool changesIn(int s, int level, int array) const {
    return std::ranges::any_of(inLoop_, [&](int other) {
      return commonDepth(all_[s], all_[other]) > level && uses(other, array, true);
    });
  }

  /// Whether `a` in statement `s` is written like `b` in statement `t`.
  [[nodiscard]] bool isAlike(int s, const Expr& a, int t, const Expr& b) const {
    const auto isSame = [&](const Expr& x, const Expr& y) { return isAlike(s, x, t, y); };
    return a.kind == b.kind && a.op == b.op && a.text == b.text && a.index == b.index &&
           (a.kind != Form::Element || arrayOf(s, a) == arrayOf(t, b)) &&
           std::ranges::equal(a.operands, b.operands, isSame);
  }

  /// False unless `body` of statement `s` is nothing but moves.
  static bool addMoves(int s, const Expr& body, const Expr* condition, std::vector<Move>& moves) {
    const std::vector<Expr>& parts = body.operands;
    if (body.kind == Form::Block)
      return std::ranges::all_of(parts,
                                 [&](const Expr& x) { return addMoves(s, x, condition, moves); });
    if (body.kind == Form::If)
      return condition == nullptr && parts.size() == 2 &&
             addMoves(s, parts[1], parts.data(), moves);
    if (body.kind != Form::Assign || body.op != Op::Assign || parts[1].kind != Form::Element)
      return false;
    moves.push_back({s, parts.data(), &parts[1], condition});
    return true;
  }

  std::optional<RowExchange> findExchange(int heldRow) {
    for (const int first : inLoop_) {
      std::vector<Move> moves;
      int end = first;
      while (count(moves) < 3 && contains(inLoop_, end) &&
             addMoves(end, all_[end].body, nullptr, moves))
        ++end;
      if (count(moves) != 3 || (end - first != 1 && end - first != 3) || !goRound(moves)) continue;
      const Move& middle = moves[1];
      const int held = arrayOf(first, *moves[0].target);
      RowExchange exchange{consecutive(first, end - first), middle.statement, *middle.target,
                           *middle.source};
      if (middle.condition != nullptr) exchange.condition = *middle.condition;
      exchange.isOfPointers = held == heldRow;
      if (isOfRows(exchange, *moves[0].target) && isOnlyHeld(exchange, held)) return exchange;
    }
    return std::nullopt;
  }

  /// Whether the moves are `t = x; x = y; y = t` on the matrix, for the same values of the
  /// counters.
  bool goRound(const std::vector<Move>& moves) {
    for (int m = 0; m < 3; ++m) {
      const Move& a = moves[m];
      const Move& b = moves[(m + 1) % 3];
      if (!isAlike(a.statement, *a.source, b.statement, *b.target) ||
          all_[a.statement].depth() != all_[b.statement].depth() ||
          !all_[a.statement].domain.isSubsetOf(all_[b.statement].domain, budget_) ||
          (a.condition == nullptr) != (b.condition == nullptr) ||
          (a.condition != nullptr &&
           !isAlike(a.statement, *a.condition, b.statement, *b.condition)))
        return false;
    }
    return arrayOf(moves[1].statement, *moves[1].target) == found_.matrix &&
           arrayOf(moves[1].statement, *moves[1].source) == found_.matrix;
  }

  /// Whether `exchange` takes whole stretches of two rows from `j` on, through `held`. Finds them.
  bool isOfRows(RowExchange& exchange, const Expr& held) {
    const int s = exchange.source;
    const Statement& statement = all_[s];
    const int column = step_ + 1;
    if (statement.depth() != (exchange.isOfPointers ? 1 : 2)) return false;
    const auto staysPut = [&](const Expr& expr) {
      return !anyExpr(expr, [&](const Expr& part) {
        if (part.kind != Form::Element) return part.kind >= Form::Call || part.index.uses(column);
        const auto setsIt = [&](int t) { return uses(t, arrayOf(s, part), true); };
        return !part.operands.empty() || changesIn(s, 1, arrayOf(s, part)) ||
               std::ranges::any_of(exchange.statements, setsIt);
      });
    };
    const bool isInOneLoop = commonDepth(all_[exchange.statements.front()],
                                         all_[exchange.statements.back()]) == statement.depth();
    if (!staysPut(exchange.condition.value_or(Expr{.kind = Form::Constant})) ||
        (held.operands.empty() ? !isInOneLoop
                               : count(held.operands) > 1 || held.operands[0].index[column] != 1))
      return false;
    exchange.rows = Set(step_ + 2);
    for (const Expr* element : {&exchange.first, &exchange.second}) {
      if (!staysPut(rowOf(*element)) ||
          (exchange.isOfPointers ? found_.rowAxis != 0 : !isVariable(columnOf(*element), column)))
        return false;
      exchange.rows.unite(
          touchedBy(region_, statement, statement.accesses[element->access], 1, {found_.rowAxis}));
    }
    exchange.rows = exchange.rows.coalesced();
    return exchange.rows.where({{Affine::variable(step_) - Affine::variable(step_ + 1) - 1}})
        .isIntegerEmpty();
  }

  /// Whether nothing else reads what the `statements` store in `array`. It will be out of date.
  [[nodiscard]] bool hasNoOtherReader(const std::vector<int>& statements, int array) const {
    if (region_.arrays[array].isLiveOut) return false;
    return std::ranges::all_of(consecutive(0, count(all_)), [&](int s) {
      const auto readsIt = [array](const Access& x) { return x.array == array && x.reads; };
      if (contains(statements, s) || std::ranges::none_of(all_[s].accesses, readsIt)) return true;
      const int own = region_.arrays[array].rank == 0 ? definitionBefore(region_, s, array) : -1;
      const auto comesBetween = [&](int t) {
        return (own <= t && t < s) || commonDepth(all_[t], all_[s]) > all_[own].depth();
      };
      return own >= 0 && std::ranges::none_of(statements, comesBetween);
    });
  }

  [[nodiscard]] bool isOnlyHeld(const RowExchange& exchange, int held) const {
    const auto isOtherTable = [&](const Array& array) {
      return array.tableDims > 0 && &array != &region_.arrays[found_.matrix];
    };
    // Another table might be the same one, and would then change its rows too.
    return hasNoOtherReader(exchange.statements, held) &&
           !(exchange.isOfPointers && std::ranges::any_of(region_.arrays, isOtherTable));
  }

  /// Whether `access` of statement `s` may touch a column after `j`.
  [[nodiscard]] bool looksAhead(int s, const Access& access) const {
    return access.array == found_.matrix &&
           !touchedBy(region_, all_[s], access, 1, {1 - found_.rowAxis})
                .where({{Affine::variable(step_ + 1) - Affine::variable(step_) - 1}})
                .isIntegerEmpty();
  }

  bool findOperations() {
    std::vector<int> known = found_.exchange ? found_.exchange->statements : std::vector<int>();
    const int earliest = std::max(found_.stop, known.empty() ? -1 : known.back());
    found_.operations.clear();
    // A copy stands before its operation.
    for (int s = inLoop_.back(); s >= inLoop_.front(); --s) {
      const auto isAhead = [&](const Access& access) { return looksAhead(s, access); };
      if (contains(known, s) || std::ranges::none_of(all_[s].accesses, isAhead)) continue;
      const std::optional<RowOperation> operation = operationIn(s);
      if (!operation || (operation->copy >= 0 ? operation->copy : s) <= earliest ||
          (found_.exchange && !commutes(*operation)))
        return false;
      known.push_back(operation->copy);
      found_.operations.insert(found_.operations.begin(), *operation);
    }
    return std::ranges::any_of(found_.operations,
                               [this](const RowOperation& x) { return x.row != step_; });
  }

  [[nodiscard]] std::optional<RowOperation> operationIn(int s) const {
    const Statement& statement = all_[s];
    const Expr& body = statement.body;
    const std::vector<Polyhedron>& pieces = statement.domain.pieces();
    if (body.kind != Form::Assign || arrayOf(s, body.operands[0]) != found_.matrix ||
        pieces.size() != 1 || pieces[0].locals() > 0 || !pieces[0].system().equalities.empty())
      return std::nullopt;
    RowOperation operation{s, rowOf(body.operands[0]).index.size() - 1,
                           columnOf(body.operands[0]).index.size() - 1};
    const int row = operation.row;
    if (row < step_ || operation.column <= step_ || operation.column == row ||
        !isVariable(rowOf(body.operands[0]), row) ||
        !isVariable(columnOf(body.operands[0]), operation.column) ||
        statement.depth() != (row == step_ ? 2 : 3) ||
        statement.counters[operation.column - step_].direction < 0 ||
        (row != step_ && !pieces[0].implies(Affine::variable(row) - Affine::variable(step_) - 1)))
      return std::nullopt;
    const bool isPlain = std::ranges::all_of(
        body.operands, [&](const Expr& operand) { return addOperands(operation, operand); });
    return isPlain ? std::optional(operation) : std::nullopt;
  }

  [[nodiscard]] bool isInRow(int s, const Expr& element, int row, int column) const {
    return element.kind == Form::Element && arrayOf(s, element) == found_.matrix &&
           isVariable(rowOf(element), row) && isVariable(columnOf(element), column);
  }

  /// Sorts out the operands in `expr`. False if one keeps the operation from being delayed.
  bool addOperands(RowOperation& operation, const Expr& expr) const {
    const int s = operation.statement;
    if (expr.kind != Form::Element)
      return expr.kind < Form::Call && expr.kind != Form::Index && expr.kind != Form::Select &&
             !isShortCircuit(expr.op) &&
             std::ranges::all_of(
                 expr.operands, [&](const Expr& x) { return addOperands(operation, x); });
    const Access& access = all_[s].accesses[expr.access];
    if (!affineSubscripts(region_, access)) return false;
    if (isInRow(s, expr, operation.row, operation.column) ||
        isInRow(s, expr, step_, operation.column))
      return true;
    if (usesVariable(expr, operation.column) || looksAhead(s, access)) return false;
    if (access.array != found_.matrix && changesIn(s, operation.column - step_, access.array))
      return isCopyOfPivotRow(operation, expr);
    if (!expr.operands.empty() || changesIn(s, 0, access.array)) addOnce(operation.factors, expr);
    return true;
  }

  /// Whether the statement just before `operation` is `scalar = a[j][k]`, for it alone.
  bool isCopyOfPivotRow(RowOperation& operation, const Expr& scalar) const {
    const int s = operation.statement;
    const int array = arrayOf(s, scalar);
    const Expr& copy = all_[s - 1].body;
    if (operation.row == step_ || !scalar.operands.empty() ||
        definitionBefore(region_, s, array) != s - 1 || copy.kind != Form::Assign ||
        copy.op != Op::Assign || !isInRow(s - 1, copy.operands[1], step_, operation.column) ||
        changesIn(s, all_[s - 1].depth(), array) || !hasNoOtherReader({s - 1, s}, array))
      return false;
    operation.copy = s - 1;
    operation.copied = scalar;
    return true;
  }

  /// Whether the exchange of a later step `j2` moves only rows that `operation` treats alike, and
  /// moves all of the columns after `j2` that it sets. It may then just as well come first.
  bool commutes(const RowOperation& operation) {
    if (operation.row == step_) return true;
    const RowExchange& exchange = *found_.exchange;
    const int later = step_ + 1;
    const int row = step_ + 2;
    const int column = step_ + 3;
    const auto spread = [&](const Set& set, const std::vector<int>& counters) {
      std::vector<int> where = consecutive(0, step_);
      append(where, counters);
      return set.moved(step_ + 4, where);
    };
    const auto domainWith = [&](int rowPlace) {
      const bool isRowOutside = operation.row < operation.column;
      return spread(all_[operation.statement].domain,
                    {step_, isRowOutside ? rowPlace : column, isRowOutside ? column : rowPlace});
    };
    const Set crossed = domainWith(-1)
                            .intersected(spread(exchange.rows, {later, row}))
                            .where({{Affine::variable(later) - Affine::variable(step_) - 1},
                                    {Affine::variable(column) - Affine::variable(later) - 1}});
    return crossed.isSubsetOf(domainWith(row), budget_) &&
           (exchange.isOfPointers ||
            crossed.isSubsetOf(spread(all_[exchange.source].domain, {later, column}), budget_));
  }

  /// The guard reads the pointers to all rows that the loop may touch, and what the bounds and
  /// subscripts need. The original must surely read them too, even if it stops in its first step.
  bool guardReadsNoMore() {
    Set steps(step_ + 1);
    for (const int s : inLoop_) steps.unite(all_[s].domain.projected(step_ + 1));
    steps = steps.coalesced();
    Set sure = steps;
    if (found_.stop >= 0) {
      std::vector<int> where = consecutive(0, step_);
      where.push_back(step_ + 1);
      sure = steps.minus(steps.moved(step_ + 2, where)
                             .where({{Affine::variable(step_) - Affine::variable(step_ + 1) - 1}})
                             .projected(step_ + 1),
                         budget_);
      for (int s = inLoop_.front(); s <= found_.stop; ++s)
        if (!all_[s].domain.projected(step_).isSubsetOf(
                all_[s].domain.intersected(sure).projected(step_), budget_))
          return false;
    }
    for (int a = 0; a < count(region_.arrays); ++a)
      if (region_.arrays[a].tableDims > 0 && !readsAllRows(a, sure)) return false;
    return found_.stop < 0 ||
           std::ranges::all_of(
               inLoop_,
               [this](int s) {
                 return std::ranges::all_of(all_[s].accesses, [&](const Access& access) {
                   return hasBoundedSubscripts(region_, all_[s], access);
                 });
               });
  }

  bool readsAllRows(int table, const Set& sureSteps) {
    std::vector<int> withoutStep = consecutive(0, step_);
    append(withoutStep, {-1, step_});
    Set all(step_ + 1);
    Set sure(step_ + 1);
    for (const int s : inLoop_)
      for (const Access& access : all_[s].accesses) {
        if (access.array != table) continue;
        const Set rows = touchedBy(region_, all_[s], access, 1, {0});
        all.unite(rows.moved(step_ + 1, withoutStep));
        if (access.isCertain && (found_.stop < 0 || s <= found_.stop))
          sure.unite(rows.intersected(sureSteps).moved(step_ + 1, withoutStep));
      }
    // A step has a row of its own.
    sure.unite(sureSteps);
    return region_.arrays[table].tableDims == 1 && all.isSubsetOf(sure, budget_);
  }

  const Region& region_;
  const std::vector<Statement>& all_;
  /// The variable that is `j`.
  const int step_;
  std::vector<int> inLoop_;
  Elimination found_;
  Budget budget_{eliminationBudget};
};

} // namespace

Set touchedBy(const Region& region, const Statement& statement, const Access& access, int loops,
              const std::vector<int>& axes) {
  const int kept = region.parameterCount() + loops;
  std::vector<int> where = consecutive(0, kept);
  where.resize(access.relation.dims(), -1);
  for (int k = 0; k < count(axes); ++k) where[statement.domain.dims() + axes[k]] = kept + k;
  return access.relation.intersected(statement.domain).moved(kept + count(axes), where).coalesced();
}

std::optional<Elimination> findElimination(Region& region, int loop, int heldRow) {
  boundChosenSubscripts(region, loop);
  return EliminationFinder(region, loop).run(heldRow);
}

} // namespace polyloom::extract
