#include "clang/cxx_trees.hpp"

#include "clang/escapes.hpp"

namespace polyloom::c {
namespace {

/// Its address is the `origin` of a place that stands for a temporary.
constexpr char temporaryMark = 0;
constexpr int largestRepeated = 400;

} // namespace

Tree followed(Tree pointer) {
  if (pointer.is(Op::AddressOf)) return std::move(pointer.operands[0]);
  Tree zero = literalTree(0, truthType(Language::C));
  zero.begin = pointer.begin;
  return elementTree(std::move(pointer), std::move(zero));
}

Tree boundTo(Source& source, Tree place) {
  if (place.is(Kind::Opaque)) return place;
  if (!place.isPlace() || isTemporary(place))
    return opaqueTree(source, "a reference to a value that is computed", Reason::Pointer,
                      {std::move(place)});
  if (place.is(Kind::Element) && place[0].type.isPointer() && place[1].is(Kind::Literal) &&
      place[1].value == Int(0))
    return std::move(place.operands[0]);
  DataType type = source.types.pointerTo(place.type);
  return treeOf(Kind::Unary, Op::AddressOf, std::move(type), std::move(place));
}

Tree asTemporary(Tree value) {
  if (value.isPlace()) value.origin = &temporaryMark;
  return value;
}

bool isTemporary(const Tree& node) {
  return node.origin == &temporaryMark;
}

Tree opaqueTree(Source& source, const std::string& what, Reason reason,
                std::vector<Tree> operands) {
  for (const Tree& operand : operands) letEscape(source, operand);
  const int begin = operands.empty() ? -1 : operands[0].begin;
  return {.kind = Kind::Opaque,
          .reason = reason,
          .text = what,
          .begin = begin,
          .operands = std::move(operands)};
}

Tree castTo(const DataType& type, Tree value) {
  if (!type.isNumber()) return value;
  if (value.is(Kind::Convert) && value.type.number == type.number) {
    value.op = Op::Cast;
    return value;
  }
  if (value.type.number == type.number) return value;
  return treeOf(Kind::Convert, Op::Cast, {type.number}, std::move(value));
}

Tree offsetBy(Tree pointer, Tree distance) {
  DataType type = pointer.type;
  return treeOf(Kind::Binary, Op::Add, std::move(type), std::move(pointer), std::move(distance));
}

// A statement in a block ends before the block does.
Tree impliedBlock(std::vector<Tree> statements, Span span) {
  Tree inner = blockTree(std::move(statements), span.begin);
  inner.end = span.end < 0 ? -1 : span.end + 1;
  Tree outer = blockTree({std::move(inner)}, span.begin);
  outer.end = span.end;
  return outer;
}

void asCondition(Tree& node) {
  if (node.is(Kind::Convert) && node.op != Op::Cast && node.type.number.kind == Type::Kind::Bool)
    node = Tree(std::move(node.operands[0]));
}

void placeAt(Tree& node, int begin) {
  changeEachTree(node, [begin](Tree& part) {
    if (part.begin < 0) part.begin = begin;
  });
}

bool isRepeatable(const Tree& node) {
  return sizeOf(node) <= largestRepeated && findTree(node, [](const Tree& part) {
                                              return part.is(Kind::Assign) ||
                                                     !part.isExpression() || part.type.isVolatile;
                                            }) == nullptr;
}

} // namespace polyloom::c
