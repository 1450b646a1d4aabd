#include "extract/arguments.hpp"
#include "extract/directives.hpp"
#include "extract/rewrite.hpp"

namespace polyloom::extract {
namespace {

/// In nodes of the tree. A procedure is small if it also has no loop inside a loop.
constexpr int largestSmall = 400;
constexpr int largestInlined = 5000;
constexpr int mostInlinedNodes = 20'000;
constexpr int deepestInlining = 5;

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

/// `size` without a factor `sizeof` of the value `bytes`, which goes to `factor`.
std::optional<Tree> withoutSizeof(const Tree& size, int bytes, Tree& factor) {
  const Tree& product = unconverted(size);
  if (!product.is(Op::Multiply)) return std::nullopt;
  for (const int k : {0, 1}) {
    const Tree& part = unconverted(product[k]);
    if (part.is(Kind::Named) && part.text.starts_with("(sizeof") && part.value == Int(bytes)) {
      factor = part;
      return product[1 - k];
    }
    if (std::optional<Tree> rest = withoutSizeof(part, bytes, factor))
      return treeOf(Kind::Binary, Op::Multiply, product.type,
                    convertedTree(std::move(*rest), product.type.number, Op::None), product[1 - k]);
  }
  return std::nullopt;
}

/// `memcpy(a, b, n * sizeof *a)` as a loop over the elements, which must be numbers.
std::optional<Tree> copyLoop(Excerpt& excerpt, const Tree& call) {
  if (count(call.operands) != 3 || std::ranges::any_of(call.operands, mayHaveEffects))
    return std::nullopt;
  const Tree& to = unconverted(call[0]);
  const Tree& from = unconverted(call[1]);
  if (!to.type.isPointerOrArray() || !from.type.isPointerOrArray() ||
      !to.type.target().isNumber() || !to.type.target().isSameAs(from.type.target()) ||
      to.type.target().number.bytes > 8)
    return std::nullopt;
  const Builder& build = excerpt.build;
  const int bytes = to.type.target().number.bytes;
  Tree factor;
  const std::optional<Tree> length = withoutSizeof(call[2], bytes, factor);
  if (!length) return std::nullopt;
  std::vector<Tree> steps;
  // Another build may give the type another size. That of an element is tested anyway.
  if (factor.operands.empty() && !excerpt.dialect.isKnown)
    append(steps, assumedEqual(build, factor, build.number(bytes)));
  const Variable* counter = excerpt.newVariable("k", build.number(0).type);
  const Tree k = variableTree(counter, call.begin);
  steps.push_back(
      statementTree(Kind::Count, declarationTree(counter, {}, call.begin), build.number(0),
                    build.arithmetic(*length, Op::Subtract, build.number(1)), build.number(1),
                    assignmentTree(elementTree(to, k), elementTree(from, k))));
  Tree block = blockTree(std::move(steps), call.begin);
  changeEachTree(block, [&call](Tree& part) { part.begin = call.begin; });
  return block;
}

class Inliner {
public:
  explicit Inliner(Excerpt& excerpt) : excerpt_(excerpt), calls_(excerpt.calls) {}

  void statement(Tree& node) {
    if (node.copiesBytes) return copyInLoop(node);
    if (node.isExpression() || node.is(Kind::Declarations)) return simpleStatement(node);
    if (node.is(Kind::Opaque)) return;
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
  /// The library copies well enough, so such a loop counts as no gain by itself.
  void copyInLoop(Tree& call) {
    std::optional<Tree> loop = takesLarge() ? copyLoop(excerpt_, call) : std::nullopt;
    if (!loop) return;
    excerpt_.largeCall = excerpt_.largeCall.value_or(call.begin);
    excerpt_.callsWithLoops.insert(call.begin);
    call = std::move(*loop);
  }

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

  [[nodiscard]] bool takesLarge() const { return excerpt_.rewriting >= Rewriting::AllCalls; }

  /// Whether the body of `callee` would run the same way in the region.
  [[nodiscard]] bool isMovable(const Procedure& callee) const {
    // Steps that run ahead leave out what only some steps do, and what passes buffers round.
    const auto isObstacle = [this](const Tree& node) {
      if (node.copiesBytes && takesLarge()) return false;
      // The guard may rule out the failure of a C++ accessor.
      if (node.reason == Reason::CallOfCxx && node.parent != nullptr && node.parent->isRare)
        return false;
      return node.is(Kind::Goto) || (node.directive && !takesLarge()) ||
             (node.kind >= Kind::Construct && excerpt_.rewriting != Rewriting::StepsAhead);
    };
    const bool hasHandles = std::ranges::any_of(callee.variables, &Variable::isMovable);
    if (hasHandles && (excerpt_.rewriting != Rewriting::StepsAhead ||
                       findTree(callee.body, std::mem_fn(&Tree::mayAllocate)) != nullptr))
      return false;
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
        sizeOf(callee->body) > (takesLarge() ? largestInlined : largestSmall) ||
        (effects.isPure && returnsEarly(callee->body)) || !isMovable(*callee) ||
        std::ranges::any_of(call.operands, [this](const Tree& x) { return hasEffects(x); }))
      return nullptr;
    return callee;
  }

  void noteInlined(const Procedure& callee, int offset) {
    addOnce(excerpt_.inlined, &callee);
    if (sizeOf(callee.body) > largestSmall)
      excerpt_.largeCall = excerpt_.largeCall.value_or(offset);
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
    noteInlined(*callee, node.begin);
    size_ += sizeOf(value);
    node = heldAs(node.type, std::move(value));
  }

  /// The body of `callee` as serial code. Nothing if a clause names what only the callee can.
  std::optional<Tree> withoutDirectives(const Procedure& callee) {
    const auto hasValues = [](const Tree& node) {
      return node.directive && !(node.directive->condition + node.directive->threads).empty();
    };
    if (findTree(callee.body, hasValues) != nullptr) return std::nullopt;
    try {
      Tree body = callee.body;
      takeOverDirectives(excerpt_, callee, body);
      return body;
    } catch (const Refusal&) {
      return std::nullopt;
    }
  }

  /// The statements for `call`. Its value goes to `result`, unless that is null.
  std::optional<Tree> bodyFor(const Tree& call, const Procedure& callee, const Variable* result) {
    std::optional<Tree> block = withoutDirectives(callee);
    if (block) block = withArguments(excerpt_, call, callee, std::move(*block));
    if (!block) return block;
    adopt(block->operands.back(), callee, result);
    return block;
  }

  void adopt(Tree& body, const Procedure& callee, const Variable* result) {
    body = withoutReturn(std::move(body), result);
    noteInlined(callee, body.begin);
    ++depth_;
    statement(body);
    --depth_;
  }

  /// What the function's last statement returns, such as its own array, takes the place of the
  /// call.
  void hoistKeepingResult(Tree& call, const Procedure& callee, std::vector<Tree>& before) {
    std::optional<Tree> block = returnsEarly(callee.body) || holdsDirective(callee.body)
                                    ? std::nullopt
                                    : withArguments(excerpt_, call, callee, callee.body);
    if (!block) return;
    Tree& body = block->operands.back();
    call =
        call.returnsArray() ? body.operands.back()[0] : heldAs(call.type, body.operands.back()[0]);
    body.operands.pop_back();
    adopt(body, callee, nullptr);
    before.push_back(std::move(*block));
  }

  /// Moves the calls that `node` surely makes, of functions that only read, to `before`.
  void hoist(Tree& node, std::vector<Tree>& before) {
    for (Tree& operand : node.operands) {
      hoist(operand, before);
      if (node.isConditional() || (node.intrinsic == Intrinsic::Merge && rankOf(node) == 0)) break;
    }
    const Procedure* callee = calleeOf(node);
    if (callee == nullptr || !node.type.isNumber() ||
        (loopDepth(callee->body) > 2 && !node.returnsArray()) || !changesOnlyItsOwn(*callee) ||
        holdsDirective(callee->body) || calls_.unknownCallIn(callee->body) != nullptr ||
        !holds(callee->body, Kind::Return))
      return;
    // A variable for the result would need copies of its own once the loops are reordered.
    const Tree& last = callee->body.operands.back();
    const bool endsInFormula = excerpt_.build.language == Language::C && last.is(Kind::Return) &&
                               !returnsEarly(callee->body) && !mayHaveEffects(last);
    if (node.returnsArray() || endsInFormula) return hoistKeepingResult(node, *callee, before);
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

  /// The statements for a call that may have effects.
  std::optional<Tree> procedureFor(const Tree& call, const Variable* result) {
    const Procedure* callee = calleeOf(call);
    if (callee == nullptr) return std::nullopt;
    const bool isLarge =
        loopDepth(callee->body) > 1 || holdsDirective(callee->body) || result != nullptr;
    if (isLarge && !takesLarge()) return std::nullopt;
    std::optional<Tree> body = bodyFor(call, *callee, result);
    if (body && isLarge) excerpt_.largeCall = excerpt_.largeCall.value_or(call.begin);
    if (body && loopDepth(*body) > 0) excerpt_.callsWithLoops.insert(call.begin);
    return body;
  }

  /// Moves a call that is the whole `value` of a statement to `before`, whatever its effects.
  void hoistWhole(Tree& value, std::vector<Tree>& before) {
    if (value.is(Kind::Convert)) return hoistWhole(value.operands[0], before);
    if (value.callee == nullptr || !value.type.isNumber() || value.returnsArray() ||
        rankOf(value) > 0 || calls_.effectsOf(value).isPure)
      return;
    const Variable* result = excerpt_.newVariable(value.text + "_result", value.type);
    std::optional<Tree> body = procedureFor(value, result);
    if (!body) return;
    before.push_back(declarationTree(result, {}, value.begin));
    before.push_back(std::move(*body));
    value = variableTree(result, value.begin);
  }

  /// Whether no call can change which memory `assignment` sets, or what it reads there.
  static bool isOutOfReach(const Tree& assignment) {
    const auto isReached = [&assignment](const Tree& node) {
      if (!node.is(Kind::Variable))
        return node.is(Kind::Call) || (node.isPlace() && &node != assignment.operands.data());
      const bool isStorage = node.isArrayPlace() || &node == assignment.operands.data();
      return isStorage ? node.variable->isMovable
                       : node.variable->isAliased || node.variable->isShared ||
                             contains(variablesWrittenIn(assignment[1]), node.variable);
    };
    const Variable* whole = assignment[0].variable;
    return findTree(assignment[0], isReached) == nullptr &&
           (assignment.is(Op::Assign) || (whole != nullptr && whole->isPrivate()));
  }

  void simpleStatement(Tree& node) {
    expression(node);
    std::vector<Tree> steps;
    const auto assigns = [](const Tree& part) { return holds(part, Kind::Assign); };
    if (node.is(Kind::Declarations)) {
      for (Tree& part : node.operands) {
        if (part.is(Kind::Declare) && !assigns(part)) {
          hoistAll(part, steps);
          hoistWhole(part.operands[0], steps);
        }
        steps.push_back(std::move(part));
      }
    } else if (node.callee != nullptr) {
      if (std::optional<Tree> body = procedureFor(node, nullptr)) steps.push_back(std::move(*body));
    } else if (node.is(Kind::Assign) && std::ranges::none_of(node.operands, assigns)) {
      hoistAll(node, steps);
      if (node.operands.size() > 1 && isOutOfReach(node)) hoistWhole(node.operands[1], steps);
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
  if (holds(statement, Kind::Call) || holds(statement, Kind::Opaque))
    Inliner(excerpt).statement(statement);
}

} // namespace polyloom::extract
