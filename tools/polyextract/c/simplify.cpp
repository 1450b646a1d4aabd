#include "c/rewrite.hpp"

#include "c/flow.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

constexpr int mostCopiedMembers = 32;
constexpr int mostLabels = 64;

/// The numbers and pointers that make up `place`. False if there are too many.
bool addMembers(const Node& place, std::vector<Node>& members) {
  if (count(members) == mostCopiedMembers) return false;
  if (place.isArrayPlace()) {
    const std::int64_t extent = clang_getArraySize(clang_getCanonicalType(place.type));
    for (int k = 0; k < extent; ++k)
      if (!addMembers(elementNode(place, k), members)) return false;
    return extent > 0;
  }
  if (!isRecord(place.type)) {
    members.push_back(place);
    return true;
  }
  const std::vector<CXCursor> fields = fieldsOf(place.type);
  return !fields.empty() && !isVolatile(place.type) &&
         std::ranges::all_of(fields, [&](CXCursor field) {
           return addMembers({.kind = Kind::Member,
                              .text = nameOf(field),
                              .type = clang_getCursorType(field),
                              .declaration = field,
                              .begin = place.begin,
                              .operands = {place}},
                             members);
         });
}

/// `target = value` for structures. The value is a place, or one number in braces for each member.
std::optional<std::vector<Node>> memberCopies(const Node& target, const Node& value) {
  std::vector<Node> to;
  std::vector<Node> from;
  if (mayHaveEffects(target) || !addMembers(target, to)) return std::nullopt;
  if (value.is(Kind::List)) {
    const auto isNumber = [](const Node& part) { return arithmeticType(part.type).has_value(); };
    if (to.size() != value.operands.size() || !std::ranges::all_of(value.operands, isNumber))
      return std::nullopt;
    from = value.operands;
  } else if (!value.isPlace() || mayHaveEffects(value) || !addMembers(value, from)) {
    return std::nullopt;
  }
  // An integer member that is copied early might be a subscript for a later one.
  const auto isInteger = [](const Node& part) { return integerType(part.type).has_value(); };
  const auto isIntegerMember = [&](const Node& part) {
    return part.is(Kind::Member) && isInteger(part);
  };
  if (!value.is(Kind::List) && std::ranges::any_of(to, isInteger) &&
      (findNode(target, isIntegerMember) != nullptr || findNode(value, isIntegerMember) != nullptr))
    return std::nullopt;
  std::vector<Node> copies;
  copies.reserve(to.size());
  for (int k = 0; k < count(to); ++k) copies.push_back(assignmentNode(to[k], from[k]));
  return copies;
}

void becomeBlock(Node& node, std::vector<Node> statements) {
  node = {.kind = Kind::Block,
          .begin = node.begin,
          .original = node.original,
          .parent = node.parent,
          .operands = std::move(statements)};
}

/// The statements after some labels of a `switch`, and the test that leads to them.
struct Arm {
  Node test;
  bool isDefault = false;
  Node body;
};

/// Takes away the `break` that ends `body`. False if control falls through its end.
bool close(Node& body) {
  if (body.is(Kind::Block)) return !body.operands.empty() && close(body.operands.back());
  if (!body.is(Kind::Break)) return body.is(Kind::Continue);
  body = {};
  return true;
}

std::optional<std::vector<Arm>> armsOf(const Node& node) {
  const auto isCase = [](const Node& x) {
    return x.is(Kind::Label, "case") && count(x.operands) == 2;
  };
  std::vector<Arm> arms;
  int labels = 0;
  for (const Node& part : node[1].operands) {
    const Node* statement = &part;
    if (part.is(Kind::Label)) arms.push_back({.body = {.kind = Kind::Block, .begin = part.begin}});
    for (; isCase(*statement) || statement->is(Kind::Label, "default");
         statement = &statement->operands.back()) {
      Arm& arm = arms.back();
      if (++labels > mostLabels) return std::nullopt;
      arm.isDefault = arm.isDefault || !isCase(*statement);
      if (!isCase(*statement)) continue;
      const Node test = truthNode("==", {node[0], (*statement)[0]});
      arm.test = arm.test.is(Kind::Empty) ? test : truthNode("||", {arm.test, test});
    }
    if (arms.empty() || holds(*statement, Kind::Label)) return std::nullopt;
    arms.back().body.operands.push_back(*statement);
  }
  for (Arm& arm : arms)
    if ((!close(arm.body) && &arm != &arms.back()) || jumpOutOf(arm.body, Kind::Break) != nullptr)
      return std::nullopt;
  return arms;
}

void simplifySwitch(Node& node) {
  if (mayHaveEffects(node[0]) || !node[1].is(Kind::Block)) return;
  std::optional<std::vector<Arm>> arms = armsOf(node);
  if (!arms) return;
  const auto otherwise = std::ranges::find(*arms, true, &Arm::isDefault);
  Node chain = otherwise != arms->end() ? otherwise->body : Node();
  std::ranges::reverse(*arms);
  for (const Arm& arm : *arms) {
    if (arm.isDefault) continue;
    Node choice{.kind = Kind::If, .begin = arm.body.begin, .operands = {arm.test, arm.body}};
    if (!chain.is(Kind::Empty)) choice.operands.push_back(std::move(chain));
    chain = std::move(choice);
  }
  becomeBlock(node, {chain});
}

} // namespace

void simplifyForms(Node& statement) {
  if (!statement.isExpression())
    for (int k = 0; k < count(statement.operands); ++k)
      if (!statement.isHead(k)) simplifyForms(statement.operands[k]);
  if (statement.is(Kind::Switch)) return simplifySwitch(statement);
  if (statement.is(Kind::Assign, "=") && isRecord(statement.type)) {
    if (auto copies = memberCopies(statement[0], statement[1])) becomeBlock(statement, *copies);
  } else if (statement.is(Kind::Declare) && isRecord(statement.type)) {
    std::optional<std::vector<Node>> copies = memberCopies(variableNode(statement), statement[0]);
    if (!copies) return;
    statement.operands[0] = {};
    copies->insert(copies->begin(), statement);
    becomeBlock(statement, *copies);
  }
}

} // namespace polyloom::c
