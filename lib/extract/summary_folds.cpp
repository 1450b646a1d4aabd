#include "extract/summary_folds.hpp"

namespace polyloom::extract {
namespace {

using Role = AsWritten::Copy::Role;

/// `v += x`, `v--`, `v = v + x`, `v = max(v, x)` or `if (x > v) v = x`, where x lacks v.
std::optional<AsWritten::Copy> updateIn(const Tree& node, const Variable* variable) {
  const Type& type = variable->type.number;
  const auto isOwn = [variable](const Tree& part) { return part.variable == variable; };
  const auto isTerm = [&](const Tree& part) {
    const Type& own = part.type.number;
    return !mentions(part, variable) && (type.isInteger() ? own.isInteger() : own.isLike(type));
  };
  const auto joins = [&](const Tree& pair, int k) { return isOwn(pair[k]) && isTerm(pair[1 - k]); };
  const auto as = [&](Role role, const std::string& function = "") {
    return AsWritten::Copy{variable->name, role, type, function};
  };
  if (node.is(Kind::If) && !node.hasElse() && (node[0].is(Op::Less) || node[0].is(Op::Greater))) {
    const Tree* store = &node[1];
    while (store->is(Kind::Block) && count(store->operands) == 1) store = store->operands.data();
    const int k = isOwn(node[0][0]) ? 0 : 1;
    if (!store->is(Op::Assign) || !isOwn((*store)[0]) || !joins(node[0], k) ||
        !isSameTree((*store)[1], node[0][1 - k]) || mayHaveEffects(node[0]))
      return std::nullopt;
    return as(node[0].is(Op::Less) == (k == 0) ? Role::Greatest : Role::Least);
  }
  if (!node.is(Kind::Assign) || !isOwn(node[0])) return std::nullopt;
  if (isIncrement(node.op) || (isOneOf(node.op, {Op::Add, Op::Subtract}) && isTerm(node[1])))
    return as(Role::Sum);
  const Tree& value = node[1];
  if (!node.is(Op::Assign) || count(value.operands) != 2) return std::nullopt;
  if (value.is(Op::Subtract) && joins(value, 0)) return as(Role::Sum);
  if (!joins(value, 0) && !joins(value, 1)) return std::nullopt;
  if (value.is(Op::Add)) return as(Role::Sum);
  if (value.intrinsic == Intrinsic::Maximum) return as(Role::Greatest, value.text);
  if (value.intrinsic == Intrinsic::Minimum) return as(Role::Least, value.text);
  return std::nullopt;
}

/// Adds the updates in the statement `node`, twice if they may repeat. False if it has other uses.
bool addUpdates(const Tree& node, const Variable* variable, bool mayRepeat,
                std::vector<AsWritten::Copy>& updates) {
  if (const std::optional<AsWritten::Copy> update = updateIn(node, variable)) {
    updates.insert(updates.end(), mayRepeat ? 2 : 1, *update);
    return true;
  }
  if (node.isExpression()) return !mentions(node, variable);
  for (int k = 0; k < count(node.operands); ++k)
    if (node.isHead(k) ? mentions(node[k], variable)
                       : !addUpdates(node[k], variable, mayRepeat || node.isLoop(), updates))
      return false;
  return true;
}

} // namespace

std::optional<AsWritten::Copy> foldOf(const Tree& loop, const Variable* variable) {
  const Type& type = variable->type.number;
  std::vector<AsWritten::Copy> updates;
  const auto uses = [variable](const Tree& part) { return mentions(part, variable); };
  if ((!type.isInteger() && type.kind != Type::Kind::Real) ||
      std::any_of(loop.operands.begin(), loop.operands.end() - 1, uses) ||
      !addUpdates(loop.body(), variable, false, updates) || updates.empty())
    return std::nullopt;
  const auto isAlike = [&updates](const AsWritten::Copy& other) {
    return other.role == updates[0].role && other.function == updates[0].function;
  };
  const bool isOrdered = updates[0].role == Role::Sum && !type.isInteger();
  if (!std::ranges::all_of(updates, isAlike) || (isOrdered && count(updates) > 1))
    return std::nullopt;
  return updates[0];
}

} // namespace polyloom::extract
