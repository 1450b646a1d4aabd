#include "tile/update.hpp"

#include "deps/staging.hpp"
#include "tile/usage.hpp"

namespace polyloom {

std::optional<Update> updateOf(const Site& site, const std::vector<Values>& rows, int s) {
  const Statement& statement = site.statement(s);
  Update update{s, updatedElement(statement)};
  const std::vector<Polyhedron>& pieces = statement.domain.pieces();
  if (update.element == nullptr || pieces.size() != 1 || pieces[0].locals() > 0 ||
      !pieces[0].system().equalities.empty())
    return std::nullopt;
  std::vector<int> left = site.freeCounters(s);
  bool isCommon = true;
  for (const Values& row : rows) {
    isCommon = isCommon && !isConstant(row);
    const Affine& value = row.at(s).affine;
    const int counter = site.counterOf(s, row);
    if (std::ranges::none_of(left, [&](int v) { return value.uses(v); })) continue;
    if (!value[counter].isUnit() || !site.variesOnlyWith(s, value, counter)) return std::nullopt;
    std::erase(left, counter);
    const bool chooses = variesWith(site, s, *update.element, counter);
    (chooses ? update.outputs : update.sums).push_back({row, counter, isCommon});
  }
  if (!left.empty() || update.sums.empty() || update.outputs.empty()) return std::nullopt;
  // One output in each subscript, so that different outputs are different elements.
  for (const Expr& subscript : update.element->operands) {
    const auto isUsed = [&](const Update::Loop& loop) {
      return subscript.index.uses(loop.counter);
    };
    if (subscript.kind != Expr::Kind::Index || std::ranges::count_if(update.outputs, isUsed) > 1)
      return std::nullopt;
  }
  return update;
}

std::optional<Factors> operandsOf(const Site& site, const Update& update, int row, int column) {
  const int s = update.statement;
  const auto varies = [&](const Expr& part, int counter) {
    return variesWith(site, s, part, counter);
  };
  Factors operands;
  const auto isOperand = [&](const Expr& part) {
    if (part == *update.element) return true;
    if (part.kind >= Expr::Kind::Assign || (varies(part, row) && varies(part, column)))
      return false;
    const auto reads = [](const Expr& leaf) {
      return leaf.kind == Expr::Kind::Element || leaf.kind == Expr::Kind::Index;
    };
    if (!anyExpr(part, reads)) return false;
    std::vector<const Expr*>& list =
        varies(part, column) ? operands.withoutRow : operands.withoutColumn;
    if (std::ranges::none_of(list, [&](const Expr* known) { return *known == part; }))
      list.push_back(&part);
    return true;
  };
  if (!runsOnAnyValues(site.statement(s).body, isOperand)) return std::nullopt;
  const auto isReused = [&](const std::vector<const Expr*>& list, int counter) {
    return std::ranges::any_of(list, [&](const Expr* part) {
      return varies(*part, counter) &&
             std::ranges::any_of(
                 update.sums, [&](const Update::Loop& sum) { return varies(*part, sum.counter); });
    });
  };
  if (!isReused(operands.withoutColumn, row) || !isReused(operands.withoutRow, column))
    return std::nullopt;
  return operands;
}

} // namespace polyloom
