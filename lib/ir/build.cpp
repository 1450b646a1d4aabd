#include "ir/build.hpp"

namespace polyloom::ir {

using Kind = Tree::Kind;

Tree blockTree(std::vector<Tree> statements, int begin) {
  return {.kind = Kind::Block, .begin = begin, .operands = std::move(statements)};
}

Tree literalTree(const Int& value, const Type& type) {
  return {.kind = Kind::Literal, .text = value.str(), .type = {type}, .value = value};
}

Tree variableTree(const Variable* variable, int begin) {
  return {.kind = Kind::Variable,
          .text = variable->name,
          .type = variable->type,
          .variable = variable,
          .begin = begin};
}

Tree declarationTree(const Variable* variable, Tree initialiser, int begin) {
  Tree node = treeOf(Kind::Declare, Op::None, variable->type, std::move(initialiser));
  node.variable = variable;
  node.begin = begin;
  return node;
}

Tree memberTree(Tree record, const Variable* member) {
  Tree node = treeOf(Kind::Member, Op::None, member->type, std::move(record));
  node.member = member;
  return node;
}

Tree elementTree(Tree array, Tree subscript) {
  DataType type = array.type.target();
  return treeOf(Kind::Element, Op::None, std::move(type), std::move(array), std::move(subscript));
}

Tree elementTree(Tree array, std::vector<Tree> subscripts) {
  for (; !subscripts.empty(); subscripts.pop_back())
    array = elementTree(std::move(array), std::move(subscripts.back()));
  return array;
}

Tree rangeTree(Tree first, Tree last, Tree stride) {
  return statementTree(Kind::Range, std::move(first), std::move(last), std::move(stride));
}

Tree inquiryTree(Kind kind, const Type& type, Tree array, int dimension) {
  Tree node = treeOf(kind, Op::None, {type}, std::move(array));
  node.value = dimension;
  return node;
}

Tree convertedTree(Tree value, const Type& type, Op op) {
  if (value.type.number.isLike(type)) return value;
  return treeOf(Kind::Convert, op, {type}, std::move(value));
}

Tree assignmentTree(Tree target, Tree value) {
  DataType type = target.type;
  if (type.isNumber() && value.type.isNumber())
    value = convertedTree(std::move(value), type.number, Op::None);
  return treeOf(Kind::Assign, Op::Assign, std::move(type), std::move(target), std::move(value));
}

Tree Builder::number(const Int& value) const {
  Tree literal = literalTree(value, wideType(language));
  if (language == Language::Fortran) literal.text += "_8";
  return literal;
}

Tree Builder::arithmetic(Tree a, Op op, Tree b) const {
  const Type wide = wideType(language);
  return treeOf(Kind::Binary, op, {wide}, convertedTree(std::move(a), wide, Op::Cast),
                convertedTree(std::move(b), wide, Op::Cast));
}

Tree Builder::lengthOf(const Tree& range) const {
  Tree span = arithmetic(range[1], Op::Subtract, range[0]);
  if (range[2].is(Kind::Empty)) return arithmetic(std::move(span), Op::Add, number(1));
  return arithmetic(arithmetic(std::move(span), Op::Add, range[2]), Op::Divide, range[2]);
}

Tree Builder::test(Tree a, Op op, Tree b) const {
  return treeOf(Kind::Binary, op, {truthType(language)}, std::move(a), std::move(b));
}

Tree Builder::negation(Tree condition) const {
  return treeOf(Kind::Unary, Op::Not, {truthType(language)}, std::move(condition));
}

Tree Builder::falsehood() const {
  if (language != Language::Fortran) return literalTree(0, truthType(language));
  return {.kind = Kind::Literal, .text = ".false.", .type = {truthType(language)}};
}

Tree Builder::sealed(Tree value) const {
  const bool mayRegroup =
      value.is(Kind::Binary) || (value.is(Kind::Unary) && !value.is(Op::Parentheses));
  if (language != Language::Fortran || !mayRegroup || !value.type.number.isFloating()) return value;
  DataType type = value.type;
  return treeOf(Kind::Unary, Op::Parentheses, std::move(type), std::move(value));
}

} // namespace polyloom::ir
