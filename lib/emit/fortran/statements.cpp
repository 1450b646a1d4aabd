#include "emit/fortran/statements.hpp"
#include "model/cost.hpp"

#include "emit/spelling.hpp"

namespace polyloom {

void FortranStatements::write(const Action& action, Lines& lines) {
  action_ = &action;
  statement(action.body, lines);
}

std::string FortranStatements::condition(const Action& action) {
  action_ = &action;
  return truth(action.body).text;
}

void FortranStatements::statement(const Expr& expr, Lines& lines) const {
  const std::vector<Expr>& parts = expr.operands;
  // GCC vectorises no loop that has a volatile access, also after it has unrolled the inner ones.
  const Expr& own = expr.kind == Expr::Kind::If ? parts[0] : expr;
  if (region_.hasScalarMath && own.kind != Expr::Kind::Block &&
      anyExpr(own, mayRoundOtherwiseInVectors)) {
    const std::string mark = variables_.own("scalar_math");
    lines.add("block; logical, volatile :: " + mark + "; " + mark + " = .true.; end block");
  }
  switch (expr.kind) {
  case Expr::Kind::Block:
    for (const Expr& part : parts) statement(part, lines);
    return;
  case Expr::Kind::If:
    if (parts.size() == 2 && parts[0].op == Op::And && parts[0].type.kind != Type::Kind::Bool) {
      // The condition of a piece may be defined only where that of the piece before fails.
      const Expr inner{.kind = expr.kind, .operands = {parts[0].operands[1], parts[1]}};
      return statement({.kind = expr.kind, .operands = {parts[0].operands[0], inner}}, lines);
    }
    lines.enter("if (" + truth(parts[0]).text + ") then");
    statement(parts[1], lines);
    if (parts.size() > 2) {
      lines.leave();
      lines.enter("else");
      statement(parts[2], lines);
    }
    lines.leave("end if");
    return;
  case Expr::Kind::For:
    statement(parts[0], lines);
    lines.enter(parts[1].kind == Expr::Kind::Block ? "do"
                                                   : "do while (" + truth(parts[1]).text + ")");
    statement(parts[3], lines);
    statement(parts[2], lines);
    lines.leave("end do");
    return;
  case Expr::Kind::Call:
    lines.add((expr.text == sectionAssignment ? "" : "call ") + spelt(expr).text);
    return;
  case Expr::Kind::Break: lines.add("exit"); return;
  case Expr::Kind::Continue: lines.add("cycle"); return;
  case Expr::Kind::Leave:
    for (int k = 1; k < count(parts); k += 2)
      lines.add(parts[k - 1].text + " = " + spelt(parts[k]).text);
    for (const std::string& line : leaving) lines.add(line);
    return;
  default:
    if (expr.kind != Expr::Kind::Assign || expr.op != Op::Assign)
      throw Unscannable("a statement has no form in Fortran");
    assign(parts[0], parts[1], lines);
  }
}

void FortranStatements::assign(const Expr& target, const Expr& value, Lines& lines) const {
  const std::vector<Expr>& parts = value.operands;
  const bool isImplied = value.kind == Expr::Kind::Convert && value.op != Op::Cast;
  const Type& own = (isImplied ? parts[0] : value).type;
  if (own.isInteger() && target.type.isInteger() && own.bytes > target.type.bytes &&
      variables_.isFree("int")) {
    lines.add(elementOf(target) + " = " + converted(spelt(value).text, target.type).text);
    return;
  }
  const bool isZero = value.kind == Expr::Kind::Constant && value.text == "0";
  lines.add(elementOf(target) + " = " + (isZero ? fortranZero(target.type) : spelt(value).text));
}

Phrase FortranStatements::subscript(const Expr& expr) const {
  return expr.kind == Expr::Kind::Index ? variables_.value(action_->indices[expr.access])
                                        : spelt(expr);
}

Phrase FortranStatements::wideSubscript(const Expr& expr) const {
  if (expr.kind == Expr::Kind::Index) return variables_.wideValue(action_->indices[expr.access]);
  return converted(spelt(expr).text, indexType());
}

std::string FortranStatements::offsetIn(const Place& place, const Expr& expr) const {
  Quasi known;
  std::string text = place.start;
  for (int d = 0; d < count(expr.operands); ++d) {
    const Expr& operand = expr.operands[d];
    if (operand.kind == Expr::Kind::Index)
      known = known + place.strides[d] * action_->indices[operand.access];
    else
      text += " + " + place.strides[d].str() + "_8 * " + spelt(operand).within(Precedence::Prefix);
  }
  if (known == Quasi()) return text;
  const Phrase sum = variables_.value(known);
  return text + " + " + (sum.text.starts_with("-") ? "(" + sum.text + ")" : sum.text);
}

std::string FortranStatements::elementOf(const Expr& expr) const {
  // A variable that a body as written folds into is no array of the model, and has only its text.
  if (expr.kind == Expr::Kind::Constant) return expr.text;
  const auto found = places_.find(expr.access);
  if (found == places_.end()) {
    const Array& array = region_.arrays[expr.access];
    if (array.element.empty()) throw Unscannable(array.name + " has no storage");
    return filledIn(array.element, count(expr.operands),
                    [&](int k, bool isAlone) {
                      return isAlone ? subscript(expr.operands[k])
                                     : wideSubscript(expr.operands[k]);
                    },
                    {"(,", ",)"});
  }
  const Place& place = found->second;
  if (!place.start.empty()) return place.name + "(" + offsetIn(place, expr) + ")";
  std::vector<std::string> subscripts;
  for (int d = count(expr.operands) - 1; d >= 0; --d)
    subscripts.push_back(subscript(expr.operands[d]).text);
  if (!place.copy.empty()) subscripts.push_back(place.copy);
  return subscripts.empty() ? place.name : place.name + "(" + join(subscripts, ", ") + ")";
}

} // namespace polyloom
