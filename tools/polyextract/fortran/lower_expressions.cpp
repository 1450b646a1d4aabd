#include "fortran/lower.hpp"

#include "fortran/intrinsics.hpp"
#include "fortran/records.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

using Role = Entity::Role;

/// A constant up to this is a distance between iterations, which a schedule can use only as a
/// number.
constexpr int smallConstant = 8;

const Entity& componentOf(const Entity& parent, const Term& name) {
  const TypeSpec* spec = specOf(parent);
  if (spec != nullptr && spec->base == Type::Kind::Complex)
    throw Refusal{name.offset, "a part of the complex variable " + shown(parent.name)};
  if (spec == nullptr || spec->derived.empty())
    throw Fault{name.offset, shown(parent.name) + " has no components"};
  const Entity* member = memberOf(derivedTypeOf(parent), name.text);
  if (member != nullptr && member->role == Role::Variable && member->obstacle.empty() &&
      member->scope->obstacle.empty())
    return *member;
  throw Refusal{name.offset, shown(name.spelt) + " is no known data component of the type " +
                                 shown(spec->derived)};
}

} // namespace

Tree asSection(Tree place) {
  const int rank = place.type.rank();
  return elementTree(std::move(place), std::vector(rank, rangeTree()));
}

bool hasPointer(const Tree& place) {
  const Variable* last = place.is(Kind::Member) ? place.member : place.variable;
  return (last != nullptr && last->origin != nullptr && entityOf(*last).isPointer) ||
         (!place.operands.empty() && hasPointer(place[0]));
}

void checkConformance(const Tree& operation) {
  for (const Tree& operand : operation.operands)
    if (const int rank = rankOf(operand); rank > 0 && rank != rankOf(operation))
      throw Fault{operation.begin, "the operands have the ranks " + std::to_string(rank) + " and " +
                                       std::to_string(rankOf(operation))};
}

// Around integers and truth values they change no result, and matter only if a variable is passed.
Tree parenthesised(Tree value) {
  if (!value.type.number.isFloating() && !value.isPlace()) return value;
  const DataType type{value.type.number};
  return treeOf(Kind::Unary, Op::Parentheses, type, std::move(value));
}

Tree ExpressionLowering::value(const Term& term) {
  return asValue(anyValue(term), term);
}

Tree ExpressionLowering::asValue(Tree lowered, const Term& term) {
  Tree result = asSection(std::move(lowered));
  if (!result.type.isNumber())
    throw Refusal{term.offset, shown(textOf(term)) + " is no number and no truth value"};
  for (const Tree* part = &result; part->is(Kind::Element); part = part->operands.data())
    if ((*part)[0].type.shape->isOpen && (*part)[1].is(Kind::Range) &&
        (*part)[1][1].is(Kind::Empty))
      throw Fault{term.offset, "the size of " + shown(term[0].spelt) + " is not known"};
  return result;
}

Tree ExpressionLowering::target(const Term& term) {
  const Term& name = term[0];
  const auto [entity, doubt] = meaningOf(*scope, name.text);
  const bool isText =
      entity != nullptr && specOf(*entity) != nullptr && specOf(*entity)->base == Type::Kind::Void;
  if (name.hasList && doubt.empty() && !isText &&
      (entity == nullptr ||
       (entity->rank() == 0 && entity->role == Role::Variable && entity->obstacle.empty())))
    throw Fault{term.offset, shown(name.spelt) + " is not an array"};
  Tree result = value(term);
  const Variable* owner = result.isPlace() ? ownerOf(result) : nullptr;
  if (contains(counters, owner))
    throw Fault{term.offset, "the counter " + shown(name.spelt) + " is changed inside its loop"};
  if (owner == nullptr || entityOf(*owner).role != Role::Variable)
    throw Fault{term.offset, shown(name.spelt) + " is not a variable"};
  if (entityOf(*owner).isIntentIn && !hasPointer(result))
    throw Fault{term.offset, shown(name.spelt) + " is changed, but has INTENT(IN)"};
  return result;
}

/// It leaves a whole array as it is, and takes any type.
Tree ExpressionLowering::anyValue(const Term& term) {
  constexpr int mostExpandedTerms = 20'000;
  if (expansions_ > 0 && ++expandedTerms_ > mostExpandedTerms)
    throw Refusal{term.offset, "the statement functions here expand to too much", Reason::TooLarge};
  switch (term.kind) {
  case Term::Kind::Literal: return literal(term);
  case Term::Kind::Designator: return named(term);
  case Term::Kind::Unary:
  case Term::Kind::Binary: return operation(term);
  case Term::Kind::Constructor: return constructor(term);
  case Term::Kind::Other: throw Refusal{term.offset, term.text};
  default: throw Fault{term.offset, "expected a value, but found a range"};
  }
}

Tree ExpressionLowering::literal(const Term& term) {
  const bool isMacro = term.isMacro && !front_.needsPorting(*scope->unit);
  Tree node{.kind = Kind::Literal,
            .text = term.isMacro && !isMacro ? term.text : term.spelt,
            .type = {typeOfLiteral(term, *scope)},
            .begin = term.offset,
            .origin = scope};
  if (!node.type.isInteger()) return node;
  node.value = Int::parse(term.text.substr(0, term.text.find('_')));
  if (!isMacro) return node;
  // Another build may define it as a sum.
  node.kind = Kind::Named;
  node.text = "(" + node.text + ")";
  node.isSmall = node.value && abs(*node.value) <= smallConstant;
  return node;
}

Tree ExpressionLowering::operation(const Term& term) {
  Tree node{.kind = term.is(Term::Kind::Unary) ? Kind::Unary : Kind::Binary,
            .op = term.op,
            .begin = term.offset};
  std::vector<Tree> given = argumentsOf(term);
  const auto isRecord = [](const Tree& operand) {
    return operand.type.scalar().isRecord() && operand.type.scalar().shape->spelling != "character";
  };
  if (term.op == Op::Parentheses && given[0].is(Kind::Variable) && isRecord(given[0]) &&
      given[0].variable->origin == nullptr)
    return given[0];
  if (term.op != Op::Parentheses &&
      (std::ranges::any_of(given, isRecord) || (term.op == Op::None && term.spelt != "//")))
    return *definedCall(term, std::move(given));
  for (int k = 0; k < count(given); ++k)
    node.operands.push_back(asValue(std::move(given[k]), term[k]));
  if (term.op == Op::Parentheses) return parenthesised(std::move(node.operands[0]));
  checkConformance(node);
  const Type first = node[0].type.number;
  const Type last = node.operands.back().type.number;
  if (term.op == Op::None || isNumber(first) == term.isLogical || isNumber(last) == term.isLogical)
    throw Fault{term.offset, "this operator cannot take " +
                                 (node.is(Kind::Unary) ? "" : first.spelling + " and ") +
                                 last.spelling};
  const Type common = promoted(first, last);
  node.type = {isComparison(term.op) && !term.isLogical
                   ? defaultType(Type::Kind::Bool, scope->library->options.kinds)
                   : common};
  for (Tree& operand : node.operands)
    if (term.op != Op::Power || &operand == node.operands.data() || !last.isInteger())
      operand = convertedTree(std::move(operand), common, Op::None);
  if (term.op == Op::Power && !last.isInteger() && mayCallPow(term[1]))
    settleVectorMath(node, "this power");
  return node;
}

Tree ExpressionLowering::named(const Term& term) {
  const Term& name = term[0];
  if (const auto local = locals.find(name.text); local != locals.end() && term.isName()) {
    if (expansions_ > 0) expandedTerms_ += sizeOf(local->second);
    return local->second;
  }
  auto [entity, doubt] = meaningOf(*scope, name.text);
  if (!doubt.empty())
    throw Refusal{term.offset, shown(name.spelt) + " cannot be resolved: " + doubt,
                  Reason::UnknownName};
  if (expansions_ > 0 && meaningOf(*caller_, name.text).entity != entity)
    throw Refusal{term.offset, shown(name.spelt) + " means something else in a statement function"};
  if (entity != nullptr && !entity->obstacle.empty())
    throw Refusal{term.offset, shown(name.spelt) + " " + entity->obstacle, Reason::SpecialMemory};
  if (const std::optional<Tree> object = objectOf(term))
    return boundCall(*object, term.operands.back(), true);
  if (entity != nullptr && entity->role == Role::Associate) return associated(term, *entity);
  if (name.hasList && term.operands.size() == 1 && (entity == nullptr || entity->rank() == 0))
    return called(name, entity);
  if (entity == nullptr) entity = &implied(name);
  if (entity->role != Role::Variable && entity->role != Role::Constant)
    throw Refusal{term.offset, shown(name.spelt) + " is not a variable"};
  if (entity->common && entity->scope->threadPrivateBlocks.contains(*entity->common))
    throw Refusal{term.offset, shown(name.spelt) + " is private to each thread",
                  Reason::SpecialMemory};
  Tree place = designator(term, *entity);
  if (entity->role != Role::Constant || !place.is(Kind::Variable) || !place.type.isNumber())
    return place;
  Tree constant{.kind = Kind::Named,
                .text = name.spelt,
                .type = place.type,
                .begin = term.offset,
                .origin = scope};
  if (constant.type.isInteger()) constant.value = constantValue(entity->value, *entity->scope);
  constant.isSmall = constant.value && abs(*constant.value) <= smallConstant;
  return constant;
}

std::optional<Tree> ExpressionLowering::objectOf(const Term& term) {
  const std::string& last = term.operands.back().text;
  if (count(term.operands) == 1 || !scope->library->boundNames.contains(last)) return std::nullopt;
  Term prefix = term;
  prefix.operands.pop_back();
  std::vector<Tree>* const statements = std::exchange(before, nullptr);
  Tree object = anyValue(prefix);
  before = statements;
  const Entity* member = memberOf(front_.recordTypeOf(object.type.scalar()).type, last);
  if (member == nullptr || member->role != Role::Procedure) return std::nullopt;
  return object;
}

bool ExpressionLowering::namesRecord(const Term& term) const {
  const Entity* entity = meaningOf(*scope, term[0].text).entity;
  if (entity != nullptr && entity->role == Role::Associate &&
      entity->value.is(Term::Kind::Designator)) {
    Term whole = entity->value;
    whole.operands.insert(whole.operands.end(), term.operands.begin() + 1, term.operands.end());
    return ExpressionLowering(front_, *entity->scope->host).namesRecord(whole);
  }
  for (int k = 1; entity != nullptr && k < count(term.operands); ++k)
    entity = memberOf(derivedTypeOf(*entity), term[k].text);
  return entity != nullptr && entity->role == Role::Variable && derivedTypeOf(*entity) != nullptr;
}

void ExpressionLowering::assignRecord(const Term& target, const Term& value) {
  std::vector<Tree> operands = {anyValue(target), anyValue(value)};
  if (std::optional<Tree> call = definedCall(target, operands))
    before->push_back(std::move(*call));
  else
    addCopy(operands[0], std::move(operands[1]), *before);
}

/// An undeclared name is the host's if the host uses it too.
const Entity& ExpressionLowering::implied(const Term& name) const {
  const Scope* owner = scope->unit;
  if (owner->host != nullptr && !owner->host->isModule && owner->host->mayMention(name.text) &&
      implicitType(*owner->host, name.text) != nullptr)
    owner = owner->host;
  if (implicitType(*owner, name.text) == nullptr)
    throw Fault{name.offset, shown(name.spelt) + " is not declared"};
  return owner->declare(name.text);
}

Tree ExpressionLowering::designator(const Term& term, const Entity& root) {
  Tree place;
  const Entity* entity = nullptr;
  for (const Term& part : term.operands) {
    const bool isRoot = entity == nullptr;
    entity = isRoot ? &root : &componentOf(*entity, part);
    if (part.hasList && entity->rank() == 0 && specOf(*entity) != nullptr &&
        specOf(*entity)->spelling == "character")
      throw Refusal{part.offset, "a substring"};
    if (part.hasList && count(part.operands) != entity->rank())
      throw Fault{part.offset, shown(part.spelt) + " has rank " + std::to_string(entity->rank()) +
                                   ", but " + counted(count(part.operands), "subscript")};
    const Variable* variable = front_.variableOf(*entity, part.spelt);
    if (variable->obstacle)
      throw Refusal{term.offset, variable->obstacle->cause, variable->obstacle->reason};
    if (const std::string own = lowerCase(variable->name); isRoot && own != part.text &&
                                                           scope->unit == &front_.unit &&
                                                           meaningOf(*scope, own).entity != entity)
      throw Refusal{term.offset,
                    shown(part.spelt) + " has another name elsewhere in this procedure"};
    place = isRoot ? variableTree(variable, term.offset)
                   : memberTree(asSection(std::move(place)), variable);
    if (isRoot && lowerCase(variable->name) == part.text) place.text = part.spelt;
    const int outerRank = rankOf(place);
    auto subscripts = listOf(part.operands, [this](const Term& x) { return subscript(x); });
    place = elementTree(std::move(place), std::move(subscripts));
    if (outerRank > 0 && (rankOf(place) > outerRank || place.type.isArray()))
      throw Fault{part.offset, "only one part of a variable may be an array"};
  }
  return place;
}

Tree ExpressionLowering::subscript(const Term& term) {
  if (term.is(Term::Kind::Missing)) return {};
  if (term.is(Term::Kind::Range)) {
    Tree range = rangeTree(subscript(term[0]), subscript(term[1]), subscript(term[2]));
    if (std::ranges::any_of(range.operands, rankOf))
      throw Fault{term.offset, "the bounds of a section must be single numbers"};
    return range;
  }
  Tree result = value(term);
  if (!isNumber(result.type.number) || rankOf(result) > 1 || !term.keyword.empty())
    throw Fault{term.offset, "a subscript must be an integer, or a list of them"};
  if (!result.type.isInteger()) throw Refusal{term.offset, "a subscript that is not an integer"};
  return result;
}

} // namespace polyloom::fortran
