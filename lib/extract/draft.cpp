#include "extract/draft.hpp"

#include "extract/cycles.hpp"
#include "extract/inductions.hpp"
#include "extract/reductions.hpp"
#include "extract/rules.hpp"
#include "extract/sections.hpp"
#include "extract/statements.hpp"
#include "extract/sweep_shapes.hpp"
#include "extract/translator.hpp"
#include "extract/trips.hpp"

namespace polyloom::extract {
namespace {

/// How often bodies may be read ahead to find what an iteration adds to variables.
constexpr int mostTrials = 64;
/// Each flag that the rest of a body is drafted twice for doubles its statements.
constexpr int mostFlags = 2;

/// Whether the If `statements[k]` decides if the statements after it read a value of this
/// iteration or one from before the loop.
bool decidesOrigin(Run statements, std::size_t k) {
  const Tree& choice = statements[k];
  if (!choice.is(Kind::If) || loopDepth(choice) > 0) return false;
  return std::ranges::any_of(variablesWrittenIn(choice), [&](const Variable* variable) {
    const auto isUser = [variable](const Tree& node) { return mentions(node, variable); };
    const auto isInBranch = [&](int branch) {
      return branch < count(choice.operands) && isUser(choice[branch]);
    };
    return variable->type.isNumber() && isInBranch(1) != isInBranch(2) &&
           std::ranges::none_of(statements.first(k), isUser) &&
           std::ranges::any_of(statements.subspan(k + 1), isUser);
  });
}

class Drafter {
public:
  Drafter(Evaluator& evaluator, bool repeatsFormulas)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), build_(excerpt_.build),
        symbols_(evaluator.symbols), state_(evaluator.state),
        drafts_{.repeatsFormulas = repeatsFormulas} {}

  Drafts run() {
    const Checkpoint start = checkpoint();
    visit(excerpt_.code);
    if (flatLoops_.findRows(drafts_)) {
      goBackTo(start);
      position_ = {0};
      visit(excerpt_.code);
    }
    return std::move(drafts_);
  }

private:
  /// A point to which the work can go back.
  struct Checkpoint {
    State state;
    std::size_t drafted;
    std::size_t assumed;
  };

  [[nodiscard]] Checkpoint checkpoint() const {
    return {state_, drafts_.statements.size(), evaluator_.assumptions.clauses.size()};
  }

  void goBackTo(const Checkpoint& point) {
    state_ = point.state;
    drafts_.statements.resize(point.drafted);
    evaluator_.assumptions.clauses.resize(point.assumed);
  }

  void visit(const Tree& node) {
    if (node.is(Kind::Block) || node.is(Kind::Declarations) || node.is(Op::Comma)) {
      visitAll(node.operands);
    } else if (worksOnArrays(node)) {
      visit(excerpt_.keep(loopsFor(evaluator_, node)));
    } else if (node.is(Kind::If) && !node.isRare) {
      visitIf(node);
    } else if (node.is(Kind::For) || node.is(Kind::Count)) {
      visitLoop(node);
    } else if (node.is(Kind::DoWhile) && !node[1].is(Kind::Empty)) {
      addWholeLoop(node, {node.begin, "a 'do' loop has no affine bounds", Reason::Bounds});
    } else if (!node.is(Kind::Empty)) {
      add(node);
    }
  }

  void visitAll(Run statements) {
    for (std::size_t k = 0; k < statements.size(); ++k) {
      if (!loops_.empty() && flags_ < mostFlags && !excerpt_.pivoting.obstacle &&
          decidesOrigin(statements, k) &&
          visitForEachOutcome(statements[k], statements.subspan(k + 1)))
        return;
      visit(statements[k]);
      if (holds(statements[k], Kind::Leave)) state_.isSure = false;
    }
  }

  /// If no loop changes the test of `choice`, drafts `rest` once for each of its outcomes. The
  /// dependences then show that `t` is either private or constant:
  ///
  ///     for i { if (flag) t = a[i];   =>   for i { if (flag) { t = a[i]; b[i] = t; }
  ///             b[i] = t; }                        else b[i] = t; }
  bool visitForEachOutcome(const Tree& choice, Run rest) {
    const Condition condition = evaluator_.decidedEarly(choice[0]);
    if (!condition.isExact) return false;
    const State before = state_;
    ++flags_;
    for (const int branch : {1, 2}) {
      evaluator_.enter(condition, branch == 1);
      if (!state_.domain.empty()) {
        if (branch < count(choice.operands)) visit(choice[branch]);
        visitAll(rest);
      }
      state_ = before;
    }
    --flags_;
    evaluator_.forget(choice);
    for (const Tree& statement : rest) evaluator_.forget(statement);
    return true;
  }

  Draft translated(const Tree& node, int offset) {
    checkRoomForStatement(count(drafts_.statements), offset);
    Draft draft{loops_, position_, state_.domain, offset};
    ++position_.back();
    Translator(evaluator_, drafts_, draft).translate(node, guard_);
    return draft;
  }

  void add(const Tree& node) {
    Draft draft = translated(node, node.begin);
    if (!draft.references.empty() || callsUsers(node) || node.is(Kind::Leave))
      drafts_.statements.push_back(std::move(draft));
  }

  /// A loop that is not affine stays inside one statement, unless it holds more loops than there
  /// are around it. Then the loops that it holds are better off in a region of their own.
  void addWholeLoop(const Tree& node, const Refusal& refusal) {
    if (loops_.empty() || loopDepth(node.body()) > count(loops_))
      throw refusal; // NOLINT(misc-throw-by-value-catch-by-reference): it was caught before
    add(node);
  }

  void visitIf(const Tree& node) {
    evaluator_.forget(node[0]);
    Condition condition = evaluator_.decided(node[0]);
    const bool isTakenApart = loopDepth(node) > 0 || hidesReduction(node, loops_);
    if (!condition.isExact && isTakenApart) {
      if (loops_.empty()) throw Refusal{node.begin, "", Reason::Quiet};
      Condition early = evaluator_.decidedEarly(node[0]);
      if (early.isExact && cutsCleanly(symbols_, early, state_.domain))
        condition = std::move(early);
    }
    if (condition.isExact) return visitBranches(node, condition, nullptr);
    if (isTakenApart) return visitBranches(node, condition, &savedOutcome(node[0]));
    const std::optional<State::Limits> wrapped = evaluator_.intervalAfter(node);
    const Cases domain = state_.domain;
    if (!node.hasElse() && !mayHaveEffects(node[0]))
      state_.domain = symbols_.intersection(domain, condition.holds);
    add(node);
    if (std::exchange(state_.domain, domain) != domain) evaluator_.forget(node);
    if (wrapped) state_.bindings[variablesWrittenIn(node)[0]] = *wrapped;
  }

  /// A variable that says whether `test` was reached and held. The statements in the loops of its
  /// branches each test that variable.
  const Tree& savedOutcome(const Tree& test) {
    const bool isTruth = isComparison(test.op) || test.type.number.kind == Type::Kind::Bool;
    const Variable* taken = excerpt_.newVariable("taken", {symbols_.truth});
    const Tree& use = excerpt_.keep(variableTree(taken, test.begin));
    Tree save = assignmentTree(use, isTruth ? test : build_.negation(build_.negation(test)));
    if (guard_ != nullptr)
      save = statementTree(Kind::If, *guard_, std::move(save),
                           assignmentTree(use, build_.falsehood()));
    const Tree* outer = std::exchange(guard_, nullptr);
    add(excerpt_.keep(
        blockTree({declarationTree(taken, {}, test.begin), std::move(save)}, test.begin)));
    state_.bindings[taken] = {};
    guard_ = outer;
    return use;
  }

  void visitBranches(const Tree& node, const Condition& condition, const Tree* taken) {
    const State before = state_;
    const Tree* outer = guard_;
    std::vector ends(2, before);
    for (int branch = 1; branch < count(node.operands); ++branch) {
      evaluator_.enter(condition, branch == 1);
      if (taken != nullptr) {
        Tree guard = branch == 1 ? *taken : build_.negation(*taken);
        if (branch == 2 && outer != nullptr) guard = build_.test(*outer, Op::And, std::move(guard));
        guard_ = &excerpt_.keep(std::move(guard));
      }
      if (!state_.domain.empty()) visit(node[branch]);
      ends[branch - 1] = std::exchange(state_, before);
    }
    guard_ = outer;
    condition.isExact ? evaluator_.join(node, condition, ends[0], ends[1], {})
                      : evaluator_.forget(node);
  }

  void visitLoop(const Tree& node) {
    if (loops_.size() == 1)
      if (std::optional<Tree> rows = flatLoops_.inRows(node, position_[0]))
        return visit(excerpt_.keep(std::move(*rows)));
    CountedLoop loop;
    const std::optional<Refusal> refusal = visitAffine(node, loop);
    if (refusal && (refusal->reason != Reason::Step || !visitTrips(node, loop)))
      addWholeLoop(node, *refusal);
  }

  bool visitTrips(const Tree& node, const CountedLoop& loop) {
    const Checkpoint start = checkpoint();
    std::optional<TripLoop> trips = asTripLoop(evaluator_, node, loop);
    if (trips) visit(excerpt_.keep(blockTree(std::move(trips->before), node.begin)));
    if (CountedLoop counted;
        !trips || visitAffine(excerpt_.keep(std::move(trips->loop)), counted)) {
      goBackTo(start);
      return false;
    }
    state_.bindings[loop.variable->variable] = {};
    if (loop.ownsCounter)
      drafts_.locals[loop.variable->variable] = {count(loops_)};
    else if (excerpt_.isReadAfter(node, loop.variable->variable))
      add(excerpt_.keep(std::move(trips->exit)));
    return true;
  }

  /// Does nothing but fill in `loop` if it returns why the loop is not affine.
  std::optional<Refusal> visitAffine(const Tree& node, CountedLoop& loop) {
    checkRoomForLoop(count(loops_), node.begin);
    const Checkpoint start = checkpoint();
    Iterations iterations;
    std::optional<Inductions> inductions;
    std::optional<Cycle> cycle;
    try {
      loop = countedLoop(excerpt_, node);
      if (contains(state_.counters, loop.variable->variable))
        throw Refusal{node.begin, "two loops share a counter", Reason::Counter};
      for (const Tree* part : loop.before) visit(*part);
      inductions.emplace(evaluator_, *loop.body);
      if (!loops_.empty() && trials_ < mostTrials) cycle = cycleIn(evaluator_, *loop.body);
      iterations = iterationsOf(evaluator_, loop);
    } catch (const Refusal& refusal) {
      goBackTo(start);
      return refusal;
    }
    visitIterations(node, loop, iterations, *inductions, cycle, start.state.domain);
    return std::nullopt;
  }

  void visitIterations(const Tree& node, const CountedLoop& loop, const Iterations& iterations,
                       Inductions& inductions, const std::optional<Cycle>& cycle,
                       const Cases& outside) {
    const Variable* variable = loop.variable->variable;
    if (loop.ownsCounter) drafts_.locals[variable] = {count(loops_)};
    if (variable->isAliased) drafts_.aliasedCounters.push_back(loop.variable);
    const Draft::Loop entry{iterations.counter, iterations.step.sign(), node.begin, node.original};
    State after = state_;
    inside(entry, [&] {
      findAmounts(inductions, *loop.body);
      inductions.enter(iterations);
      if (!cycle || !visitCycle(*cycle, iterations, *loop.body)) visit(*loop.body);
    });
    state_ = std::move(after);
    state_.counters.pop_back();
    const bool isRead = !loop.ownsCounter && excerpt_.isReadAfter(node, variable);
    if (isRead) inside(entry, [&] { addExit(loop, iterations); });
    state_.domain = outside;
    state_.bindings[variable] = {};
    if (!isRead && inductions.isEmpty()) return;
    const std::optional<Polynomial> trips = tripCount(symbols_, iterations);
    if (!trips) return;
    inductions.leave(*trips);
    if (!variable->isAliased)
      state_.bindings[variable] = Value{iterations.start + iterations.step * *trips};
  }

  /// Drafts `body` for the first iteration, in which the cycle's variable has a known value, and
  /// for the others. Does nothing unless both leave it within its interval.
  bool visitCycle(const Cycle& cycle, const Iterations& iterations, const Tree& body) {
    ++trials_;
    const Checkpoint start = checkpoint();
    const Condition isFirst =
        compared(symbols_, Op::Equal, Polynomial::of(iterations.counter), iterations.start);
    for (const bool outcome : {true, false}) {
      evaluator_.enter(isFirst, outcome);
      state_.bindings[cycle.variable->variable] =
          outcome ? State::Binding(cycle.first) : State::Binding(cycle.interval);
      if (isFirst.isExact) visit(body);
      if (!isFirst.isExact || !staysWithin(evaluator_, cycle)) {
        goBackTo(start);
        return false;
      }
      state_ = start.state;
    }
    return true;
  }

  void findAmounts(Inductions& inductions, const Tree& body) {
    if (inductions.isEmpty()) return;
    if (++trials_ > mostTrials) return inductions.clear();
    const std::size_t drafted = drafts_.statements.size();
    inductions.findAmounts([&] { visit(body); });
    drafts_.statements.resize(drafted);
    position_.back() = 0;
  }

  void inside(const Draft::Loop& loop, const std::function<void()>& work) {
    loops_.push_back(loop);
    position_.push_back(0);
    work();
    position_.pop_back();
    loops_.pop_back();
    ++position_.back();
  }

  /// `v = counter`, at the one point at which the loop ends.
  void addExit(const CountedLoop& loop, const Iterations& iterations) {
    const int offset = loops_.back().offset;
    const Variable* last = excerpt_.newVariable("last", loop.variable->type);
    state_.domain = iterations.exit;
    state_.bindings[last] = Value{Polynomial::of(iterations.counter)};
    state_.counters.push_back(last);
    Draft draft = translated(
        excerpt_.keep(assignmentTree(*loop.variable, variableTree(last, offset))), offset);
    state_.counters.pop_back();
    if (guard_ == nullptr) draft.exitOf = loop.variable->variable;
    drafts_.statements.push_back(std::move(draft));
  }

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  const Builder& build_;
  Symbols& symbols_;
  State& state_;
  Drafts drafts_;
  FlatLoops flatLoops_{evaluator_};
  std::vector<Draft::Loop> loops_;
  std::vector<int> position_{0};
  /// The condition on data under which the statements run, or null.
  const Tree* guard_ = nullptr;
  int trials_ = 0;
  /// How many outcomes of flags the statements are being drafted for.
  int flags_ = 0;
};

} // namespace

Drafts draftStatements(Evaluator& evaluator, bool repeatsFormulas) {
  return Drafter(evaluator, repeatsFormulas).run();
}

} // namespace polyloom::extract
