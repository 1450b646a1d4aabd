#include "extract/arguments.hpp"
#include "extract/rewrite.hpp"

namespace polyloom::extract {
namespace {

constexpr int largestInlined = 400;
constexpr int mostInlinedNodes = 20'000;
constexpr int deepestInlining = 3;

bool returnsFromLoop(const Tree& body) {
  return findTree(body, [](const Tree& node) {
           return node.isLoop() && holds(node, Kind::Return);
         }) != nullptr;
}

bool returnsEarly(const Tree& body) {
  return findTree(body, [&body](const Tree& node) {
           return node.is(Kind::Return) && &node != &body.operands.back();
         }) != nullptr;
}

/// `body` with each Return as a store to `result`, if that is not null, and a skip of the rest.
Tree withoutReturn(Tree body, const Variable* result) {
  changeEachTree(body, [result](Tree& node) {
    if (!node.is(Kind::Return)) return;
    Tree value = node.operands.empty() ? Tree() : node[0];
    if (result != nullptr && !node.operands.empty())
      value = assignmentTree(variableTree(result, node.begin), std::move(value));
    node = blockTree({std::move(value), {.kind = Kind::Continue, .begin = node.begin}}, node.begin);
  });
  return withoutContinue(body);
}

class Inliner {
public:
  explicit Inliner(Excerpt& excerpt) : excerpt_(excerpt), calls_(excerpt.calls) {}

  void statement(Tree& node) {
    if (node.isExpression() || node.is(Kind::Declarations)) return simpleStatement(node);
    for (int k = 0; k < count(node.operands); ++k)
      node.isHead(k) ? expression(node.operands[k]) : statement(node.operands[k]);
    const bool hasTest = node.is(Kind::If) || node.is(Kind::Where);
    if (!hasTest || findTree(node[0], std::mem_fn(&Tree::returnsArray)) == nullptr) return;
    std::vector<Tree> steps;
    hoistAll(node.operands[0], steps);
    steps.push_back(node);
    node = blockTree(std::move(steps), node.begin);
  }

private:
  bool hasEffects(const Tree& node) {
    return holds(node, Kind::Assign) || calls_.unknownCallIn(node) != nullptr;
  }

  /// `value` as what a parameter or a result of this type holds. Nothing implies the conversion in
  /// the generated code.
  [[nodiscard]] Tree heldAs(const DataType& type, Tree value) const {
    if (!type.isNumber()) return value;
    if (value.is(Kind::Convert)) value.op = Op::Cast;
    return excerpt_.build.sealed(convertedTree(std::move(value), type.number, Op::Cast));
  }

  /// Whether the body of `callee` would run the same way in the region.
  [[nodiscard]] bool isMovable(const Procedure& callee) const {
    const auto isObstacle = [](const Tree& node) {
      return node.is(Kind::Opaque) || node.is(Kind::Construct) || node.is(Kind::Goto) ||
             node.directive;
    };
    return findTree(callee.body, isObstacle) == nullptr && !returnsFromLoop(callee.body) &&
           excerpt_.site.mayInline(callee) && excerpt_.site.sharesNames(callee);
  }

  /// The procedure of `call`, if it is worth inlining and can be.
  const Procedure* calleeOf(const Tree& call) {
    if (call.callee == nullptr || depth_ == deepestInlining || size_ > mostInlinedNodes)
      return nullptr;
    const Effects& effects = calls_.effectsOf(call);
    const auto isScalar = [](const Tree* place) { return !holds(*place, Kind::Element); };
    if (effects.isPure && call.callee->isNamed && std::ranges::all_of(effects.reads, isScalar) &&
        (depth_ == 0 || excerpt_.site.sees(call)))
      return nullptr;
    const Procedure* callee = calls_.frontEnd.definitionOf(*call.callee);
    if (callee == nullptr || callee->parameters.size() != call.operands.size() ||
        sizeOf(callee->body) > largestInlined || (effects.isPure && returnsEarly(callee->body)) ||
        !isMovable(*callee) ||
        std::ranges::any_of(call.operands, [this](const Tree& x) { return hasEffects(x); }))
      return nullptr;
    return callee;
  }

  void noteInlined(const Procedure& callee) {
    addOnce(excerpt_.inlined, &callee);
    size_ += sizeOf(callee.body);
  }

  /// Inlines the functions that only return an expression of scalars and pointers.
  void expression(Tree& node) {
    for (Tree& operand : node.operands) expression(operand);
    const Procedure* callee = calleeOf(node);
    if (callee == nullptr || callee->body.operands.size() != 1 || node.returnsArray()) return;
    const Tree& only = callee->body[0];
    if (!only.is(Kind::Return) || only.operands.empty() || holds(only, Kind::Assign)) return;
    for (int k = 0; k < count(node.operands); ++k) {
      const Variable& parameter = *callee->parameters[k];
      const Type& given = passed(node[k]).type.number;
      // A Fortran compiler would reject a constant that makes dead code divide by zero.
      if (parameter.isReference && given.isFloating() && !holds(node[k], Kind::Variable)) return;
      if (parameter.isAliased || parameter.type.isArray() ||
          (parameter.isReference && !given.isLike(parameter.type.number)))
        return;
    }
    Tree value = only[0];
    changeEachTree(value, [&node](Tree& part) { part.begin = node.begin; });
    ++depth_;
    expression(value);
    --depth_;
    if (hasEffects(value) || sizeOf(value) * sizeOf(node) > mostInlinedNodes) return;
    changeEachTree(value, [&](Tree& part) {
      const auto parameter = std::ranges::find(callee->parameters, part.variable);
      if (parameter != callee->parameters.end())
        part = heldAs(part.type, passed(node.operands[parameter - callee->parameters.begin()]));
    });
    noteInlined(*callee);
    size_ += sizeOf(value);
    node = heldAs(node.type, std::move(value));
  }

  /// The statements for `call`. Its value goes to `result`, unless that is null.
  std::optional<Tree> bodyFor(const Tree& call, const Procedure& callee, const Variable* result) {
    std::optional<Tree> block = withArguments(excerpt_, call, callee);
    if (!block) return block;
    adopt(block->operands.back(), callee, result);
    return block;
  }

  void adopt(Tree& body, const Procedure& callee, const Variable* result) {
    body = withoutReturn(std::move(body), result);
    noteInlined(callee);
    ++depth_;
    statement(body);
    --depth_;
  }

  /// The function's own array takes the place of the call. Its last statement returns that.
  void hoistArray(Tree& call, const Procedure& callee, std::vector<Tree>& before) {
    std::optional<Tree> block =
        returnsEarly(callee.body) ? std::nullopt : withArguments(excerpt_, call, callee);
    if (!block) return;
    Tree& body = block->operands.back();
    call = body.operands.back()[0];
    body.operands.pop_back();
    adopt(body, callee, nullptr);
    before.push_back(std::move(*block));
  }

  /// Moves the calls that `node` surely makes, of functions that only read, to `before`.
  void hoist(Tree& node, std::vector<Tree>& before) {
    for (Tree& operand : node.operands) {
      hoist(operand, before);
      if (node.isConditional() || node.intrinsic == Intrinsic::Merge) break;
    }
    const Procedure* callee = calleeOf(node);
    if (callee == nullptr || !node.type.isNumber() ||
        (loopDepth(callee->body) > 2 && !node.returnsArray()) || !changesOnlyItsOwn(*callee) ||
        calls_.unknownCallIn(callee->body) != nullptr || !holds(callee->body, Kind::Return))
      return;
    if (node.returnsArray()) return hoistArray(node, *callee, before);
    const Variable* result = excerpt_.newVariable(node.text + "_result", node.type);
    std::optional<Tree> body = bodyFor(node, *callee, result);
    if (!body) return;
    before.push_back(declarationTree(result, {}, node.begin));
    before.push_back(std::move(*body));
    node = variableTree(result, node.begin);
  }

  /// Hoists only if that leaves no call whose effects might have come first.
  void hoistAll(Tree& node, std::vector<Tree>& before) {
    if (!holds(node, Kind::Call)) return;
    Tree rest = node;
    std::vector<Tree> calls;
    hoist(rest, calls);
    if (calls_.unknownCallIn(rest) != nullptr) return;
    node = std::move(rest);
    append(before, std::move(calls));
  }

  void simpleStatement(Tree& node) {
    expression(node);
    std::vector<Tree> steps;
    const auto assigns = [](const Tree& part) { return holds(part, Kind::Assign); };
    if (node.is(Kind::Declarations)) {
      for (Tree& part : node.operands) {
        if (part.is(Kind::Declare) && !assigns(part)) hoistAll(part, steps);
        steps.push_back(std::move(part));
      }
    } else if (const Procedure* callee = calleeOf(node)) {
      // A procedure with a nest of its own is better off where it is.
      if (loopDepth(callee->body) > 1) return;
      if (std::optional<Tree> body = bodyFor(node, *callee, nullptr))
        steps.push_back(std::move(*body));
    } else if (node.is(Kind::Assign) && std::ranges::none_of(node.operands, assigns)) {
      hoistAll(node, steps);
      if (!steps.empty()) steps.push_back(node);
    }
    if (!steps.empty()) node = blockTree(std::move(steps), node.begin);
  }

  Excerpt& excerpt_;
  Calls& calls_;
  int depth_ = 0;
  int size_ = 0;
};

} // namespace

void inlineCalls(Excerpt& excerpt, Tree& statement) {
  if (holds(statement, Kind::Call)) Inliner(excerpt).statement(statement);
}

} // namespace polyloom::extract
