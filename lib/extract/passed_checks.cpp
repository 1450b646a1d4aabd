#include "extract/rewrite.hpp"

namespace polyloom::extract {
namespace {

/// Adds the Assumes that make `test` come out as `outcome`. False if no conjunction of comparisons
/// of integers does.
bool addAssumptions(const Builder& build, const Tree& test, bool outcome, std::vector<Tree>& all) {
  if (test.is(Op::Not)) return addAssumptions(build, test[0], !outcome, all);
  if (test.is(Kind::Convert) && test.type.number.kind == Type::Kind::Bool)
    return addAssumptions(build, test[0], outcome, all);
  // As in `assert(i < n && "row")`.
  if (test.is(Kind::String)) return outcome;
  if (test.is(outcome ? Op::And : Op::Or))
    return addAssumptions(build, test[0], outcome, all) &&
           addAssumptions(build, test[1], outcome, all);
  if (!test.is(Kind::Binary) || !isOrdering(test.op) || !test[0].type.isInteger() ||
      !test[1].type.isInteger())
    return false;
  const bool isFirstLess = isOneOf(test.op, {Op::Less, Op::LessEqual}) == outcome;
  const bool isStrict = isOneOf(test.op, {Op::Less, Op::Greater}) == outcome;
  const Tree& less = test[isFirstLess ? 0 : 1];
  const Tree gap = build.arithmetic(test[isFirstLess ? 1 : 0], Op::Subtract, less);
  all.push_back(statementTree(Kind::Assume,
                              build.arithmetic(gap, Op::Subtract, build.number(isStrict ? 1 : 0))));
  // As a signed number, a huge unsigned one would seem small.
  if (less.type.number.kind == Type::Kind::Unsigned)
    all.push_back(statementTree(Kind::Assume, build.arithmetic(less, Op::Add, build.number(0))));
  return true;
}

} // namespace

void assumeChecksPass(const Excerpt& excerpt, Tree& statement) {
  if (!excerpt.dialect.isCxx) return;
  changeEachTree(statement, [&](Tree& node) {
    std::vector<Tree> assumptions;
    if (!node.is(Kind::If) || !node.isRare || !node[1].is(Kind::Opaque) ||
        !addAssumptions(excerpt.build, node[0], false, assumptions))
      return;
    for (Tree& assumption : assumptions) assumption.text = node[1].text;
    node = blockTree(std::move(assumptions), node.begin);
  });
}

} // namespace polyloom::extract
