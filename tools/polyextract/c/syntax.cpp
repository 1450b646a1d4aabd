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

} // namespace polyloom::c
