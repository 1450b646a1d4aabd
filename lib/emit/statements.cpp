#include "emit/statements.hpp"

#include "model/cost.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

using Kind = Expr::Kind;

bool varies(const Expr& expr, const Action& action, int variable) {
  return anyExpr(expr, [&](const Expr& part) {
    return part.kind == Kind::Index && action.indices[part.access].uses(variable);
  });
}

/// Signed and unsigned integers share vectors, since only operators that ignore the sign use them.
bool isLike(const Type& a, const Type& b) {
  return a.bytes == b.bytes && (a.isInteger() ? b.isInteger() : a.kind == b.kind);
}

std::string laneType(const Type& type) {
  if (!type.isInteger()) return type.spelling;
  return type.bytes == 4 ? "unsigned" : "unsigned long long";
}

bool hasVectorForm(std::string_view op, const Type& type) {
  return op == "+" || op == "-" || op == "*" ||
         (type.isInteger() ? op == "&" || op == "|" || op == "^" : op == "/");
}

} // namespace

std::string filledIn(const std::string& pattern, int subscripts,
                     const std::function<Phrase(int, bool)>& subscript) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size();) {
    std::size_t end = at + 1;
    const bool opens = pattern[at] == '$' && (at == 0 || !isNameCharacter(pattern[at - 1]));
    while (opens && end < at + 4 && isDigit(pattern[end])) ++end;
    const int k = end > at + 1 ? std::stoi(pattern.substr(at + 1, end - at - 1)) : subscripts;
    if (k >= subscripts) {
      text += pattern[at++];
      continue;
    }
    const bool isAlone = text.ends_with('[') && pattern[end] == ']';
    const Phrase value = subscript(k, isAlone);
    text += isAlone ? value.text : value.within(Precedence::Prefix);
    at = end;
  }
  return text;
}

Speller Statements::speller(const Action& action) const {
  return [this, &action](const Expr& expr) -> std::optional<Phrase> {
    if (expr.kind == Kind::Element) return elementOf(expr, action);
    if (expr.kind != Kind::Index) return std::nullopt;
    const Quasi& value = action.indices[expr.access];
    if (expr.type == indexType()) return variables_.wideValue(value);
    return Phrase{"(" + expr.type.spelling + ")" + variables_.value(value).within(Precedence::Prefix),
                  Precedence::Prefix};
  };
}

Phrase Statements::elementOf(const Expr& expr, const Action& action) const {
  const auto subscript = [&](int k, bool isAlone) -> Phrase {
    const Expr& operand = expr.operands[k];
    if (operand.kind == Kind::Index) {
      const Quasi& value = action.indices[operand.access];
      return isAlone ? variables_.value(value) : variables_.wideValue(value);
    }
    const Phrase own = phrase(operand, speller(action));
    return isAlone ? own : Phrase{"(long)" + own.within(Precedence::Prefix), Precedence::Prefix};
  };
  if (const auto own = names_.find(expr.access); own != names_.end()) {
    std::string text = own->second;
    for (int k = 0; k < count(expr.operands); ++k) text += "[" + subscript(k, true).text + "]";
    return {text};
  }
  const std::string& pattern = region_.arrays[expr.access].element;
  if (pattern.empty()) throw Unscannable(region_.arrays[expr.access].name + " has no storage");
  return {filledIn(pattern, count(expr.operands), subscript),
          pattern.starts_with('*') ? Precedence::Prefix : Precedence::Primary};
}

std::vector<std::string> Statements::lines(const Action& action) const {
  return statementLines(action.body, speller(action));
}

bool Statements::fitsVectors(const Expr& expr, const Action& action, int variable,
                             const Type& type) const {
  const std::vector<Expr>& parts = expr.operands;
  const auto isVarying = [&](const Expr& part) { return varies(part, action, variable); };
  if (!isLike(expr.type, type)) return false;
  if (!isVarying(expr))
    return !anyExpr(expr, [](const Expr& part) { return part.kind >= Kind::Call; });
  if (expr.kind == Kind::Element) {
    if (!names_.contains(expr.access) && !isDense(region_.arrays[expr.access])) return false;
    return std::none_of(parts.begin(), parts.end() - 1, isVarying) &&
           parts.back().kind == Kind::Index &&
           !(action.indices[parts.back().access] - Affine::variable(variable)).uses(variable);
  }
  const bool isOperator = expr.kind == Kind::Binary || expr.kind == Kind::Unary;
  if (expr.kind != Kind::Convert && !(isOperator && hasVectorForm(expr.text, type))) return false;
  return std::ranges::all_of(
      parts, [&](const Expr& part) { return fitsVectors(part, action, variable, type); });
}

int Statements::lanes(const Action& action, int variable, int bytes) const {
  const Expr& body = action.body;
  if (body.kind != Kind::Assign || body.operands.size() != 2) return 0;
  const Type& type = body.operands[0].type;
  const bool isPlain = type.isInteger() || type.spelling == "float" || type.spelling == "double";
  if (!isPlain || (type.bytes != 4 && type.bytes != 8) || bytes < 2 * type.bytes) return 0;
  const std::string op = body.text.substr(0, body.text.size() - 1);
  if (op.empty() ? !varies(body.operands[1], action, variable) : !hasVectorForm(op, type)) return 0;
  const bool fits = varies(body.operands[0], action, variable) &&
                    fitsVectors(body.operands[0], action, variable, type) &&
                    fitsVectors(body.operands[1], action, variable, type);
  return fits ? bytes / type.bytes : 0;
}

std::string Statements::vectorLine(const Action& action, int variable, int bytes) const {
  const std::string lane = laneType(action.body.operands[0].type);
  const std::string vector = runtime_.vectorType(lane, bytes);
  Speller inLanes = [&](const Expr& expr) -> std::optional<Phrase> {
    if (!varies(expr, action, variable)) {
      const Phrase scalar = phrase(expr, speller(action));
      if (expr.type.spelling == lane && (expr.kind != Kind::Convert || !expr.text.empty()))
        return scalar;
      return Phrase{"(" + lane + ")" + scalar.within(Precedence::Prefix), Precedence::Prefix};
    }
    if (expr.kind == Kind::Convert) return phrase(expr.operands[0], inLanes);
    if (expr.kind != Kind::Element) return std::nullopt;
    return Phrase{"*(" + vector + " *)&" + elementOf(expr, action).text, Precedence::Prefix};
  };
  return phrase(action.body, inLanes).text + ";";
}

} // namespace polyloom
