#include "lower/code.hpp"

#include <array>
#include <utility>

namespace polyloom {

Expr Action::index(Quasi value) {
  indices.push_back(std::move(value));
  return {.kind = Expr::Kind::Index, .type = indexType(), .access = count(indices) - 1};
}

std::int64_t Code::fixedLength() const {
  const std::optional<Int> first = constantOf(lower);
  const std::optional<Int> last = constantOf(upper);
  const bool isFixed = kind == Kind::Loop && first && first->isZero() && last && last->isSmall();
  return isFixed && step == 1 ? last->small() + 1 : 0;
}

std::optional<Int> constantOf(const Limit& limit) {
  if (limit.size() != 1 || limit[0].size() != 1 || !limit[0][0].isConstant()) return std::nullopt;
  return limit[0][0].affine.constant();
}

void addExtreme(std::vector<Quasi>& list, const Quasi& value, int side) {
  for (Quasi& known : list) {
    const Quasi gain = value - known;
    if (!gain.isConstant()) continue;
    if (gain.affine.constant().sign() == side) known = value;
    return;
  }
  list.push_back(value);
}

Quasi substituted(const Quasi& value, int variable, const Quasi& replacement) {
  if (!value.uses(variable)) return value;
  std::vector<Quasi> values(value.size());
  for (int v = 0; v < count(values); ++v)
    if (value.uses(v)) values[v] = v == variable ? replacement : Affine::variable(v);
  return value.composed(values);
}

Type indexType() {
  return {Type::Kind::Signed, 8, "long"};
}

Expr element(int memory, const Type& type, std::vector<Expr> subscripts) {
  return {.kind = Expr::Kind::Element,
          .type = type,
          .access = memory,
          .operands = std::move(subscripts)};
}

Expr assignment(Expr target, Expr value) {
  Expr result{.kind = Expr::Kind::Assign, .type = target.type, .op = Op::Assign};
  result.operands.push_back(std::move(target));
  result.operands.push_back(std::move(value));
  return result;
}

Type truthType() {
  return {Type::Kind::Bool, 1, "_Bool"};
}

Expr supportCall(Intrinsic routine, Type type, std::vector<Expr> arguments) {
  constexpr std::array names = {
      "differs", "lowest",     "highest", "nan",         "is_nan",       "is_nan_or_minus_zero",
      "from",    "watch",      "undo",    "order_error", "is_abandoned", "may_hit",
      "hits",    "hits_range", "keep",    "wait",        "post",         "finish"};
  return {.kind = Expr::Kind::Call,
          .type = std::move(type),
          .intrinsic = routine,
          .text = names.at(static_cast<int>(routine) - static_cast<int>(Intrinsic::Differs)),
          .operands = std::move(arguments)};
}

bool isSimpleStore(const Expr& body) {
  const auto acts = [](const Expr& part) { return part.kind >= Expr::Kind::Assign; };
  return body.kind == Expr::Kind::Assign && body.operands.size() == 2 &&
         !anyExpr(body.operands[0], acts) && !anyExpr(body.operands[1], acts);
}

std::optional<std::vector<Quasi>> subscriptsOf(const Expr& element, const Action& action) {
  std::vector<Quasi> subscripts;
  for (const Expr& subscript : element.operands) {
    if (subscript.kind != Expr::Kind::Index) return std::nullopt;
    subscripts.push_back(action.indices[subscript.access]);
  }
  return subscripts;
}

Code statementOf(Action action) {
  return {.kind = Code::Kind::Statement, .action = std::move(action)};
}

Code withValue(int variable, std::string name, Limit limit, int side, Code body) {
  Code let{.kind = Code::Kind::Let, .variable = variable, .loop = {std::move(name)}};
  (side > 0 ? let.lower : let.upper) = std::move(limit);
  let.children.push_back(std::move(body));
  return let;
}

int firstFreeVariable(const Code& code) {
  int first = code.variable + 1;
  for (const Code& child : code.children) first = std::max(first, firstFreeVariable(child));
  return first;
}

int Kernel::declare(Buffer buffer, std::vector<int>& declared) {
  declared.push_back(count(buffers));
  buffers.push_back(std::move(buffer));
  return arrays + declared.back();
}

void Kernel::redeclare(Code& code, int k, Buffer buffer) {
  const int old = arrays + std::exchange(code.buffers[k], count(buffers));
  const int memory = arrays + count(buffers);
  buffers.push_back(std::move(buffer));
  const std::function<void(Expr&)> redirect = [&](Expr& expr) {
    if (expr.kind == Expr::Kind::Element && expr.access == old) expr.access = memory;
    std::ranges::for_each(expr.operands, redirect);
  };
  forEachCode(code, [&](Code& part) {
    redirect(part.action.body);
    for (Combined& combined : part.loop.reductions)
      if (combined.memory == old) combined.memory = memory;
  });
}

bool Kernel::isVector(const Expr& expr, const Action& action) const {
  return action.lanes > 0 && anyExpr(expr, [&](const Expr& part) {
           if (part.kind == Expr::Kind::Index)
             return action.indices[part.access].uses(action.laneVariable);
           return part.kind == Expr::Kind::Element && part.access >= arrays &&
                  buffers[part.access - arrays].lanes > 0;
         });
}

void forEachCode(Code& code, const std::function<void(Code&)>& visit) {
  visit(code);
  for (Code& child : code.children) forEachCode(child, visit);
}

bool anyCode(const Code& code, const std::function<bool(const Code&)>& test) {
  return test(code) || std::ranges::any_of(code.children,
                                           [&](const Code& child) { return anyCode(child, test); });
}

void substitute(Code& code, int variable, const Quasi& replacement) {
  const auto replace = [&](Quasi& value) { value = substituted(value, variable, replacement); };
  forEachCode(code, [&](Code& part) {
    for (Limit* lists : {&part.lower, &part.upper, &part.loop.work})
      for (std::vector<Quasi>& list : *lists) std::ranges::for_each(list, replace);
    for (Conjunction& conjunction : part.condition)
      for (Constraint& constraint : conjunction) replace(constraint.value);
    std::ranges::for_each(part.action.indices, replace);
  });
}

bool uses(const Code& code, int variable) {
  return anyCode(code, [variable](const Code& part) {
    return uses(part.lower, variable) || uses(part.upper, variable) ||
           uses(part.loop.work, variable) || uses(part.condition, variable) ||
           uses(Limit{part.action.indices}, variable);
  });
}

bool uses(const std::vector<std::vector<Quasi>>& lists, int variable) {
  for (const std::vector<Quasi>& list : lists)
    for (const Quasi& value : list)
      if (value.uses(variable)) return true;
  return false;
}

bool uses(const std::vector<Conjunction>& condition, int variable) {
  for (const Conjunction& conjunction : condition)
    for (const Constraint& constraint : conjunction)
      if (constraint.value.uses(variable)) return true;
  return false;
}

bool mentions(const Code& code, int memory) {
  return anyCode(code, [memory](const Code& part) {
    return anyExpr(part.action.body, [memory](const Expr& expr) {
      return expr.kind == Expr::Kind::Element && expr.access == memory;
    });
  });
}

} // namespace polyloom
