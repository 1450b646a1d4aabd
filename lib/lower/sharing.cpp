#include "lower/passes.hpp"

namespace polyloom {
namespace {

using Kind = Expr::Kind;

struct Load {
  int array = 0;
  std::vector<Quasi> subscripts;
  std::vector<Expr*> uses;
  std::vector<const Code*> statements;
};

/// Notes the elements of the region's arrays that `expr` certainly reads.
void findLoads(Expr& expr, const Code& statement, int arrays, std::vector<Load>& loads) {
  if (expr.kind != Kind::Element) {
    const bool branches = expr.kind == Kind::Select || isShortCircuit(expr.op);
    for (Expr& operand : expr.operands) {
      findLoads(operand, statement, arrays, loads);
      if (branches) break;
    }
    return;
  }
  std::vector<Quasi> subscripts =
      subscriptsOf(expr, statement.action).value_or(std::vector<Quasi>());
  if (expr.access >= arrays || subscripts.empty()) return;
  auto same = std::ranges::find_if(loads, [&](const Load& load) {
    return load.array == expr.access && load.subscripts == subscripts;
  });
  if (same == loads.end()) same = loads.insert(same, {expr.access, std::move(subscripts)});
  same->uses.push_back(&expr);
  addOnce(same->statements, &statement);
}

} // namespace

void shareLoads(Code& block, Kernel& kernel) {
  std::vector<Load> loads;
  for (Code& statement : block.children)
    findLoads(statement.action.body.operands[1], statement, kernel.arrays, loads);
  std::vector<Code> all;
  for (const Load& load : loads) {
    if (load.statements.size() < 2) continue;
    const Expr original = *load.uses[0];
    const Expr value = element(
        kernel.declare({.name = "shared", .type = original.type, .isFilled = true}, block.buffers),
        original.type, {});
    const Action& first = load.statements[0]->action;
    all.push_back(statementOf({assignment(value, original), first.indices, first.line}));
    for (Expr* use : load.uses) *use = value;
  }
  append(all, std::move(block.children));
  block.children = std::move(all);
}

} // namespace polyloom
