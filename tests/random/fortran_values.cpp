#include "fortran_values.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <array>
#include <stdexcept>

namespace polyloom::random {
namespace {

const std::map<Text, Sort> sorts = {{"double", Sort::Double},
                                    {"long double", Sort::Double},
                                    {"float", Sort::Float},
                                    {"double _Complex", Sort::Complex},
                                    {"int", Sort::Int},
                                    {"long", Sort::Long},
                                    {"short", Sort::Short},
                                    {"signed char", Sort::Byte},
                                    {"unsigned", Sort::Byte},
                                    {"unsigned long", Sort::Byte},
                                    {"unsigned short", Sort::Byte},
                                    {"unsigned char", Sort::Byte},
                                    {"_Bool", Sort::Byte}};

/// From the loosest. A symbol stands before those that it starts with.
const std::vector<Texts> operators = {{"||"},     {"&&"},         {"^"},
                                      {"& "},     {"==", "!="},   {"<=", ">=", "<", ">"},
                                      {"+", "-"}, {"*", "/", "%"}};

Typed as(Sort sort, const Typed& value) {
  constexpr std::array patterns = {"",           "int($0, 1)", "int($0, 2)", "int($0)",
                                   "int($0, 8)", "real($0)",   "dble($0)",   "cmplx($0, kind=8)"};
  return {value.sort == sort ? value.text
                             : filled(patterns.at(static_cast<int>(sort)), {value.text}),
          sort};
}

} // namespace

Sort sortOf(const Text& type) {
  return sorts.at(type);
}

bool FortranValues::accept(const Text& token) {
  at_ = std::min(text_.find_first_not_of(' ', at_), text_.size());
  if (text_.compare(at_, token.size(), token) != 0) return false;
  at_ += token.size();
  return true;
}

Text FortranValues::word() {
  accept("");
  Text result;
  while (isNameCharacter(text_[at_]) || text_[at_] == '.') result += text_[at_++];
  if (result.empty()) throw std::logic_error("no Fortran for " + text_);
  return result;
}

Text FortranValues::truth(const Typed& value) {
  return value.sort == Sort::Logical ? value.text : value.text + " /= 0";
}

Typed FortranValues::numeric(const Typed& value) {
  if (value.sort == Sort::Logical) return {"merge(1, 0, " + value.text + ")"};
  return as(std::max(value.sort, Sort::Int), value);
}

Typed FortranValues::balanced(const Text& function, const Typed& x, const Typed& y,
                              const Text& rest) {
  const Sort sort = std::max({x.sort, y.sort, Sort::Int});
  return {filled("$0($1, $2$3)",
                 {function, as(sort, numeric(x)).text, as(sort, numeric(y)).text, rest}),
          sort};
}

Typed FortranValues::combined(const Typed& left, const Text& op, const Typed& right) {
  if (op == "||" || op == "&&")
    return {truth(left) + (op == "||" ? " .or. " : " .and. ") + truth(right), Sort::Logical};
  if (op == "^" || op == "& " || op == "%")
    return balanced(op == "^" ? "ieor" : op == "%" ? "mod" : "iand", left, right);
  const Text text =
      filled("$0 $1 $2", {numeric(left).text, op == "!=" ? "/=" : op, numeric(right).text});
  return {text, contains(Text("+-*/"), op[0]) ? std::max({left.sort, right.sort, Sort::Int})
                                              : Sort::Logical};
}

Typed FortranValues::conditional() {
  Typed test = binary(0);
  if (!accept("?")) return test;
  const Typed chosen = conditional();
  accept(":");
  return balanced("merge", chosen, conditional(), ", " + truth(test));
}

Typed FortranValues::binary(int level) {
  if (level == count(operators)) return unary();
  for (Typed left = binary(level + 1);;) {
    const auto op =
        std::ranges::find_if(operators[level], [this](const Text& own) { return accept(own); });
    if (op == operators[level].end()) return left;
    left = combined(left, *op, binary(level + 1));
  }
}

Typed FortranValues::unary() {
  if (accept("!")) return {".not. " + truth(unary()), Sort::Logical};
  if (accept("-")) {
    const Typed operand = numeric(unary());
    return {"(-" + operand.text + ")", operand.sort};
  }
  for (const auto& [name, sort] : sorts)
    if (accept("(" + name + ")")) return as(sort, numeric(unary()));
  return primary();
}

Typed FortranValues::primary() {
  if (accept("(")) {
    const Typed inner = conditional();
    accept(")");
    return {"(" + inner.text + ")", inner.sort};
  }
  const Text name = word();
  if (isDigit(name[0]) && name.ends_with('f'))
    return {name.substr(0, name.size() - 1), Sort::Float};
  if (isDigit(name[0])) return contains(name, '.') ? Typed{name + "d0", Sort::Double} : Typed{name};
  if (accept("(")) return call(name);
  Texts subscripts;
  for (; accept("["); accept("]")) subscripts.push_back(number().text);
  return namer_(name, subscripts);
}

Typed FortranValues::call(const Text& function) {
  std::vector<Typed> arguments = {number()};
  while (accept(",")) arguments.push_back(number());
  accept(")");
  if (function == "MIN" || function == "MAX")
    return balanced(function == "MIN" ? "min" : "max", arguments[0], arguments[1]);
  if (function.starts_with("callee"))
    return {namer_(function, {}).text + "(" + arguments[0].text + ")"};
  const Sort sort = function.ends_with('f') ? Sort::Float : Sort::Double;
  Texts texts;
  for (const Typed& argument : arguments) texts.push_back(as(sort, argument).text);
  const std::map<Text, Text> names = {{"sqrtf", "sqrt"}, {"fabs", "dabs"},  {"fabsf", "abs"},
                                      {"fmax", "max"},   {"fmin", "dmin1"}, {"floor", "aint"}};
  return {(names.contains(function) ? names.at(function) : function) + "(" + join(texts, ", ") +
              ")",
          sort};
}

} // namespace polyloom::random
