#include "extract/arguments.hpp"
#include "extract/horizon.hpp"
#include "extract/rules.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

constexpr int mostTerms = 64;
constexpr int highestDegree = 8;
constexpr int mostNeeds = 32;

std::optional<Value> arithmetic(Op op, const std::optional<Value>& a,
                                const std::optional<Value>& b) {
  if (!a || !b) return std::nullopt;
  const Polynomial& x = a->polynomial;
  const Polynomial& y = b->polynomial;
  if (op == Op::Multiply) return withNeeds(x * y, *a, *b);
  return withNeeds(op == Op::Add ? x + y : x - y, *a, *b);
}

Value number(const Int& value) {
  return {Polynomial(value)};
}

bool isPowerOfTwo(const Int& value) {
  return value.sign() > 0 && floorMod(Int::powerOfTwo(62), value).isZero();
}

} // namespace

std::optional<Value> withNeeds(std::optional<Polynomial> result, Value a, const Value& b) {
  if (!result) return std::nullopt;
  a.polynomial = std::move(*result);
  for (const Need& need : b.needs)
    if (std::ranges::none_of(a.needs, [&need](const Need& known) {
          return known.value == need.value && known.when == need.when;
        }))
      a.needs.push_back(need);
  const Polynomial& value = a.polynomial;
  if (count(value.terms()) > mostTerms || value.degree() > highestDegree ||
      value.largestCoefficient() > Int::powerOfTwo(64) || count(a.needs) > mostNeeds)
    return std::nullopt;
  return a;
}

Op operatorOf(const Tree& node) {
  if (node.intrinsic == Intrinsic::Remainder) return Op::Remainder;
  if (node.intrinsic == Intrinsic::BitAnd) return Op::BitAnd;
  return node.is(Kind::Binary) ? node.op : Op::None;
}

Evaluator::Evaluator(Excerpt& excerpt)
    : excerpt(excerpt),
      symbols({excerpt.build.language,
               [&excerpt](const std::string& name) { return excerpt.site.hides(name); },
               excerpt.middle()}) {}

// The guard keeps 64-bit values far from their limits, so only their sign is in doubt.
Value Evaluator::confined(Value value, const Type& type) {
  const Polynomial& x = value.polynomial;
  if (x.isConstant()) {
    const Int least = leastOf(type);
    value.polynomial =
        Polynomial(floorMod(x.constant() - least, Int::powerOfTwo(8 * type.bytes)) + least);
    return value;
  }
  const bool isHuge = x.largestCoefficient() > Int::powerOfTwo(60);
  if (type.bytes < 8 || type.kind == Type::Kind::Unsigned)
    value.needs.push_back({x - leastOf(type)});
  if (type.bytes < 8 || isHuge) value.needs.push_back({-x + greatestOf(type)});
  return value;
}

std::optional<Value> Evaluator::value(const Tree& node) {
  if (!node.type.isInteger()) return std::nullopt;
  budget_.spend(1 + symbols.size() / 256);
  std::optional<Value> result = compute(node);
  if (!result && callDepth_ == 0) result = invariant(node);
  if (!result && leniency_ == Leniency::Data) return Value{Polynomial::of(unknown(node))};
  return result;
}

std::optional<Value> Evaluator::exact(const Tree& node) {
  std::optional<Value> result = value(node);
  if (!result) return result;
  const Type& type = node.type.number;
  const std::optional<int> symbol = result->polynomial.symbol();
  const bool cannotWrap = type.kind == Type::Kind::Signed && !excerpt.dialect.definesOverflow;
  if (cannotWrap || (symbol && symbols[*symbol].type == type)) return result;
  return confined(std::move(*result), type);
}

std::optional<Value> Evaluator::strictly(const Tree& node) {
  const Leniency before = std::exchange(leniency_, Leniency::None);
  std::optional<Value> result = exact(node);
  leniency_ = before;
  return result;
}

std::optional<Polynomial> Evaluator::assumed(const Tree& node) {
  const std::optional<Value> result = exact(node);
  if (!result || !assumptions.assume(result->needs, state.domain)) return std::nullopt;
  return result->polynomial;
}

bool Evaluator::assumeNonNegative(const Tree& node) {
  const std::optional<Polynomial> value = assumed(node);
  return value && assumptions.assume({{*value}}, state.domain);
}

std::optional<Value> Evaluator::compute(const Tree& node) {
  if (node.is(Kind::Variable)) return variable(node);
  if (node.isPlace()) return loaded(node);
  if (node.isInquiry()) return inquired(node);
  switch (node.kind) {
  case Kind::Literal: return node.value ? std::optional(number(*node.value)) : std::nullopt;
  case Kind::Named: return named(node);
  case Kind::Early: return earlyValue(*this, node[0]);
  case Kind::Convert: return converted(node);
  case Kind::Binary: return binary(node);
  case Kind::Select: return selected(node[0], node[1], node[2]);
  case Kind::Call: return node.callee != nullptr ? called(node) : intrinsic(node);
  case Kind::Unary:
    if (node.is(Op::Not)) return truthOf(node);
    if (node.is(Op::Plus) || node.is(Op::Parentheses)) return value(node[0]);
    return arithmetic(Op::Subtract, number(node.is(Op::Complement) ? -1 : 0), value(node[0]));
  default: return std::nullopt;
  }
}

std::optional<Value> Evaluator::named(const Tree& node) {
  const auto isInside = [this](const Tree& part) { return excerpt.declares(part.variable); };
  if (findTree(node, isInside) != nullptr) return std::nullopt;
  if (node.isFixed && node.isSmall) return number(*node.value);
  const auto isName = [](std::string_view text) {
    return std::ranges::all_of(text, isNameCharacter);
  };
  // The text of a macro that may be a sum is in parentheses.
  const std::string inner =
      node.text.starts_with('(') ? node.text.substr(1, node.text.size() - 2) : node.text;
  const Polynomial symbol = Polynomial::of(symbols.add({.type = node.type.number,
                                                        .name = isName(inner) ? inner : "size",
                                                        .text = excerpt.spellingOf(node.text),
                                                        .isPlain = isName(node.text),
                                                        .hint = node.value,
                                                        .isFixed = node.isFixed}));
  return Value{node.isSmall ? symbols.pinned(symbol) : symbol};
}

/// A Convert, or Fortran's `int`.
std::optional<Value> Evaluator::converted(const Tree& node) {
  const Type& source = node[0].type.number;
  const Type& type = node.type.number;
  if (!source.isInteger()) return std::nullopt;
  if (source.bytes < type.bytes || source.isLike(type) ||
      (node.fits && !excerpt.dialect.definesOverflow))
    return exact(node[0]);
  // What is stored in a byte is likely to wrap around, and that has an exact form.
  if (type.kind == Type::Kind::Unsigned && type.bytes == 1) {
    const std::optional<Value> whole = strictly(node[0]);
    return whole ? withNeeds(symbols.divided(Op::BitAnd, whole->polynomial, greatestOf(type) + 1),
                             *whole)
                 : whole;
  }
  std::optional<Value> operand = value(node[0]);
  if (!operand || type.kind == Type::Kind::Unsigned) return operand;
  return confined(std::move(*operand), type);
}

std::optional<Value> Evaluator::binary(const Tree& node) {
  const Op op = operatorOf(node);
  if (isOneOf(op, {Op::Add, Op::Subtract, Op::Multiply})) {
    const std::optional<Value> left = value(node[0]);
    return left ? arithmetic(op, left, value(node[1])) : left;
  }
  if (op == Op::Power) {
    const std::optional<Value> exponent = strictly(node[1]);
    if (!exponent || exponent->polynomial != Polynomial(Int(2))) return std::nullopt;
    const std::optional<Value> base = value(node[0]);
    return arithmetic(Op::Multiply, base, base);
  }
  if (isDivision(op)) return quotient(node);
  if (isOneOf(op, {Op::ShiftLeft, Op::ShiftRight, Op::BitAnd})) return bitwise(node);
  return isComparison(op) || isShortCircuit(op) ? truthOf(node) : std::nullopt;
}

/// A division, a remainder, or Fortran's `modulo`, which floors.
std::optional<Value> Evaluator::quotient(const Tree& node) {
  constexpr int mostTurns = 3;
  const std::optional<Value> a = strictly(node[0]);
  const std::optional<Value> b = a ? strictly(node[1]) : a;
  if (!b || symbols.levelOf(b->polynomial) > 0) return std::nullopt;
  const Polynomial& x = a->polynomial;
  const Type& type = node.type.number;
  const Op op = node.intrinsic == Intrinsic::Modulo ? Op::BitAnd : operatorOf(node);
  const bool isRemainder = op != Op::Divide;
  const bool isInvariant = symbols.levelOf(x) == 0;
  if (isRemainder && !b->polynomial.isConstant() && !isInvariant &&
      (type.kind == Type::Kind::Unsigned || symbols.provesNonNegative(x, state.domain)))
    for (int turns = 1; turns <= mostTurns; ++turns)
      if (symbols.provesNonNegative(Int(turns) * b->polynomial - x - 1, state.domain))
        return withNeeds(turns == 1 ? x : symbols.wrapped(x, b->polynomial, turns), *a, *b);
  const Polynomial y = isInvariant ? b->polynomial : symbols.pinned(b->polynomial);
  if (y.isZero()) return std::nullopt;
  if (y.isConstant()) {
    const Int divisor = abs(y.constant());
    if (!divisor.isSmall() || (op == Op::BitAnd && y.constant() < 0)) return std::nullopt;
    const Op flooring = isRemainder ? Op::BitAnd : Op::ShiftRight;
    const bool floors = type.kind == Type::Kind::Unsigned && isPowerOfTwo(divisor);
    const std::optional<Polynomial> result = symbols.divided(floors ? flooring : op, x, divisor);
    return withNeeds(result && !isRemainder ? y.constant().sign() * *result : result, *a, *b);
  }
  if (!isInvariant) return std::nullopt;
  const Polynomial result = symbols.computed(isRemainder ? "rest" : "quotient",
                                             Spelling(symbols).quotient(op, x, y), {x, y});
  if (excerpt.rules.skipsOperands) return withNeeds(result, *a, *withNeeds(y, *b, {{}, {{y - 1}}}));
  symbols[*result.symbol()].preconditions = {Spelling(symbols).of(y).text + " /= 0"};
  return withNeeds(result, *a, *b);
}

std::optional<Value> Evaluator::bitwise(const Tree& node) {
  constexpr int widestShift = 62;
  const std::optional<Value> b = strictly(node[1]);
  if (!b || symbols.levelOf(b->polynomial) > 0) return std::nullopt;
  const std::optional<Value> a = node.op == Op::ShiftLeft ? value(node[0]) : strictly(node[0]);
  if (!a) return std::nullopt;
  const Polynomial& x = a->polynomial;
  const Polynomial y = symbols.levelOf(x) == 0 ? b->polynomial : symbols.pinned(b->polynomial);
  if (operatorOf(node) == Op::BitAnd) {
    if (!y.isConstant() || !isPowerOfTwo(y.constant() + 1)) return std::nullopt;
    return withNeeds(symbols.divided(Op::BitAnd, x, y.constant() + 1), *a, *b);
  }
  std::optional<Value> result;
  if (y.isConstant()) {
    if (y.constant().sign() < 0 || y.constant() >= widestShift) return std::nullopt;
    const Int scale = Int::powerOfTwo(static_cast<int>(y.constant().small()));
    result = withNeeds(
        node.op == Op::ShiftLeft ? scale * x : symbols.divided(Op::ShiftRight, x, scale), *a, *b);
  } else {
    const Spelling spell(symbols);
    const std::string bits = "(" + spell.of(y).within(Precedence::Prefix) + " & 63)";
    if (node.op == Op::ShiftLeft)
      result = withNeeds(x * symbols.computed("scale", "(long)(1UL << " + bits + ")", {y}), *a, *b);
    else if (symbols.levelOf(x) == 0)
      result = withNeeds(
          symbols.computed(
              "shifted", "(long)" + spell.of(x).within(Precedence::Prefix) + " >> " + bits, {x, y}),
          *a, *b);
  }
  // Compilers let a shift into the sign bit wrap around.
  if (result && node.op == Op::ShiftLeft && result->polynomial.isConstant())
    return confined(std::move(*result), node.type.number);
  return result;
}

std::optional<Value> Evaluator::truthOf(const Tree& node) {
  const Condition test = condition(node);
  if (!test.isExact) return std::nullopt;
  return withNeeds(symbols.selected(test.expr, test.holds, Polynomial(Int(1)), test.fails, {}),
                   {{}, test.needs});
}

/// What `return x;` or `if (c) return x; ...` gives.
std::optional<Value> Evaluator::returned(Run statements) {
  if (statements.empty()) return std::nullopt;
  const Tree& first = statements[0];
  if (first.is(Kind::Block)) return returned(first.operands);
  if (first.is(Kind::Return) && !first.operands.empty()) return strictly(first[0]);
  if (!first.is(Kind::If) || !holds(first[1], Kind::Return)) return std::nullopt;
  if (count(first.operands) == 3 && holds(first[2], Kind::Return))
    return selected(first[0], first[1], first[2]);
  if (count(first.operands) == 3) return std::nullopt;
  return selected(
      first[0], first[1],
      excerpt.keep({.kind = Kind::Block, .operands = {statements.begin() + 1, statements.end()}}));
}

std::optional<Value> Evaluator::intrinsic(const Tree& node) {
  switch (node.intrinsic) {
  case Intrinsic::ToInteger: return converted(node);
  case Intrinsic::Merge: return selected(node[2], node[0], node[1]);
  case Intrinsic::Modulo: return quotient(node);
  case Intrinsic::Remainder:
  case Intrinsic::BitAnd: return binary(node);
  case Intrinsic::Absolute:
  case Intrinsic::Minimum:
  case Intrinsic::Maximum: break;
  default: return std::nullopt;
  }
  std::optional<Value> result = strictly(node[0]);
  if (result && node.intrinsic == Intrinsic::Absolute)
    return withNeeds(symbols.extremum(1, result->polynomial, -result->polynomial), *result);
  const int side = node.intrinsic == Intrinsic::Maximum ? 1 : -1;
  for (int k = 1; result && k < count(node.operands); ++k) {
    const std::optional<Value> next = strictly(node[k]);
    result = next ? withNeeds(symbols.extremum(side, result->polynomial, next->polynomial), *result,
                              *next)
                  : next;
  }
  return result;
}

std::optional<Value> Evaluator::called(const Tree& node) {
  constexpr int deepestCall = 4;
  const Effects& effects = excerpt.calls.effectsOf(node);
  if (effects.procedures.empty() || callDepth_ == deepestCall) return std::nullopt;
  std::vector<Value> arguments;
  for (const Tree& operand : node.operands) {
    std::optional<Value> argument = strictly(passed(operand));
    if (!argument) return std::nullopt;
    arguments.push_back(std::move(*argument));
  }
  const Procedure& callee = *effects.procedures[0];
  if (callee.parameters.size() != arguments.size() || holds(callee.body, Kind::Assign) ||
      !excerpt.site.sharesNames(callee))
    return std::nullopt;
  const State before = state;
  for (int k = 0; k < count(arguments); ++k) state.bindings[callee.parameters[k]] = arguments[k];
  ++callDepth_;
  std::optional<Value> result = returned(callee.body.operands);
  --callDepth_;
  state = before;
  return result;
}

std::optional<Value> Evaluator::valueAfter(const Tree& assignment) {
  if (assignment.is(Op::Assign)) {
    const Leniency before = std::exchange(leniency_, Leniency::Choices);
    std::optional<Value> result = value(assignment[1]);
    leniency_ = before;
    return result;
  }
  const bool isStep = isIncrement(assignment.op);
  const Op op = arithmeticOf(assignment.op);
  if (!isOneOf(op, {Op::Add, Op::Subtract, Op::Multiply})) return std::nullopt;
  std::optional<Value> result =
      arithmetic(op, value(assignment[0]), isStep ? number(1) : value(assignment[1]));
  if (!result) return result;
  const Type& type = assignment.type.number;
  const bool isPromoted = type.bytes < 4 || (!isStep && assignment[1].type.number != type);
  return type.kind == Type::Kind::Signed && (isPromoted || excerpt.dialect.definesOverflow)
             ? confined(std::move(*result), type)
             : result;
}

bool Evaluator::isTracked(const Tree& variable) {
  return variable.is(Kind::Variable) && !variable.variable->isAliased &&
         !variable.type.isVolatile &&
         (variable.variable->type.isPointer() || variable.type.isInteger());
}

void Evaluator::forget(const Tree& node) {
  for (const Variable* variable : excerpt.writtenIn(node)) state.bindings[variable] = {};
}

} // namespace polyloom::extract
