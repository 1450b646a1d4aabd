#include "ir/dump.hpp"

#include "support/ranges.hpp"

namespace polyloom::ir {
namespace {

using Kind = Tree::Kind;

std::string textOf(const Tree& node);

std::string textOf(Run parts, const std::string& separator = ", ") {
  std::vector<std::string> texts;
  for (const Tree& part : parts) texts.push_back(textOf(part));
  return join(texts, separator);
}

std::string textOf(const DataType& type) {
  std::string text =
      std::string(type.isConst ? "const " : "") + (type.isVolatile ? "volatile " : "");
  if (type.isPointer()) return text + "*" + textOf(type.target());
  if (!type.isArray())
    return text + (type.shape != nullptr ? type.shape->spelling
                   : type.isVoid()       ? "void"
                                         : type.number.spelling);
  const Shape& array = *type.shape;
  const std::string extent = array.isOpen       ? "*"
                             : array.upper      ? textOf(*array.upper)
                             : array.extent > 0 ? std::to_string(array.extent)
                                                : "";
  return text + "[" + (array.lower ? textOf(*array.lower) + ":" : "") + extent + "]" +
         textOf(array.target);
}

std::string operandText(const Tree& node) {
  const bool isCompound = node.is(Kind::Binary) || node.is(Kind::Assign) || node.is(Kind::Select);
  return isCompound ? "(" + textOf(node) + ")" : textOf(node);
}

/// For all but the statements that take several lines.
std::string textOf(const Tree& node) {
  const std::string op = spellingOf(node.op);
  const auto applied = [&node](const std::string& head) {
    return head + "(" + textOf(node.operands) + (node.value ? ", " + node.value->str() : "") + ")";
  };
  switch (node.kind) {
  case Kind::Variable: return node.variable->name;
  case Kind::Member: return operandText(node[0]) + "." + node.member->name;
  case Kind::Element: return operandText(node[0]) + "[" + textOf(node[1]) + "]";
  case Kind::Range: return textOf(Run(node.operands).first(node[2].is(Kind::Empty) ? 2 : 3), ":");
  case Kind::Size: return applied("size");
  case Kind::LowerBound: return applied("lower");
  case Kind::UpperBound: return applied("upper");
  case Kind::Reference: return applied(node.type.isConst ? "in" : "inout");
  case Kind::Unary: return node.is(Op::Parentheses) ? applied("") : op + operandText(node[0]);
  case Kind::Binary: return operandText(node[0]) + " " + op + " " + operandText(node[1]);
  case Kind::Assign:
    if (isIncrement(node.op)) return std::string(op).replace(op.find('x'), 1, textOf(node[0]));
    return textOf(node.operands, " " + assignmentSpelling(node.op) + " ");
  case Kind::Convert: return applied((op.empty() ? "<" : "cast<") + textOf(node.type) + ">");
  case Kind::Select:
    return operandText(node[0]) + " ? " + textOf(Run(node.operands).subspan(1), " : ");
  case Kind::ArrayCall:
  case Kind::Call: return applied((node.callee != nullptr ? "call " : "") + node.text);
  case Kind::List:
  case Kind::Block: return "{" + textOf(node.operands) + "}";
  case Kind::Declarations: return textOf(node.operands);
  case Kind::Declare:
    return "declare " + node.variable->name +
           (node[0].is(Kind::Empty) ? "" : " = " + textOf(node[0]));
  case Kind::Break: return "break";
  case Kind::Continue: return "continue";
  case Kind::Return: return applied("return");
  case Kind::Goto: return applied("goto");
  case Kind::Assume: return "assume " + textOf(node[0]) + " >= 0";
  case Kind::Opaque: return applied("opaque \"" + node.text + "\" ");
  default: return node.text;
  }
}

/// The word that opens a statement which holds others, or nothing.
std::string keywordOf(const Tree& node) {
  switch (node.kind) {
  case Kind::If: return "if";
  case Kind::Where: return "where";
  case Kind::Forall: return "forall";
  case Kind::For: return "for";
  case Kind::Count: return "count";
  case Kind::DoWhile: return "do-while";
  case Kind::Label: return "label";
  case Kind::Case: return "case";
  case Kind::Default: return "default";
  case Kind::Switch: return "switch";
  case Kind::Construct: return "construct \"" + node.text + "\"";
  default: return "";
  }
}

void addStatement(const Tree& node, const std::string& indent, std::string& text) {
  if (node.directive) text += indent + "directive " + node.directive->name + "\n";
  if (node.is(Kind::Block))
    for (const Tree& part : node.operands)
      addStatement(part, node.directive ? indent + "  " : indent, text);
  if (node.is(Kind::Block) || node.is(Kind::Empty)) return;
  text += indent;
  if (keywordOf(node).empty()) {
    text += textOf(node) + "\n";
    return;
  }
  std::vector<std::string> heads;
  for (int k = 0; k < count(node.operands); ++k)
    if (node.isHead(k)) heads.push_back(textOf(node[k]));
  text += keywordOf(node) + (heads.empty() ? "" : " (" + join(heads, "; ") + ")") + "\n";
  for (int k = 0; k < count(node.operands); ++k) {
    if ((node.is(Kind::If) || node.is(Kind::Where)) && k == 2) text += indent + "else\n";
    if (!node.isHead(k)) addStatement(node[k], indent + "  ", text);
  }
}

} // namespace

std::string dump(const Procedure& procedure) {
  static constexpr std::pair<bool Variable::*, const char*> flags[] = {
      {&Variable::isParameter, "parameter"}, {&Variable::isReference, "reference"},
      {&Variable::isAliased, "aliased"},     {&Variable::isShared, "shared"},
      {&Variable::outlives, "outlives"},     {&Variable::isThreadLocal, "thread-local"},
      {&Variable::isRestrict, "restrict"},   {&Variable::isMovable, "movable"}};
  std::vector<const Variable*> variables = procedure.variables;
  forEachTree(procedure.body, [&variables](const Tree& node) {
    if (node.variable != nullptr) addOnce(variables, node.variable);
  });
  std::string text = "procedure " + procedure.name + "\n";
  for (const Variable* variable : variables) {
    text += "  variable " + variable->name + ": " + textOf(variable->type);
    for (const auto& [flag, word] : flags)
      if (variable->*flag) text.append(", ").append(word);
    text += "\n";
  }
  addStatement(procedure.body, "  ", text);
  return text;
}

} // namespace polyloom::ir
