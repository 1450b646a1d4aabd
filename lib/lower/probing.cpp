#include "lower/probing.hpp"

#include "lower/loops.hpp"
#include "lower/ranges.hpp"
#include "lower/work.hpp"
#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t probingBudget = 2'000'000;

void renumber(Expr& expr, const std::vector<int>& places) {
  expr.index = expr.index.renumbered(places);
  for (Expr& operand : expr.operands) renumber(operand, places);
}

/// Numbers the indices of `expr` as an Action does.
void moveInto(Action& action, Expr& expr) {
  for (Expr& operand : expr.operands) moveInto(action, operand);
  if (expr.kind != Expr::Kind::Index) return;
  expr.access = count(action.indices);
  action.indices.emplace_back(std::exchange(expr.index, {}));
}

/// Ends a loop at the first iteration whose tests hold, if only the tests depend on it.
bool stopEarly(Code& loop) {
  Action& action = loop.children[0].action;
  if (loop.children[0].kind != Code::Kind::Statement || action.body.kind != Expr::Kind::If)
    return false;
  Expr* update = &action.body;
  while (update->kind == Expr::Kind::If) update = &update->operands[1];
  if (anyExpr(*update, [&](const Expr& part) {
        return part.kind == Expr::Kind::Index && action.indices[part.access].uses(loop.variable);
      }))
    return false;
  update->operands.push_back({.kind = Expr::Kind::Break});
  return true;
}

} // namespace

std::vector<int> Prober::add(const Statement& statement, const Probe& probe) {
  std::vector<int> buffers;
  for (const Expr& subscript : probe.subscripts) {
    Expr item{.operands = {subscript}};
    append(item.operands, probe.tests);
    std::vector<int> places = consecutive(0, region_.parameterCount());
    std::vector<std::string> names;
    for (const Counter& counter : statement.counters) {
      const int v = count(places);
      const bool isUsed = anyExpr(item, [v](const Expr& part) { return part.index.uses(v); });
      places.push_back(isUsed ? region_.parameterCount() + count(names) : -1);
      if (isUsed) names.push_back(counter.name);
    }
    renumber(item, places);
    Budget budget(probingBudget);
    const Set points = statement.domain.moved(region_.parameterCount() + count(names), places)
                           .coalesced()
                           .disjoint(budget);
    // One with tests may stop early, and so gets loops of its own.
    auto pass = std::ranges::find_if(passes_, [&](const Pass& other) {
      const Expr& first = other.items[0].first;
      return other.points.pieces() == points.pieces() &&
             (first == item || (probe.tests.empty() && first.operands.size() == 1));
    });
    if (pass == passes_.end()) pass = passes_.insert(pass, {points, names});
    auto same = std::ranges::find(pass->items, item, &std::pair<Expr, int>::first);
    if (same == pass->items.end()) {
      const auto declare = [this](const char* name) {
        return kernel_.declare({.name = name, .type = indexType(), .isFilled = true},
                               kernel_.probes.buffers);
      };
      same = pass->items.emplace(same, std::move(item), declare("least"));
      declare("greatest");
    }
    buffers.push_back(same->second);
  }
  return buffers;
}

Action Prober::widening(const Expr& item, int least, int value) {
  const Type type = indexType();
  const Expr found = element(value, type, {});
  Expr body{.operands = {assignment(found, item.operands[0])}};
  for (const Op op : {Op::Less, Op::Greater}) {
    const Expr end = element(op == Op::Less ? least : least + 1, type, {});
    body.operands.push_back(
        assignment(end, {.kind = Expr::Kind::Select,
                         .type = type,
                         .operands = {binaryExpr(op, truthType(), found, end), found, end}}));
  }
  for (int k = count(item.operands) - 1; k > 0; --k)
    body = {.kind = Expr::Kind::If, .operands = {item.operands[k], std::move(body)}};
  Action action;
  moveInto(action, body);
  action.body = std::move(body);
  return action;
}

Work Prober::finish(const Polyhedron& context, const Plan& plan) {
  Work cost;
  for (const Pass& pass : passes_) {
    Outline items;
    const int value = kernel_.declare({.name = "subscript", .type = indexType(), .isFilled = true},
                                      items.buffers);
    std::vector<Combined> results;
    for (const auto& [item, least] : pass.items) {
      append(results,
             {Combined{least, Reduction::Operator::Min}, {least + 1, Reduction::Operator::Max}});
      for (const int side : {0, 1})
        kernel_.probes.children.push_back(statementOf(
            {assignment(element(least + side, indexType(), {}),
                        constantExpr(side == 0 ? "__LONG_MAX__" : "-__LONG_MAX__", indexType()))}));
    }
    for (const Polyhedron& piece : pass.points.pieces()) {
      items.children.clear();
      for (const auto& [item, least] : pass.items)
        items.children.push_back(Outline::leaf(piece, widening(item, least, value)));
      Code loops = writeLoops(Outline::nest(pass.names, items), context);
      std::vector<Quasi> work{constant(cost::probe * count(pass.items))};
      for (const int v : consecutive(context.dims(), count(pass.names)))
        work.push_back(lengthOf(imageOf(piece, context.dims(), {Affine::variable(v)})));
      Code* outermost = nullptr;
      forEachCode(loops, [&](Code& code) {
        if (code.kind != Code::Kind::Loop) return;
        // The Block that declares `subscript` stands between the loop and its Statement.
        if (Code& body = code.children[0]; body.children.size() == 1 && !body.buffers.empty()) {
          Code bare{.variable = code.variable, .children = std::move(body.children)};
          const bool stops = stopEarly(bare);
          body.children = std::move(bare.children);
          if (stops) return work.pop_back();
        }
        if (outermost == nullptr) outermost = &code;
      });
      if (outermost != nullptr && !region_.isSerial) {
        LoopTraits& team = outermost->loop;
        team.mode = Node::Mode::Parallel;
        team.collapsed = 1;
        team.reductions = results;
        if (plan.leastParallelWork > 0) team.work = {work};
      }
      kernel_.probes.children.push_back(std::move(loops));
      work[0] = -work[0];
      cost.push_back(std::move(work));
    }
  }
  return cost;
}

} // namespace polyloom
