#include "extract/rewrite.hpp"

namespace polyloom::extract {
namespace {

/// Whether `node` converts a pointer to rows into one to rows that differ at most in their lengths.
bool convertsRows(const Tree& node) {
  if (!node.is(Kind::Convert) || !node.type.isPointerOrArray() || !node[0].type.isPointerOrArray())
    return false;
  const DataType& from = node[0].type.target();
  const DataType& to = node.type.target();
  return to.rank() > 0 && from.rank() == to.rank() && from.scalar().isSameAs(to.scalar()) &&
         !mayHaveEffects(node[0]);
}

/// The number of elements in one dimension of the rows that `pointer` leads to.
Tree extentOf(const Builder& build, const Tree& pointer, int dimension) {
  return inquiryTree(Kind::Size, wideType(build.language), elementTree(pointer, build.number(0)),
                     dimension);
}

/// The assumptions under which `node` only copies a pointer, if it sets one to converted rows.
std::optional<std::vector<Tree>> sameExtents(const Builder& build, const Tree& node) {
  const bool declares = node.is(Kind::Declare);
  if ((!declares && !node.is(Op::Assign)) || !convertsRows(node[declares ? 0 : 1]))
    return std::nullopt;
  const int rank = node.type.target().rank();
  if (declares ? count(node.operands) != rank + 1 : mayHaveEffects(node[0])) return std::nullopt;
  std::vector<Tree> assumptions;
  for (int d = 0; d < rank; ++d) {
    const Tree given = extentOf(build, node[declares ? 0 : 1][0], d);
    const Tree own = declares ? node[rank - d] : extentOf(build, node[0], d);
    append(assumptions, assumedEqual(build, given, own));
  }
  return assumptions;
}

/// If `declaration` makes rows of a pointer to numbers, and `scope` only reads their elements, they
/// get flat subscripts and the pointer keeps its old type.
void flattenRows(Excerpt& excerpt, Tree& scope, const Tree& declaration) {
  const Variable* rows = declaration.variable;
  const int rank = rows->type.isPointer() ? rows->type.target().rank() : 0;
  if (rank == 0 || !declaration[0].is(Kind::Convert) || count(declaration.operands) != rank + 1 ||
      rows->isAliased || std::ranges::any_of(declaration.operands, mayHaveEffects))
    return;
  const Tree* inner = &declaration[0];
  while (inner->is(Kind::Convert)) inner = inner->operands.data();
  const Tree& flat = *inner;
  if ((!flat.type.isPointer() && !(flat.is(Kind::Variable) && flat.type.isArray())) ||
      !flat.type.target().isSameAs(rows->type.target().scalar()))
    return;
  const auto isElement = [&](const Tree& node) {
    return node.is(Kind::Element) && wholeArrayOf(node).variable == rows &&
           count(subscriptsOf(node)) == rank + 1;
  };
  int otherUses = 0;
  forEachTree(scope, [&](const Tree& node) {
    otherUses += static_cast<int>(node.variable == rows) - static_cast<int>(isElement(node));
  });
  if (otherUses > 1) return;

  const Builder& build = excerpt.build;
  std::vector<Tree> statements;
  std::vector<Tree> extents;
  for (int d = 1; d <= rank; ++d)
    extents.push_back(excerpt.saved(rows->name + "_extent", declaration[d], statements));
  const Tree start = flat.type.isPointer() ? excerpt.saved(rows->name, flat, statements) : flat;
  changeEachTree(scope, [&](Tree& node) {
    if (node.is(Kind::Declare) && node.variable == rows) node = blockTree(statements, node.begin);
    if (!isElement(node)) return;
    std::vector<Tree> subscripts = subscriptsOf(node);
    Tree index = subscripts.back();
    for (int d = 0; d < rank; ++d)
      index = build.arithmetic(build.arithmetic(std::move(index), Op::Multiply, extents[d]),
                               Op::Add, subscripts[rank - 1 - d]);
    node = elementTree(start, std::move(index));
  });
}

void dropConversions(const Builder& build, Tree& statement) {
  if (!statement.isExpression() || statement.is(Op::Comma))
    for (int k = 0; k < count(statement.operands); ++k)
      if (statement.is(Op::Comma) || statement.is(Kind::Declarations) || !statement.isHead(k))
        dropConversions(build, statement.operands[k]);
  std::optional<std::vector<Tree>> steps = sameExtents(build, statement);
  if (!steps) return;
  Tree& value = statement.operands[statement.is(Kind::Declare) ? 0 : 1];
  value = Tree(value[0]);
  steps->push_back(statement);
  statement = blockTree(std::move(*steps), statement.begin);
}

} // namespace

void simplifyRowPointers(Excerpt& excerpt, Tree& statement) {
  // The scope of such declarations goes on after them.
  if (statement.is(Kind::Declarations)) return;
  std::vector<Tree> declarations;
  forEachTree(statement, [&declarations](const Tree& node) {
    if (node.is(Kind::Declare) && node[0].is(Kind::Convert) && node.type.isPointer())
      declarations.push_back(node);
  });
  for (const Tree& declaration : declarations) flattenRows(excerpt, statement, declaration);
  dropConversions(excerpt.build, statement);
}

} // namespace polyloom::extract
