#include "transform/split.hpp"

namespace polyloom {
namespace {

/// The value of an index, or of a short decimal literal.
std::optional<Affine> affineValueOf(const Expr& expr) {
  if (expr.kind == Expr::Kind::Index) return expr.index;
  const bool widens =
      expr.kind == Expr::Kind::Convert && expr.type.isInteger() && expr.type.bytes >= 4;
  const Expr& literal = widens ? expr.operands[0] : expr;
  const std::string& digits = literal.text;
  if (literal.kind != Expr::Kind::Constant || digits.size() > 9 ||
      (digits.size() > 1 && digits[0] == '0'))
    return std::nullopt;
  const std::optional<Int> value = Int::parse(digits);
  return value && value->sign() >= 0 ? std::optional(Affine(*value)) : std::nullopt;
}

/// The value of `test`, if it compares indices and is the same on all of `domain`.
std::optional<bool> outcomeOf(const Expr& test, const Set& domain) {
  if (test.kind != Expr::Kind::Binary || !test.operands[0].type.isInteger()) return std::nullopt;
  const std::optional<Affine> left = affineValueOf(test.operands[0]);
  const std::optional<Affine> right = affineValueOf(test.operands[1]);
  if (!left || !right) return std::nullopt;
  const Affine excess = *left - *right;
  const Op op = test.op;
  Constraint constraint{excess, op == Op::Equal || op == Op::NotEqual};
  if (op == Op::Greater || op == Op::LessEqual)
    constraint.value = excess - 1;
  else if (!constraint.isEquality && op != Op::GreaterEqual && op != Op::Less)
    return std::nullopt;
  const bool isOpposite = op == Op::NotEqual || op == Op::Less || op == Op::LessEqual;
  if (domain.where({constraint}).pieces().empty()) return isOpposite;
  const auto holds = [&](const Polyhedron& piece) { return piece.implies(constraint); };
  return std::ranges::all_of(domain.pieces(), holds) ? std::optional(!isOpposite) : std::nullopt;
}

/// The subscript number `v`, if it is one affine function of the `dims` first variables.
std::optional<Affine> onlyValueOf(const Set& relation, int v, int dims) {
  if (relation.pieces().empty()) return std::nullopt;
  for (const Affine& row : relation.pieces()[0].system().equalities) {
    if (!row[v].isUnit()) continue;
    Affine value = Affine::variable(v) - row[v] * row;
    const auto holds = [&](const Polyhedron& piece) {
      return piece.implies(Constraint{row, true});
    };
    if (value.size() <= dims && std::ranges::all_of(relation.pieces(), holds)) return value;
  }
  return std::nullopt;
}

bool onlyComputes(const Expr& expr) {
  return !anyExpr(expr, [](const Expr& part) {
    return part.kind == Expr::Kind::Element || part.kind == Expr::Kind::Call ||
           part.kind == Expr::Kind::Assign;
  });
}

void simplify(Expr& expr, const Statement& statement) {
  for (Expr& operand : expr.operands) simplify(operand, statement);
  if (expr.kind == Expr::Kind::Select) {
    const std::optional<bool> outcome = outcomeOf(expr.operands[0], statement.domain);
    if (outcome && expr.operands[*outcome ? 1 : 2].type == expr.type)
      expr = Expr(std::move(expr.operands[*outcome ? 1 : 2]));
  } else if (expr.kind == Expr::Kind::Element) {
    const int dims = statement.domain.dims();
    for (int d = 0; d < count(expr.operands); ++d) {
      Expr& subscript = expr.operands[d];
      if (subscript.kind == Expr::Kind::Index || !onlyComputes(subscript)) continue;
      if (auto value = onlyValueOf(statement.accesses[expr.access].relation, dims + d, dims))
        subscript = {.kind = Expr::Kind::Index, .type = subscript.type, .index = std::move(*value)};
    }
  }
}

} // namespace

void specialise(Statement& statement) {
  for (Access& access : statement.accesses) {
    Set reached(access.relation.dims());
    for (const Polyhedron& piece : access.relation.pieces())
      if (!Set(piece).intersected(statement.domain).pieces().empty()) reached.addUnchecked(piece);
    if (!reached.pieces().empty()) access.relation = std::move(reached);
  }
  simplify(statement.body, statement);
}

} // namespace polyloom
