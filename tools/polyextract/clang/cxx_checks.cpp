#include "clang/cxx_checks.hpp"

#include "support/text.hpp"

namespace polyloom::c {
namespace {

/// Its address is the `origin` of a Block that `withChecks` has made.
constexpr char checkedMark = 0;

bool neverReturns(const Tree& node) {
  if (node.is(Kind::Block) || (node.is(Kind::Convert) && node.type.isVoid()))
    return !node.operands.empty() && !holds(node, Kind::Return) &&
           neverReturns(node.operands.back());
  return node.is(Kind::Opaque) && (node.endsProgram || node.reason == Reason::Jump);
}

} // namespace

Tree checkTree(Tree fails, const std::string& name) {
  Tree check = statementTree(
      Kind::If, std::move(fails),
      Tree{.kind = Kind::Opaque,
           .reason = Reason::CallOfCxx,
           .text = "a call of " + shown(name) + ", whose test of its arguments may fail"});
  check.isRare = true;
  return check;
}

void makeUnconditional(Tree& check) {
  if (check.is(Kind::If)) check = Tree(std::move(check.operands[1]));
}

std::optional<Tree> failureOf(const Tree& statement) {
  if (statement.is(Kind::If) && !statement.hasElse() && isRepeatable(statement[0]) &&
      !callsUsers(statement[0]) && (statement.isRare || neverReturns(statement[1])))
    return statement[0];
  // The C library's `assert` is `test ? void(0) : __assert_fail(...)`.
  if (statement.is(Kind::Select) && statement.type.isVoid() && isRepeatable(statement[0]) &&
      !callsUsers(statement[0]) && isRepeatable(statement[1]) && !callsUsers(statement[1]) &&
      neverReturns(statement[2]))
    return build.negation(statement[0]);
  return std::nullopt;
}

Tree withChecks(Tree statement, std::vector<Tree> checks) {
  if (checks.empty()) return statement;
  const int begin = statement.begin;
  const int end = statement.end;
  const auto assigns = [](const Tree& part) { return holds(part, Kind::Assign); };
  const Tree& first =
      statement.is(Kind::If) || statement.is(Kind::Switch) ? statement[0] : statement;
  const auto usesOwn = [&](const Tree& check) {
    return std::ranges::any_of(statement.operands, [&](const Tree& x) {
      return x.is(Kind::Declare) && mentions(check, x.variable);
    });
  };
  const bool isSimple =
      first.isExpression() || first.is(Kind::Declarations) || first.is(Kind::Return);
  if (!isSimple || std::ranges::any_of(first.operands, assigns) ||
      std::ranges::any_of(checks, usesOwn))
    std::ranges::for_each(checks, makeUnconditional);
  for (Tree& check : checks) changeEachTree(check, [begin](Tree& part) { part.begin = begin; });
  checks.push_back(std::move(statement));
  if (loopDepth(checks.back()) > 0) return impliedBlock(std::move(checks), {begin, end});
  Tree block = blockTree(std::move(checks), begin);
  block.end = end;
  block.origin = &checkedMark;
  return block;
}

void liftChecks(FunctionReader& reader, Tree& node) {
  std::vector<Tree> parts;
  for (int k = 0; k < count(node.operands); ++k) {
    Tree& part = node.operands[k];
    const bool isValue = node.isHead(k) || node.is(Kind::Return);
    if (part.origin != &checkedMark ||
        !(isValue || (node.is(Kind::Block) && part.operands.back().is(Kind::Declarations)))) {
      parts.push_back(std::move(part));
      continue;
    }
    Tree own = std::move(part.operands.back());
    part.operands.pop_back();
    append(isValue ? reader.checks : parts, std::move(part.operands));
    parts.push_back(std::move(own));
  }
  node.operands = std::move(parts);
}

} // namespace polyloom::c
