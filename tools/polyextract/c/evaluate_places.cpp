#include "c/evaluator.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"
#include "symbolic/spelling.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;
using Step = Place::Step;

} // namespace

Step memberStep(const Node& node) {
  if (node.text.empty() || clang_Cursor_isBitField(node.declaration) != 0)
    throw Refusal{node.begin, "a bit-field or a member without a name"};
  for (CXCursor record = clang_getCursorSemanticParent(node.declaration);
       record.kind == CXCursor_StructDecl || record.kind == CXCursor_UnionDecl;
       record = clang_getCursorSemanticParent(record)) {
    if (record.kind == CXCursor_UnionDecl) throw Refusal{node.begin, "a member of a union"};
    if (clang_Cursor_isAnonymousRecordDecl(record) == 0) break;
  }
  return {.member = node.text, .field = node.declaration};
}

Place Evaluator::place(const Node& node) {
  if (isVolatile(node.type)) throw Refusal{node.begin, "an access to volatile memory"};
  if (node.isDereference()) return pointer(node[0]);
  if (node.is(Kind::Member)) {
    Place whole = place(node[0]);
    whole.steps.push_back(memberStep(node));
    return whole;
  }
  if (node.variable == nullptr) throw Refusal{node.begin, "memory that has no name"};
  if (node.variable->isThreadLocal)
    throw Refusal{node.begin, shown(node.variable->name) + " is local to a thread"};
  return {node.variable};
}

Place Evaluator::pointer(const Node& node) {
  if (node.is(Kind::Unary, "&")) return place(node[0]);
  if (node.is(Kind::Binary, "+") || node.is(Kind::Binary, "-"))
    return moved(pointer(node[0]), node[1], node.text == "+" ? 1 : -1);
  if (node.is(Kind::Cast) && isPointerOrArray(node[0].type) &&
      isSameType(targetOf(node.type), targetOf(node[0].type)))
    return pointer(node[0]);
  if (!node.isPlace())
    throw Refusal{node.begin, node.is(Kind::Cast)
                                  ? "a cast between pointer types"
                                  : "a pointer that is not an array plus an offset"};
  if (node.isArrayPlace()) {
    Place array = place(node);
    const bool isRow = !array.steps.empty() && array.steps.back().isIndexed();
    array.steps.push_back(
        {.kind = Step::Kind::Subscript,
         .extent = std::max<std::int64_t>(clang_getArraySize(clang_getCanonicalType(node.type)), 0),
         .isConfined = isRow || array.steps.empty()});
    return array;
  }
  if (const auto bound = scope.bindings.find(node.variable); bound != scope.bindings.end()) {
    if (const Place* target = std::get_if<Place>(&bound->second)) return *target;
    throw Refusal{node.begin, "the value of the pointer " + shown(node.variable->name) +
                                  " is not an array plus an offset"};
  }
  Place holder = place(node);
  const bool isOwn = node.is(Kind::Variable) && node.variable->isHidden();
  if (excerpt.declares(holder.root) || (!isOwn && excerpt.mayChange(node)))
    throw Refusal{node.begin, "the loop may change a pointer that it follows"};
  holder.steps.push_back({.kind = Step::Kind::Follow});
  return holder;
}

Place Evaluator::moved(Place pointer, const Node& distance, int sign) {
  const Polynomial offset = subscript(distance);
  if (offset.isZero()) return pointer;
  if (pointer.steps.empty() || !pointer.steps.back().isIndexed())
    throw Refusal{distance.begin, "arithmetic on the address of a scalar"};
  pointer.steps.back().index = pointer.steps.back().index + Int(sign) * offset;
  return pointer;
}

// Addresses wrap around as 64-bit unsigned integers do, so those need no range.
Polynomial Evaluator::subscript(const Node& node) {
  const std::optional<Type> type = integerType(node.type);
  const bool wasLenient = isLenient_;
  std::optional<Polynomial> result;
  for (const bool isLenient : {false, true}) {
    if (!type || result || (isLenient && mayHaveEffects(node))) break;
    isLenient_ = isLenient;
    const std::optional<Value> found = type->bytes == 8 ? value(node) : exact(node);
    if (found && found->polynomial.largestCoefficient() < Int::powerOfTwo(48) &&
        assumptions.assume(found->needs, scope.domain))
      result = found->polynomial;
    // What only depends on data as a whole needs no second try.
    if (unconverted(node).isPlace() && !found) break;
  }
  isLenient_ = wasLenient;
  return result ? *result : Polynomial::of(unknown(node));
}

int Evaluator::unknown(const Node& node) {
  Symbol symbol{.kind = Symbol::Kind::Unknown,
                .type = integerType(node.type).value_or(intType()),
                .level = Symbols::unknownLevel};
  const auto bound = [&symbol](Polynomial least, Polynomial greatest) {
    symbol.least = std::move(least);
    symbol.greatest = std::move(greatest);
  };
  const bool isUnsigned = symbol.type.kind == Type::Kind::Unsigned;
  const Node& inner = node.is(Kind::Cast, "") && !isUnsigned ? node[0] : node;
  if (const std::optional<Type> own = integerType(inner.type); own && own->bytes == 1)
    bound(Polynomial(leastOf(*own)), Polynomial(greatestOf(*own)));
  if (node.is(Kind::Binary, "%") || node.is(Kind::Binary, "&")) {
    const std::optional<Value> right = strictly(node[1]);
    const bool isMask = node.text == "&";
    if (right && right->polynomial.degree() <= 1 &&
        assumptions.assume(right->needs, scope.domain)) {
      const Polynomial greatest = isMask ? right->polynomial : right->polynomial - 1;
      if (isUnsigned || symbols.provesNonNegative(greatest, scope.domain))
        bound(isMask || isUnsigned ? Polynomial() : -greatest, greatest);
    }
  }
  const int number = symbols.add(std::move(symbol));
  if (node.isExpression()) unknownNodes[number] = &node;
  return number;
}

std::string Evaluator::textOf(const Place& place) const {
  return place.text([&](int k) {
    const Polynomial& index = place.steps[k].index;
    return index.isZero() ? "" : Spelling(symbols).of(index).text;
  });
}

std::optional<Cases> Evaluator::whereValid(const Place& place, const Cases& domain) const {
  const Place element = elementAround(place);
  if (element.steps.empty()) return always();
  for (const auto& [known, cases] : valid_)
    if (known == element && symbols.isSubset(domain, cases)) return cases;
  return std::nullopt;
}

/// A parameter for what the place `node` holds, followed by `test`. It is read early only for those
/// values of the other parameters for which the original code reads its element too.
std::optional<Value> Evaluator::loaded(const Node& node, const Type& type,
                                       const std::string& test) {
  const Variable* owner = ownerOf(node);
  if (excerpt.mayChange(node) || mayHaveEffects(node) ||
      (owner != nullptr && excerpt.declares(owner)))
    return std::nullopt;
  const auto isCounter = [this](const Node& part) {
    return contains(scope.counters, part.variable);
  };
  if (findNode(node, isCounter) != nullptr) return std::nullopt;
  Place where;
  try {
    where = place(node);
  } catch (const Refusal&) {
    return std::nullopt;
  }
  std::vector<int> parts = where.symbols();
  if (!excerpt.sees(where.root) ||
      std::ranges::any_of(parts, [this](int v) { return symbols[v].level > 0; }))
    return std::nullopt;
  std::optional<Cases> valid = whereValid(where, scope.domain);
  if (!valid && scope.isSure) {
    valid = symbols.onParameters(scope.domain);
    if (valid) valid_.emplace_back(elementAround(where), *valid);
  }
  if (!valid) return std::nullopt;
  std::string text = textOf(where) + test;
  if (*valid != always()) text = Spelling(symbols).of(*valid) + " ? " + text + " : 0";
  if (*valid != always() || !test.empty()) text = "(" + text + ")";
  append(parts, symbolsIn(*valid));
  const int symbol = symbols.add({.type = type,
                                  .name = (test.empty() ? "" : "has_") + where.name(),
                                  .text = text,
                                  .parts = parts});
  if (test.empty()) constants.try_emplace(symbol, where, type, *valid);
  return Value{Polynomial::of(symbol)};
}

} // namespace polyloom::c
