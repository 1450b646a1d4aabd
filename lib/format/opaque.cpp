#include "format/conditions.hpp"
#include "support/text.hpp"

#include <array>

namespace polyloom {
namespace {

using Kind = Expr::Kind;

constexpr int mostOperands = 200;

struct Infix {
  std::string_view symbol;
  int strength;
};

/// A symbol stands before those that it starts with.
constexpr std::array<Infix, 18> infixes = {{{"||", 1},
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
/// Fortran's own, in lower case, with their meanings.
constexpr std::array<std::pair<Infix, Op>, 11> fortranInfixes = {{{{".eqv.", 0}, Op::Equal},
                                                                  {{".neqv.", 0}, Op::NotEqual},
                                                                  {{".or.", 1}, Op::Or},
                                                                  {{".and.", 2}, Op::And},
                                                                  {{".eq.", 6}, Op::Equal},
                                                                  {{".ne.", 6}, Op::NotEqual},
                                                                  {{"/=", 6}, Op::NotEqual},
                                                                  {{".le.", 7}, Op::LessEqual},
                                                                  {{".ge.", 7}, Op::GreaterEqual},
                                                                  {{".lt.", 7}, Op::Less},
                                                                  {{".gt.", 7}, Op::Greater}}};
/// What follows `.not.` ends at an operator that is weaker than this.
constexpr int negatedStrength = 3;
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

Expr node(Op op, std::vector<Expr> operands) {
  return {.kind = operands.size() == 1 ? Kind::Unary : Kind::Binary,
          .type = wordType(),
          .op = op,
          .operands = std::move(operands)};
}

/// Whether the source text `place` is `name`, or an element or member of it.
bool liesIn(std::string_view place, std::string_view name) {
  place.remove_prefix(std::min(place.find_first_not_of("(*"), place.size()));
  return place.starts_with(name) && (place == name || !isNameCharacter(place[name.size()]));
}

class OpaqueReader {
public:
  OpaqueReader(Cursor& in, Language language, const Region& region,
               const std::vector<std::string>& names)
      : in_(in), isFortran_(language == Language::Fortran), region_(region), names_(names) {}

  Expr enclosed(std::string_view open, std::string_view close) {
    in_.open(open);
    Expr expr = conditional();
    in_.close(close);
    return expr;
  }

private:
  [[nodiscard]] std::string folded(std::string_view name) const {
    return isFortran_ ? lowerCase(name) : std::string(name);
  }

  [[nodiscard]] bool seesFortran(std::string_view word) const {
    return isFortran_ && lowerCase(in_.rest().substr(0, word.size())) == word;
  }

  bool acceptFortran(std::string_view word) {
    return seesFortran(word) && in_.accept(in_.rest().substr(0, word.size()));
  }

  Expr conditional() {
    Expr condition = binary(0);
    if (!in_.accept("?")) return condition;
    Expr chosen = conditional();
    in_.expect(":");
    return node(Kind::Select, "", {std::move(condition), std::move(chosen), conditional()});
  }

  void refuseSideEffect() const {
    for (const std::string_view symbol : sideEffects)
      if (in_.sees(symbol) && !in_.sees("==") && !seesFortran("/="))
        in_.fail("expected a pure expression, but found " + shown(symbol));
  }

  Expr binary(int leastStrength) {
    for (Expr left = unary();;) {
      refuseSideEffect();
      const auto* const own = std::ranges::find_if(
          fortranInfixes, [&](const auto& entry) { return seesFortran(entry.first.symbol); });
      if (own != fortranInfixes.end()) {
        const auto& [op, meaning] = *own;
        if (op.strength < leastStrength) return left;
        acceptFortran(op.symbol);
        left = node(meaning, {std::move(left), binary(op.strength + 1)});
        // Truth values are compared by their negations, which show that they are no numbers.
        if (op.strength == 0)
          for (Expr& side : left.operands) side = node(Op::Not, {std::move(side)});
        continue;
      }
      const auto next =
          std::ranges::find_if(infixes, [&](const Infix& op) { return in_.sees(op.symbol); });
      if (next == infixes.end() || next->strength < leastStrength) return left;
      in_.expect(next->symbol);
      left = node(operatorSpelt(next->symbol, 2), {std::move(left), binary(next->strength + 1)});
    }
  }

  Expr unary() {
    if (++operands_ > mostOperands)
      in_.fail("a condition may have at most " + counted(mostOperands, "operand"));
    refuseSideEffect();
    if (const auto op = in_.acceptOneOf(prefixes))
      return node(operatorSpelt(prefixes.at(*op), 1), {unary()});
    if (acceptFortran(".not.")) return node(Op::Not, {binary(negatedStrength)});
    if (seesCast()) return cast();
    Expr expr = primary();
    while (in_.sees("[")) expr = node(Op::Subscript, {std::move(expr), enclosed("[", "]")});
    if (acceptFortran("**")) return node(Op::Power, {std::move(expr), unary()});
    return expr;
  }

  [[nodiscard]] bool seesCast() const {
    Cursor ahead = in_;
    return ahead.accept("(") && ahead.acceptOneOf(castWords) && !ahead.sees("(");
  }

  Expr cast() {
    std::vector<std::string> words;
    in_.open("(");
    while (const auto word = in_.acceptOneOf(castWords)) words.emplace_back(castWords.at(*word));
    in_.close(")");
    Expr expr = castExpr({}, unary());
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
    if (acceptFortran(".true.")) return node(Kind::Constant, "1");
    if (acceptFortran(".false.")) return node(Kind::Constant, "0");
    if (isDigit(in_.next()) || in_.next() == '.') return literal();
    const Location where = in_.location();
    std::size_t room = in_.rest().size();
    std::string name(in_.name("an operand"));
    const auto variable = std::ranges::find_if(names_, [&](const std::string& known) {
      return folded(known) == folded(name) || folded(known) == folded(name) + "'";
    });
    if (variable != names_.end() && !in_.sees("(")) {
      Expr index = node(Kind::Index, "");
      index.index = Affine::variable(static_cast<int>(variable - names_.begin()));
      return index;
    }
    if (name.ends_with('\'')) throw Error(where, shown(name) + " is not an identifier");
    if (!isFortran_ && in_.sees("(")) return call(name);
    for (room -= name.size(); seesMember(in_.rest().size() == room);) {
      const std::string_view selector = in_.rest().substr(0, in_.sees("->") ? 2 : 1);
      in_.expect(selector);
      room = in_.rest().size();
      const std::string member = in_.identifier("the name of a member");
      name.append(isFortran_ ? "%" : selector).append(member);
      room -= member.size();
    }
    if (changes(folded(name)))
      throw Error(where, "expected a pure expression, but the region changes " + shown(name));
    return in_.sees("(") && isFortran_ ? call(name) : node(Kind::Constant, name);
  }

  /// In Fortran, `%` between two names selects a component unless a blank stands beside it.
  [[nodiscard]] bool seesMember(bool isAdjacent) const {
    const std::string_view rest = in_.rest();
    if (isFortran_ && startsWithDottedWord(rest)) return false;
    return in_.sees(".") || in_.sees("->") ||
           (isFortran_ && isAdjacent && rest.size() > 1 && rest[0] == '%' &&
            isNameCharacter(rest[1]) && !isDigit(rest[1]));
  }

  /// A preprocessing number.
  Expr literal() {
    const std::string_view rest = in_.rest();
    const auto goesOn = [&](std::size_t at) {
      if (isFortran_ && startsWithDottedWord(rest.substr(at))) return false;
      const bool isSign = rest[at] == '+' || rest[at] == '-';
      return isSign ? contains(std::string_view(isFortran_ ? "eEdD" : "eEpP"), rest[at - 1])
                    : rest[at] == '.' || isNameCharacter(rest[at]);
    };
    std::size_t length = 1;
    while (length < rest.size() && goesOn(length)) ++length;
    const std::string_view text = rest.substr(0, length);
    if (std::ranges::none_of(text, isDigit) || !in_.accept(text)) in_.expected("a number");
    return node(Kind::Constant, text);
  }

  Expr call(const std::string& function) {
    Expr expr = node(Kind::Call, folded(function));
    expr.intrinsic = intrinsicNamed(isFortran_ ? Language::Fortran : Language::C, expr.text);
    in_.open("(");
    for (bool more = !in_.sees(")"); more; more = in_.accept(","))
      expr.operands.push_back(conditional());
    in_.close(")");
    return expr;
  }

  [[nodiscard]] bool changes(const std::string& name) const {
    for (const Statement& statement : region_.statements) {
      for (const Counter& counter : statement.counters)
        if (folded(counter.name) == name) return true;
      for (const Access& access : statement.accesses) {
        const Array& array = region_.arrays[access.array];
        if (access.writes() && (folded(array.name) == name || liesIn(folded(array.element), name)))
          return true;
      }
    }
    return false;
  }

  Cursor& in_;
  bool isFortran_;
  const Region& region_;
  const std::vector<std::string>& names_;
  int operands_ = 0;
};

} // namespace

Expr readOpaque(Cursor& in, Language language, const Region& region,
                const std::vector<std::string>& names) {
  Expr condition = OpaqueReader(in, language, region, names).enclosed("{", "}");
  if (language == Language::Fortran) giveFortranTypes(condition);
  return condition;
}

} // namespace polyloom
