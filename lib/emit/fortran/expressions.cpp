// Fortran's operators have these places among C's: `.eqv.` is Conditional, `.not.` is BitOr, a sign
// is Sum, and `**` is Prefix. The opaque conditions of mappings have C's operators and truth
// values.

#include "emit/fortran/statements.hpp"
#include "model/cost.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int widestInteger = 16;

bool isLogical(const Expr& expr) {
  if (expr.type.kind == Type::Kind::Bool) return true;
  return expr.op == Op::Not || isComparison(expr.op) || isShortCircuit(expr.op);
}

/// Fortran may evaluate an operand that C skips. Calls in Fortran's own notation follow its rule.
void requireHarmless(const Expr& whole, const Expr& skipped) {
  const auto mayFail = [](const Expr& part) {
    if (part.kind != Expr::Kind::Binary) return false;
    return part.op == Op::Subscript ||
           (isDivision(part.op) && part.operands[1].kind != Expr::Kind::Constant);
  };
  if (whole.type.kind != Type::Kind::Bool && anyExpr(skipped, mayFail))
    throw Unscannable(
        "a condition may rely on an operand being skipped, which Fortran need not do");
}

/// Groups to the left.
Phrase infix(const Phrase& left, const std::string& op, const Phrase& right, Precedence own) {
  const Precedence tighter{static_cast<std::uint8_t>(static_cast<int>(own) + 1)};
  return {left.within(own) + " " + op + " " + right.within(tighter), own};
}

Phrase arithmetic(const Phrase& left, Op op, const Phrase& right) {
  return infix(left, spellingOf(op), right, precedenceOf(op));
}

Phrase withSign(Op sign, const Phrase& operand) {
  return {spellingOf(sign) + operand.within(Precedence::Product), Precedence::Sum};
}

bool isFortranType(const Type& type) {
  const std::string text = lowerCase(type.spelling);
  return std::ranges::any_of(std::array{"integer", "real", "double ", "complex", "logical"},
                             [&](const char* word) { return text.starts_with(word); });
}

int kindOf(const Type& type) {
  return type.kind == Type::Kind::Complex ? type.bytes / 2 : type.bytes;
}

/// Whether `wrapping` has made it an operation that must not overflow.
bool wrapsAround(const Expr& expr) {
  return expr.type.kind == Type::Kind::Unsigned &&
         (expr.kind == Expr::Kind::Binary || expr.kind == Expr::Kind::Unary);
}

/// An infinity, or a test for NaN and -0, by the bits of a number. IEEE_ARITHMETIC would save and
/// restore the floating-point environment around the user's procedure.
Phrase specialValue(const Expr& call, const std::vector<std::string>& arguments,
                    const FortranVariables& variables) {
  const bool isSingle = (arguments.empty() ? call : call.operands[0]).type.bytes == 4;
  const std::string infinity = isSingle ? "2139095040_4" : "9218868437227405312_8";
  const std::string greatest = isSingle ? "2147483647_4" : "9223372036854775807_8";
  const std::string minusInfinity = isSingle ? "-8388608_4" : "-4503599627370496_8";
  if (arguments.empty())
    return {
        variables.call("transfer", {call.intrinsic == Intrinsic::Lowest ? minusInfinity : infinity,
                                    isSingle ? "0.0_4" : "0.0_8"})};
  const std::string bits = variables.call("transfer", {arguments[0], isSingle ? "0_4" : "0_8"});
  const std::string isNaN = variables.call("iand", {bits, greatest}) + " > " + infinity;
  if (call.intrinsic == Intrinsic::IsNaN) return {isNaN, Precedence::Relation};
  return {isNaN + " .or. " + bits + " < -" + greatest, Precedence::LogicalOr};
}

} // namespace

std::string fortranType(const Type& type) {
  if (isFortranType(type)) return type.spelling;
  if (type.kind == Type::Kind::Bool) return "logical";
  const std::string kind = "(" + std::to_string(kindOf(type)) + ")";
  return (type.isInteger() ? "integer" : type.kind == Type::Kind::Real ? "real" : "complex") + kind;
}

std::string fortranZero(const Type& type) {
  return type.kind == Type::Kind::Bool ? ".false." : "0";
}

/// The default kinds are named as such, since a compiler's options may change them.
Phrase FortranStatements::converted(const std::string& value, const Type& type) const {
  const std::string spelling = lowerCase(fortranType(type));
  std::string kind = std::to_string(kindOf(type));
  if (const std::size_t open = spelling.find('('); open != std::string::npos)
    kind = spelling.substr(open + 1, spelling.size() - open - 2);
  if (spelling == "real" || spelling == "complex") kind = variables_.call("kind", {"0.0"});
  if (spelling.starts_with("double")) kind = variables_.call("kind", {"0d0"});
  if (spelling == "integer") return {variables_.call("int", {value})};
  if (spelling == "logical") return {variables_.call("logical", {value})};
  if (type.kind == Type::Kind::Complex) return {variables_.call("cmplx", {value, "kind=" + kind})};
  return {variables_.call(type.isInteger()                ? "int"
                          : type.kind == Type::Kind::Real ? "real"
                                                          : "logical",
                          {value, kind})};
}

Phrase FortranStatements::integer(const Quasi& value, const Type& type) const {
  if (fortranType(type) == FortranVariables::type) return variables_.wideValue(value);
  Phrase plain = variables_.value(value);
  if (value.isConstant() && fortranType(type) == "integer" && !plain.text.ends_with("_8"))
    return plain;
  return converted(plain.text, type);
}

// What a macro stands for may pass the last column of fixed form, where it would be cut off without
// a word. So each name that may be a macro gets a line of its own.
std::string FortranStatements::copied(const std::string& text) const {
  if (!form_.isPreprocessed || !form_.isFixed) return text;
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::max(std::find_if_not(at, text.end(), isNameCharacter), at + 1);
    const std::string word(at, end);
    const auto isNamed = [&word](const Array& array) {
      return lowerCase(array.name) == lowerCase(word);
    };
    // Names with a capital letter are not listed as reserved.
    const bool isListed =
        word != lowerCase(word) || word[0] == '_' || contains(region_.reserved, word);
    const bool mayExpand =
        isListed && !isDigit(word[0]) && std::ranges::none_of(region_.arrays, isNamed);
    const bool hasArguments = end != text.end() && *end == '(';
    result += mayExpand ? "\n" + word + (hasArguments ? "" : "\n") : word;
    at = end;
  }
  return result;
}

Phrase FortranStatements::constantOf(const Expr& expr) const {
  return {copied(expr.text), expr.text.starts_with('-') ? Precedence::Sum : Precedence::Primary};
}

Phrase FortranStatements::truth(const Expr& expr) const {
  if (isLogical(expr)) return spelt(expr);
  return {spelt(expr).within(Precedence::Sum) + " /= 0", Precedence::Relation};
}

Phrase FortranStatements::numeric(const Expr& expr) const {
  if (!isLogical(expr)) return spelt(expr);
  return {variables_.call("merge", {"1_8", "0_8", spelt(expr).text})};
}

/// Fortran has no unsigned types. A sum of products is exact in twice the bits, and is then cut.
Phrase FortranStatements::unbounded(const Expr& expr) const {
  if (2 * expr.type.bytes > widestInteger)
    throw Unscannable("an integer sum could overflow in its new order");
  const auto operand = [&](const Expr& part) {
    if (wrapsAround(part) && part.type == expr.type && expr.op != Op::Multiply &&
        part.op != Op::Multiply)
      return unbounded(part);
    const bool widens = part.kind == Expr::Kind::Convert && part.operands[0].type.isInteger() &&
                        part.operands[0].type.bytes <= part.type.bytes;
    return converted(spelt(widens ? part.operands[0] : part).text,
                     {Type::Kind::Signed, 2 * expr.type.bytes, ""});
  };
  if (expr.kind == Expr::Kind::Unary) return withSign(expr.op, operand(expr.operands[0]));
  return arithmetic(operand(expr.operands[0]), expr.op, operand(expr.operands[1]));
}

Phrase FortranStatements::unary(const Expr& expr) const {
  const Expr& operand = expr.operands[0];
  if (expr.op == Op::Parentheses) return {"(" + spelt(operand).text + ")"};
  if (expr.op == Op::Not)
    return {".not. " + truth(operand).within(Precedence::Relation), Precedence::BitOr};
  if (expr.op == Op::Complement) return {variables_.call("not", {numeric(operand).text})};
  return withSign(expr.op, numeric(operand));
}

Phrase FortranStatements::logical(const Expr& expr) const {
  const Expr& left = expr.operands[0];
  const Expr& right = expr.operands[1];
  const Op op = expr.op;
  if (!isComparison(op)) {
    requireHarmless(expr, right);
    return op == Op::And ? infix(truth(left), ".and.", truth(right), Precedence::LogicalAnd)
                         : infix(truth(left), ".or.", truth(right), Precedence::LogicalOr);
  }
  if ((op == Op::Equal || op == Op::NotEqual) && isLogical(left) && isLogical(right))
    return infix(spelt(left), op == Op::Equal ? ".eqv." : ".neqv.", spelt(right),
                 Precedence::Conditional);
  return infix(numeric(left), op == Op::NotEqual ? "/=" : spellingOf(op), numeric(right),
               Precedence::Relation);
}

Phrase FortranStatements::binary(const Expr& expr) const {
  static const std::map<Op, std::string> functions = {
      {Op::Remainder, "mod"}, {Op::BitAnd, "iand"},      {Op::BitOr, "ior"},
      {Op::BitXor, "ieor"},   {Op::ShiftLeft, "shiftl"}, {Op::ShiftRight, "shifta"}};
  const Op op = expr.op;
  if (isLogical(expr)) return logical(expr);
  if (op == Op::Comma) throw Unscannable("the comma operator has no form in Fortran");
  const Phrase left = numeric(expr.operands[0]);
  const Phrase right = numeric(expr.operands[1]);
  if (op == Op::Subscript) return {left.text + "(" + right.text + ")"};
  if (op == Op::Power)
    return {left.within(Precedence::Primary) + "**" + right.within(Precedence::Prefix),
            Precedence::Prefix};
  const auto function = functions.find(op);
  if (function == functions.end()) return arithmetic(left, op, right);
  return {variables_.call(function->second, {converted(left.text, expr.type).text,
                                             converted(right.text, expr.type).text})};
}

Phrase FortranStatements::selection(const Expr& expr) const {
  std::vector<std::string> arguments;
  for (const int k : {1, 2}) {
    const Expr& value = expr.operands[k];
    requireHarmless(expr, value);
    const bool isOpaque = !isFortranType(expr.type);
    arguments.push_back(isOpaque ? converted(numeric(value).text, expr.type).text
                                 : spelt(value).text);
  }
  arguments.push_back(truth(expr.operands[0]).text);
  return {variables_.call("merge", arguments)};
}

Phrase FortranStatements::supportCallOf(const Expr& call) const {
  std::vector<std::string> arguments;
  if (call.intrinsic >= Intrinsic::Wait) arguments.push_back(variables_.own("line"));
  for (const Expr& operand : call.operands) arguments.push_back(spelt(operand).text);
  if (call.intrinsic > Intrinsic::Differs && call.intrinsic < Intrinsic::Shuffle)
    return specialValue(call, arguments, variables_);
  if (call.intrinsic != Intrinsic::Differs)
    return {variables_.support(call.type.kind == Type::Kind::Void ? "" : fortranType(call.type),
                               call.text, arguments)};
  constexpr int widestWord = 8;
  const int bytes = call.operands[0].type.bytes;
  const std::string mould = bytes > widestWord ? "[0_8]" : "0_" + std::to_string(bytes);
  const std::string test = variables_.call("transfer", {arguments[0], mould}) +
                           " /= " + variables_.call("transfer", {arguments[1], mould});
  return bytes > widestWord ? Phrase{variables_.call("any", {test})}
                            : Phrase{test, Precedence::Relation};
}

Phrase FortranStatements::spelt(const Expr& expr) const {
  if (wrapsAround(expr)) return converted(unbounded(expr).text, expr.type);
  switch (expr.kind) {
  case Expr::Kind::Constant: return constantOf(expr);
  case Expr::Kind::Index: return integer(action_->indices[expr.access], expr.type);
  case Expr::Kind::Element: return {elementOf(expr)};
  case Expr::Kind::Unary: return unary(expr);
  case Expr::Kind::Binary: return binary(expr);
  case Expr::Kind::Select: return selection(expr);
  case Expr::Kind::Convert: {
    const Expr& operand = expr.operands[0];
    if (expr.op != Op::Cast) return spelt(operand);
    return converted((wrapsAround(operand) && operand.type.bytes >= expr.type.bytes
                          ? unbounded(operand)
                          : spelt(operand))
                         .text,
                     expr.type);
  }
  case Expr::Kind::Call: {
    if (isSupport(expr.intrinsic)) return supportCallOf(expr);
    const auto arguments = listOf(expr.operands, [this](const Expr& x) { return spelt(x).text; });
    if (expr.text == sectionAssignment) return {join(arguments, " = ")};
    if (expr.text == sectionRange) return {join(arguments, ":")};
    return {expr.text + "(" + join(arguments, ", ") + ")"};
  }
  default: throw Unscannable("an expression has no form in Fortran");
  }
}

} // namespace polyloom
