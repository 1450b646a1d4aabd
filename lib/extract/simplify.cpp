#include "extract/rewrite.hpp"

namespace polyloom::extract {
namespace {

constexpr int mostCopiedMembers = 32;
constexpr int mostLabels = 64;

/// The numbers and pointers that make up `place`. False if there are too many.
bool addMembers(const Builder& build, const Tree& place, std::vector<Tree>& members) {
  if (count(members) == mostCopiedMembers) return false;
  if (place.isArrayPlace()) {
    const std::int64_t extent = place.type.shape->extent;
    for (int k = 0; k < extent; ++k)
      if (!addMembers(build, elementTree(place, build.number(k)), members)) return false;
    return extent > 0;
  }
  if (!place.type.isRecord()) {
    members.push_back(place);
    return true;
  }
  const std::vector<const Variable*>& parts = place.type.shape->members;
  return !parts.empty() && !place.type.isVolatile &&
         std::ranges::all_of(parts, [&](const Variable* part) {
           return addMembers(build, memberTree(place, part), members);
         });
}

/// `target = value` for structures. The value is a place, or one number in braces for each member.
std::optional<std::vector<Tree>> memberCopies(const Builder& build, const Tree& target,
                                              const Tree& value) {
  std::vector<Tree> to;
  std::vector<Tree> from;
  if (mayHaveEffects(target) || !addMembers(build, target, to)) return std::nullopt;
  if (value.is(Kind::List)) {
    const auto isNumber = [](const Tree& part) { return part.type.isNumber(); };
    if (to.size() != value.operands.size() || !std::ranges::all_of(value.operands, isNumber))
      return std::nullopt;
    from = value.operands;
  } else if (!value.isPlace() || mayHaveEffects(value) || !addMembers(build, value, from)) {
    return std::nullopt;
  }
  // An integer member that is copied early might be a subscript for a later one.
  const auto isInteger = [](const Tree& part) { return part.type.isInteger(); };
  const auto isIntegerMember = [&](const Tree& part) {
    return part.is(Kind::Member) && isInteger(part);
  };
  if (!value.is(Kind::List) && std::ranges::any_of(to, isInteger) &&
      (findTree(target, isIntegerMember) != nullptr || findTree(value, isIntegerMember) != nullptr))
    return std::nullopt;
  std::vector<Tree> copies;
  copies.reserve(to.size());
  for (int k = 0; k < count(to); ++k) copies.push_back(assignmentTree(to[k], from[k]));
  return copies;
}

/// The statements after some labels of a `switch`, and the test that leads to them.
struct Arm {
  Tree test;
  bool isDefault = false;
  Tree body;
};

/// Takes away the `break` that ends `body`. False if control falls through its end.
bool close(Tree& body) {
  if (body.is(Kind::Block)) return !body.operands.empty() && close(body.operands.back());
  if (!body.is(Kind::Break)) return body.is(Kind::Continue);
  body = {};
  return true;
}

std::optional<std::vector<Arm>> armsOf(const Builder& build, const Tree& node) {
  const auto isCase = [](const Tree& x) { return x.is(Kind::Case) && count(x.operands) == 2; };
  std::vector<Arm> arms;
  int labels = 0;
  for (const Tree& part : node[1].operands) {
    const Tree* statement = &part;
    if (part.isLabel()) arms.push_back({.body = {.kind = Kind::Block, .begin = part.begin}});
    for (; isCase(*statement) || statement->is(Kind::Default);
         statement = &statement->operands.back()) {
      Arm& arm = arms.back();
      if (++labels > mostLabels) return std::nullopt;
      arm.isDefault = arm.isDefault || !isCase(*statement);
      if (!isCase(*statement)) continue;
      const Tree test = build.test(node[0], Op::Equal, (*statement)[0]);
      arm.test = arm.test.is(Kind::Empty) ? test : build.test(arm.test, Op::Or, test);
    }
    if (arms.empty() || findTree(*statement, std::mem_fn(&Tree::isLabel)) != nullptr)
      return std::nullopt;
    arms.back().body.operands.push_back(*statement);
  }
  for (Arm& arm : arms)
    if ((!close(arm.body) && &arm != &arms.back()) || jumpOutOf(arm.body, Kind::Break) != nullptr)
      return std::nullopt;
  return arms;
}

void simplifySwitch(const Builder& build, Tree& node) {
  if (mayHaveEffects(node[0]) || !node[1].is(Kind::Block)) return;
  std::optional<std::vector<Arm>> arms = armsOf(build, node);
  if (!arms) return;
  const auto otherwise = std::ranges::find(*arms, true, &Arm::isDefault);
  Tree chain = otherwise != arms->end() ? otherwise->body : Tree();
  std::ranges::reverse(*arms);
  for (const Arm& arm : *arms) {
    if (arm.isDefault) continue;
    Tree choice{.kind = Kind::If, .begin = arm.body.begin, .operands = {arm.test, arm.body}};
    if (!chain.is(Kind::Empty)) choice.operands.push_back(std::move(chain));
    chain = std::move(choice);
  }
  node = blockTree({chain}, node.begin);
}

std::vector<Tree> statementsOf(const Tree& node) {
  return node.is(Kind::Block) ? node.operands : std::vector{node};
}

bool endsInContinue(const Tree& node) {
  return node.is(Kind::Continue) ||
         (node.is(Kind::Block) && !node.operands.empty() && endsInContinue(node.operands.back()));
}

/// Runs `statements` once, so that `continue` leaves them.
Tree runOnce(std::vector<Tree> statements, int begin) {
  return statementTree(Kind::DoWhile, blockTree(std::move(statements), begin), Tree());
}

} // namespace

std::vector<Tree> assumedEqual(const Builder& build, const Tree& a, const Tree& b) {
  return {statementTree(Kind::Assume, build.arithmetic(a, Op::Subtract, b)),
          statementTree(Kind::Assume, build.arithmetic(b, Op::Subtract, a))};
}

Tree onlyWhere(const Builder& build, const Tree& slack, Tree statement) {
  return statementTree(Kind::Block, statementTree(Kind::Assume, slack),
                       statementTree(Kind::If, build.test(slack, Op::GreaterEqual, build.number(0)),
                                     std::move(statement)));
}

Tree withoutContinue(const Tree& body) {
  std::vector<Tree> done = statementsOf(body);
  const auto first = std::ranges::find_if(
      done, [](const Tree& node) { return jumpOutOf(node, Kind::Continue) != nullptr; });
  if (first == done.end()) return blockTree(std::move(done), body.begin);
  Tree jumping = std::move(*first);
  std::vector<Tree> rest(std::make_move_iterator(first + 1), std::make_move_iterator(done.end()));
  done.erase(first, done.end());
  const int begin = jumping.begin;
  if (jumping.is(Kind::If)) jumping.operands.resize(3);
  if (jumping.is(Kind::If) &&
      (rest.empty() || endsInContinue(jumping[1]) || endsInContinue(jumping[2]))) {
    for (const int branch : {1, 2}) {
      std::vector<Tree> statements = statementsOf(jumping[branch]);
      if (!endsInContinue(jumping[branch])) append(statements, rest);
      jumping.operands[branch] = withoutContinue(blockTree(std::move(statements), begin));
    }
    done.push_back(std::move(jumping));
  } else if (jumping.is(Kind::Block)) {
    append(jumping.operands, std::move(rest));
    done.push_back(withoutContinue(jumping));
  } else if (!jumping.is(Kind::Continue)) {
    rest.insert(rest.begin(), std::move(jumping));
    done.push_back(runOnce(std::move(rest), begin));
  }
  return blockTree(std::move(done), body.begin);
}

void simplifyForms(const Builder& build, Tree& statement) {
  if (!statement.isExpression())
    for (int k = 0; k < count(statement.operands); ++k)
      if (!statement.isHead(k)) simplifyForms(build, statement.operands[k]);
  if (statement.is(Kind::Switch)) return simplifySwitch(build, statement);
  if (statement.is(Op::Assign) && statement.type.isRecord()) {
    if (auto copies = memberCopies(build, statement[0], statement[1]))
      statement = blockTree(*copies, statement.begin);
  } else if (statement.is(Kind::Declare) && statement.type.isRecord()) {
    std::optional<std::vector<Tree>> copies =
        memberCopies(build, variableTree(statement.variable, statement.begin), statement[0]);
    if (!copies) return;
    statement.operands[0] = {};
    copies->insert(copies->begin(), statement);
    statement = blockTree(*copies, statement.begin);
  }
}

} // namespace polyloom::extract
