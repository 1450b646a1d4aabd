#include "fortran/intrinsics.hpp"
#include "fortran/lower.hpp"
#include "support/text.hpp"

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
void ExpressionLowering::refuseVectorMath(const Tree& call, const std::string& what) const {
  const Dialect& dialect = front_.dialect;
  const Type& type = call.type.number;
  if (dialect.hasVectorMath && type.kind == Type::Kind::Real && type.bytes <= 8 &&
      (holds(call, Kind::Variable) || callsUsers(call)) &&
      (dialect.optimisesAtLink || contains(front_.units, scope->unit)))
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
  for (const Scope* unit : front_.units)
    if (definition == nullptr && unit->isExternal && unit->name == own) definition = unit;
  if (definition == nullptr && library.externals.contains(own))
    definition = library.externals.at(own);
  if (definition == nullptr || library.usageOf(*definition) == Usage::Declared)
    front_.noteMissing(*scope->unit, name.offset, own);
  return definition;
}

Tree ExpressionLowering::usersCall(const Term& call, const Scope* definition, bool isFunction) {
  Tree node{.kind = Kind::Call,
            .text = call.spelt,
            .callee = front_.calleeOf(definition, isFunction),
            .begin = call.offset,
            .origin = scope};
  for (int k = 0; k < count(call.operands); ++k) {
    if (!call[k].keyword.empty()) throw functionRefusal(call);
    const bool takesArray = !isFunction || definition->declare(definition->arguments[k]).rank() > 0;
    Tree argument = takesArray ? anyValue(call[k]) : value(call[k]);
    if (!argument.type.scalar().isNumber()) throw functionRefusal(call);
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

Tree ExpressionLowering::subroutineCall(const Term& name) {
  const auto [entity, doubt] = meaningOf(*scope, name.text);
  const Scope* definition = doubt.empty() ? definitionOf(name, entity) : nullptr;
  return usersCall(
      name, definition != nullptr && definition->result == nullptr ? definition : nullptr, false);
}

Tree ExpressionLowering::called(const Term& call, const Entity* entity) {
  using Role = Entity::Role;
  if (entity != nullptr && entity->role == Role::StatementFunction) return expanded(call, *entity);
  if (entity != nullptr && entity->role == Role::Procedure) {
    // The new code may declare such a name to be the intrinsic function's.
    const Scope* function = isElementalIntrinsic(call.text) ? nullptr : definitionOf(call, entity);
    if (function == nullptr || function->result == nullptr || function->result->isPointer ||
        function->arguments.size() != call.operands.size())
      throw functionRefusal(call);
    Tree node = usersCall(call, function, true);
    node.type = {typeOf(*function->result, call.offset)};
    if (const int rank = function->result->rank(); rank > 0) node.value = rank;
    return node;
  }
  const TypeSpec* spec = entity == nullptr ? nullptr : specOf(*entity);
  if (spec != nullptr && spec->spelling == "character")
    throw Refusal{call.offset, shown(call.spelt) + " is no number and no truth value"};
  const bool mayBeIntrinsic =
      entity == nullptr || entity->role == Role::Intrinsic ||
      (entity->role == Role::Variable && !entity->isDummy && !entity->outlasts);
  if (mayBeIntrinsic && isListed(" size lbound ubound ", call.text)) return inquiry(call);
  if (mayBeIntrinsic && isArrayIntrinsic(call.text)) return arrayCall(call);
  if (mayBeIntrinsic &&
      isListed(" matmul norm2 reshape pack unpack transfer findloc shape parity iall iany iparity ",
               call.text))
    throw Refusal{call.offset, "a call of the intrinsic function " + shown(call.spelt)};
  if (!mayBeIntrinsic || !isIntrinsic(call.text, scope->library->options))
    throw functionRefusal(call);
  return intrinsicCall(call);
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
  if (hasVectorForm(call.text)) refuseVectorMath(node, shown(call.spelt));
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
  const Tree array = anyValue(call[0]);
  if (!array.isArrayPlace())
    throw Refusal{call.offset, "a call of " + shown(call.text) + " on other than a whole array"};
  Type type = defaultType(Type::Kind::Signed, scope->library->options.kinds);
  std::optional<Int> dimension;
  for (int k = 1; k < count(call.operands); ++k) {
    if (call[k].keyword == "kind" || (k == 2 && call[k].keyword.empty()))
      type = typeOfKind(Type::Kind::Signed, constant(call[k]), call.offset);
    else
      dimension = constant(call[k]);
  }
  if (dimension && (*dimension < 1 || *dimension > array.type.rank()))
    throw Fault{call.offset, shown(textOf(call[0])) + " has no dimension " + dimension->str()};
  const Kind kind = call.text == "size"     ? Kind::Size
                    : call.text == "lbound" ? Kind::LowerBound
                                            : Kind::UpperBound;
  if (!dimension && kind != Kind::Size)
    throw Refusal{call.offset, "a call of " + shown(call.text) + " without a dimension"};
  Tree result = inquiryTree(kind, type, array, static_cast<int>(dimension.value_or(1).small()) - 1);
  for (int d = 1; !dimension && d < array.type.rank(); ++d)
    result = treeOf(Kind::Binary, Op::Multiply, {type}, std::move(result),
                    inquiryTree(kind, type, array, d));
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
