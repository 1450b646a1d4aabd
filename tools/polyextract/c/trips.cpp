#include "c/trips.hpp"

namespace polyloom::c {
namespace {

Node longNode(Node::Kind kind, const std::string& text, std::vector<Node> operands) {
  const int begin = operands[0].begin;
  return {.kind = kind,
          .text = text,
          .type = {CXType_Long},
          .begin = begin,
          .operands = std::move(operands)};
}

Node widened(const Node& value) {
  return longNode(Node::Kind::Cast, "cast", {value});
}

Node longArithmetic(const Node& a, const std::string& op, const Node& b) {
  return longNode(Node::Kind::Binary, op, {a, b});
}

Node longLiteral(int value, int begin) {
  return {.kind = Node::Kind::Literal,
          .text = std::to_string(value),
          .type = {CXType_Long},
          .value = value,
          .begin = begin};
}

bool isWideSigned(const Node& node) {
  const std::optional<Type> type = integerType(node.type);
  return type && type->kind == Type::Kind::Signed && type->bytes >= 4;
}

void replaceUses(Node& node, const Variable* variable, const Node& value) {
  if (node.is(Node::Kind::Variable) && node.variable == variable) {
    const int begin = node.begin;
    node = value;
    node.begin = begin;
    return;
  }
  for (Node& operand : node.operands) replaceUses(operand, variable, value);
}

} // namespace

std::optional<TripLoop> asTripLoop(Excerpt& excerpt, const Node& node, const CountedLoop& loop) {
  using Kind = Node::Kind;
  const Node& counter = *loop.variable;
  const Node& test = *loop.condition;
  const Node& step = *loop.step;
  const auto usesCounter = [&](const Node& part) { return mentions(part, counter.variable); };
  const auto boundsInner = [&](const Node& part) {
    return part.is(Kind::For) && (usesCounter(part[0]) || usesCounter(part[1]));
  };
  const bool isUp = test.is(Kind::Binary, "<") || test.is(Kind::Binary, "<=");
  if (excerpt.source.dialect.definesOverflow ||
      (!isUp && !test.is(Kind::Binary, ">") && !test.is(Kind::Binary, ">=")) ||
      (step.text != "+=" && step.text != "-=") || !counter.variable->isHidden() ||
      !unconverted(test[0]).is(Kind::Variable) || usesCounter(test[1]) || usesCounter(step[1]) ||
      !isWideSigned(counter) || !isWideSigned(test[1]) || !isWideSigned(step[1]) ||
      findNode(*loop.body, boundsInner) != nullptr)
    return std::nullopt;

  const Node zero = longLiteral(0, node.begin);
  const Node first = widened(
      loop.start == nullptr ? counter : (*loop.start)[loop.start->is(Kind::Declare) ? 0 : 1]);
  const Node last = widened(test[1]);
  const Node amount = widened(step[1]);
  const Node size = isUp == (step.text == "+=") ? amount : longArithmetic(zero, "-", amount);
  Node span = longArithmetic(
      isUp ? longArithmetic(last, "-", first) : longArithmetic(first, "-", last), "+", size);
  if (test.text.size() == 1) span = longArithmetic(span, "-", longLiteral(1, node.begin));
  const Node trips = longArithmetic(span, "/", size);
  const auto after = [&](const Node& steps) {
    Node value =
        widened(longArithmetic(first, step.text.substr(0, 1), longArithmetic(steps, "*", amount)));
    value.type = counter.type;
    return value;
  };

  const Node& start = excerpt.declare(counter.variable->name + "_trip", zero);
  const Node trip = variableNode(start);
  Node body = *loop.body;
  replaceUses(body, counter.variable, after(trip));
  const Node made = longNode(Kind::Select, "", {truthNode(">", {trips, zero}), trips, zero});
  return TripLoop{{.kind = Kind::For,
                   .begin = node.begin,
                   .original = node.original,
                   .operands = {start, truthNode("<", {trip, trips}),
                                longNode(Kind::Assign, "++x", {trip}), std::move(body)}},
                  assignmentNode(counter, after(made))};
}

} // namespace polyloom::c
