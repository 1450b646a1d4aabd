#include "clang/cxx_values.hpp"

#include "clang/cxx_names.hpp"

namespace polyloom::c {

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
}

} // namespace polyloom::c
