// Values that no loop changes become parameters. Their texts are evaluated at the start of the
// region, even where the original code would not get to them, so that must be made safe.

#include "extract/rules.hpp"
#include "extract/translator.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

/// Whether `node` itself may trap, or raise a floating-point flag.
bool mayTrap(const Tree& node, const Rules& rules) {
  if (node.isPlace() || node.operands.empty() || node.is(Op::Parentheses)) return false;
  if (!node[0].type.number.isFloating()) {
    const Op op = operatorOf(node);
    const bool divides = isDivision(op) || node.intrinsic == Intrinsic::Modulo;
    // C leaves a shift or a sum undefined for some operands, and a sanitizer stops there.
    return (divides && !node[1].is(Kind::Literal)) ||
           (rules.skipsOperands && op >= Op::Add && op <= Op::ShiftRight && !divides);
  }
  // Where operands may be evaluated without need, the original may compare as early.
  return !isOneOf(node.op, {Op::Equal, Op::NotEqual}) &&
         (rules.skipsOperands || !isOrdering(node.op)) &&
         !(node.is(Kind::Convert) && node.type.number.isFloating() && node[0].is(Kind::Literal));
}

} // namespace

std::optional<Value> Evaluator::variable(const Tree& node) {
  const Variable* variable = node.variable;
  if (const auto bound = state.bindings.find(variable); bound != state.bindings.end()) {
    const Value* known = std::get_if<Value>(&bound->second);
    if (known == nullptr || (leniency_ == Leniency::None && !symbols.isKnown(known->polynomial)))
      return std::nullopt;
    return *known;
  }
  if (node.type.isVolatile || variable->isThreadLocal || !excerpt.sees(variable) ||
      (variable->isAliased && excerpt.mayChange(node)))
    return std::nullopt;
  const bool changes = excerpt.assigns(variable);
  const int symbol = symbols.add({.type = node.type.number,
                                  .name = variable->name + (changes ? "_start" : ""),
                                  .text = excerpt.spellingOf(variable->text()),
                                  .isPlain = !changes && variable->spelling.empty(),
                                  .changes = changes,
                                  .hint = variable->value});
  constants.try_emplace(symbol, Place{variable}, node.type.number);
  return Value{Polynomial::of(symbol)};
}

/// The place `node`, if it is the same all through the region and can be named at its start.
std::optional<Place> Evaluator::steadyPlace(const Tree& node) {
  const auto isCounter = [this](const Tree& part) {
    return contains(state.counters, part.variable);
  };
  if (mayHaveEffects(node) || excerpt.declares(ownerOf(node)) ||
      findTree(node, isCounter) != nullptr)
    return std::nullopt;
  try {
    Place where = place(node);
    const auto varies = [this](int v) { return symbols[v].level > 0; };
    if (excerpt.sees(where.root) && std::ranges::none_of(where.symbols(), varies)) return where;
    return std::nullopt;
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

std::optional<Cases> Evaluator::whereValid(const Place& place, const Cases& domain) const {
  const Place element = elementAround(place);
  if (element.steps.empty()) return always();
  // What a C++ reference names exists wherever the reference does.
  const Place holder = element.prefix(count(element.steps) - 1);
  const Variable* last = holder.steps.empty() ? holder.root : holder.steps.back().member;
  if (last != nullptr && last->isBound && element.steps.back().index.isZero())
    if (std::optional<Cases> valid = whereValid(holder, domain)) return valid;
  for (const auto& [known, cases] : valid_)
    if (known == element && symbols.isSubset(domain, cases)) return cases;
  return std::nullopt;
}

/// The values of the parameters for which the text of `symbol` may read `place`. In C these are the
/// ones for which the original code reads its element too. Fortran can test subscripts against
/// their bounds instead, and these tests become preconditions.
std::optional<Cases> Evaluator::makeSafeToRead(const Place& place, Symbol& symbol) {
  if (excerpt.rules.skipsOperands) {
    std::optional<Cases> valid = whereValid(place, state.domain);
    if (valid || !state.isSure) return valid;
    valid = symbols.onParameters(state.domain);
    if (valid) valid_.emplace_back(elementAround(place), *valid);
    return valid;
  }
  int first = 0;
  for (int k = 0; k < count(place.steps) && !state.isAtStart(); ++k) {
    const Step& step = place.steps[k];
    if (step.isIndexed() ? step.array->isOpen
                         : step.member->isMovable && !symbol.preconditions.empty())
      return std::nullopt;
    if (!step.isIndexed()) {
      first = k + 1;
      continue;
    }
    const std::string array = "(" + textOf(place.prefix(first)) + ", " +
                              std::to_string(step.array->target.rank() + 1) + ")";
    const std::string subscript = Spelling(symbols).of(step.index).text;
    symbol.preconditions.push_back(symbols.vocabulary.intrinsic("lbound") + array +
                                   " <= " + subscript + " .and. " + subscript +
                                   " <= " + symbols.vocabulary.intrinsic("ubound") + array);
  }
  return always();
}

/// A parameter for what the place `node` holds, or for whether that pointer is set.
std::optional<Value> Evaluator::loaded(const Tree& node, bool isPointerTest) {
  const Variable* owner = ownerOf(node);
  const bool changes = excerpt.mayChange(node);
  if (changes && (owner == nullptr || owner->isAliased || state.bindings.contains(owner)))
    return std::nullopt;
  const std::optional<Place> where = steadyPlace(node);
  if (!where) return std::nullopt;
  Symbol symbol{.type = isPointerTest ? symbols.truth : node.type.number,
                .name = (isPointerTest ? "has_" : "") + where->name(),
                .text = textOf(*where) + (isPointerTest ? " != 0" : ""),
                .parts = where->symbols(),
                .changes = changes};
  const std::optional<Cases> valid = makeSafeToRead(*where, symbol);
  if (!valid) return std::nullopt;
  if (*valid != always()) symbol.text = Spelling(symbols).of(*valid) + " ? " + symbol.text + " : 0";
  if (*valid != always() || isPointerTest) symbol.text = "(" + symbol.text + ")";
  append(symbol.parts, symbolsIn(*valid));
  const int number = symbols.add(std::move(symbol));
  if (!isPointerTest) constants.try_emplace(number, *where, node.type.number, *valid);
  return Value{Polynomial::of(number)};
}

/// A parameter for one dimension of the rows that the C pointer `rows` leads to.
std::optional<Value> Evaluator::extentOfRows(const Tree& rows, int dimension) {
  const Place first = pointer(rows);
  if (!excerpt.sees(first.root) || first.lastPointer() > 0) return std::nullopt;
  std::string row = excerpt.rules.textOf(first, [](int) { return ""; });
  for (int d = rows.type.target().rank() - 1; d > dimension; --d) row += "[0]";
  return Value{symbols.computed(first.name() + "_extent",
                                "(long)(sizeof " + row + " / sizeof " + row + "[0])", {})};
}

std::optional<Value> Evaluator::inquired(const Tree& node) {
  const int dimension = static_cast<int>(node.value->small());
  if (excerpt.build.language == Language::C) return extentOfRows(node[0][0], dimension);
  const std::optional<Tree>& lower = dimensionOf(node[0], dimension).lower;
  std::string name = node.is(Kind::Size) ? "size" : node.is(Kind::LowerBound) ? "lbound" : "ubound";
  if (lower && lower->is(Kind::Literal) && lower->value == Int(1)) {
    if (node.is(Kind::LowerBound)) return Value{Polynomial(Int(1))};
    name = symbols.vocabulary.hides("size") ? "ubound" : "size";
  }
  const std::optional<Place> array = steadyPlace(node[0]);
  if (!array) return std::nullopt;
  const std::string number = std::to_string(dimension + 1);
  Symbol symbol{.type = symbols.wide,
                .name = array->name() + "_" + name + number,
                .text = symbols.vocabulary.intrinsic(name) + "(" + textOf(*array) + ", " + number +
                        ", 8)",
                .parts = array->symbols()};
  if (!makeSafeToRead(*array, symbol)) return std::nullopt;
  // As a number, it lets a schedule see how far apart the elements of two arrays are used.
  if (node.is(Kind::LowerBound) && !holds(node[0], Kind::Element))
    symbol.hint = excerpt.site.likelyLowerBound(*pathOf(node[0]).back(), dimension);
  return Value{symbols.pinned(Polynomial::of(symbols.add(std::move(symbol))))};
}

std::optional<Expr> Evaluator::earlyExpr(const Tree& node, std::vector<int>& parts) {
  const Type& type = node.type.number;
  budget_.spend(1);
  if (!node.type.isNumber() || type.kind == Type::Kind::Complex) return std::nullopt;
  if (node.is(Kind::Literal) || (node.is(Kind::Named) && !type.isInteger()))
    return node.text.empty() ? std::nullopt : std::optional(constantExpr(node.text, type));
  if (node.is(Kind::Named) || node.isPlace() || node.isInquiry()) {
    const std::optional<Value> leaf = type.isInteger()          ? strictly(node)
                                      : node.is(Kind::Variable) ? variable(node)
                                                                : loaded(node);
    if (!leaf || symbols.levelOf(leaf->polynomial) > 0 || !leaf->needs.empty()) return std::nullopt;
    append(parts, leaf->polynomial.symbols());
    const std::optional<int> symbol = leaf->polynomial.symbol();
    if (symbol && symbols[*symbol].type == type)
      return constantExpr(Spelling(symbols).of(*symbol), type);
    return node.is(Kind::Named) ? constantExpr(node.text, type)
                                : castExpr(type, symbols.expr(leaf->polynomial));
  }
  const bool isOperation = node.is(Kind::Unary) || node.is(Kind::Binary) ||
                           node.is(Kind::Convert) || node.intrinsic != Intrinsic::None;
  if (!isOperation || (mayTrap(node, excerpt.rules) && !state.isAtStart())) return std::nullopt;
  Expr result{.kind = exprKindOf(node),
              .type = type,
              .op = node.op,
              .intrinsic = node.intrinsic,
              .text = node.text};
  const bool wasSure = state.isSure;
  for (const Tree& operand : node.operands) {
    std::optional<Expr> part = earlyExpr(operand, parts);
    if (part) result.operands.push_back(std::move(*part));
    state.isSure = wasSure && part && !node.isConditional();
    if (!part) break;
  }
  state.isSure = wasSure;
  return result.operands.size() == node.operands.size() ? std::optional(result) : std::nullopt;
}

/// A parameter for an integer that is no polynomial, such as `2**k` or `n | 1`.
std::optional<Value> Evaluator::invariant(const Tree& node) {
  if (node.kind < Kind::Unary) return std::nullopt;
  std::vector<int> parts;
  const std::optional<Expr> early = earlyExpr(node, parts);
  if (!early) return std::nullopt;
  return Value{Polynomial::of(symbols.add({.type = node.type.number,
                                           .name = "extent",
                                           .text = Spelling(symbols).of(*early),
                                           .parts = parts}))};
}

Condition Evaluator::decidedEarly(const Tree& node) {
  std::vector<int> parts;
  const std::optional<Expr> early =
      symbols.vocabulary.hides("merge") ? std::nullopt : earlyExpr(node, parts);
  if (!early) return {};
  const Type type{Type::Kind::Signed, 4,
                  excerpt.build.language == Language::Fortran ? "integer" : "int"};
  const Expr flag{.kind = Expr::Kind::Select,
                  .type = type,
                  .operands = {*early, constantExpr("1", type), constantExpr("0", type)}};
  const int holds = symbols.add(
      {.type = type, .name = "holds", .text = Spelling(symbols).of(flag), .parts = parts});
  return comparison(Op::Greater, {Polynomial::of(holds)}, {});
}

} // namespace polyloom::extract
