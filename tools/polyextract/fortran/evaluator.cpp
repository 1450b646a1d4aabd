#include "fortran/evaluator.hpp"

#include "fortran/intrinsics.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// Whether the array's bounds in this dimension start at 1 in every call.
bool startsAtOne(const Entity& array, int dimension) {
  const Term& bounds = array.bounds[dimension];
  if (array.isAllocatable || array.isPointer) return false;
  return !bounds.is(Term::Kind::Range) || bounds[0].is(Term::Kind::Missing) ||
         (bounds[0].is(Term::Kind::Literal, "1") && !bounds[0].isMacro);
}

std::string stemOf(const Term& designator) {
  std::vector<std::string> names;
  names.reserve(designator.operands.size());
  for (const Term& part : designator.operands) names.push_back(part.text);
  return join(names, "_");
}

} // namespace

std::optional<Polynomial> Evaluator::value(const Term& term) {
  constexpr int highestDegree = 6;
  constexpr int mostTerms = 64;
  budget_.spend(1);
  if (!term.type.isInteger() || term.rank > 0) return std::nullopt;
  std::optional<Polynomial> result = compute(term);
  if (result && term.is(Term::Kind::Binary) && !assumeNoOverflow(*result, term.type))
    return std::nullopt;
  if (result && (result->degree() > highestDegree || count(result->terms()) > mostTerms))
    result.reset();
  return result ? result : invariant(term);
}

// Under `-fwrapv` a polynomial is the term's value only while it fits the type.
bool Evaluator::assumeNoOverflow(const Polynomial& value, const Type& type) {
  if (!excerpt.scope().library->dialect.definesOverflow) return true;
  if (type.bytes == 8) return value.largestCoefficient() < Int::powerOfTwo(32);
  const Int limit = Int::powerOfTwo(8 * type.bytes - 1);
  return assumptions.assume({{value + limit}, {-value + limit - 1}}, state.domain);
}

std::optional<Polynomial> Evaluator::bound(const Term& term) {
  std::optional<Polynomial> result = value(term);
  if (result) return result;
  std::swap(excerpt.written, changed_);
  result = value(term);
  std::swap(excerpt.written, changed_);
  hasSavedBounds = hasSavedBounds || result;
  return result;
}

std::optional<Polynomial> Evaluator::compute(const Term& term) {
  switch (term.kind) {
  case Term::Kind::Literal: {
    const std::optional<Int> number = Int::parse(term.text.substr(0, term.text.find('_')));
    if (!number) return std::nullopt;
    return term.isMacro ? named(term.spelt, "(" + term.spelt + ")", term.type, number)
                        : Polynomial(*number);
  }
  case Term::Kind::Designator: {
    const auto bound = state.bindings.find(scalarOf(term));
    return bound == state.bindings.end() ? std::nullopt : std::optional(bound->second);
  }
  case Term::Kind::Unary: {
    const std::optional<Polynomial> operand = value(term[0]);
    return operand && term.text == "-" ? -*operand : operand;
  }
  case Term::Kind::Binary: return binary(term);
  case Term::Kind::Call: return called(term);
  case Term::Kind::Inquiry: return inquired(term);
  default: return std::nullopt;
  }
}

/// A small constant is a distance between iterations, which a schedule can use only as a number.
Polynomial Evaluator::named(const std::string& name, const std::string& text, const Type& type,
                            const std::optional<Int>& hint) {
  constexpr int smallOffset = 8;
  const bool isMacro = text == "(" + name + ")";
  const std::string& spelt =
      isMacro ? text : spellings_.try_emplace(lowerCase(text), text).first->second;
  const Polynomial symbol = Polynomial::of(symbols.add({.type = type,
                                                        .name = name,
                                                        .text = spelt,
                                                        .isPlain = lowerCase(text) == name,
                                                        .hint = hint}));
  return hint && abs(*hint) <= smallOffset ? symbols.pinned(symbol) : symbol;
}

std::optional<Polynomial> Evaluator::binary(const Term& term) {
  const std::optional<Polynomial> a = value(term[0]);
  const std::optional<Polynomial> b = a ? value(term[1]) : std::nullopt;
  if (!b) return std::nullopt;
  if (term.text == "+") return *a + *b;
  if (term.text == "-") return *a - *b;
  if (term.text == "*") return *a * *b;
  if (term.text == "/") return quotient("/", *a, *b);
  if (b->isConstant() && b->constant() == 2) return *a * *a;
  return std::nullopt;
}

/// `op` is `/`, `mod` or `modulo`.
std::optional<Polynomial> Evaluator::quotient(const std::string& op, const Polynomial& a,
                                              const Polynomial& b) {
  const bool isInvariant = symbols.levelOf(a) == 0 && symbols.levelOf(b) == 0;
  const Polynomial divisor = isInvariant || symbols.levelOf(b) > 0 ? b : symbols.pinned(b);
  if (divisor.isZero()) return std::nullopt;
  if (divisor.isConstant() && (op != "modulo" || divisor.constant() > 0)) {
    const std::optional<Polynomial> result = symbols.divided(op == "/"     ? op
                                                             : op == "mod" ? "%"
                                                                           : "&",
                                                             a, abs(divisor.constant()));
    return result && op == "/" ? Int(divisor.constant().sign()) * *result : result;
  }
  if (isInvariant) {
    if (!b.isConstant()) addOnce(preconditions, textOf(b) + " /= 0");
    const std::string text =
        op == "/" ? "((" + wideText(a) + ")/(" + textOf(b) + "))"
                  : excerpt.intrinsic(op) + "(" + wideText(a) + ", " + wideText(b) + ")";
    return named(op == "/" ? "quotient" : "remainder", text, wideInteger(), std::nullopt);
  }
  // A periodic boundary.
  for (const int turns : {1, 2, 3})
    if (op != "/" && symbols.provesNonNegative(a, state.domain) &&
        symbols.provesNonNegative(Int(turns) * b - a - 1, state.domain))
      return symbols.wrapped(a, b, turns);
  return std::nullopt;
}

std::optional<Polynomial> Evaluator::called(const Term& term) {
  const std::string& name = term.text;
  std::optional<Polynomial> result = value(term[0]);
  if (!result) return result;
  if (name == "int") return term.type.bytes >= term[0].type.bytes ? result : std::nullopt;
  if (name == "abs" || name == "iabs") return symbols.extremum(1, *result, -*result);
  const bool isExtremum = name == "max" || name == "min" || name == "max0" || name == "min0";
  if (!isExtremum && name != "mod" && name != "modulo") return std::nullopt;
  for (int k = 1; k < count(term.operands) && result; ++k) {
    const std::optional<Polynomial> next = value(term[k]);
    if (!next) return next;
    result = isExtremum ? symbols.extremum(name[1] == 'a' ? 1 : -1, *result, *next)
                        : quotient(name, *result, *next);
  }
  return result;
}

std::optional<Polynomial> Evaluator::inquired(const Term& term) {
  const Term& array = term[0];
  const int dimension = std::stoi(term[1].text) - 1;
  std::string name = term.text;
  if (startsAtOne(*array.operands.back().entity, dimension)) {
    if (name == "lbound") return Polynomial(Int(1));
    name = excerpt.hides("size") ? "ubound" : "size";
  }
  if (!excerpt.isInvariant(term) || !makeSafeToRead(array)) return std::nullopt;
  return named(stemOf(array) + "_" + name + term[1].text,
               excerpt.intrinsic(name) + "(" + fortran::textOf(array) + ", " + term[1].text +
                   ", 8)",
               wideInteger(), std::nullopt);
}

std::optional<Polynomial> Evaluator::invariant(const Term& term) {
  if (term.is(Term::Kind::Inquiry) || !excerpt.isInvariant(term) || !makeSafe(term))
    return std::nullopt;
  const std::string text = fortran::textOf(term);
  if (!term.is(Term::Kind::Designator))
    return named("extent", "(" + text + ")", term.type, std::nullopt);
  const Entity* scalar = scalarOf(term);
  const bool isConstant = scalar != nullptr && scalar->role == Entity::Role::Constant;
  return named(stemOf(term), text, term.type,
               isConstant ? constantValue(scalar->value, *scalar->scope) : std::nullopt);
}

bool Evaluator::isAtStart() const {
  return state.isSure && state.counters.empty() && state.domain == always();
}

/// Whether the invariant `term` can be evaluated even where the original code would not do so.
bool Evaluator::makeSafe(const Term& term) {
  if (term.is(Term::Kind::Designator)) return makeSafeToRead(term);
  if (term.is(Term::Kind::Inquiry)) return makeSafeToRead(term[0]);
  const bool divides = term.text == "/" || term.text == "mod" || term.text == "modulo";
  const bool mayTrap = divides ? !term[1].is(Term::Kind::Literal)
                               : term.is(Term::Kind::Call) && (!term[0].type.isInteger() ||
                                                               !isElementalIntrinsic(term.text));
  return (!mayTrap || isAtStart()) &&
         std::ranges::all_of(term.operands, [this](const Term& x) { return makeSafe(x); });
}

bool Evaluator::makeSafeToRead(const Term& designator) {
  Term prefix = termOf(Term::Kind::Designator, "", designator.offset);
  bool isSubscripted = false;
  std::vector<std::string> tests;
  for (const Term& part : designator.operands) {
    const Entity& entity = *part.entity;
    if (!isAtStart() && (isSubscripted ? entity.isPointer || entity.isAllocatable
                                       : part.hasList && entity.isAssumedSize()))
      return false;
    Term& whole = prefix.operands.emplace_back(part);
    whole.hasList = false;
    for (int d = 0; d < count(part.operands); ++d) {
      if (!makeSafe(part[d])) return false;
      const std::string place = "(" + fortran::textOf(prefix) + ", " + std::to_string(d + 1) + ")";
      const std::string subscript = fortran::textOf(part[d]);
      if (!isAtStart())
        tests.push_back(excerpt.intrinsic("lbound") + place + " <= " + subscript + " .and. " +
                        subscript + " <= " + excerpt.intrinsic("ubound") + place);
    }
    whole.hasList = part.hasList;
    isSubscripted = isSubscripted || part.hasList;
  }
  for (const std::string& test : tests) addOnce(preconditions, test);
  return true;
}

std::optional<Affine> Evaluator::affine(const Polynomial& value, const Cases& domain) {
  const std::optional<std::vector<Alternative>> pieces = symbols.piecesOf(value, domain);
  if (!pieces || count(*pieces) != 1 || !pieces->front().value.isAffine()) return std::nullopt;
  return pieces->front().value.affine;
}

Condition Evaluator::condition(const Term& term) {
  if (term.is(Term::Kind::Unary))
    return term.text == "!" ? negation(condition(term[0])) : condition(term[0]);
  if (!term.is(Term::Kind::Binary)) return {};
  if (term.text == "&&" || term.text == "||") {
    const bool wasSure = std::exchange(state.isSure, false);
    Condition left = condition(term[0]);
    Condition right = condition(term[1]);
    state.isSure = wasSure;
    return combined(symbols, term.text, std::move(left), std::move(right));
  }
  const std::optional<Polynomial> a = value(term[0]);
  const std::optional<Polynomial> b = a ? value(term[1]) : std::nullopt;
  return b ? compared(symbols, term.text, *a, *b) : Condition();
}

Condition Evaluator::invariantCondition(const Term& term) {
  if (!excerpt.isInvariant(term) || excerpt.hides("merge") || !makeSafe(term)) return {};
  const Polynomial holds = named("holds", "merge(1, 0, " + fortran::textOf(term) + ")",
                                 defaultType(Type::Kind::Signed), std::nullopt);
  return compared(symbols, ">", holds, {});
}

void Evaluator::forget(const Node& node) {
  for (const Path& path : writtenIn(node)) {
    changed_.insert(path);
    state.bindings.erase(path[0]);
    state.copies.erase(path[0]);
  }
}

std::string Evaluator::textOf(int symbol) const {
  const Symbol& own = symbols[symbol];
  if (own.kind == Symbol::Kind::Derived) return textOf(own.expr);
  if (own.parts.empty()) return own.text;
  // The table of symbols made it, for a product.
  Polynomial product(Int(1));
  for (const int part : own.parts) product = product * Polynomial::of(part);
  return "(" + textOf(product) + ")";
}

std::string Evaluator::textOf(const Expr& expr) const {
  if (expr.kind == Expr::Kind::Index) return "(" + wideText(Polynomial(expr.index)) + ")";
  const std::string a = textOf(expr.operands[0]);
  const std::string b = textOf(expr.operands[1]);
  if (expr.kind == Expr::Kind::Select)
    return excerpt.intrinsic("merge") + "(" + b + ", " + textOf(expr.operands[2]) + ", " + a + ")";
  if (expr.op == Op::Remainder) return excerpt.intrinsic("mod") + "(" + a + ", " + b + ")";
  if (expr.op == Op::BitAnd) return excerpt.intrinsic("modulo") + "(" + a + ", " + b + " + 1)";
  return "(" + a + " " + spellingOf(expr.op) + " " + b + ")";
}

/// The first term has 64 bits, and so has each product.
std::string Evaluator::wideText(const Polynomial& value) const {
  std::string text;
  const Int constant = value.constant();
  if (constant != 0 || value.isZero()) text = constant.str() + "_8";
  for (const auto& [monomial, coefficient] : value.terms()) {
    if (monomial.empty()) continue;
    const bool isWide =
        symbols[monomial[0]].type.bytes == 8 || (monomial.size() == 1 && !text.empty());
    std::vector<std::string> factors;
    if (!coefficient.isUnit() || !isWide) factors.push_back(abs(coefficient).str() + "_8");
    for (const int symbol : monomial) factors.push_back(textOf(symbol));
    if (coefficient.sign() < 0)
      text += text.empty() ? "-" : " - ";
    else if (!text.empty())
      text += " + ";
    text += join(factors, "*");
  }
  return text;
}

std::string Evaluator::textOf(const Polynomial& value) const {
  constexpr int modest = 1'000'000;
  if (value.isConstant() && abs(value.constant()) < modest) return value.constant().str();
  return value.symbol() ? textOf(*value.symbol()) : wideText(value);
}

std::string Evaluator::comparison(const Polynomial& value) const {
  Polynomial left;
  for (const auto& [monomial, coefficient] : value.terms())
    if (!monomial.empty() && coefficient.sign() > 0) left.add(monomial, coefficient);
  if (left.isZero())
    return textOf(Polynomial(value.constant()) - value) +
           " <= " + textOf(Polynomial(value.constant()));
  return textOf(left) + " >= " + textOf(left - value);
}

} // namespace polyloom::fortran
