#include "format/opaque.hpp"

#include "support/text.hpp"

#include <array>

namespace polyloom {
namespace {

using Kind = Expr::Kind;

constexpr int mostOperands = 200;

struct Operator {
  std::string_view symbol;
  int strength;
};

/// A symbol stands before those that it starts with.
constexpr std::array<Operator, 18> infixes = {{{"||", 1},
                                               {"&&", 2},
                                               {"|", 3},
                                               {"^", 4},
                                               {"&", 5},
                                               {"==", 6},
                                               {"!=", 6},
                                               {"<<", 8},
                                               {">>", 8},
                                               {"<=", 7},
                                               {">=", 7},
                                               {"<", 7},
                                               {">", 7},
                                               {"+", 9},
                                               {"-", 9},
                                               {"*", 10},
                                               {"/", 10},
                                               {"%", 10}}};
constexpr std::array<std::string_view, 4> prefixes = {"-", "+", "!", "~"};
constexpr std::array<std::string_view, 13> sideEffects = {
    "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "="};
constexpr std::array<std::string_view, 8> castWords = {"signed", "unsigned", "char",  "short",
                                                       "int",    "long",     "float", "double"};

/// The compiler finds the types of the other nodes, since no pass takes the expression apart.
Type wordType() {
  return {Type::Kind::Signed, 8, "long long"};
}

Expr node(Kind kind, std::string_view text, std::vector<Expr> operands = {}) {
  return {
      .kind = kind, .type = wordType(), .text = std::string(text), .operands = std::move(operands)};
}

/// Whether the source text `place` is `name`, or an element or member of it.
bool liesIn(std::string_view place, std::string_view name) {
  place.remove_prefix(std::min(place.find_first_not_of("(*"), place.size()));
  return place.starts_with(name) && (place == name || !isNameCharacter(place[name.size()]));
}

class OpaqueReader {
public:
  OpaqueReader(Cursor& in, const Region& region, const std::vector<std::string>& names)
      : in_(in), region_(region), names_(names) {}

  Expr enclosed(std::string_view open, std::string_view close) {
    in_.open(open);
    Expr expr = conditional();
    in_.close(close);
    return expr;
  }

private:
  Expr conditional() {
    Expr condition = binary(1);
    if (!in_.accept("?")) return condition;
    Expr chosen = conditional();
    in_.expect(":");
    return node(Kind::Select, "", {std::move(condition), std::move(chosen), conditional()});
  }

  void refuseSideEffect() const {
    for (const std::string_view symbol : sideEffects)
      if (in_.sees(symbol) && !in_.sees("=="))
        in_.fail("expected a pure expression, but found " + shown(symbol));
  }

  Expr binary(int leastStrength) {
    for (Expr left = unary();;) {
      refuseSideEffect();
      const auto next =
          std::ranges::find_if(infixes, [&](const Operator& op) { return in_.sees(op.symbol); });
      if (next == infixes.end() || next->strength < leastStrength) return left;
      in_.expect(next->symbol);
      left = node(Kind::Binary, next->symbol, {std::move(left), binary(next->strength + 1)});
    }
  }

  Expr unary() {
    if (++operands_ > mostOperands)
      in_.fail("a condition may have at most " + counted(mostOperands, "operand"));
    refuseSideEffect();
    if (const auto op = in_.acceptOneOf(prefixes))
      return node(Kind::Unary, prefixes.at(*op), {unary()});
    if (seesCast()) return cast();
    Expr expr = primary();
    while (in_.sees("[")) expr = node(Kind::Binary, "[]", {std::move(expr), enclosed("[", "]")});
    return expr;
  }

  [[nodiscard]] bool seesCast() const {
    Cursor ahead = in_;
    return ahead.accept("(") && ahead.acceptOneOf(castWords);
  }

  Expr cast() {
    std::vector<std::string> words;
    in_.open("(");
    while (const auto word = in_.acceptOneOf(castWords)) words.emplace_back(castWords.at(*word));
    in_.close(")");
    Expr expr = node(Kind::Convert, "cast", {unary()});
    const bool isReal = contains(words, "float") || contains(words, "double");
    expr.type = {isReal                        ? Type::Kind::Real
                 : contains(words, "unsigned") ? Type::Kind::Unsigned
                                               : Type::Kind::Signed,
                 contains(words, "char")                                ? 1
                 : contains(words, "short")                             ? 2
                 : contains(words, "long") || contains(words, "double") ? 8
                                                                        : 4,
                 join(words, " ")};
    return expr;
  }

  Expr primary() {
    if (in_.sees("(")) return enclosed("(", ")");
    if (isDigit(in_.next()) || in_.next() == '.') return literal();
    const Location where = in_.location();
    std::string name(in_.name("an operand"));
    const auto variable = std::ranges::find_if(
        names_, [&](const std::string& known) { return known == name || known == name + "'"; });
    if (variable != names_.end() && !in_.sees("(")) {
      Expr index = node(Kind::Index, "");
      index.index = Affine::variable(static_cast<int>(variable - names_.begin()));
      return index;
    }
    if (name.ends_with('\'')) throw Error(where, shown(name) + " is not an identifier");
    if (in_.sees("(")) return call(name);
    while (in_.sees(".") || in_.sees("->")) {
      const std::string_view selector = in_.sees(".") ? "." : "->";
      in_.expect(selector);
      name.append(selector).append(in_.identifier("the name of a member"));
    }
    if (changes(name))
      throw Error(where, "expected a pure expression, but the region changes " + shown(name));
    return node(Kind::Constant, name);
  }

  /// A preprocessing number.
  Expr literal() {
    const std::string_view rest = in_.rest();
    const auto goesOn = [&](std::size_t at) {
      const bool isSign = rest[at] == '+' || rest[at] == '-';
      return isSign ? std::string_view("eEpP").find(rest[at - 1]) != std::string_view::npos
                    : rest[at] == '.' || isNameCharacter(rest[at]);
    };
    std::size_t length = 1;
    while (length < rest.size() && goesOn(length)) ++length;
    const std::string_view text = rest.substr(0, length);
    if (std::ranges::none_of(text, isDigit) || !in_.accept(text)) in_.expected("a number");
    return node(Kind::Constant, text);
  }

  Expr call(const std::string& function) {
    Expr expr = node(Kind::Call, function);
    in_.open("(");
    for (bool more = !in_.sees(")"); more; more = in_.accept(","))
      expr.operands.push_back(conditional());
    in_.close(")");
    return expr;
  }

  [[nodiscard]] bool changes(const std::string& name) const {
    for (const Statement& statement : region_.statements) {
      if (std::ranges::find(statement.counters, name, &Counter::name) != statement.counters.end())
        return true;
      for (const Access& access : statement.accesses) {
        const Array& array = region_.arrays[access.array];
        if (access.writes() && (array.name == name || liesIn(array.element, name))) return true;
      }
    }
    return false;
  }

  Cursor& in_;
  const Region& region_;
  const std::vector<std::string>& names_;
  int operands_ = 0;
};

} // namespace

Expr readOpaque(Cursor& in, const Region& region, const std::vector<std::string>& names) {
  return OpaqueReader(in, region, names).enclosed("{", "}");
}

} // namespace polyloom
