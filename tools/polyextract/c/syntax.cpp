#include "c/syntax.hpp"

#include "support/ranges.hpp"

namespace polyloom::c {

using Kind = Node::Kind;

bool Node::isArrayPlace() const {
  return isPlace() && isArray(type) && (variable == nullptr || !variable->isPointer);
}

void forEachNode(const Node& node, const std::function<void(const Node&)>& visit) {
  visit(node);
  for (const Node& operand : node.operands) forEachNode(operand, visit);
}

const Node* findNode(const Node& node, const std::function<bool(const Node&)>& test) {
  if (test(node)) return &node;
  for (const Node& operand : node.operands)
    if (const Node* found = findNode(operand, test)) return found;
  return nullptr;
}

bool holds(const Node& node, Node::Kind kind) {
  return findNode(node, [kind](const Node& part) { return part.is(kind); }) != nullptr;
}

bool mentions(const Node& node, const Variable* variable) {
  return findNode(node, [=](const Node& part) { return part.variable == variable; }) != nullptr;
}

bool mayHaveEffects(const Node& node) {
  return holds(node, Kind::Assign) || holds(node, Kind::Call);
}

const Node& unconverted(const Node& node) {
  return node.is(Kind::Cast, "") ? unconverted(node[0]) : node;
}

const Variable* ownerOf(const Node& node) {
  if (node.is(Kind::Member)) return ownerOf(node[0]);
  if (!node.isDereference()) return node.variable;
  const Node* base = &node[0];
  while (base->is(Kind::Binary, "+") || base->is(Kind::Binary, "-")) base = &(*base)[0];
  return base->isArrayPlace() ? ownerOf(*base) : nullptr;
}

std::vector<const Variable*> variablesWrittenIn(const Node& node) {
  std::vector<const Variable*> written;
  forEachNode(node, [&written](const Node& part) {
    if (part.is(Kind::Declare)) addOnce(written, part.variable);
    if (const Variable* owner = part.is(Kind::Assign) ? ownerOf(part[0]) : nullptr)
      addOnce(written, owner);
  });
  return written;
}

std::vector<const Node*> commaParts(const Node& node) {
  if (node.is(Kind::Empty)) return {};
  if (!node.is(Kind::Binary, ",") && !node.is(Kind::Declarations)) return {&node};
  std::vector<const Node*> parts;
  for (const Node& operand : node.operands) append(parts, commaParts(operand));
  return parts;
}

Node elementNode(const Node& array, int index) {
  Node sum{.kind = Kind::Binary, .text = "+", .type = array.type, .begin = array.begin};
  sum.operands = {array,
                  {.kind = Kind::Literal,
                   .text = std::to_string(index),
                   .type = {CXType_Int},
                   .value = index,
                   .begin = array.begin}};
  Node element{
      .kind = Kind::Unary, .text = "*", .type = targetOf(array.type), .begin = array.begin};
  element.operands.push_back(std::move(sum));
  return element;
}

Node variableNode(const Node& declaration) {
  return {.kind = Kind::Variable,
          .text = declaration.variable->name,
          .type = declaration.type,
          .variable = declaration.variable,
          .begin = declaration.begin};
}

Node assignmentNode(Node target, Node value) {
  Node node{.kind = Kind::Assign, .text = "=", .type = target.type, .begin = target.begin};
  node.operands.push_back(std::move(target));
  node.operands.push_back(std::move(value));
  return node;
}

Node truthNode(const std::string& op, std::vector<Node> operands) {
  return {.kind = operands.size() == 1 ? Kind::Unary : Kind::Binary,
          .text = op,
          .type = {CXType_Int},
          .begin = operands.back().begin,
          .operands = std::move(operands)};
}

void linkTree(Node& node, const Node* parent) {
  node.original = &node;
  node.parent = parent;
  for (Node& operand : node.operands) linkTree(operand, &node);
}

int sizeOf(const Node& node) {
  int size = 1;
  for (const Node& operand : node.operands) size += sizeOf(operand);
  return size;
}

std::optional<std::string> textOfSameType(const Node& node) {
  if (node.is(Kind::Variable)) return node.variable->name;
  const bool isMoved = node.is(Kind::Binary, "+") || node.is(Kind::Binary, "-") ||
                       node.is(Kind::Cast, "") || node.is(Kind::Assign);
  if (isMoved && isPointerOrArray(node.type)) return textOfSameType(node[0]);
  std::optional<std::string> base =
      node.isPlace() || node.is(Kind::Unary, "&") ? textOfSameType(node[0]) : std::nullopt;
  if (!base) return base;
  if (node.is(Kind::Unary, "&")) return "(&" + *base + ")";
  return node.is(Kind::Member) ? *base + "." + node.text : *base + "[0]";
}

bool Node::isHead(int k) const {
  if (kind == Kind::For) return k < 3;
  if (kind == Kind::Do) return k == 1;
  if (kind == Kind::Label) return k + 1 < count(operands);
  return kind == Kind::Declare || (k == 0 && (kind == Kind::If || kind == Kind::Switch));
}

} // namespace polyloom::c
