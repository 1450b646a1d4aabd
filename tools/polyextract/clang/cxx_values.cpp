#include "clang/cxx_values.hpp"

#include "clang/cxx_names.hpp"

namespace polyloom::c {

namespace {

/// The largest part of `node` that is always evaluated, divides or calls, and recurs in `list`.
const Tree* repeatedIn(const Tree& node, const Tree& list) {
  const auto isCostly = [](const Tree& x) {
    return x.is(Kind::Call) || (x.is(Op::Divide) && x.type.number.isFloating());
  };
  if (findTree(node, isCostly) == nullptr) return nullptr;
  const auto isCopy = [&node](const Tree& x) { return &x != &node && isSameTree(x, node); };
  if (node.type.isNumber() && findTree(list, isCopy) != nullptr) return &node;
  for (const Tree& operand : node.operands)
    if (const Tree* found = repeatedIn(operand, list); found != nullptr || node.isConditional())
      return found;
  return nullptr;
}

} // namespace

Tree memberOf(Tree whole, const Variable* member) {
  const auto isNumber = [](const auto& part) { return part.type.isNumber(); };
  if (whole.is(Kind::List) && whole.type.isRecord() && isRepeatable(whole) && !callsUsers(whole)) {
    const std::vector<const Variable*>& members = whole.type.shape->members;
    if (members.size() == whole.operands.size() && contains(members, member) &&
        std::ranges::all_of(members, [&](const Variable* part) { return isNumber(*part); })) {
      Tree& value = whole.operands[std::ranges::find(members, member) - members.begin()];
      return asTemporary(castTo(member->type, std::move(value)));
    }
  }
  const bool isCopy = isTemporary(whole) && !member->isBound;
  Tree part = memberTree(std::move(whole), member);
  return isCopy ? asTemporary(std::move(part)) : part;
}

std::optional<Tree> constructedBy(Source& source, CXCursor definition, const Procedure& function,
                                  const CursorMap<Tree>& initialisers) {
  const CXType type = clang_getCursorType(clang_getCursorSemanticParent(definition));
  if (!function.body.operands.empty() || !isPlainData(type)) return std::nullopt;
  Tree list{.kind = Kind::List, .type = source.types.whole(type)};
  for (const Variable* member : list.type.shape->members) {
    const auto value = initialisers.find(cursorOf(member->origin));
    if (value == initialisers.end() || !member->type.isNumber() || member->obstacle ||
        mentions(value->second, function.parameters[0]))
      return std::nullopt;
    list.operands.push_back(castTo(member->type, value->second));
  }
  return list.operands.empty() ? std::nullopt : std::optional(list);
}

std::optional<Tree> usualValueOf(FunctionReader& reader, CXType type) {
  Source& source = reader.source;
  Tree list{.kind = Kind::List, .type = source.types.whole(type)};
  const auto isMacro = [&](const Token& x) { return source.macros.isEverDefined(x.text); };
  for (const Variable* member : list.type.shape->members) {
    const CXCursor field = cursorOf(member->origin);
    const std::vector<CXCursor> given = expressionsIn(field);
    if (!member->type.isNumber() || member->obstacle || given.empty() ||
        std::ranges::any_of(source.unit.tokensIn(clang_getCursorExtent(field)),
                            [&](const Token& x) { return isMacro(x) || x.text == "decltype"; }))
      return std::nullopt;
    const Tree value = reader.read(given.back());
    const auto varies = [](const Tree& x) {
      return !x.is(Kind::Literal) && !x.is(Kind::Convert) && !x.is(Op::Negate);
    };
    if (findTree(value, varies) != nullptr) return std::nullopt;
    list.operands.push_back(castTo(member->type, value));
  }
  return list.operands.empty() ? std::nullopt : std::optional(list);
}

void nameTemporary(FunctionReader& reader, Tree& statement, CXCursor cursor) {
  Tree* value = nullptr;
  // A call that gives a number or a pointer may be a condition, or the operand of a `return`.
  const bool isCall =
      statement.is(Kind::Call) && (statement.type.isVoid() || statement.type.isRecord());
  if (statement.is(Op::Assign) && statement[1].is(Kind::List)) value = &statement.operands[1];
  for (Tree& operand : statement.operands)
    if (isCall && operand.is(Op::AddressOf) && !operand[0].isPlace())
      value = operand.operands.data();
  if (value == nullptr) return;
  DataType type = value->type;
  type.isConst = false;
  const Variable* variable = &reader.source.invented(cursor, {.name = "value", .type = type});
  reader.declared.push_back(variable);
  const int begin = statement.begin;
  Tree declaration =
      declarationTree(variable, std::exchange(*value, variableTree(variable, begin)), begin);
  statement = blockTree({std::move(declaration), std::move(statement)}, begin);
  nameRepeatedValue(reader, statement.operands, cursor);
}

void nameRepeatedValue(FunctionReader& reader, std::vector<Tree>& declarations,
                       CXCursor statement) {
  if (declarations.empty() || !declarations[0].is(Kind::Declare) ||
      !declarations[0][0].is(Kind::List))
    return;
  Tree& list = declarations[0].operands[0];
  const Tree* repeated = isRepeatable(list) && !callsUsers(list) ? repeatedIn(list, list) : nullptr;
  if (repeated == nullptr) return;
  const Tree value = *repeated;
  const int begin = declarations[0].begin;
  CXCursor key = statement;
  forEachCursor(statement, [&key](CXCursor part) {
    if (clang_isExpression(part.kind) != 0) key = part;
  });
  const Variable* variable =
      &reader.source.invented(key, {.name = "factor", .type = {value.type.number}});
  reader.declared.push_back(variable);
  changeEachTree(list, [&](Tree& part) {
    if (isSameTree(part, value)) part = variableTree(variable, begin);
  });
  declarations.insert(declarations.begin(), declarationTree(variable, value, begin));
}

} // namespace polyloom::c
