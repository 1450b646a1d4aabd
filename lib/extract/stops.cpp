#include "extract/stops.hpp"

#include "extract/elimination.hpp"
#include "model/parameters.hpp"

namespace polyloom::extract {
namespace {

/// Writes the delayed operations as loops inside one statement, with scalars for their counters.
class CatchUp : private RegionEditor {
public:
  explicit CatchUp(const RegionEditor& editor)
      : RegionEditor(editor), step_(region.parameterCount() + 1) {}

  bool run(const std::vector<Statement>& delayed, const Affine& first) {
    Statement& stop = *std::ranges::find_if(region.statements, mayLeave);
    std::vector<Expr> counters;
    for (const char* name : {"step", "outer", "inner"}) {
      const Access own{addLocal(name, wide, 0, 2), false, Access::Write::May, false,
                       affineRelation(stop.domain.dims(), {})};
      counters.push_back(elementIn(stop, own));
    }
    Expr oneStep;
    for (const Statement& later : delayed) {
      if (later.domain.isIntegerEmpty()) continue;
      const std::optional<Expr> loops = inPlainLoops(later, stop, counters);
      if (!loops) return false;
      oneStep.operands.push_back(*loops);
    }
    const Expr steps =
        loopExpr(counters[0], indexExpr(first, wide),
                 binaryExpr(Op::Less, truth, counters[0], indexExpr(Affine::variable(step_), wide)),
                 oneStep);
    changeEachExpr(stop.body, [&steps](Expr& part) {
      if (part.kind == Expr::Kind::Leave) part = {.operands = {steps, part}};
    });
    return true;
  }

private:
  /// `value` as an expression in the statement that stops, where `counters` are the scalars for the
  /// variables from `j` on.
  [[nodiscard]] Expr withScalars(Affine value, const std::vector<Expr>& counters) const {
    std::vector<std::pair<Int, Expr>> terms;
    for (int v = step_; v < value.size(); ++v)
      if (value.uses(v)) terms.emplace_back(value[v], counters[v - step_]);
    for (int v = value.size() - 1; v >= step_; --v) value.set(v, 0);
    if (value.isZero() && count(terms) == 1 && terms[0].first == 1) return terms[0].second;
    Expr sum = indexExpr(value, wide);
    for (auto& [factor, counter] : terms) {
      if (!factor.isUnit())
        counter = binaryExpr(Op::Multiply, wide, indexExpr(Affine(abs(factor)), wide), counter);
      sum = binaryExpr(factor > 0 ? Op::Add : Op::Subtract, wide, sum, counter);
    }
    return sum;
  }

  /// `for (counter = first; test; ++counter) body`.
  [[nodiscard]] Expr loopExpr(const Expr& counter, Expr first, Expr test, Expr body) const {
    Expr next = binaryExpr(Op::Add, wide, counter, indexExpr(Affine(Int(1)), wide));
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
      access.relation = afterInserting(touchedBy(region, later, access, 1, axes), step_, 1);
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
        const Expr holds = binaryExpr(Op::GreaterEqual, truth, withScalars(row, counters),
                                      indexExpr(Affine(), wide));
        test = test ? binaryExpr(Op::And, truth, *test, holds) : holds;
      }
      if (!test || (v > step_ && !first)) return std::nullopt;
      code = v > step_ ? loopExpr(counters[v - step_], *first, *test, code)
                       : Expr{.kind = Expr::Kind::If, .operands = {*test, code}};
    }
    return code;
  }

  /// The variable that counts the steps.
  const int step_;
};

} // namespace

bool catchUpAtStop(RegionEditor& editor, const std::vector<Statement>& delayed,
                   const Affine& first) {
  return CatchUp(editor).run(delayed, first);
}

void addBarrier(RegionEditor& editor) {
  const int barrier = editor.addArray(
      "running", {.type = editor.wide, .reach = Reach::Hidden, .isLiveOut = false, .element = "1"});
  for (Statement& statement : editor.region.statements)
    statement.accesses.push_back({barrier, true,
                                  mayLeave(statement) ? Access::Write::May : Access::Write::None,
                                  false, affineRelation(statement.domain.dims(), {})});
}

} // namespace polyloom::extract
