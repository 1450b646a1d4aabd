#pragma once

#include "ir/tree.hpp"

/// Makes trees. Each starts in the source where the first of its operands does that has a place.
namespace polyloom::ir {

template <class... Trees>
Tree treeOf(Tree::Kind kind, Op op, DataType type, Trees... operands) {
  Tree node{.kind = kind, .op = op, .type = std::move(type)};
  const auto add = [&node](Tree& operand) {
    if (node.begin < 0) node.begin = operand.begin;
    node.operands.push_back(std::move(operand));
  };
  (add(operands), ...);
  return node;
}

template <class... Trees>
Tree statementTree(Tree::Kind kind, Trees... parts) {
  return treeOf(kind, Op::None, {}, std::move(parts)...);
}

Tree blockTree(std::vector<Tree> statements, int begin);
Tree literalTree(const Int& value, const Type& type);
Tree variableTree(const Variable* variable, int begin);
Tree declarationTree(const Variable* variable, Tree initialiser, int begin);
Tree memberTree(Tree record, const Variable* member);
Tree elementTree(Tree array, Tree subscript);
/// The inverse of `wholeArrayOf` and `subscriptsOf`.
Tree elementTree(Tree array, std::vector<Tree> subscripts);
Tree rangeTree(Tree first = {}, Tree last = {}, Tree stride = {});
/// `kind` is Size, LowerBound or UpperBound.
Tree inquiryTree(Tree::Kind kind, const Type& type, Tree array, int dimension);
/// `value` as a `type`. `op` is Cast, or None for a conversion that the language implies.
Tree convertedTree(Tree value, const Type& type, Op op);
/// It converts a number to the type of `target`.
Tree assignmentTree(Tree target, Tree value);

/// Makes the trees whose types depend on the language.
struct Builder {
  Language language;

  /// These two compute in 64 bits.
  [[nodiscard]] Tree number(const Int& value) const;
  [[nodiscard]] Tree arithmetic(Tree a, Op op, Tree b) const;
  /// How many values a Range has that has both its ends. It is not positive if there are none.
  [[nodiscard]] Tree lengthOf(const Tree& range) const;
  /// `op` is a comparison or a logical operator.
  [[nodiscard]] Tree test(Tree a, Op op, Tree b) const;
  [[nodiscard]] Tree negation(Tree condition) const;
  [[nodiscard]] Tree falsehood() const;
  /// `value` in parentheses, if the language could otherwise regroup it with what is around it.
  [[nodiscard]] Tree sealed(Tree value) const;
};

} // namespace polyloom::ir
