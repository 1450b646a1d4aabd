#include "fortran/phrases.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

struct Operator {
  std::string_view spelling;
  Op op;
  int strength;
};

constexpr int negationStrength = 4;
constexpr int relationStrength = 5;
constexpr int sumStrength = 7;
constexpr int powerStrength = 9;

/// Longer ones first.
constexpr Operator operators[] = {{"**", Op::Power, 9},       {"//", Op::None, 6},
                                  {"==", Op::Equal, 5},       {"/=", Op::NotEqual, 5},
                                  {"<=", Op::LessEqual, 5},   {">=", Op::GreaterEqual, 5},
                                  {"<", Op::Less, 5},         {">", Op::Greater, 5},
                                  {"*", Op::Multiply, 8},     {"/", Op::Divide, 8},
                                  {"+", Op::Add, 7},          {"-", Op::Subtract, 7},
                                  {".eq.", Op::Equal, 5},     {".ne.", Op::NotEqual, 5},
                                  {".le.", Op::LessEqual, 5}, {".ge.", Op::GreaterEqual, 5},
                                  {".lt.", Op::Less, 5},      {".gt.", Op::Greater, 5},
                                  {".and.", Op::And, 3},      {".or.", Op::Or, 2},
                                  {".eqv.", Op::Equal, 1},    {".neqv.", Op::NotEqual, 1},
                                  {".xor.", Op::NotEqual, 1}};

bool isLetter(char c) {
  return c >= 'a' && c <= 'z';
}

bool isNamePart(char c) {
  return isLetter(c) || isDigit(c) || c == '_' || c == '$';
}

/// The length of the `.word.` that starts `text`, or 0.
int dottedLength(std::string_view text) {
  if (!text.starts_with('.')) return 0;
  const auto* const end = std::find_if_not(text.begin() + 1, text.end(), isLetter);
  const int length = static_cast<int>(end - text.begin());
  return length > 1 && end != text.end() && *end == '.' ? length + 1 : 0;
}

} // namespace

std::string operatorName(std::string_view spelling) {
  const auto* const own = std::ranges::find(operators, spelling, &Operator::spelling);
  if (own != std::end(operators) && own->strength == relationStrength)
    spelling = std::ranges::find(operators, own->op, &Operator::op)->spelling;
  return "operator(" + std::string(spelling) + ")";
}

std::string Phrases::genericName() {
  std::string word = name();
  const std::string_view list = rest();
  if (!skipList()) return word;
  const std::string_view inside = list.substr(1, std::max(count(list) - count(rest()) - 2, 0));
  return word == "operator" ? operatorName(inside) : word + "(" + std::string(inside) + ")";
}

char Phrases::peek(int ahead) const {
  return at_ + ahead < count(line_->text) ? line_->text[at_ + ahead] : '\0';
}

/// Whether the next character passes `test`, and belongs to the same token.
bool Phrases::goesOn(bool (*test)(char)) const {
  return test(peek()) && (at_ >= count(line_->followsBlank) || !line_->followsBlank[at_]);
}

bool Phrases::seesName() const {
  return isLetter(peek());
}

/// Where `word` next stands outside the lists that open from `from` on, or the end.
int Phrases::nextOutside(int from, std::string_view word) const {
  const std::string_view text = line_->text;
  int depth = 0;
  for (; from < count(text); ++from) {
    if (depth == 0 && text.substr(from).starts_with(word)) break;
    if (text[from] == '(' || text[from] == '[') ++depth;
    if (text[from] == ')' || text[from] == ']') --depth;
  }
  return from;
}

bool Phrases::holds(std::string_view word) const {
  return nextOutside(at_, word) < count(line_->text);
}

bool Phrases::seesAssignment() const {
  Phrases ahead = *this;
  do {
    if (!ahead.seesName()) return false;
    ahead.name();
    while (ahead.skipList()) {
    }
  } while (ahead.accept("%"));
  return ahead.sees("=") && !ahead.holds(",");
}

bool Phrases::accept(std::string_view word) {
  if (!sees(word)) return false;
  at_ += count(word);
  return true;
}

std::string_view Phrases::acceptAny(std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words)
    if (accept(word)) return word;
  return {};
}

void Phrases::expect(std::string_view word) {
  if (!accept(word)) expected(shown(word));
}

void Phrases::expectEnd() const {
  if (!atEnd()) expected("the end of the statement");
}

void Phrases::expected(const std::string& what) const {
  throw Fault{offset(),
              "expected " + what +
                  (atEnd() ? " before the statement ends" : ", but found " + shown(rest()))};
}

std::string Phrases::name() {
  if (!seesName()) expected("a name");
  const int from = at_++;
  while (goesOn(isNamePart)) ++at_;
  return line_->text.substr(from, at_ - from);
}

/// A name and `mark`, unless that starts a longer token.
std::string Phrases::nameBefore(char mark) {
  if (!seesName()) return "";
  const int from = at_;
  std::string word = name();
  const bool isFound = peek() == mark && peek(1) != mark && peek(1) != '>';
  at_ = isFound ? at_ + 1 : from;
  return isFound ? word : "";
}

int Phrases::number() {
  constexpr int largest = 100'000'000;
  int value = 0;
  for (; isDigit(peek()); ++at_) value = std::min(10 * value + (peek() - '0'), largest);
  return value;
}

bool Phrases::skipList() {
  if (peek() != '(' && peek() != '[') return false;
  at_ = std::min(nextOutside(at_ + 1, peek() == '(' ? ")" : "]") + 1, count(line_->text));
  return true;
}

void Phrases::skipItem() {
  at_ = nextOutside(at_, ",");
}

Term Phrases::spelt(Term::Kind kind, int from) const {
  Term term{kind, line_->text.substr(from, at_ - from), line_->offsetOf(from)};
  term.spelt = line_->spelt.substr(from, at_ - from);
  return term;
}

Term Phrases::expression() {
  return binary(0);
}

// As in gfortran, a sign may follow another operator: `a * -b` and `a ** -b`.
Term Phrases::binary(int least) {
  if (++depth_ > ir::deepestSyntax)
    throw Refusal{offset(), "this statement is nested too deeply", Reason::TooLarge};
  const int start = offset();
  Term left;
  const auto prefix = [&](Op op, std::string_view sign, int strength) {
    std::vector<Term> operands(1);
    operands[0] = binary(std::max(least, strength));
    left = operationOf(op, sign, op == Op::Not, start, std::move(operands));
  };
  if (const std::string_view sign = acceptAny({"-", "+"}); !sign.empty())
    prefix(operatorSpelt(sign, 1), sign, sumStrength + 1);
  else if (accept(".not."))
    prefix(Op::Not, ".not.", negationStrength);
  else
    left = primary();
  while (!sees("/)")) {
    const auto* op =
        std::ranges::find_if(operators, [this](const Operator& x) { return sees(x.spelling); });
    // An operator of the user's binds most weakly.
    const Operator defined{rest().substr(0, dottedLength(rest())), Op::None, 0};
    if (op == std::end(operators)) op = &defined;
    if (op->spelling.empty() || op->strength < least) break;
    const int place = offset();
    accept(op->spelling);
    std::vector<Term> operands(2);
    operands[0] = std::move(left);
    operands[1] = binary(op->strength + static_cast<int>(op->strength != powerStrength));
    left = operationOf(op->op, op->spelling, op->strength < relationStrength, place,
                       std::move(operands));
  }
  --depth_;
  return left;
}

Term Phrases::primary() {
  const int from = at_;
  const int start = offset();
  if (sees("(/") || sees("[")) return constructor();
  if (sees("(")) return parenthesised();
  if (sees("''") || (seesName() && peek(1) == '\'')) {
    accept(std::string(1, peek()));
    while (accept("'")) {
    }
    return termOf(Term::Kind::Other, "a constant in quotes", start);
  }
  if (seesName()) return designator();
  if (!acceptAny({".true.", ".false."}).empty()) {
    if (accept("_")) seesName() ? static_cast<void>(name()) : static_cast<void>(number());
    return spelt(Term::Kind::Literal, from);
  }
  if (const std::string_view defined = rest().substr(0, dottedLength(rest())); !defined.empty()) {
    accept(defined);
    return operationOf(Op::None, defined, false, start, {binary(powerStrength + 1)});
  }
  if (!isDigit(peek()) && (peek() != '.' || !isDigit(peek(1)))) expected("an expression");
  return literal();
}

Term Phrases::constructor() {
  const int start = offset();
  const std::string_view closing = acceptAny({"(/", "["}) == "[" ? "]" : "/)";
  std::vector<Term> items;
  try {
    do items.push_back(expression());
    while (accept(","));
    expect(closing);
  } catch (const Refusal&) {
    throw Refusal{start, "an array constructor that is not a plain list of values"};
  }
  return termOf(Term::Kind::Constructor, "", start, std::move(items));
}

Term Phrases::literal() {
  const int from = at_;
  const auto digits = [this] {
    while (goesOn(isDigit)) ++at_;
  };
  if (peek() != '.') ++at_;
  digits();
  if (dottedLength(rest()) == 0 && accept(".")) digits();
  const int sign = static_cast<int>(peek(1) == '+' || peek(1) == '-');
  if (contains(std::string_view("edq"), peek()) && isDigit(peek(1 + sign))) {
    at_ += 2 + sign;
    digits();
  }
  if (accept("_"))
    while (goesOn(isNamePart)) ++at_;
  if (goesOn([](char c) { return c == 'h'; })) throw Refusal{offset(), "a Hollerith constant"};
  Term term = spelt(Term::Kind::Literal, from);
  for (const MacroUse& use : line_->macros)
    if (use.at == from && use.expansion == term.spelt &&
        std::ranges::all_of(use.call, isNameCharacter)) {
      term.spelt = use.call;
      term.isMacro = true;
    }
  return term;
}

/// An expression in parentheses, or a complex constant: a Literal whose operands are its parts.
Term Phrases::parenthesised() {
  const int start = offset();
  expect("(");
  std::vector<Term> operands(1);
  operands[0] = expression();
  if (accept(",")) operands.push_back(expression());
  expect(")");
  if (operands.size() == 1)
    return operationOf(Op::Parentheses, "", false, start, std::move(operands));
  Term term = termOf(Term::Kind::Literal, "complex", start, std::move(operands));
  term.spelt = "(" + textOf(term[0]) + ", " + textOf(term[1]) + ")";
  return term;
}

Term Phrases::designator() {
  const int start = offset();
  std::vector<Term> parts;
  do {
    const int from = at_;
    name();
    const Term word = spelt(Term::Kind::Part, from);
    const bool hasList = sees("(");
    parts.push_back(
        termOf(word.kind, word.text, word.offset, hasList ? list() : std::vector<Term>()));
    parts.back().spelt = word.spelt;
    parts.back().hasList = hasList;
    if (sees("(")) throw Refusal{offset(), "a substring"};
    if (sees("[")) throw Refusal{offset(), "a coarray"};
  } while (accept("%"));
  return termOf(Term::Kind::Designator, "", start, std::move(parts));
}

std::vector<Term> Phrases::list() {
  std::vector<Term> items;
  expect("(");
  if (accept(")")) return items;
  do {
    std::string word = keyword();
    items.push_back(item());
    items.back().keyword = std::move(word);
  } while (accept(","));
  expect(")");
  return items;
}

Term Phrases::item() {
  const int start = offset();
  const auto bound = [this] {
    if (accept("*")) return termOf(Term::Kind::Other, "'*'", offset());
    return sees(":") || sees(",") || sees(")") ? Term() : expression();
  };
  std::vector<Term> parts(3);
  parts[0] = bound();
  if (!accept(":")) {
    if (parts[0].is(Term::Kind::Missing)) expected("an expression");
    return std::move(parts[0]);
  }
  parts[1] = bound();
  if (accept(":")) parts[2] = expression();
  return termOf(Term::Kind::Range, "", start, std::move(parts));
}

} // namespace polyloom::fortran
