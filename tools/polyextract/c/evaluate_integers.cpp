#include "c/evaluator.hpp"

#include "c/reader.hpp"
#include "support/ranges.hpp"
#include "symbolic/spelling.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

constexpr int mostTerms = 64;
constexpr int highestDegree = 8;
constexpr int mostNeeds = 32;

/// `result`, with the needs of both operands.
std::optional<Value> from(std::optional<Polynomial> result, Value a, const Value& b = {}) {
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

std::optional<Value> arithmetic(char op, const std::optional<Value>& a,
                                const std::optional<Value>& b) {
  if (!a || !b) return std::nullopt;
  const Polynomial& x = a->polynomial;
  const Polynomial& y = b->polynomial;
  if (op == '*') return from(x * y, *a, *b);
  return from(op == '+' ? x + y : x - y, *a, *b);
}

Value number(const Int& value) {
  return {Polynomial(value)};
}

bool isPowerOfTwo(const Int& value) {
  return value.sign() > 0 && floorMod(Int::powerOfTwo(62), value).isZero();
}

} // namespace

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

std::optional<Value> Evaluator::value(const Node& node) {
  const std::optional<Type> type = integerType(node.type);
  if (!type) return std::nullopt;
  budget_.spend(1 + symbols.size() / 256);
  std::optional<Value> result = compute(node, *type);
  if (!result && isLenient_) return Value{Polynomial::of(unknown(node))};
  return result;
}

std::optional<Value> Evaluator::exact(const Node& node) {
  std::optional<Value> result = value(node);
  if (!result) return result;
  const Type type = *integerType(node.type);
  const std::optional<int> symbol = result->polynomial.symbol();
  const bool cannotWrap =
      type.kind == Type::Kind::Signed && !excerpt.source.dialect.definesOverflow;
  if (cannotWrap || (symbol && symbols[*symbol].type == type)) return result;
  return confined(std::move(*result), type);
}

std::optional<Value> Evaluator::strictly(const Node& node) {
  const bool wasLenient = std::exchange(isLenient_, false);
  std::optional<Value> result = exact(node);
  isLenient_ = wasLenient;
  return result;
}

std::optional<Polynomial> Evaluator::assumed(const Node& node) {
  const std::optional<Value> result = exact(node);
  if (!result || !assumptions.assume(result->needs, scope.domain)) return std::nullopt;
  return result->polynomial;
}

std::optional<Value> Evaluator::compute(const Node& node, const Type& type) {
  if (node.is(Kind::Variable)) return variable(node, type);
  if (node.isPlace()) return loaded(node, type);
  switch (node.kind) {
  case Kind::Literal: return node.value ? std::optional(number(*node.value)) : std::nullopt;
  case Kind::Named: return named(node, type);
  case Kind::Cast: return converted(node, type);
  case Kind::Binary: return binary(node, type);
  case Kind::Select: return selected(node[0], node[1], node[2]);
  case Kind::Call: return called(node);
  case Kind::Unary:
    if (node.text == "!") return truthOf(node);
    return arithmetic(node.text == "+" ? '+' : '-', number(node.text == "~" ? -1 : 0),
                      value(node[0]));
  default: return std::nullopt;
  }
}

std::optional<Value> Evaluator::named(const Node& node, const Type& type) {
  // A small constant that the file fixes is a stencil's radius or a vector's length, not a size.
  constexpr int smallConstant = 16;
  const auto isInside = [this](const Node& part) {
    return part.variable != nullptr && excerpt.declares(part.variable);
  };
  if (!node.value || findNode(node, isInside) != nullptr) return std::nullopt;
  const bool isFixed = node.macro != nullptr && !node.macro->mayVary();
  if (isFixed && (node.macro->isSystem || abs(*node.value) <= smallConstant))
    return number(*node.value);
  const bool isName = !node.text.starts_with('(');
  const int symbol = symbols.add({.type = type,
                                  .name = isName ? node.text : "size",
                                  .text = node.text,
                                  .isPlain = isName,
                                  .hint = node.value});
  if (isFixed) fixedConstants.insert(symbol);
  if (node.macro == nullptr && isName && abs(*node.value) <= smallConstant)
    return Value{symbols.pinned(Polynomial::of(symbol))};
  return Value{Polynomial::of(symbol)};
}

std::optional<Value> Evaluator::variable(const Node& node, const Type& type) {
  const Variable* variable = node.variable;
  if (const auto bound = scope.bindings.find(variable); bound != scope.bindings.end()) {
    const Value* known = std::get_if<Value>(&bound->second);
    return known != nullptr ? std::optional(*known) : std::nullopt;
  }
  if (isVolatile(node.type) || variable->isThreadLocal || !excerpt.sees(variable) ||
      (!variable->isHidden() && excerpt.mayChange(node)))
    return std::nullopt;
  const bool changes = excerpt.assigns(variable);
  const int symbol = symbols.add(
      {.type = type,
       .name = variable->name + (changes ? "_start" : ""),
       .text = variable->name,
       .isPlain = !changes,
       .hint = isConst(node.type) ? integerValue(variable->declaration) : std::nullopt});
  constants.try_emplace(symbol, Place{variable}, type);
  return Value{Polynomial::of(symbol)};
}

std::optional<Value> Evaluator::converted(const Node& node, const Type& type) {
  const std::optional<Type> source = integerType(node[0].type);
  if (!source) return std::nullopt;
  if (source->bytes < type.bytes || (source->kind == type.kind && source->bytes == type.bytes))
    return exact(node[0]);
  // What is stored in a byte is likely to wrap around, and that has an exact form.
  if (type.kind == Type::Kind::Unsigned && type.bytes == 1) {
    const std::optional<Value> whole = strictly(node[0]);
    return whole ? from(symbols.divided("&", whole->polynomial, greatestOf(type) + 1), *whole)
                 : whole;
  }
  std::optional<Value> operand = value(node[0]);
  if (!operand || type.kind == Type::Kind::Unsigned) return operand;
  return confined(std::move(*operand), type);
}

std::optional<Value> Evaluator::binary(const Node& node, const Type& type) {
  const std::string& op = node.text;
  if (op == "+" || op == "-" || op == "*") {
    const std::optional<Value> left = value(node[0]);
    return left ? arithmetic(op[0], left, value(node[1])) : left;
  }
  if (op == "/" || op == "%") return quotient(node, type);
  if (op == "<<" || op == ">>" || op == "&") return bitwise(node);
  if (op == "," || op == "|" || op == "^") return std::nullopt;
  return truthOf(node);
}

std::optional<Value> Evaluator::quotient(const Node& node, const Type& type) {
  constexpr int mostTurns = 3;
  const std::optional<Value> a = strictly(node[0]);
  const std::optional<Value> b = a ? strictly(node[1]) : a;
  if (!b || symbols.levelOf(b->polynomial) > 0) return std::nullopt;
  const Polynomial& x = a->polynomial;
  const bool isRemainder = node.text == "%";
  const bool isInvariant = symbols.levelOf(x) == 0;
  if (isRemainder && !b->polynomial.isConstant() && !isInvariant &&
      (type.kind == Type::Kind::Unsigned || symbols.provesNonNegative(x, scope.domain)))
    for (int turns = 1; turns <= mostTurns; ++turns)
      if (symbols.provesNonNegative(Int(turns) * b->polynomial - x - 1, scope.domain))
        return from(turns == 1 ? x : symbols.wrapped(x, b->polynomial, turns), *a, *b);
  const Polynomial y = isInvariant ? b->polynomial : symbols.pinned(b->polynomial);
  if (y.isZero()) return std::nullopt;
  if (y.isConstant()) {
    const Int divisor = abs(y.constant());
    if (!divisor.isSmall()) return std::nullopt;
    const std::string floorOp = isRemainder ? "&" : ">>";
    const bool floors = type.kind == Type::Kind::Unsigned && isPowerOfTwo(divisor);
    const std::optional<Polynomial> result =
        symbols.divided(floors ? floorOp : node.text, x, divisor);
    return from(result && !isRemainder ? y.constant().sign() * *result : result, *a, *b);
  }
  if (!isInvariant) return std::nullopt;
  const Spelling spell(symbols);
  const std::string text = spell.comparison(y - 1) + " ? " +
                           spell.of(x).within(Precedence::Product) + " " + node.text + " " +
                           spell.of(y).within(Precedence::Prefix) + " : 0";
  return from(symbols.computed(isRemainder ? "rest" : "quotient", text, {x, y}), *a,
              *from(y, *b, {{}, {{y - 1}}}));
}

std::optional<Value> Evaluator::bitwise(const Node& node) {
  constexpr int widestShift = 62;
  const std::optional<Value> b = strictly(node[1]);
  if (!b || symbols.levelOf(b->polynomial) > 0) return std::nullopt;
  const std::optional<Value> a = node.text == "<<" ? value(node[0]) : strictly(node[0]);
  if (!a) return std::nullopt;
  const Polynomial& x = a->polynomial;
  const Polynomial y = symbols.levelOf(x) == 0 ? b->polynomial : symbols.pinned(b->polynomial);
  if (node.text == "&") {
    if (!y.isConstant() || !isPowerOfTwo(y.constant() + 1)) return std::nullopt;
    return from(symbols.divided("&", x, y.constant() + 1), *a, *b);
  }
  std::optional<Value> result;
  if (y.isConstant()) {
    if (y.constant().sign() < 0 || y.constant() >= widestShift) return std::nullopt;
    const Int scale = Int::powerOfTwo(static_cast<int>(y.constant().small()));
    result = from(node.text == "<<" ? scale * x : symbols.divided(">>", x, scale), *a, *b);
  } else {
    const Spelling spell(symbols);
    const std::string bits = "(" + spell.of(y).within(Precedence::Prefix) + " & 63)";
    if (node.text == "<<")
      result = from(x * symbols.computed("scale", "(long)(1UL << " + bits + ")", {y}), *a, *b);
    else if (symbols.levelOf(x) == 0)
      result = from(
          symbols.computed(
              "shifted", "(long)" + spell.of(x).within(Precedence::Prefix) + " >> " + bits, {x, y}),
          *a, *b);
  }
  // Compilers let a shift into the sign bit wrap around.
  const Type type = *integerType(node.type);
  if (result && node.text == "<<" && result->polynomial.isConstant())
    return confined(std::move(*result), type);
  return result;
}

std::optional<Value> Evaluator::selected(const Node& test, const Node& a, const Node& b) {
  const Condition choice = condition(test);
  if (!choice.isExact) return std::nullopt;
  const auto branch = [&](const Node& node, bool outcome) {
    const Scope before = scope;
    enter(choice, outcome);
    scope.isSure = false;
    std::optional<Value> result = node.isExpression() ? strictly(node) : returned({&node, 1});
    scope = before;
    if (result)
      for (Need& need : result->needs)
        need.when = symbols.intersection(need.when, outcome ? choice.holds : choice.fails);
    return result;
  };
  const std::optional<Value> x = branch(a, true);
  const std::optional<Value> y = x ? branch(b, false) : x;
  if (!y) return std::nullopt;
  std::optional<Polynomial> result;
  for (const int side : {-1, 1})
    for (const int margin : {0, 1})
      if (choice.slacks == std::vector{Int(side) * (x->polynomial - y->polynomial) - margin})
        result = symbols.extremum(side, x->polynomial, y->polynomial);
  if (!result)
    result =
        symbols.selected(choice.expr, choice.holds, x->polynomial, choice.fails, y->polynomial);
  const std::optional<Value> both = from(result, *x, *y);
  return both ? from(result, *both, {{}, choice.needs}) : both;
}

std::optional<Value> Evaluator::truthOf(const Node& node) {
  const Condition test = condition(node);
  if (!test.isExact) return std::nullopt;
  return from(symbols.selected(test.expr, test.holds, Polynomial(Int(1)), test.fails, {}),
              {{}, test.needs});
}

/// What `return x;` or `if (c) return x; ...` gives.
std::optional<Value> Evaluator::returned(std::span<const Node> statements) {
  if (statements.empty()) return std::nullopt;
  const Node& first = statements[0];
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

std::optional<Value> Evaluator::called(const Node& node) {
  constexpr int deepestCall = 4;
  const Effects& effects = excerpt.calls.effectsOf(node);
  if (!effects.isPure || callDepth_ == deepestCall) return std::nullopt;
  std::vector<Value> arguments;
  for (const Node& operand : node.operands) {
    std::optional<Value> argument = strictly(operand);
    if (!argument) return std::nullopt;
    arguments.push_back(std::move(*argument));
  }
  if (effects.functions.empty()) {
    if (!node.text.ends_with("abs") || !effects.isLibrary) return std::nullopt;
    return from(symbols.extremum(1, arguments[0].polynomial, -arguments[0].polynomial),
                arguments[0]);
  }
  const Function& callee = *effects.functions[0];
  if (callee.parameters.size() != arguments.size() || holds(callee.body, Kind::Assign) ||
      !excerpt.sharesNames(callee))
    return std::nullopt;
  const Scope before = scope;
  for (int k = 0; k < count(arguments); ++k) scope.bindings[callee.parameters[k]] = arguments[k];
  ++callDepth_;
  std::optional<Value> result = returned(callee.body.operands);
  --callDepth_;
  scope = before;
  return result;
}

std::optional<Value> Evaluator::valueAfter(const Node& assignment) {
  if (assignment.is(Kind::Declare)) return value(assignment[0]);
  if (assignment.text == "=") return value(assignment[1]);
  const bool isStep = assignment.operands.size() == 1;
  const char op = assignment.text[isStep ? 1 : 0];
  if (op != '+' && op != '-' && op != '*') return std::nullopt;
  std::optional<Value> result =
      arithmetic(op, value(assignment[0]), isStep ? number(1) : value(assignment[1]));
  if (!result) return result;
  const Type type = *integerType(assignment[0].type);
  const bool isPromoted =
      type.bytes < intType().bytes || (!isStep && integerType(assignment[1].type) != type);
  return type.kind == Type::Kind::Signed && (isPromoted || excerpt.source.dialect.definesOverflow)
             ? confined(std::move(*result), type)
             : result;
}

bool Evaluator::isTracked(const Node& variable) {
  return variable.variable != nullptr && variable.variable->isHidden() &&
         !isVolatile(variable.type) && (variable.variable->isPointer || integerType(variable.type));
}

void Evaluator::forget(const Node& node) {
  for (const Variable* variable : variablesWrittenIn(node)) scope.bindings[variable] = {};
}

} // namespace polyloom::c
