#include "fortran/intrinsics.hpp"
#include "fortran/lower.hpp"
#include "fortran/records.hpp"
#include "fortran/vector_math.hpp"
#include "support/text.hpp"

#include <climits>

namespace polyloom::fortran {
namespace {

int heightOf(const Tree& node) {
  int height = 0;
  for (const Tree& operand : node.operands) height = std::max(height, heightOf(operand));
  return height + 1;
}

Refusal functionRefusal(const Term& call) {
  return {call.offset, "a call of the function " + shown(call.spelt), Reason::Call};
}

} // namespace

/// The compiler folds a call on constants, and only two real types have vector forms. It does not
/// vectorise a loop around a procedure of another file.
void ExpressionLowering::settleVectorMath(Tree& call, const std::string& what) const {
  const Dialect& dialect = front_.dialect;
  const Type& type = call.type.number;
  if (!dialect.hasVectorMath || type.kind != Type::Kind::Real || type.bytes > 8 ||
      (!holds(call, Kind::Variable) && !callsUsers(call)) ||
      (!dialect.optimisesAtLink && !contains(front_.units, scope->unit)))
    return;
  call.reason = Reason::VectorMath;
  const auto linesOf = [this](const Line& first, const Line& last) {
    return VectorCalls::Lines(front_.lines.locate(first.begin).line,
                              front_.lines.locate(last.end - 1).line);
  };
  const std::span<const Line> all = scope->unit->lines;
  const auto own = std::ranges::upper_bound(all, call.begin, {}, &Line::end);
  // Asking takes a compilation, which only a loop is worth. A pure procedure has no way to keep
  // its calls scalar. The code of a statement function may count as its caller's.
  const bool isInLoop =
      !counters.empty() || rankOf(call) > 0 || scope->unit != &front_.unit || expansions_ > 0;
  if (!isInLoop || front_.unit.isPure || own == all.end() ||
      !scope->library->vectorCalls->areScalar(linesOf(*own, *own),
                                              expansions_ > 0 ? VectorCalls::Lines(1, INT_MAX)
                                                              : linesOf(all.front(), all.back())))
    throw Refusal{call.begin,
                  "gfortran may take " + what +
                      " from its vector library, whose bits depend on the loop",
                  Reason::VectorMath};
}

Int ExpressionLowering::constant(const Term& term) const {
  const std::optional<Int> number = constantValue(term, *scope);
  if (!number) throw Refusal{term.offset, "the value of " + shown(textOf(term)) + " is not known"};
  return *number;
}

/// The unit that a call of `name`, which means `entity`, runs; null if it is not known.
const Scope* ExpressionLowering::definitionOf(const Term& name, const Entity* entity) const {
  if (entity == nullptr && isIntrinsicSubroutine(name.text)) return nullptr;
  if (entity != nullptr && (entity->role != Entity::Role::Procedure || entity->isDummy ||
                            entity->isPointer || entity->isGenericOrBound))
    return nullptr;
  const Library& library = *scope->library;
  const std::string& own = entity != nullptr ? entity->name : name.text;
  const Scope* definition = entity != nullptr ? entity->definition : nullptr;
  if (definition == nullptr) definition = library.definitionOf(own, entity);
  if (definition == nullptr || library.usageOf(*definition) == Usage::Declared)
    front_.noteMissing(*scope->unit, name.offset, own);
  return definition;
}

Tree ExpressionLowering::usersCall(const Term& call, const Procedure* callee,
                                   std::vector<Tree> arguments) {
  const auto* definition = static_cast<const Scope*>(callee->origin);
  const bool isFunction = callee->disturbsCaller;
  Tree node{.kind = Kind::Call,
            .text = callee->isNamed ? call.spelt : definition->name,
            .callee = callee,
            .begin = call.offset,
            .origin = scope};
  for (int k = 0; k < count(arguments); ++k) {
    const bool takesArray = !isFunction || definition->declare(definition->arguments[k]).rank() > 0;
    Tree argument = takesArray ? std::move(arguments[k]) : asSection(std::move(arguments[k]));
    if (!argument.type.scalar().isNumber() && (callee->isNamed || rankOf(argument) > 0 ||
                                               front_.recordTypeOf(argument.type).type == nullptr))
      throw functionRefusal(call);
    // An elemental function applies to each element.
    if (!takesArray && rankOf(argument) > 0) {
      node.operands.push_back(std::move(argument));
      continue;
    }
    DataType type = argument.type;
    const Variable* owner = argument.isPlace() ? ownerOf(argument) : nullptr;
    type.isConst = owner == nullptr || type.isConst || contains(counters, owner) ||
                   (isFunction && definition->isPure);
    node.operands.push_back(
        treeOf(Kind::Reference, Op::None, std::move(type), std::move(argument)));
  }
  checkConformance(node);
  return node;
}

Tree ExpressionLowering::specificCall(const Term& use, const Scope& definition,
                                      std::vector<Tree> arguments, bool isNamed) {
  const Entity* result = definition.result;
  const Entity* record = result != nullptr ? derivedTypeOf(*result) : nullptr;
  if (definition.arguments.size() != arguments.size() || (result != nullptr && result->isPointer))
    throw functionRefusal(use);
  if (scope->library->usageOf(definition) == Usage::Declared)
    front_.noteMissing(*scope->unit, use.offset, definition.name);
  const auto isRecord = [](const Tree& argument) { return argument.type.isRecord(); };
  isNamed = isNamed && record == nullptr && std::ranges::none_of(arguments, isRecord);
  Tree node = usersCall(use, front_.calleeOf(&definition, result != nullptr, isNamed),
                        std::move(arguments));
  if (result == nullptr) return node;
  if (record == nullptr) {
    node.type = {typeOf(*result, use.offset)};
    if (!node.type.isNumber()) throw functionRefusal(use);
    if (result->rank() > 0) node.value = result->rank();
    return node;
  }
  if (result->rank() > 0 || rankOf(node) > 0 || result->isAllocatable)
    throw Refusal{use.offset,
                  "a function whose result is allocatable, or an array of a derived type"};
  Tree value = newRecord(use, record);
  node.operands.push_back(treeOf(Kind::Reference, Op::None, value.type, value));
  before->push_back(std::move(node));
  return value;
}

Tree ExpressionLowering::subroutineCall(const Term& callee) {
  const Term& name = callee.operands.back();
  if (count(callee.operands) > 1) {
    const std::optional<Tree> object = objectOf(callee);
    if (!object)
      throw Refusal{name.offset, "a call of the type-bound procedure " + shown(name.spelt) +
                                     " of a type that is not known to have it"};
    return boundCall(*object, name, false);
  }
  const auto [entity, doubt] = meaningOf(*scope, name.text);
  if (entity != nullptr && !entity->specifics.empty()) try {
      return genericCall(name, *entity, false);
    } catch (const Refusal&) {
      // As a call of an unknown procedure, it may still be modelled between markers.
      return usersCall(name, front_.calleeOf(nullptr, false), argumentsOf(name));
    }
  const Scope* definition = doubt.empty() ? definitionOf(name, entity) : nullptr;
  if (definition != nullptr && definition->result != nullptr) definition = nullptr;
  if (definition != nullptr && definition->arguments.size() == name.operands.size())
    return specificCall(name, *definition, argumentsOf(name), true);
  return usersCall(name, front_.calleeOf(definition, false), argumentsOf(name));
}

Tree ExpressionLowering::called(const Term& call, const Entity* entity) {
  using Role = Entity::Role;
  if (entity != nullptr && entity->role == Role::StatementFunction) return expanded(call, *entity);
  if (entity != nullptr && entity->role == Role::Type)
    return structure(call, *entity, argumentsOf(call));
  if (entity != nullptr && entity->role == Role::Procedure) {
    // The new code may declare such a name to be the intrinsic function's.
    if (isElementalIntrinsic(call.text)) throw functionRefusal(call);
    if (!entity->specifics.empty()) return genericCall(call, *entity, true);
    const Scope* function = definitionOf(call, entity);
    if (function == nullptr || function->result == nullptr) throw functionRefusal(call);
    return specificCall(call, *function, argumentsOf(call), true);
  }
  const TypeSpec* spec = entity == nullptr ? nullptr : specOf(*entity);
  if (spec != nullptr && spec->spelling == "character")
    throw Refusal{call.offset, shown(call.spelt) + " is no number and no truth value"};
  const bool mayBeIntrinsic =
      entity == nullptr || entity->role == Role::Intrinsic ||
      (entity->role == Role::Variable && !entity->isDummy && !entity->outlasts);
  if (mayBeIntrinsic && (entity == nullptr || entity->role == Role::Variable) &&
      !mayBeIntrinsicFunction(call.text))
    return undeclaredCall(call, entity);
  if (mayBeIntrinsic && isListed(" size lbound ubound ", call.text)) return inquiry(call);
  if (mayBeIntrinsic && isArrayIntrinsic(call.text)) return arrayCall(call);
  if (mayBeIntrinsic && call.text == "matmul") return matrixProduct(call);
  if (mayBeIntrinsic &&
      isListed(" norm2 reshape pack unpack transfer findloc shape parity iall iany iparity ",
               call.text))
    throw Refusal{call.offset, "a call of the intrinsic function " + shown(call.spelt)};
  if (!mayBeIntrinsic || !isIntrinsic(call.text, scope->library->options))
    throw functionRefusal(call);
  return intrinsicCall(call);
}

/// An external function that has no EXTERNAL statement, and perhaps no `entity` for its type
/// either.
Tree ExpressionLowering::undeclaredCall(const Term& call, const Entity* entity) {
  const Scope* function = definitionOf(call, nullptr);
  const Entity implied{call.text, scope};
  const Entity& declared = entity != nullptr ? *entity : implied;
  if (function == nullptr || function->result == nullptr || function->result->rank() > 0 ||
      specOf(declared) == nullptr ||
      !typeOf(declared, call.offset).isLike(typeOf(*function->result, call.offset)))
    throw functionRefusal(call);
  return specificCall(call, *function, argumentsOf(call), true);
}

Tree ExpressionLowering::intrinsicCall(const Term& call) {
  const bool isFixed = isFixedInquiry(call.text);
  const int kindAt = kindArgument(call.text, call.operands);
  Tree node{.kind = Kind::Call,
            .intrinsic = intrinsicNamed(Language::Fortran, call.text),
            .text = call.text,
            .begin = call.offset,
            .origin = scope};
  std::vector<Type> types;
  for (const Term& argument : call.operands) {
    node.operands.push_back(isFixed ? anyValue(argument) : value(argument));
    types.push_back(node.operands.back().type.scalar().number);
  }
  node.type = {checkIntrinsic(call, types,
                              kindAt < 0 ? std::nullopt : std::optional(constant(call[kindAt])),
                              scope->library->options.kinds)};
  if (hasVectorForm(call.text)) settleVectorMath(node, shown(call.spelt));
  // A kind must stay a constant expression. Only that of `cmplx(x, kind=k)` needs its keyword.
  if (kindAt >= 0)
    node.operands[kindAt] = {.kind = Kind::Literal,
                             .text = (call.text == "cmplx" && kindAt == 1 ? "kind=" : "") +
                                     textOf(call[kindAt]),
                             .type = {types[kindAt]},
                             .begin = call.offset,
                             .origin = scope};
  checkConformance(node);
  if (!isFixed) return node;
  const auto varies = [this](const Term& part) {
    return part.is(Term::Kind::Part) && (part.hasList || locals.contains(part.text));
  };
  if (anyTerm(call[0], varies) || (node.type.number.kind == Type::Kind::Bool && !call[0].isName()))
    throw Refusal{call.offset, "a call of " + shown(call.text) + " on a part of a variable"};
  return {.kind = Kind::Named,
          .text = call.text + "(" + textOf(call[0]) + ")",
          .type = node.type,
          .begin = call.offset,
          .origin = scope};
}

Tree ExpressionLowering::inquiry(const Term& call) {
  if (call.operands.empty()) throw Fault{call.offset, shown(call.text) + " needs an array"};
  const Tree given = anyValue(call[0]);
  // The size of a section is that of the whole array in the dimensions that have a bare colon.
  const Tree& array = wholeArrayOf(given);
  std::vector<int> dimensions = consecutive(0, array.type.rank());
  if (const std::vector<Tree> subscripts = subscriptsOf(given); !subscripts.empty())
    std::erase_if(dimensions, [&](int d) { return !isSameTree(subscripts[d], rangeTree()); });
  if (!array.isArrayPlace() || (&array != &given && (call.text != "size" || rankOf(given) == 0 ||
                                                     rankOf(given) != count(dimensions))))
    throw Refusal{call.offset, "a call of " + shown(call.text) + " on other than a whole array"};
  Type type = defaultType(Type::Kind::Signed, scope->library->options.kinds);
  std::optional<Int> dimension;
  for (int k = 1; k < count(call.operands); ++k) {
    if (call[k].keyword == "kind" || (k == 2 && call[k].keyword.empty()))
      type = typeOfKind(Type::Kind::Signed, constant(call[k]), call.offset);
    else
      dimension = constant(call[k]);
  }
  if (dimension && (*dimension < 1 || *dimension > count(dimensions)))
    throw Fault{call.offset, shown(textOf(call[0])) + " has no dimension " + dimension->str()};
  const Kind kind = call.text == "size"     ? Kind::Size
                    : call.text == "lbound" ? Kind::LowerBound
                                            : Kind::UpperBound;
  if (!dimension && kind != Kind::Size)
    throw Refusal{call.offset, "a call of " + shown(call.text) + " without a dimension"};
  Tree result = inquiryTree(kind, type, array, dimensions[dimension.value_or(1).small() - 1]);
  for (int d = 1; !dimension && d < count(dimensions); ++d)
    result = treeOf(Kind::Binary, Op::Multiply, {type}, std::move(result),
                    inquiryTree(kind, type, array, dimensions[d]));
  return result;
}

/// The value of a statement function.
Tree ExpressionLowering::expanded(const Term& call, const Entity& function) {
  constexpr int deepestExpansion = 8;
  if (call.operands.size() != function.arguments.size())
    throw Fault{call.offset,
                shown(call.spelt) + " takes " + counted(count(function.arguments), "argument")};
  if (expansions_ == deepestExpansion)
    throw Refusal{call.offset,
                  "statement functions may call others " + std::to_string(deepestExpansion) +
                      " deep",
                  Reason::TooLarge};
  ExpressionLowering inner(front_, *function.scope);
  for (int k = 0; k < count(call.operands); ++k) {
    Tree argument = value(call[k]);
    if (rankOf(argument) > 0) throw Fault{argument.begin, "a statement function takes no arrays"};
    inner.locals[function.arguments[k]] = Builder{Language::Fortran}.sealed(std::move(argument));
  }
  inner.caller_ = expansions_ == 0 ? scope : caller_;
  inner.expansions_ = expansions_ + 1;
  inner.expandedTerms_ = expansions_ == 0 ? 0 : expandedTerms_;
  Tree result;
  try {
    result = inner.value(function.value);
  } catch (Refusal& refusal) {
    refusal.offset = call.offset;
    throw;
  }
  expandedTerms_ = inner.expandedTerms_;
  if (heightOf(result) > deepestSyntax)
    throw Refusal{call.offset, "this statement is nested too deeply", Reason::TooLarge};
  changeEachTree(result, [&call](Tree& part) { part.begin = call.offset; });
  const Type type = typeOf(function, call.offset);
  if (type.isLike(result.type.number) || !isNumber(type)) return parenthesised(std::move(result));
  return convertedTree(std::move(result), type, Op::Cast);
}

} // namespace polyloom::fortran
