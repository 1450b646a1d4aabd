#include "c/rewrite.hpp"

#include "c/boundaries.hpp"
#include "c/flow.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

constexpr int largestInlined = 400;
constexpr int mostInlinedNodes = 20'000;
constexpr int deepestInlining = 3;

/// The generated code has no parameter or result whose type would imply the conversion.
Node convertedTo(CXType type, Node value) {
  if (!arithmeticType(type)) return value;
  if (value.is(Kind::Cast)) value.text = "cast";
  if (arithmeticType(type) == arithmeticType(value.type)) return value;
  return {
      .kind = Kind::Cast, .text = "cast", .type = type, .begin = value.begin, .operands = {value}};
}

bool changesOnlyItsOwn(const Function& function) {
  return findNode(function.body, [](const Node& node) {
           return node.is(Kind::Assign) &&
                  (ownerOf(node[0]) == nullptr || !ownerOf(node[0])->isAutomatic);
         }) == nullptr;
}

void changeAll(Node& node, const std::function<void(Node&)>& change) {
  for (Node& operand : node.operands) changeAll(operand, change);
  change(node);
}

class Inliner {
public:
  explicit Inliner(Excerpt& excerpt) : excerpt_(excerpt), source_(excerpt.source) {}

  void statement(Node& node) {
    if (node.isExpression() || node.is(Kind::Declarations)) return simpleStatement(node);
    for (int k = 0; k < count(node.operands); ++k)
      node.isHead(k) ? expression(node.operands[k]) : statement(node.operands[k]);
  }

private:
  bool hasEffects(const Node& node) {
    return holds(node, Kind::Assign) || excerpt_.calls.unknownCallIn(node) != nullptr;
  }

  /// Whether the body of `callee` would run the same way in the region.
  [[nodiscard]] bool isMovable(const Function& callee) const {
    const auto isObstacle = [&](const Node& node) {
      return node.is(Kind::Other) || node.is(Kind::Goto) ||
             (node.begin < 0 && !node.is(Kind::Empty)) ||
             (node.is(Kind::Return) && &node != &callee.body.operands.back()) ||
             (node.isLoop() && parallelDirectiveOf(source_, node));
    };
    return callee.span.end <= excerpt_.function.span.begin &&
           source_.text.directivesIn(callee.span).empty() &&
           findNode(callee.body, isObstacle) == nullptr && excerpt_.sharesNames(callee);
  }

  /// The function of `call`, if it is worth inlining and can be.
  const Function* calleeOf(const Node& call) {
    if (!call.is(Kind::Call) || depth_ == deepestInlining || size_ > mostInlinedNodes)
      return nullptr;
    const Effects& effects = excerpt_.calls.effectsOf(call);
    const auto isScalar = [](const Node* place) { return !holds(*place, Kind::Unary); };
    if (effects.isPure && std::ranges::all_of(effects.reads, isScalar)) return nullptr;
    const Function* callee = excerpt_.calls.definitionOf(call);
    if (callee == nullptr || callee->parameters.size() != call.operands.size() ||
        clang_Cursor_hasAttrs(clang_getCursorDefinition(call.declaration)) != 0 ||
        sizeOf(callee->body) > largestInlined || !isMovable(*callee) ||
        std::ranges::any_of(call.operands, [this](const Node& x) { return hasEffects(x); }))
      return nullptr;
    return callee;
  }

  void noteInlined(const Function& callee) {
    addOnce(excerpt_.inlined, &callee);
    size_ += sizeOf(callee.body);
  }

  /// Inlines the functions that only return an expression.
  void expression(Node& node) {
    for (Node& operand : node.operands) expression(operand);
    const Function* callee = calleeOf(node);
    if (callee == nullptr || callee->body.operands.size() != 1) return;
    const Node& only = callee->body[0];
    if (!only.is(Kind::Return) || only.operands.empty() || holds(only, Kind::Assign) ||
        std::ranges::any_of(callee->parameters, &Variable::escapes))
      return;
    Node value = only[0];
    changeAll(value, [&node](Node& part) { part.begin = node.begin; });
    ++depth_;
    expression(value);
    --depth_;
    if (hasEffects(value) || sizeOf(value) * sizeOf(node) > mostInlinedNodes) return;
    changeAll(value, [&](Node& part) {
      const auto parameter = std::ranges::find(callee->parameters, part.variable);
      if (parameter != callee->parameters.end())
        part = convertedTo(part.type, node.operands[parameter - callee->parameters.begin()]);
    });
    noteInlined(*callee);
    size_ += sizeOf(value);
    node = convertedTo(node.type, std::move(value));
  }

  /// The body of `callee` with variables of its own. Its value goes to `result`, if that is set.
  Node bodyFor(const Node& call, const Function& callee, const Node* result) {
    std::map<const Variable*, const Variable*> own;
    for (const Variable* variable : callee.variables)
      own[variable] = variable->isAutomatic ? excerpt_.newVariable(*variable) : variable;
    Node body = callee.body;
    changeAll(body, [&](Node& part) {
      part.begin = call.begin;
      if (const auto copy = own.find(part.variable); copy != own.end())
        part.variable = copy->second;
    });
    if (!body.operands.empty() && body.operands.back().is(Kind::Return)) {
      Node& last = body.operands.back();
      Node value = last.operands.empty() ? Node() : last[0];
      last = result != nullptr ? assignmentNode(variableNode(*result), value) : value;
    }
    Node block{.kind = Kind::Block, .begin = call.begin};
    for (int k = 0; k < count(call.operands); ++k) {
      const CXType type = clang_getCursorType(callee.parameters[k]->declaration);
      block.operands.push_back({.kind = Kind::Declare,
                                .type = type,
                                .variable = own[callee.parameters[k]],
                                .begin = call.begin,
                                .operands = {convertedTo(type, call[k])}});
    }
    block.operands.push_back(excerpt_.keepAsOriginal(std::move(body)));
    noteInlined(callee);
    ++depth_;
    statement(block.operands.back());
    --depth_;
    return block;
  }

  /// Moves the calls that `node` surely makes, of functions that only read, to `before`.
  void hoist(Node& node, std::vector<Node>& before) {
    for (Node& operand : node.operands) {
      hoist(operand, before);
      if (node.isConditional()) break;
    }
    const Function* callee = calleeOf(node);
    if (callee == nullptr || !arithmeticType(node.type) || loopDepth(callee->body) > 2 ||
        !changesOnlyItsOwn(*callee) || excerpt_.calls.unknownCallIn(callee->body) != nullptr ||
        !holds(callee->body, Kind::Return))
      return;
    const Node& result =
        excerpt_.declare(node.text + "_result", {.type = node.type, .begin = node.begin});
    before.push_back(result);
    before.push_back(bodyFor(node, *callee, &result));
    node = variableNode(result);
  }

  void simpleStatement(Node& node) {
    expression(node);
    Node block{
        .kind = Kind::Block, .begin = node.begin, .original = node.original, .parent = node.parent};
    if (node.is(Kind::Declarations)) {
      for (Node& part : node.operands) {
        if (part.is(Kind::Declare) && !holds(part, Kind::Assign)) hoistAll(part, block.operands);
        block.operands.push_back(std::move(part));
      }
      node = std::move(block);
      return;
    }
    // A function with a nest of its own is better off where it is.
    if (const Function* callee = calleeOf(node);
        callee != nullptr && loopDepth(callee->body) <= 1) {
      block.operands.push_back(bodyFor(node, *callee, nullptr));
      node = std::move(block);
      return;
    }
    const auto assigns = [](const Node& operand) { return holds(operand, Kind::Assign); };
    if (!node.is(Kind::Assign) || std::ranges::any_of(node.operands, assigns)) return;
    hoistAll(node, block.operands);
    if (block.operands.empty()) return;
    block.operands.push_back(std::move(node));
    node = std::move(block);
  }

  /// Hoists only if that leaves no call whose effects might have come first.
  void hoistAll(Node& node, std::vector<Node>& before) {
    if (!holds(node, Kind::Call)) return;
    Node rest = node;
    std::vector<Node> calls;
    hoist(rest, calls);
    if (excerpt_.calls.unknownCallIn(rest) != nullptr) return;
    node = std::move(rest);
    append(before, std::move(calls));
  }

  Excerpt& excerpt_;
  Source& source_;
  int depth_ = 0;
  int size_ = 0;
};

} // namespace

void inlineCalls(Excerpt& excerpt, Node& statement) {
  if (holds(statement, Kind::Call)) Inliner(excerpt).statement(statement);
}

} // namespace polyloom::c
