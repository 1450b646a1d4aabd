#include "symbolic/symbols.hpp"

#include "ir/diagnostic.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"
#include "symbolic/spelling.hpp"

namespace polyloom {
namespace {

using Kind = Symbol::Kind;

constexpr int mostPieces = 32;
constexpr std::int64_t setBudget = 1'000'000;

Conjunction both(Conjunction a, const Conjunction& b) {
  for (const Constraint& constraint : b) addOnce(a, constraint);
  return a;
}

void noteSymbols(const Quasi& value, std::vector<int>& found) {
  for (int v = 0; v < value.affine.size(); ++v)
    if (value.affine.uses(v)) addOnce(found, v);
  for (const Quasi::Floor& floor : value.floors) noteSymbols(floor.numerator, found);
}

Expr intrinsicCall(const std::string& name, Expr a, Expr b) {
  Expr call{.kind = Expr::Kind::Call,
            .type = a.type,
            .intrinsic = intrinsicNamed(Language::Fortran, name),
            .text = name};
  call.operands = {std::move(a), std::move(b)};
  return call;
}

bool isSame(const Symbol& a, const Symbol& b) {
  if (a.kind != b.kind) return false;
  if (a.kind == Kind::Parameter) return a.text == b.text && a.type == b.type;
  return a.kind == Kind::Derived && a.expr == b.expr && a.pieces.size() == b.pieces.size();
}

} // namespace

std::string Vocabulary::intrinsic(const std::string& name) const {
  if (hides(name))
    throw Refusal{offset, "the new code needs the intrinsic function " + shown(name) +
                              ", but that name is taken"};
  return name;
}

Int leastOf(const Type& type) {
  return type.kind == Type::Kind::Signed ? -Int::powerOfTwo(8 * type.bytes - 1) : 0;
}

Int greatestOf(const Type& type) {
  return leastOf(type) + Int::powerOfTwo(8 * type.bytes) - 1;
}

Expr indexExpr(Affine value, Type type) {
  return {.kind = Expr::Kind::Index, .type = std::move(type), .index = std::move(value)};
}

std::vector<int> symbolsIn(const Cases& cases) {
  std::vector<int> found;
  for (const Conjunction& condition : cases)
    for (const Constraint& constraint : condition) noteSymbols(constraint.value, found);
  return found;
}

int Symbols::levelOf(const Polynomial& value) const {
  int level = 0;
  for (const int symbol : value.symbols()) level = std::max(level, table_[symbol].level);
  return level;
}

bool Symbols::anyPart(const Polynomial& value, const std::function<bool(int)>& test) const {
  const std::function<bool(int)> holds = [&](int v) {
    return test(v) || std::ranges::any_of(table_[v].parts, holds);
  };
  return std::ranges::any_of(value.symbols(), holds);
}

int Symbols::add(Symbol symbol) {
  // Texts are computed with, which C++ does not allow for a scoped enumeration.
  if (symbol.type.isInteger() && symbol.type.spelling.starts_with("::") && !symbol.text.empty()) {
    const bool isUnsigned = symbol.type.kind == Type::Kind::Unsigned && symbol.type.bytes == 8;
    symbol.type = isUnsigned ? Type{Type::Kind::Unsigned, 8, "unsigned long"} : wide;
    symbol.text = "((" + symbol.type.spelling + ")" + symbol.text + ")";
    symbol.isPlain = false;
  }
  if (symbol.kind == Kind::Parameter || symbol.kind == Kind::Derived)
    for (int k = 0; k < size(); ++k)
      if (isSame(table_[k], symbol)) return k;
  table_.push_back(std::move(symbol));
  return size() - 1;
}

Polynomial Symbols::computed(std::string name, std::string text,
                             const std::vector<Polynomial>& operands) {
  Symbol symbol{.type = wide, .name = std::move(name), .text = "(" + std::move(text) + ")"};
  for (const Polynomial& operand : operands) append(symbol.parts, operand.symbols());
  return Polynomial::of(add(std::move(symbol)));
}

Polynomial Symbols::pinned(Polynomial value) {
  for (const int symbol : value.symbols())
    table_[symbol].isPinned = table_[symbol].hint.has_value();
  return withPins(std::move(value));
}

Polynomial Symbols::withPins(Polynomial value) const {
  for (const int symbol : value.symbols())
    if (table_[symbol].isPinned)
      value = value.substituted(symbol, Polynomial(*table_[symbol].hint));
  return value;
}

std::optional<Polynomial> Symbols::derived(Expr expr, std::vector<Alternative> pieces) {
  constexpr int mostNodes = 400;
  Symbol symbol{.kind = Kind::Derived, .type = wide, .name = "value"};
  std::erase_if(pieces,
                [this](const Alternative& x) { return polyhedron(x.when).isIntegerEmpty(); });
  if (pieces.size() == 1 && pieces[0].value.isAffine()) return Polynomial(pieces[0].value.affine);
  int nodes = 0;
  forEachExpr(expr, [&](const Expr& part) {
    ++nodes;
    noteSymbols(part.index, symbol.parts);
  });
  if (count(pieces) > mostPieces || nodes > mostNodes) return std::nullopt;
  for (const int part : symbol.parts) symbol.level = std::max(symbol.level, table_[part].level);
  symbol.expr = std::move(expr);
  symbol.pieces = std::move(pieces);
  return Polynomial::of(add(std::move(symbol)));
}

std::optional<Polynomial> Symbols::divided(Op op, const Polynomial& a, const Int& divisor) {
  const std::optional<std::vector<Alternative>> dividends = piecesOf(a);
  if (!dividends) return std::nullopt;
  const bool isRemainder = op == Op::Remainder || op == Op::BitAnd;
  const auto result = [&](const Quasi& x) {
    return isRemainder ? floorMod(x, divisor) : floorDiv(x, divisor);
  };
  std::vector<Alternative> pieces;
  for (const auto& [when, x] : *dividends) {
    if (op == Op::ShiftRight || op == Op::BitAnd) {
      pieces.push_back({when, result(x)});
    } else {
      pieces.push_back({both(when, {{x}}), result(x)});
      pieces.push_back({both(when, {{-x - 1}}), -result(-x)});
    }
  }
  for (Alternative& piece : pieces)
    if (piece.value.size() == 0) piece.value = Affine(piece.value.at({}));
  int bits = 0;
  while (Int::powerOfTwo(bits) < divisor) ++bits;
  // Only Fortran's MODULO floors with any divisor.
  if (op == Op::BitAnd && Int::powerOfTwo(bits) != divisor)
    return derived(intrinsicCall("modulo", expr(a), expr(Polynomial(divisor))), std::move(pieces));
  const Int operand = op == Op::BitAnd ? divisor - 1 : op == Op::ShiftRight ? bits : divisor;
  return derived(binaryExpr(op, wide, expr(a), expr(Polynomial(operand))), std::move(pieces));
}

std::optional<Polynomial> Symbols::wrapped(const Polynomial& a, const Polynomial& modulus,
                                           int turns) {
  std::vector<Alternative> pieces;
  for (int k = 0; k < turns; ++k) {
    const Polynomial rest = a - Int(k) * modulus;
    const std::optional<Cases> above = whereNonNegative(rest);
    const std::optional<Cases> below = whereNonNegative(modulus - rest - 1);
    const std::optional<std::vector<Alternative>> values = piecesOf(rest);
    if (!above || !below || !values) return std::nullopt;
    for (const Conjunction& when : intersection(*above, *below))
      for (const Alternative& piece : *values)
        pieces.push_back({both(when, piece.when), piece.value});
  }
  return derived(binaryExpr(Op::Remainder, wide, expr(a), expr(modulus)), std::move(pieces));
}

std::optional<Polynomial> Symbols::selected(Expr test, const Cases& holds, const Polynomial& a,
                                            const Cases& fails, const Polynomial& b) {
  std::vector<Alternative> pieces;
  for (const auto& [cases, value] : {std::pair(&holds, &a), std::pair(&fails, &b)}) {
    const std::optional<std::vector<Alternative>> values = piecesOf(*value, *cases);
    if (!values) return std::nullopt;
    for (const Conjunction& when : *cases)
      for (const Alternative& piece : *values)
        pieces.push_back({both(when, piece.when), piece.value});
  }
  return derived(
      {.kind = Expr::Kind::Select, .type = wide, .operands = {std::move(test), expr(a), expr(b)}},
      std::move(pieces));
}

std::optional<Polynomial> Symbols::extremum(int side, const Polynomial& a, const Polynomial& b) {
  const Polynomial lead = Int(side) * (a - b);
  if (lead.isConstant()) return lead.constant().sign() > 0 ? a : b;
  const std::optional<Cases> holds = whereNonNegative(lead - 1);
  const std::optional<Cases> fails = whereNonNegative(-lead);
  if (!holds || !fails) return std::nullopt;
  std::optional<Polynomial> result = selected(
      binaryExpr(side > 0 ? Op::Greater : Op::Less, truth, expr(a), expr(b)), *holds, a, *fails, b);
  if (result && result->symbol() && *result != a && *result != b) {
    table_[*result->symbol()].extremum = side;
    table_[*result->symbol()].choices = {a, b};
  }
  return result;
}

Polynomial Symbols::product(const Monomial& factors) {
  std::vector<std::string> names;
  std::vector<Polynomial> operands;
  for (const int factor : Monomial(factors.rbegin(), factors.rend())) {
    names.push_back(table_[factor].name);
    operands.push_back(Polynomial::of(factor));
  }
  return computed(join(names, "_"), Spelling(*this).product(factors), operands);
}

std::optional<Polynomial> Symbols::linearised(const Polynomial& value) {
  Polynomial linear;
  for (const auto& [monomial, coefficient] : value.terms()) {
    Polynomial term;
    term.add(monomial, 1);
    if (term.degree() > 1 && levelOf(term) > 0) {
      const auto isFree = [this](int symbol) { return !table_[symbol].hint; };
      if (std::ranges::count_if(monomial, isFree) > 1) return std::nullopt;
      term = pinned(term);
    }
    if (term.degree() > 1) term = withPins(term);
    if (term.degree() > 1) term = term.content() * product(term.terms().begin()->first);
    linear = linear + coefficient * term;
  }
  return linear;
}

std::optional<std::vector<Alternative>> Symbols::piecesOf(const Polynomial& value,
                                                          const Cases& within) {
  const std::optional<Polynomial> linear = linearised(value);
  if (!linear) return std::nullopt;
  std::vector<Alternative> sums{{{}, Affine(linear->constant())}};
  for (const auto& [monomial, coefficient] : linear->terms()) {
    if (monomial.empty()) continue;
    const Symbol& symbol = table_[monomial[0]];
    if (symbol.kind != Kind::Derived) {
      for (Alternative& sum : sums)
        sum.value.affine.set(monomial[0], sum.value.affine[monomial[0]] + coefficient);
      continue;
    }
    std::vector<Alternative> longer;
    for (const Alternative& sum : sums)
      for (const Alternative& piece : symbol.pieces)
        if (Conjunction when = both(sum.when, piece.when); !intersection({when}, within).empty())
          longer.push_back({std::move(when), sum.value + coefficient * piece.value});
    if (count(longer) > mostPieces) return std::nullopt;
    sums = std::move(longer);
  }
  return sums;
}

Polynomial Symbols::resolved(Polynomial value, const Cases& within) {
  for (const int symbol : value.symbols()) {
    if (table_[symbol].kind != Kind::Derived) continue;
    const std::optional<std::vector<Alternative>> pieces = piecesOf(Polynomial::of(symbol), within);
    if (pieces && pieces->size() == 1 && pieces->front().value.isAffine())
      value = value.substituted(symbol, Polynomial(pieces->front().value.affine));
  }
  return value;
}

// min(a, b) >= 0 is a conjunction, and max(a, b) >= 0 a union, without a test of a against b.
std::optional<Cases> Symbols::whereNonNegative(const Polynomial& value) {
  for (const int symbol : value.symbols()) {
    const Polynomial factor = value.coefficientOf(symbol);
    if (table_[symbol].extremum == 0 || !factor.isConstant()) continue;
    std::optional<Cases> a = whereNonNegative(value.substituted(symbol, table_[symbol].choices[0]));
    if (!a) return a;
    std::optional<Cases> b = whereNonNegative(value.substituted(symbol, table_[symbol].choices[1]));
    if (!b) return b;
    if (factor.constant().sign() == table_[symbol].extremum)
      append(*a, std::move(*b));
    else
      a = intersection(*a, *b);
    const bool isLong =
        std::ranges::any_of(*a, [](const auto& x) { return count(x) > mostPieces; });
    return count(*a) > mostPieces || isLong ? std::nullopt : a;
  }
  const std::optional<std::vector<Alternative>> pieces = piecesOf(value);
  if (!pieces) return std::nullopt;
  Cases cases;
  for (const Alternative& piece : *pieces) {
    if (!piece.value.isConstant())
      cases.push_back(both(piece.when, {{piece.value}}));
    else if (piece.value.affine.constant().sign() >= 0)
      cases.push_back(piece.when);
  }
  return cases;
}

std::optional<Cases> Symbols::whereZero(const Polynomial& value) {
  const std::optional<std::vector<Alternative>> pieces = piecesOf(value);
  if (!pieces) return std::nullopt;
  Cases cases;
  for (const Alternative& piece : *pieces) cases.push_back(both(piece.when, {{piece.value, true}}));
  return cases;
}

bool Symbols::provesNonNegative(const Polynomial& value, const Cases& within) {
  if (value.degree() > 1) return false;
  const std::optional<Cases> negative = whereNonNegative(-value - 1);
  return negative && intersection(*negative, within).empty();
}

std::optional<Int> Symbols::leastOver(const Polynomial& value, const Cases& domain) {
  const std::optional<std::vector<Alternative>> pieces = piecesOf(value, domain);
  if (!pieces) return std::nullopt;
  std::optional<Int> least;
  for (const Alternative& piece : *pieces)
    for (const Conjunction& part : intersection({piece.when}, domain)) {
      const Polyhedron points = polyhedron(part);
      const std::optional<Int> bound = points.lowerBound(piece.value);
      if (!bound) return std::nullopt;
      least = std::min(least.value_or(*bound), *bound);
    }
  return least;
}

Polyhedron Symbols::polyhedron(const Conjunction& condition) const {
  Polyhedron result(size());
  result.add(condition);
  for (const int v : symbolsIn({condition}))
    if (table_[v].kind == Kind::Parameter && table_[v].type.kind == Type::Kind::Unsigned)
      result.addInequality(Affine::variable(v));
  return result;
}

Cases Symbols::intersection(const Cases& a, const Cases& b) const {
  Cases result;
  for (const Conjunction& x : a)
    for (const Conjunction& y : b)
      if (Conjunction z = both(x, y); z.empty() || !polyhedron(z).isIntegerEmpty())
        addOnce(result, z);
  return result;
}

std::vector<Quasi> Symbols::renumbering(const std::vector<int>& dimensions) const {
  std::vector<Quasi> values(size());
  for (int v = 0; v < size(); ++v)
    if (table_[v].isPinned) values[v] = Affine(*table_[v].hint);
  for (int k = 0; k < count(dimensions); ++k) values[dimensions[k]] = Affine::variable(k);
  return values;
}

Set Symbols::toSet(const Cases& cases, const std::vector<int>& dimensions) const {
  Set set(count(dimensions));
  for (const Conjunction& condition : cases) {
    Polyhedron piece(count(dimensions));
    std::vector<Quasi> values = renumbering(dimensions);
    for (const int v : symbolsIn({condition}))
      if (!table_[v].isPinned && !contains(dimensions, v))
        values[v] = Affine::variable(piece.addLocal());
    for (const Constraint& constraint : condition)
      piece.add({{constraint.value.composed(values), constraint.isEquality}});
    set.add(std::move(piece));
  }
  return set;
}

std::optional<Cases> Symbols::onParameters(const Cases& cases) const {
  std::vector<int> parameters = symbolsIn(cases);
  std::erase_if(parameters, [this](int v) { return table_[v].kind != Kind::Parameter; });
  const Set projection = toSet(cases, parameters).coalesced();
  Cases result;
  for (const Polyhedron& piece : projection.pieces()) {
    const Polyhedron shadow = piece.shadow();
    Budget budget(setBudget);
    if (piece.locals() > 0 && !Set(shadow).isSubsetOf(piece, budget)) return std::nullopt;
    Conjunction& condition = result.emplace_back();
    for (const Affine& row : shadow.system().equalities)
      condition.push_back({row.renumbered(parameters), true});
    for (const Affine& row : shadow.system().inequalities)
      condition.push_back({row.renumbered(parameters)});
  }
  return result;
}

bool Symbols::isSubset(const Cases& a, const Cases& b) const {
  if (a == b || b == always()) return true;
  std::vector<int> dimensions = symbolsIn(a);
  for (const int v : symbolsIn(b)) addOnce(dimensions, v);
  Budget budget(setBudget);
  return toSet(a, dimensions).isSubsetOf(toSet(b, dimensions), budget);
}

Expr Symbols::expr(const Polynomial& value, const Unknowns& unknowns) const {
  const auto factorExpr = [&](int v) {
    const Symbol& symbol = table_[v];
    const char* const extremum = symbol.extremum > 0 ? "max" : "min";
    if (symbol.extremum != 0 && vocabulary.language == Language::Fortran &&
        !vocabulary.hides(extremum))
      return intrinsicCall(extremum, symbol.expr.operands[1], symbol.expr.operands[2]);
    if (symbol.kind == Kind::Derived) return symbol.expr;
    if (symbol.kind != Kind::Unknown) return indexExpr(Affine::variable(v), wide);
    const Expr& data = unknowns.at(v);
    if (data.type == wide) return data;
    Expr widened = castExpr(wide, data);
    // Fortran's printer widens a subscript itself where that matters.
    if (vocabulary.language == Language::Fortran) widened.op = Op::None;
    return widened;
  };
  Affine affine(value.constant());
  std::vector<std::pair<Int, Expr>> others;
  for (const auto& [monomial, coefficient] : value.terms()) {
    if (monomial.empty()) continue;
    Expr term = factorExpr(monomial[0]);
    if (monomial.size() == 1 && term.kind == Expr::Kind::Index) {
      affine += coefficient * term.index;
      continue;
    }
    for (int k = 1; k < count(monomial); ++k)
      term = binaryExpr(Op::Multiply, wide, factorExpr(monomial[k]), term);
    others.emplace_back(coefficient, std::move(term));
  }
  Expr sum = indexExpr(affine, wide);
  for (auto& [coefficient, term] : others) {
    if (!coefficient.isUnit())
      term = binaryExpr(Op::Multiply, wide, indexExpr(Affine(abs(coefficient)), wide), term);
    const bool isFirst = sum.kind == Expr::Kind::Index && sum.index.isZero();
    const bool isAdded = coefficient.sign() > 0;
    sum = isFirst && isAdded
              ? term
              : binaryExpr(isAdded ? Op::Add : Op::Subtract, wide, std::move(sum), term);
  }
  return sum;
}

} // namespace polyloom
