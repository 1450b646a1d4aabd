#include "extract/region_editor.hpp"

namespace polyloom::extract {

void changeEachExpr(Expr& expr, const std::function<void(Expr&)>& change) {
  for (Expr& operand : expr.operands) changeEachExpr(operand, change);
  change(expr);
}

Expr storeExpr(Expr target, Expr value) {
  const Type type = target.type;
  return {.kind = Expr::Kind::Assign,
          .type = type,
          .op = Op::Assign,
          .operands = {std::move(target), std::move(value)}};
}

int RegionEditor::addArray(const std::string& name, Array array) {
  array.name = names.forNewVariable(name);
  array.strides.resize(array.rank);
  array.extentHints.resize(array.rank);
  region.arrays.push_back(std::move(array));
  return count(region.arrays) - 1;
}

int RegionEditor::addLocal(const std::string& name, const Type& type, int rank, int loops) {
  return addArray(
      name,
      {.type = type, .rank = rank, .reach = Reach::Local, .scopeDepth = loops, .isLiveOut = false});
}

Expr RegionEditor::elementIn(Statement& statement, const Access& access,
                             std::vector<Expr> subscripts) const {
  auto known = std::ranges::find_if(statement.accesses, [&](const Access& other) {
    return other.array == access.array && other.relation.pieces() == access.relation.pieces();
  });
  if (known == statement.accesses.end()) known = statement.accesses.insert(known, access);
  return {.kind = Expr::Kind::Element,
          .type = region.arrays[access.array].type,
          .access = static_cast<int>(known - statement.accesses.begin()),
          .operands = std::move(subscripts)};
}

Expr RegionEditor::affineElement(Statement& statement, int array,
                                 const std::vector<Affine>& subscripts, bool isWritten) const {
  std::vector<Expr> operands;
  operands.reserve(subscripts.size());
  for (const Affine& subscript : subscripts) operands.push_back(indexExpr(subscript, wide));
  return elementIn(statement,
                   {.array = array,
                    .reads = !isWritten,
                    .write = isWritten ? Access::Write::Must : Access::Write::None,
                    .relation = affineRelation(statement.domain.dims(), subscripts)},
                   std::move(operands));
}

Expr RegionEditor::copied(const Expr& expr, const Statement& from, Statement& into,
                          const std::vector<int>& where,
                          const std::function<std::optional<Expr>(const Expr&)>& replaced) const {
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

} // namespace polyloom::extract
