#include "extract/delayed_updates.hpp"

#include "emit/spelling.hpp"
#include "extract/elimination.hpp"
#include "extract/equal_parameters.hpp"
#include "extract/stops.hpp"
#include "model/cost_constants.hpp"
#include "model/parameters.hpp"

namespace polyloom::extract {
namespace {

/// Rewrites one elimination. Its statements first get the loop over panels around them, and
/// positions with gaps for the new ones.
class PanelFormer : public RegionEditor {
public:
  PanelFormer(Assembly& assembly, Region& edited, Elimination found)
      : RegionEditor(assembly, edited), found_(std::move(found)), panel_(region.parameterCount()),
        step_(panel_ + 1), first_(Affine::variable(panel_, cost::stepsInPanel)),
        end_(first_ + cost::stepsInPanel) {}

  /// False if a stop cannot catch up.
  bool run() {
    addPanelLoop();
    for (int n = 0; n < count(found_.operations); ++n) delay(found_.operations[n], n);
    if (found_.exchange) exchangeFactors(*found_.exchange);
    const auto delayed = listOf(delayed_, [this](int s) { return added_[s]; });
    if (found_.stop >= 0 && !catchUpAtStop(*this, delayed, first_)) return false;
    if (found_.exchange && found_.exchange->isOfPointers) exchangePointers(*found_.exchange);
    std::vector<Statement>& all = region.statements;
    append(all, std::move(added_));
    std::erase_if(all, [](const Statement& x) { return x.domain.isIntegerEmpty(); });
    std::ranges::stable_sort(all, {}, &Statement::position);
    if (found_.stop >= 0) addBarrier(*this);
    return true;
  }

private:
  void addPanelLoop() {
    const std::string name = names.forNewVariable("panel");
    const auto shift = [this](Expr& body) {
      changeEachExpr(body, [this](Expr& x) {
        x.index = x.index.renumbered(placesAfterInserting(x.index.size(), panel_, 1));
      });
    };
    for (Statement& statement : region.statements) {
      if (statement.position[0] != found_.loop) continue;
      for (int& place : std::span(statement.position).subspan(1))
        place *= count(found_.operations) + 2;
      statement.position.insert(statement.position.begin() + 1, 0);
      statement.counters.insert(statement.counters.begin(), {name, 1, statement.counters[0].line});
      statement.domain =
          afterInserting(statement.domain, panel_, 1)
              .where({{Affine::variable(step_) - first_}, {end_ - Affine::variable(step_) - 1}});
      for (Access& access : statement.accesses)
        access.relation = afterInserting(access.relation, panel_, 1);
      shift(statement.body);
    }
    for (RowOperation& operation : found_.operations) {
      ++operation.row;
      ++operation.column;
      std::ranges::for_each(operation.factors, shift);
    }
    if (!found_.exchange) return;
    RowExchange& exchange = *found_.exchange;
    exchange.rows = afterInserting(exchange.rows, panel_, 1);
    shift(exchange.first);
    shift(exchange.second);
    if (exchange.condition) shift(*exchange.condition);
  }

  /// The subscripts of the matrix, or of the factors, in the order of the matrix.
  template <class Subscript>
  [[nodiscard]] std::vector<Subscript> inOrder(const Subscript& row,
                                               const Subscript& column) const {
    return found_.rowAxis == 0 ? std::vector{row, column} : std::vector{column, row};
  }

  /// A statement without a body, like `model` but just after its loop at `level`.
  static Statement after(const Statement& model, int level, int distance, Set domain) {
    Statement statement{
        {model.counters, model.position, std::move(domain)}, 0, model.line, model.column};
    statement.position[level] += distance;
    std::fill(statement.position.begin() + level + 1, statement.position.end(), 0);
    return statement;
  }

  /// Keeps the `n`th operation to the panel, and repeats it for the later columns.
  void delay(const RowOperation& operation, int n) {
    Statement& now = region.statements[operation.statement];
    const Affine beyond = Affine::variable(operation.column) - end_;
    Statement later = after(now, 1, 1, now.domain.where({{beyond}}).coalesced());
    later.position[2] = n;

    // The factors are saved once the loop over the columns has ended.
    const int level = operation.column - panel_;
    const int variables = now.domain.dims();
    std::vector<int> withoutColumn = placesAfterInserting(variables, operation.column + 1, -1);
    withoutColumn[operation.column] = -1;
    Statement save =
        after(now, level, n + 1, later.domain.moved(variables - 1, withoutColumn).coalesced());
    save.counters.erase(save.counters.begin() + level);
    save.position.pop_back();
    const Affine stepInPanel = Affine::variable(step_) - first_;
    const Affine row = Affine::variable(operation.row);
    const int firstFactor = count(region.arrays);
    for (const Expr& factor : operation.factors) {
      const int array = addLocal("factors", factor.type, 2, 1);
      Expr target =
          affineElement(save, array, inOrder(row.renumbered(withoutColumn), stepInPanel), true);
      save.body.operands.push_back(
          storeExpr(std::move(target), copied(factor, now, save, withoutColumn)));
      if (operation.row != step_) moving_.push_back({array, count(added_)});
    }

    const auto delayed = [&](const Expr& element) -> std::optional<Expr> {
      if (element == operation.copied)
        return affineElement(later, found_.matrix,
                             inOrder(Affine::variable(step_), Affine::variable(operation.column)));
      const auto factor = std::ranges::find(operation.factors, element);
      if (factor == operation.factors.end()) return std::nullopt;
      return affineElement(later,
                           firstFactor + static_cast<int>(factor - operation.factors.begin()),
                           inOrder(row, stepInPanel));
    };
    later.body = copied(now.body, now, later, consecutive(0, variables), delayed);
    Access& target = later.accesses[later.body.operands[0].access];
    target.write = Access::Write::Must;
    target.reads = now.accesses[now.body.operands[0].access].reads || operation.row == step_;

    for (const int s : {operation.statement, operation.copy})
      if (s >= 0) region.statements[s].domain = region.statements[s].domain.where({{-beyond - 1}});
    if (count(save.body.operands) == 1) save.body = Expr(save.body.operands[0]);
    if (!operation.factors.empty()) added_.push_back(std::move(save));
    delayed_.push_back(count(added_));
    added_.push_back(std::move(later));
  }

  /// `held = x; x = y; y = held`, under the condition of `exchange`. `entry` gives the element for
  /// a row's subscript.
  void fillExchange(Statement& statement, const RowExchange& exchange, int held,
                    const std::function<Expr(Expr)>& entry) const {
    const Statement& source = region.statements[exchange.source];
    const auto copy = [&](const Expr& expr) {
      return copied(expr, source, statement, consecutive(0, step_ + 1));
    };
    const Expr x = entry(copy(exchange.first.operands[found_.rowAxis]));
    const Expr y = entry(copy(exchange.second.operands[found_.rowAxis]));
    const Expr scalar = affineElement(statement, held, {}, true);
    Expr moves{.operands = {storeExpr(scalar, x), storeExpr(x, y), storeExpr(y, scalar)}};
    if (exchange.condition) {
      statement.accesses[scalar.access].write = Access::Write::May;
      statement.accesses[scalar.access].isCertain = false;
      moves = {.kind = Expr::Kind::If, .operands = {copy(*exchange.condition), std::move(moves)}};
    }
    statement.body = std::move(moves);
  }

  static Access mayUpdate(int array, Set relation) {
    return {array, true, Access::Write::May, false, std::move(relation)};
  }

  /// Exchanges the two rows in the factors of the panel's earlier steps.
  void exchangeFactors(const RowExchange& exchange) {
    const Statement& last = region.statements[exchange.statements.back()];
    const int earlier = step_ + 1;
    const Affine stepInPanel = Affine::variable(earlier) - first_;
    const auto placed = [&](std::vector<int> rest) {
      std::vector<int> where = consecutive(0, step_);
      append(where, std::move(rest));
      return where;
    };
    for (int n = 0; n < count(moving_); ++n) {
      const auto [array, save] = moving_[n];
      Statement statement =
          after(last, 2, 1,
                last.domain.projected(step_ + 1)
                    .extended(earlier + 1)
                    .intersected(added_[save].domain.moved(earlier + 1, placed({earlier, -1})))
                    .where({{Affine::variable(step_) - Affine::variable(earlier) - 1}})
                    .coalesced());
      statement.counters.resize(2);
      statement.counters.push_back(
          {names.forNewVariable("earlier"), 1, statement.counters[1].line});
      statement.position.resize(3);
      statement.position.push_back(n);
      const std::vector<int> axes = inOrder(earlier + 1, earlier + 2);
      const Set relation = exchange.rows.moved(earlier + 3, placed({step_, axes[0]}))
                               .where({{Affine::variable(axes[1]) - stepInPanel, true}});
      const int held = addLocal("held", Type(region.arrays[array].type), 0, 3);
      fillExchange(statement, exchange, held, [&, array = array](Expr row) {
        return elementIn(statement, mayUpdate(array, relation),
                         inOrder(unknown(std::move(row)), indexExpr(stepInPanel, wide)));
      });
      added_.push_back(std::move(statement));
    }
  }

  /// An Index would claim to be what the relation of its access says.
  [[nodiscard]] Expr unknown(Expr subscript) const {
    if (subscript.kind != Expr::Kind::Index) return subscript;
    return {.kind = Expr::Kind::Convert, .type = wide, .operands = {std::move(subscript)}};
  }

  /// To the model, an exchange of two pointers moves all columns of their rows.
  void exchangePointers(const RowExchange& exchange) {
    const Array matrix = region.arrays[found_.matrix];
    const auto entry = [&](const std::string& row) {
      return filledIn(matrix.address, 1, [&](int, bool) { return Phrase{row}; });
    };
    const Type pointer{Type::Kind::Unsigned, 8, "__typeof__(&" + entry("0") + "[0])"};
    const int table = addArray(matrix.name + "_rows", {.type = pointer,
                                                       .rank = 1,
                                                       .element = matrix.address,
                                                       .address = "&" + entry("0"),
                                                       .strides = {"sizeof " + entry("0")}});
    const Statement& source = region.statements[exchange.source];
    Statement statement = after(source, 2, 0, source.domain);
    const int held = addLocal("held", pointer, 0, 2);
    fillExchange(statement, exchange, held, [&](Expr row) {
      return elementIn(statement, mayUpdate(table, exchange.rows), {unknown(std::move(row))});
    });
    for (const int s : exchange.statements) region.statements[s].domain = Set(step_ + 1);
    Set columns(panel_ + 1);
    for (const std::vector<Statement>* all : {&region.statements, &added_})
      for (const Statement& other : *all)
        for (const Access& access : other.accesses)
          if (access.array == found_.matrix)
            columns.unite(touchedBy(region, other, access, 0, {1}));
    statement.accesses.push_back(
        mayUpdate(found_.matrix, exchange.rows.extended(step_ + 3).intersected(
                                     afterInserting(simpleHull(columns.pieces()), panel_, 3))));
    added_.push_back(std::move(statement));
  }

  Elimination found_;
  /// The variables that count the panels and the steps.
  const int panel_;
  const int step_;
  /// The first step of a panel, and of the next.
  const Affine first_;
  const Affine end_;
  std::vector<Statement> added_;
  /// Those of them that are delayed operations.
  std::vector<int> delayed_;
  /// The arrays of factors that move with the rows, each with the added statement that fills it.
  std::vector<std::pair<int, int>> moving_;
};

/// The array of `Pivoting::heldRow`, or -1.
int heldRowOf(const Assembly& assembly) {
  const Variable* held = assembly.evaluator.excerpt.pivoting.heldRow;
  for (int k = 0; held != nullptr && k < count(assembly.objects.all); ++k)
    if (assembly.objects.all[k].place.root == held) return assembly.arrayOf[k];
  return -1;
}

} // namespace

void formPanels(Assembly& assembly) {
  const Pivoting& pivoting = assembly.evaluator.excerpt.pivoting;
  std::set<int> loops;
  for (const Statement& statement : assembly.region.statements)
    if (statement.depth() == 3) loops.insert(statement.position[0]);
  const int heldRow = heldRowOf(assembly);
  bool isDone = false;
  for (const int loop : loops) {
    const auto hasChosenSubscript = [loop](const Statement& statement) {
      return statement.position[0] == loop && anyExpr(statement.body, [](const Expr& part) {
               return part.kind == Expr::Kind::Assign &&
                      std::ranges::any_of(part.operands[0].operands, [](const Expr& subscript) {
                        return subscript.kind != Expr::Kind::Index;
                      });
             });
    };
    if (!pivoting.obstacle && std::ranges::none_of(assembly.region.statements, hasChosenSubscript))
      continue;
    Region region = assembly.region;
    replaceEqualParameters(region);
    std::optional<Elimination> found = findElimination(region, loop, heldRow);
    if (!found || !PanelFormer(assembly, region, std::move(*found)).run()) continue;
    assembly.region = std::move(region);
    isDone = true;
  }
  if (pivoting.obstacle && (!isDone || (pivoting.heldRow != nullptr && heldRow < 0)))
    throw Refusal(*pivoting.obstacle);
}

} // namespace polyloom::extract
