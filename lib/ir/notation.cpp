#include "ir/notation.hpp"

#include "support/ranges.hpp"

namespace polyloom {
namespace {

using Kind = Expr::Kind;

/// What a left operand needs. It is stricter than the grammar where compilers would warn.
Precedence leastOnTheLeft(Precedence op, Precedence operand) {
  if (op == Precedence::LogicalOr && operand == Precedence::LogicalAnd) return Precedence::BitOr;
  if (op == Precedence::Equality || op == Precedence::Relation) return Precedence::Shift;
  const bool isBitwise =
      op == Precedence::Shift || (op >= Precedence::BitOr && op <= Precedence::BitAnd);
  return isBitwise && operand != op ? Precedence::Prefix : op;
}

Phrase binary(Op op, Phrase left, const Phrase& right) {
  if (op == Op::Subscript) return {left.within(Precedence::Primary) + "[" + right.text + "]"};
  if (op == Op::Power)
    return {left.within(Precedence::Primary) + "**" + right.within(Precedence::Primary),
            Precedence::Prefix};
  const Precedence own = precedenceOf(op);
  if (left.text.starts_with('!') && own > Precedence::LogicalAnd) left = {"(" + left.text + ")"};
  const Precedence tighter{static_cast<std::uint8_t>(static_cast<int>(own) + 1)};
  return {left.within(leastOnTheLeft(own, left.precedence)) + (op == Op::Comma ? "" : " ") +
              spellingOf(op) + " " +
              right.within(std::max(tighter, leastOnTheLeft(own, right.precedence))),
          own};
}

Phrase prefixed(const std::string& op, const Phrase& operand) {
  const std::string text = operand.within(Precedence::Prefix);
  const bool wouldMerge = text.starts_with(op.back()) && (op == "-" || op == "+");
  return {op + (wouldMerge ? "(" + text + ")" : text), Precedence::Prefix};
}

Phrase assignment(Op op, const std::vector<Phrase>& parts) {
  if (!isIncrement(op))
    return {parts[0].text + " " + assignmentSpelling(op) + " " +
                parts[1].within(Precedence::Assignment),
            Precedence::Assignment};
  const std::string sign = arithmeticOf(op) == Op::Add ? "++" : "--";
  return precedenceOf(op) == Precedence::Prefix
             ? prefixed(sign, parts[0])
             : Phrase{parts[0].within(Precedence::Primary) + sign};
}

void addBody(std::vector<std::string>& lines, const Expr& body, const Speller& speller) {
  for (const std::string& line : statementLines(body, speller)) lines.push_back("  " + line);
}

std::string condition(const Expr& expr, const Speller& speller) {
  return phrase(expr, speller).within(Precedence::Conditional);
}

/// A part of a `for` header: nothing, an expression, or a Block of expressions.
std::string clause(const Expr& expr, const Speller& speller) {
  if (expr.kind != Kind::Block) return phrase(expr, speller).text;
  std::vector<std::string> parts;
  for (const Expr& operand : expr.operands)
    if (std::string part = clause(operand, speller); !part.empty()) parts.push_back(part);
  return join(parts, ", ");
}

} // namespace

Phrase phrase(const Expr& expr, const Speller& speller) {
  if (std::optional<Phrase> own = speller(expr)) return *own;
  std::vector<Phrase> parts;
  parts.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands) parts.push_back(phrase(operand, speller));
  switch (expr.kind) {
  case Kind::Unary:
    return expr.op == Op::Parentheses ? Phrase{"(" + parts[0].text + ")"}
                                      : prefixed(spellingOf(expr.op), parts[0]);
  case Kind::Binary: return binary(expr.op, parts[0], parts[1]);
  case Kind::Select:
    return {parts[0].within(Precedence::LogicalOr) + " ? " +
                parts[1].within(Precedence::Conditional) + " : " +
                parts[2].within(Precedence::Conditional),
            Precedence::Conditional};
  case Kind::Convert:
    if (expr.op != Op::Cast) return parts[0];
    return prefixed("(" + (expr.type.spelling.empty() ? "void" : expr.type.spelling) + ")",
                    parts[0]);
  case Kind::Abandon: return {"abandon"};
  case Kind::Call: {
    std::vector<std::string> arguments;
    arguments.reserve(parts.size());
    for (const Phrase& part : parts) arguments.push_back(part.within(Precedence::Assignment));
    return {expr.text + "(" + join(arguments, ", ") + ")"};
  }
  case Kind::Assign: return assignment(expr.op, parts);
  default:
    return {expr.text, expr.text.starts_with('-') ? Precedence::Prefix : Precedence::Primary};
  }
}

std::vector<std::string> statementLines(const Expr& expr, const Speller& speller) {
  const std::vector<Expr>& parts = expr.operands;
  std::vector<std::string> lines;
  switch (expr.kind) {
  case Kind::Block:
    for (const Expr& part : parts) append(lines, statementLines(part, speller));
    return lines;
  case Kind::If:
    lines.push_back("if (" + condition(parts[0], speller) + ") {");
    addBody(lines, parts[1], speller);
    if (parts.size() > 2) {
      lines.emplace_back("} else {");
      addBody(lines, parts[2], speller);
    }
    lines.emplace_back("}");
    return lines;
  case Kind::For:
    lines.push_back("for (" + clause(parts[0], speller) + "; " +
                    (parts[1].kind == Kind::Block ? clause : condition)(parts[1], speller) + "; " +
                    clause(parts[2], speller) + ") {");
    addBody(lines, parts[3], speller);
    lines.emplace_back("}");
    return lines;
  case Kind::DoWhile:
    lines.emplace_back("do {");
    addBody(lines, parts[0], speller);
    lines.push_back("} while (" + condition(parts[1], speller) + ");");
    return lines;
  case Kind::Break: return {"break;"};
  case Kind::Continue: return {"continue;"};
  case Kind::Leave: return {speller(expr).value_or(Phrase{"leave"}).text + ";"};
  default: return {phrase(expr, speller).text + ";"};
  }
}

} // namespace polyloom
