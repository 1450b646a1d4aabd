#include "fortran/draft.hpp"
#include "fortran/inductions.hpp"
#include "fortran/sections.hpp"
#include "symbolic/iterations.hpp"

namespace polyloom::fortran {
namespace {

class Nest {
public:
  explicit Nest(Evaluator& evaluator)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), symbols_(evaluator.symbols),
        state_(evaluator.state) {}

  Drafts run() {
    visit(excerpt_.statements);
    return std::move(drafts_);
  }

private:
  using Kind = Node::Kind;

  void visit(const Block& block) {
    for (const Node& node : block) visit(node);
  }

  void visit(const Node& node) {
    if (node.is(Kind::If))
      visitIf(node);
    else if (node.is(Kind::Do))
      visitDo(node);
    else if (node.is(Kind::While))
      addWholeLoop(node, {node.offset, "this loop has no integer counter"});
    else if (node.rank > 0)
      visit(loopsFor(evaluator_, drafts_, node));
    else
      visitAssignment(node);
  }

  void add(const Node& node) {
    checkRoomForStatement(count(drafts_.statements), node.offset);
    Draft draft{loops_, position_, state_.domain, node.offset};
    ++position_.back();
    if (!node.is(Kind::Assign)) evaluator_.forget(node);
    translate(evaluator_, drafts_, draft, node, guard_ ? &*guard_ : nullptr);
    evaluator_.forget(node);
    drafts_.statements.push_back(std::move(draft));
  }

  /// Whether nothing but its name changes it.
  static bool isTracked(const Entity* scalar) {
    return scalar != nullptr && !scalar->isPointer && !scalar->isTarget && !scalar->isEquivalenced;
  }

  void visitAssignment(const Node& node) {
    const Term& target = node.terms[0];
    const Term& source = node.terms[1];
    const Entity* scalar = scalarOf(target);
    const bool fits =
        target.type.isInteger() && target.type.bytes >= std::min(source.type.bytes, 4);
    const std::optional<Polynomial> value = node.isSubstituted ? evaluator_.value(source[0])
                                            : isTracked(scalar) && fits ? evaluator_.value(source)
                                                                        : std::nullopt;
    if (node.isSubstituted)
      state_.copies[scalar] = {source, -1};
    else
      add(node);
    if (value)
      state_.bindings[scalar] = symbols_.resolved(*value, state_.domain);
    else if (isTracked(scalar) && isWorthCopying(target, source))
      state_.copies[scalar] = {source.is(Term::Kind::Binary) ? unaryTerm("()", source) : source,
                               count(loops_)};
  }

  /// Old code takes `t = alpha * b(l, j)` out of the innermost loop by hand. Back in there it costs
  /// little, and leaves a perfect nest.
  [[nodiscard]] bool isWorthCopying(const Term& target, const Term& source) const {
    const auto isVariable = [](const Term& term) { return term.is(Term::Kind::Designator); };
    const auto changes = [this](const Term& term) {
      return term.is(Term::Kind::Designator) && excerpt_.written.contains(pathOf(term)) &&
             !contains(state_.counters, scalarOf(term));
    };
    return !loops_.empty() && !target.type.isInteger() && isSameType(target.type, source.type) &&
           (isVariable(source) || (source.is(Term::Kind::Binary, "*") &&
                                   std::ranges::all_of(source.operands, isVariable))) &&
           !anyTerm(source, changes);
  }

  /// A loop that is not affine stays inside one statement, unless it holds more loops than there
  /// are around it. Then the loops that it holds are better off in a region of their own.
  void addWholeLoop(const Node& node, const Refusal& refusal) {
    const bool isUsers = node.original != nullptr;
    if (loops_.empty() || !isUsers || loopDepth(node) - 1 > count(loops_))
      throw refusal; // NOLINT(misc-throw-by-value-catch-by-reference): the caller made it
    add(node);
  }

  void visitIf(const Node& node) {
    const Term& test = node.terms[0];
    const bool hasLoop = loopDepth(node) > 0;
    Condition condition = evaluator_.condition(test);
    if (!condition.isExact && hasLoop && loops_.empty()) throw Refusal{node.offset, "", true};
    if (!condition.isExact && hasLoop)
      if (Condition fixed = evaluator_.invariantCondition(test); fixed.isExact)
        condition = std::move(fixed);
    if (!cutsCleanly(symbols_, condition, state_.domain)) condition = {};
    if (condition.isExact) return visitBranches(node, condition, nullptr);
    if (!hasLoop) {
      const Cases domain = state_.domain;
      if (node.blocks[1].empty()) state_.domain = symbols_.intersection(domain, condition.holds);
      add(node);
      state_.domain = domain;
      return;
    }
    // The statements in the branches test a copy of the condition.
    const Term taken = excerpt_.newVariable("taken", test.type, node.offset);
    drafts_.locals[scalarOf(taken)] = count(loops_);
    Node copy = assignmentNode(taken, test, node.offset);
    if (guard_)
      copy = {.kind = Kind::If,
              .offset = node.offset,
              .terms = {*guard_},
              .blocks = {{copy}, {assignmentNode(taken, truthTerm(false), node.offset)}}};
    const std::optional<Term> outer = std::exchange(guard_, {});
    add(copy);
    guard_ = outer;
    visitBranches(node, condition, &taken);
  }

  void visitBranches(const Node& node, const Condition& condition, const Term* taken) {
    const State before = state_;
    const std::optional<Term> outer = guard_;
    for (const bool outcome : {true, false}) {
      state_.domain =
          symbols_.intersection(state_.domain, outcome ? condition.holds : condition.fails);
      state_.isSure = state_.isSure && condition.isExact;
      if (taken != nullptr) guard_ = outcome ? *taken : unaryTerm("!", *taken);
      if (taken != nullptr && !outcome && outer) guard_ = binaryTerm("&&", *outer, *guard_);
      if (!state_.domain.empty()) visit(node.blocks[outcome ? 0 : 1]);
      state_ = before;
    }
    guard_ = outer;
    evaluator_.forget(node);
  }

  void visitDo(const Node& node) {
    checkRoomForLoop(count(loops_), node.offset);
    for (const Node& part : node.blocks[0])
      if (const Node* exit = jumpOutOf(part, Kind::Exit))
        return addWholeLoop(node, {exit->offset, "an EXIT leaves this loop early"});
    std::vector<Polynomial> control;
    for (const std::string name : {"start", "bound", "step"}) {
      const Term& term = node.terms[control.size() + 1];
      const std::optional<Polynomial> value =
          node.original != nullptr ? evaluator_.bound(term) : evaluator_.value(term);
      const Polynomial known = symbols_.resolved(value.value_or(Polynomial()), state_.domain);
      if (!value || !symbols_.piecesOf(known, state_.domain))
        return addWholeLoop(node, {term.offset, "the " + name + " of this loop is not affine"});
      control.push_back(known);
    }
    const Polynomial step = symbols_.pinned(control[2]);
    if (step.isZero()) throw Refusal{node.terms[3].offset, "the step of this loop is zero"};
    if (!step.isConstant()) return visit(withUnitStep(withSavedControl(node, control)));
    const Term& counter = node.terms[0];
    if (counter[0].entity->isPointer) throw Refusal{node.offset, "a counter that is a pointer"};
    Iterations iterations{symbols_.add({.kind = Symbol::Kind::Counter,
                                        .type = counter.type,
                                        .level = count(loops_) + 1,
                                        .name = counter[0].spelt}),
                          step.constant(), control[0]};
    const Condition runs =
        compared(symbols_, iterations.step > 0 ? "<=" : ">=", Polynomial::of(iterations.counter),
                 control[1]);
    if (!runs.isExact)
      return addWholeLoop(node, {node.offset, "the bounds of this loop have too many cases"});
    findIterations(symbols_, iterations, state_.domain, runs, node.offset);
    visitIterations(node, iterations);
  }

  void visitIterations(const Node& node, const Iterations& iterations) {
    const Term& counter = node.terms[0];
    const std::vector<Induction> inductions = enterLoop(evaluator_, node);
    const auto advance = [&](const std::optional<Polynomial>& trips) {
      for (const auto& [variable, start, amount] : inductions)
        if (trips) state_.bindings[variable] = start + *trips * amount;
    };
    inside(node, iterations, scalarOf(counter), iterations.domain, [&] {
      const Polynomial distance =
          Int(iterations.step.sign()) * (Polynomial::of(iterations.counter) - iterations.start);
      if (!inductions.empty())
        advance(iterations.step.isUnit() ? distance
                                         : symbols_.divided("/", distance, abs(iterations.step)));
      visit(node.blocks[0]);
    });
    const std::optional<Polynomial> trips = tripCount(symbols_, iterations);
    advance(trips);
    if (node.isConcurrent) return;
    const Term last = excerpt_.newVariable("last", counter.type, node.offset);
    inside(node, iterations, scalarOf(last), iterations.exit, [&] {
      add(assignmentNode(counter, last, node.offset));
      drafts_.statements.back().isExit = !guard_;
    });
    if (trips && isTracked(scalarOf(counter)))
      state_.bindings[scalarOf(counter)] = iterations.start + iterations.step * *trips;
  }

  void inside(const Node& node, const Iterations& iterations, const Entity* counter,
              const Cases& domain, const std::function<void()>& work) {
    const State before = state_;
    state_.domain = domain;
    state_.counters.push_back(counter);
    state_.bindings[counter] = Polynomial::of(iterations.counter);
    loops_.push_back({iterations.counter, iterations.step.sign(), node.offset, node.original});
    position_.push_back(0);
    work();
    position_.pop_back();
    loops_.pop_back();
    ++position_.back();
    state_ = before;
  }

  /// `loop` with new variables for the bounds and the step that it changes.
  Node withSavedControl(Node loop, const std::vector<Polynomial>& control) {
    const std::set<Path> written = writtenIn(loop);
    const auto changes = [&](const Term& term) {
      return term.is(Term::Kind::Designator) && written.contains(pathOf(term));
    };
    for (int k = 0; k < count(control); ++k) {
      Term& term = loop.terms[k + 1];
      if (!anyTerm(term, changes)) continue;
      const Term saved = excerpt_.newVariable("saved", term.type, loop.offset);
      drafts_.locals[scalarOf(saved)] = count(loops_);
      add(assignmentNode(saved, std::exchange(term, saved), loop.offset));
      state_.bindings[scalarOf(saved)] = control[k];
    }
    return loop;
  }

  /// A loop whose step is not known, as one that counts its trips.
  ///
  ///     do i = a, b, s   =>   do t = 0, (b - a + s)/s - 1; i = a + t*s
  Block withUnitStep(const Node& node) {
    const Term& counter = node.terms[0];
    const Term& first = node.terms[1];
    const Term& step = node.terms[3];

    const Term trips =
        binaryTerm("/", binaryTerm("+", binaryTerm("-", node.terms[2], first), step), step);
    if (!evaluator_.value(trips))
      throw Refusal{step.offset, "the step of this loop is not a constant"};
    const auto after = [&](const Term& steps) {
      return assignmentNode(counter, binaryTerm("+", first, binaryTerm("*", steps, step)),
                            node.offset);
    };
    const Term trip = excerpt_.newVariable(counter[0].text + "_trip", wideInteger(), node.offset);
    Block body = {after(trip)};
    if (isTracked(scalarOf(counter)) && !excerpt_.hides("int")) {
      // Without a statement of its own, a perfect nest stays perfect.
      Term& value = body[0].terms[1];
      value =
          termOf(Term::Kind::Call, "int", node.offset, {value, integerTerm(counter.type.bytes)});
      value.type = counter.type;
      body[0].isSubstituted = true;
    }
    append(body, node.blocks[0]);
    Block result = {
        loopNode(trip, integerTerm(0), binaryTerm("-", trips, integerTerm(1)), std::move(body))};
    if (node.isConcurrent)
      drafts_.locals[scalarOf(counter)] = count(loops_) + 1;
    else
      result.push_back({.kind = Kind::If,
                        .offset = node.offset,
                        .terms = {binaryTerm(">", trips, integerTerm(0))},
                        .blocks = {{after(trips)}, {assignmentNode(counter, first, node.offset)}}});
    return result;
  }

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  Symbols& symbols_;
  State& state_;
  Drafts drafts_;
  std::vector<Draft::Loop> loops_;
  std::vector<int> position_{0};
  /// The condition on data under which the statements run.
  std::optional<Term> guard_;
};

} // namespace

Drafts draftStatements(Evaluator& evaluator) {
  return Nest(evaluator).run();
}

} // namespace polyloom::fortran
