#include "extract/one_step.hpp"

#include "extract/directives.hpp"
#include "extract/rewrite.hpp"
#include "extract/rotation.hpp"

namespace polyloom::extract {
namespace {

/// Takes the increment out of a test such as `t++ < n`, and puts it where it runs.
void takeIncrement(Tree& test, std::vector<Tree>& before, std::vector<Tree>& after) {
  if (isIncrement(test.op)) {
    (precedenceOf(test.op) == Precedence::Primary ? after : before).push_back(test);
    test = Tree(test[0]);
  } else if (isComparison(test.op) || test.is(Kind::Convert)) {
    takeIncrement(test.operands[0], before, after);
  }
}

bool doesNothing(const Tree& node) {
  return node.is(Kind::Empty) ||
         (node.is(Kind::Block) && std::ranges::all_of(node.operands, doesNothing));
}

/// The one statement in `node` that does something, or `node` itself.
const Tree& onlyStatementOf(const Tree& node) {
  const bool hasOne =
      node.is(Kind::Block) && std::ranges::count_if(node.operands, std::not_fn(doesNothing)) == 1;
  return hasOne ? onlyStatementOf(*std::ranges::find_if_not(node.operands, doesNothing)) : node;
}

/// Makes `s` rare if either test makes it so, also after early returns.
///
///     if (a) {} else if (b) s   =>   if (!a && b) s
void joinTests(const Builder& build, Tree& node) {
  if (!node.is(Kind::If)) return;
  if (node.hasElse() && doesNothing(node[1]))
    node = statementTree(Kind::If, build.negation(node[0]), node[2]);
  const auto isSingle = [](const Tree& choice) {
    return choice.is(Kind::If) && (!choice.hasElse() || doesNothing(choice[2]));
  };
  const Tree& inner = onlyStatementOf(node[1]);
  if (!isSingle(node) || !isSingle(inner)) return;
  // Fortran may evaluate both operands, which matters if the statement stays in the new code.
  const auto leavesModel = [](const Tree& part) {
    return (part.kind >= Kind::Break && !part.is(Kind::Assume)) ||
           (part.callee != nullptr && part.type.isVoid());
  };
  if (build.language == Language::C || findTree(inner[1], leavesModel) != nullptr)
    node = statementTree(Kind::If, build.test(node[0], Op::And, inner[0]), inner[1]);
}

} // namespace

std::optional<Int> incrementBy(const Tree& node) {
  if (!node.is(Kind::Assign) || !node[0].is(Kind::Variable) || !node.type.isInteger() ||
      node.type.number.bytes < 4 || node.type.isVolatile || node[0].variable->isAliased)
    return std::nullopt;
  const bool isSum =
      node.is(Op::Assign) && node[1].is(Kind::Binary) && node[1][0].variable == node[0].variable;
  const Tree& change = isSum ? node[1] : node;
  const Op op = arithmeticOf(change.op);
  const std::optional<Int> amount = isIncrement(change.op) ? 1 : folded(change[1]);
  if (!amount || !isOneOf(op, {Op::Add, Op::Subtract})) return std::nullopt;
  return op == Op::Add ? *amount : -*amount;
}

const Tree* tickOf(const Tree& node) {
  if (!node.is(Kind::Assign) || !node[0].is(Kind::Variable) ||
      node.type.number.kind != Type::Kind::Real || node.type.number.bytes > 8 ||
      node.type.isVolatile || node[0].variable->isAliased)
    return nullptr;
  if (node.op == Op::Add) return &node[1];
  const Tree* sum = node.is(Op::Assign) ? &unconverted(node[1]) : nullptr;
  const bool adds =
      sum != nullptr && sum->is(Op::Add) && unconverted((*sum)[0]).variable == node[0].variable;
  return adds ? &(*sum)[1] : nullptr;
}

Tree oneStep(Excerpt& excerpt, const Tree& loop) {
  std::vector<Tree> parts;
  std::vector<Tree> after;
  Tree test = loop[1];
  if (loop.is(Kind::Count)) {
    const std::optional<Int> stride = folded(loop[3]);
    if (!loop[0].is(Kind::Variable) || !stride || stride->isZero())
      throw Refusal{loop.begin, "", Reason::Quiet};
    parts.push_back(treeOf(Kind::Assign, Op::Add, loop[0].type, loop[0], loop[3]));
    const Tree last = variableTree(excerpt.outerVariable(excerpt.opening->last), loop.begin);
    test =
        excerpt.build.test(convertedTree(loop[0], last.type.number, Op::Cast), Op::LessEqual, last);
    if (!incrementBy(parts[0])) throw Refusal{loop.begin, "", Reason::Quiet};
  } else if (loop.is(Kind::For)) {
    parts.push_back(blockTree({loop[2]}, loop.begin));
  }
  takeIncrement(test, parts, after);
  if (!test.is(Kind::Empty)) parts.push_back(statementTree(Kind::Assume, std::move(test)));
  append(parts, std::move(after));
  Tree body = loop.body();
  takeOverDirectives(excerpt, excerpt.procedure, body);
  body = withoutContinue(body);
  inlineCalls(excerpt, body);
  simplifyRowPointers(excerpt, body);
  parts.push_back(std::move(body));
  Tree step = blockTree(std::move(parts), loop.begin);
  changeEachTree(step, [&excerpt](Tree& node) { joinTests(excerpt.build, node); });
  return step;
}

} // namespace polyloom::extract
