#include "extract/delayed_updates.hpp"

#include "emit/spelling.hpp"
#include "extract/elimination.hpp"
#include "extract/equal_parameters.hpp"
#include "model/cost_constants.hpp"
#include "model/parameters.hpp"

namespace polyloom::extract {
namespace {

Expr storeExpr(Expr target, Expr value) {
  const Type type = target.type;
  return {.kind = Expr::Kind::Assign,
          .type = type,
          .op = Op::Assign,
          .operands = {std::move(target), std::move(value)}};
}

void changeEachExpr(Expr& expr, const std::function<void(Expr&)>& change) {
  for (Expr& operand : expr.operands) changeEachExpr(operand, change);
  change(expr);
}

/// Rewrites one elimination. Its statements first get the loop over panels around them, and
/// positions with gaps for the new ones.
class PanelFormer {
public:
  PanelFormer(Assembly& assembly, Region& region, Elimination found)
      : names_(assembly.names), wide_(assembly.evaluator.symbols.wide),
        truth_(assembly.evaluator.symbols.truth), region_(region), found_(std::move(found)),
        panel_(region.parameterCount()), step_(panel_ + 1),
        first_(Affine::variable(panel_, cost::stepsInPanel)), end_(first_ + cost::stepsInPanel) {}

  /// False if a stop cannot catch up.
  bool run() {
    addPanelLoop();
    for (int n = 0; n < count(found_.operations); ++n) delay(found_.operations[n], n);
    if (found_.exchange) exchangeFactors(*found_.exchange);
    if (found_.stop >= 0 && !catchUpAtStop()) return false;
    if (found_.exchange && found_.exchange->isOfPointers) exchangePointers(*found_.exchange);
    std::vector<Statement>& all = region_.statements;
    append(all, std::move(added_));
    std::erase_if(all, [](const Statement& x) { return x.domain.isIntegerEmpty(); });
    std::ranges::stable_sort(all, {}, &Statement::position);
    if (found_.stop >= 0) addBarrier();
    return true;
  }

private:
  void addPanelLoop() {
    const std::string name = names_.forNewVariable("panel");
    const auto shift = [this](Expr& body) {
      changeEachExpr(body, [this](Expr& x) {
        x.index = x.index.renumbered(placesAfterInserting(x.index.size(), panel_, 1));
      });
    };
    for (Statement& statement : region_.statements) {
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

  int addArray(const std::string& name, Array array) {
    array.name = names_.forNewVariable(name);
    array.strides.resize(array.rank);
    array.extentHints.resize(array.rank);
    region_.arrays.push_back(std::move(array));
    return count(region_.arrays) - 1;
  }

  int addLocal(const std::string& name, const Type& type, int rank, int loops) {
    return addArray(name, {.type = type,
                           .rank = rank,
                           .reach = Reach::Local,
                           .scopeDepth = loops,
                           .isLiveOut = false});
  }

  /// An element for the body of `statement`, which gets `access` unless it has the like.
  [[nodiscard]] Expr elementIn(Statement& statement, const Access& access,
                               std::vector<Expr> subscripts = {}) const {
    auto known = std::ranges::find_if(statement.accesses, [&](const Access& other) {
      return other.array == access.array && other.relation.pieces() == access.relation.pieces();
    });
    if (known == statement.accesses.end()) known = statement.accesses.insert(known, access);
    return {.kind = Expr::Kind::Element,
            .type = region_.arrays[access.array].type,
            .access = static_cast<int>(known - statement.accesses.begin()),
            .operands = std::move(subscripts)};
  }

  /// One with affine subscripts, which the statement surely reads or else writes.
  Expr affineElement(Statement& statement, int array, const std::vector<Affine>& subscripts,
                     bool isWritten = false) const {
    std::vector<Expr> operands;
    operands.reserve(subscripts.size());
    for (const Affine& subscript : subscripts) operands.push_back(indexExpr(subscript, wide_));
    return elementIn(statement,
                     {.array = array,
                      .reads = !isWritten,
                      .write = isWritten ? Access::Write::Must : Access::Write::None,
                      .relation = affineRelation(statement.domain.dims(), subscripts)},
                     std::move(operands));
  }

  /// `expr` of the statement `from` for the body of `into`, where variable v is `where[v]`.
  /// `replaced` may give another expression for an element.
  Expr copied(const Expr& expr, const Statement& from, Statement& into,
              const std::vector<int>& where,
              const std::function<std::optional<Expr>(const Expr&)>& replaced = {}) const {
    if (expr.kind != Expr::Kind::Element) {
      Expr result = expr;
      result.index = expr.index.renumbered(where);
      for (Expr& operand : result.operands) operand = copied(operand, from, into, where, replaced);
      return result;
    }
    if (std::optional<Expr> other = replaced ? replaced(expr) : std::nullopt) return *other;
    std::vector<Affine> subscripts;
    subscripts.reserve(expr.operands.size());
    for (const Expr& operand : expr.operands) subscripts.push_back(operand.index.renumbered(where));
    return affineElement(into, from.accesses[expr.access].array, subscripts);
  }

  /// The subscripts of the matrix, or of the factors, in the order of the matrix.
  template <class Subscript>
  [[nodiscard]] std::vector<Subscript> inOrder(Subscript row, Subscript column) const {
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
    Statement& now = region_.statements[operation.statement];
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
    const int firstFactor = count(region_.arrays);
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
      if (s >= 0)
        region_.statements[s].domain = region_.statements[s].domain.where({{-beyond - 1}});
    if (count(save.body.operands) == 1) save.body = Expr(save.body.operands[0]);
    if (!operation.factors.empty()) added_.push_back(std::move(save));
    delayed_.push_back(count(added_));
    added_.push_back(std::move(later));
  }

  /// `held = x; x = y; y = held`, under the condition of `exchange`. `entry` gives the element for
  /// a row's subscript.
  void fillExchange(Statement& statement, const RowExchange& exchange, int held,
                    const std::function<Expr(Expr)>& entry) const {
    const Statement& source = region_.statements[exchange.source];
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
    const Statement& last = region_.statements[exchange.statements.back()];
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
          {names_.forNewVariable("earlier"), 1, statement.counters[1].line});
      statement.position.resize(3);
      statement.position.push_back(n);
      const std::vector<int> axes = inOrder(earlier + 1, earlier + 2);
      const Set relation = exchange.rows.moved(earlier + 3, placed({step_, axes[0]}))
                               .where({{Affine::variable(axes[1]) - stepInPanel, true}});
      const int held = addLocal("held", Type(region_.arrays[array].type), 0, 3);
      fillExchange(statement, exchange, held, [&, array = array](Expr row) {
        return elementIn(statement, mayUpdate(array, relation),
                         inOrder(unknown(std::move(row)), indexExpr(stepInPanel, wide_)));
      });
      added_.push_back(std::move(statement));
    }
  }

  /// An Index would claim to be what the relation of its access says.
  [[nodiscard]] Expr unknown(Expr subscript) const {
    if (subscript.kind != Expr::Kind::Index) return subscript;
    return {.kind = Expr::Kind::Convert, .type = wide_, .operands = {std::move(subscript)}};
  }

  /// To the model, an exchange of two pointers moves all columns of their rows.
  void exchangePointers(const RowExchange& exchange) {
    const Array matrix = region_.arrays[found_.matrix];
    const auto entry = [&](const std::string& row) {
      return filledIn(matrix.address, 1, [&](int, bool) { return Phrase{row}; });
    };
    const Type pointer{Type::Kind::Unsigned, 8, "__typeof__(&" + entry("0") + "[0])"};
    const int table = addArray(matrix.name + "_rows", {.type = pointer,
                                                       .rank = 1,
                                                       .element = matrix.address,
                                                       .address = "&" + entry("0"),
                                                       .strides = {"sizeof " + entry("0")}});
    const Statement& source = region_.statements[exchange.source];
    Statement statement = after(source, 2, 0, source.domain);
    const int held = addLocal("held", pointer, 0, 2);
    fillExchange(statement, exchange, held, [&](Expr row) {
      return elementIn(statement, mayUpdate(table, exchange.rows), {unknown(std::move(row))});
    });
    for (const int s : exchange.statements) region_.statements[s].domain = Set(step_ + 1);
    Set columns(panel_ + 1);
    for (const std::vector<Statement>* all : {&region_.statements, &added_})
      for (const Statement& other : *all)
        for (const Access& access : other.accesses)
          if (access.array == found_.matrix)
            columns.unite(touchedBy(region_, other, access, 0, {1}));
    statement.accesses.push_back(
        mayUpdate(found_.matrix, exchange.rows.extended(step_ + 3).intersected(
                                     afterInserting(simpleHull(columns.pieces()), panel_, 3))));
    added_.push_back(std::move(statement));
  }

  /// `value` as an expression in the statement that stops, where `counters` are the scalars for the
  /// variables from `j` on.
  [[nodiscard]] Expr withScalars(Affine value, const std::vector<Expr>& counters) const {
    std::vector<std::pair<Int, Expr>> terms;
    for (int v = step_; v < value.size(); ++v)
      if (value.uses(v)) terms.emplace_back(value[v], counters[v - step_]);
    for (int v = value.size() - 1; v >= step_; --v) value.set(v, 0);
    if (value.isZero() && count(terms) == 1 && terms[0].first == 1) return terms[0].second;
    Expr sum = indexExpr(value, wide_);
    for (auto& [factor, counter] : terms) {
      if (!factor.isUnit())
        counter = binaryExpr(Op::Multiply, wide_, indexExpr(Affine(abs(factor)), wide_), counter);
      sum = binaryExpr(factor > 0 ? Op::Add : Op::Subtract, wide_, sum, counter);
    }
    return sum;
  }

  /// `for (counter = first; test; ++counter) body`.
  [[nodiscard]] Expr loopExpr(const Expr& counter, Expr first, Expr test, Expr body) const {
    Expr next = binaryExpr(Op::Add, wide_, counter, indexExpr(Affine(Int(1)), wide_));
    return {.kind = Expr::Kind::For,
            .operands = {storeExpr(counter, std::move(first)), std::move(test),
                         storeExpr(counter, std::move(next)), std::move(body)}};
  }

  /// The instances of the delayed operation `later` for one `j`, as plain loops in `stop`.
  std::optional<Expr> inPlainLoops(const Statement& later, Statement& stop,
                                   const std::vector<Expr>& counters) const {
    Expr code = later.body;
    changeEachExpr(code, [&](Expr& part) {
      if (part.kind != Expr::Kind::Element) {
        if (part.kind == Expr::Kind::Index) part = withScalars(part.index, counters);
        return;
      }
      Access access = later.accesses[part.access];
      const std::vector<int> axes = consecutive(0, count(part.operands));
      access.relation = afterInserting(touchedBy(region_, later, access, 1, axes), step_, 1);
      access.write = std::min(access.write, Access::Write::May);
      access.isCertain = false;
      part = elementIn(stop, access, part.operands);
    });
    std::vector<Affine> rows = later.domain.pieces()[0].system().inequalities;
    for (int v = later.domain.dims() - 1; v >= step_; --v) {
      std::optional<Expr> first;
      std::optional<Expr> test;
      for (const Affine& row : rows) {
        if (v > step_ ? row.size() != v + 1 : row.size() > v + 1) continue;
        if (v > step_ && row[v] > 0) {
          if (first || row[v] != 1) return std::nullopt;
          first = withScalars(Affine::variable(v) - row, counters);
          continue;
        }
        const Expr holds = binaryExpr(Op::GreaterEqual, truth_, withScalars(row, counters),
                                      indexExpr(Affine(), wide_));
        test = test ? binaryExpr(Op::And, truth_, *test, holds) : holds;
      }
      if (!test || (v > step_ && !first)) return std::nullopt;
      code = v > step_ ? loopExpr(counters[v - step_], *first, *test, code)
                       : Expr{.kind = Expr::Kind::If, .operands = {*test, code}};
    }
    return code;
  }

  bool catchUpAtStop() {
    Statement& stop = region_.statements[found_.stop];
    std::vector<Expr> counters;
    for (const char* name : {"step", "outer", "inner"}) {
      const Access own{addLocal(name, wide_, 0, 2), false, Access::Write::May, false,
                       affineRelation(stop.domain.dims(), {})};
      counters.push_back(elementIn(stop, own));
    }
    Expr oneStep;
    for (const int later : delayed_) {
      if (added_[later].domain.isIntegerEmpty()) continue;
      const std::optional<Expr> loops = inPlainLoops(added_[later], stop, counters);
      if (!loops) return false;
      oneStep.operands.push_back(*loops);
    }
    const Expr steps = loopExpr(
        counters[0], indexExpr(first_, wide_),
        binaryExpr(Op::Less, truth_, counters[0], indexExpr(Affine::variable(step_), wide_)),
        oneStep);
    changeEachExpr(stop.body, [&steps](Expr& part) {
      if (part.kind == Expr::Kind::Leave) part = {.operands = {steps, part}};
    });
    return true;
  }

  /// No statement may pass the stop, so each reads a scalar that the stop may set. No body names
  /// it, and so it needs no storage.
  void addBarrier() {
    const int barrier = addArray(
        "running", {.type = wide_, .reach = Reach::Hidden, .isLiveOut = false, .element = "1"});
    for (Statement& statement : region_.statements)
      statement.accesses.push_back({barrier, true,
                                    mayLeave(statement) ? Access::Write::May : Access::Write::None,
                                    false, affineRelation(statement.domain.dims(), {})});
  }

  Names& names_;
  const Type wide_;
  const Type truth_;
  Region& region_;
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
