#include "c/nest.hpp"

#include "c/flow.hpp"
#include "c/loops.hpp"
#include "c/translator.hpp"
#include "c/trips.hpp"
#include "support/text.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

/// How often bodies may be read ahead to find what an iteration adds to variables.
constexpr int mostTrials = 64;

/// The part of a binding that increments change, or null.
Polynomial* offsetOf(Scope::Binding& binding) {
  if (Value* value = std::get_if<Value>(&binding)) return &value->polynomial;
  Place* place = std::get_if<Place>(&binding);
  const bool isIndexed =
      place != nullptr && !place->steps.empty() && place->steps.back().isIndexed();
  return isIndexed ? &place->steps.back().index : nullptr;
}

/// Whether they differ at most in their offsets, and need nothing.
bool isShifted(Scope::Binding a, Scope::Binding b) {
  if (offsetOf(a) == nullptr || offsetOf(b) == nullptr) return false;
  if (const Value* value = std::get_if<Value>(&b)) return value->needs.empty();
  *offsetOf(b) = *offsetOf(a);
  return std::get<Place>(a) == std::get<Place>(b);
}

class Nest {
public:
  explicit Nest(Evaluator& evaluator)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), symbols_(evaluator.symbols),
        scope_(evaluator.scope) {}

  Drafts run() {
    for (const Node& statement : excerpt_.statements) visit(statement);
    return std::move(drafts_);
  }

private:
  /// A variable to which every iteration adds the same amount.
  struct Induction {
    const Variable* variable;
    Scope::Binding start;
    Polynomial amount;
  };

  void visit(const Node& node) {
    if (node.is(Kind::Block) || node.is(Kind::Declarations) || node.is(Kind::Binary, ",")) {
      for (const Node& part : node.operands) visit(part);
    } else if (node.is(Kind::If)) {
      visitIf(node);
    } else if (node.is(Kind::For)) {
      visitFor(node);
    } else if (node.is(Kind::Do) && !node[1].is(Kind::Empty)) {
      addWholeLoop(node, {node.begin, "a 'do' loop has no affine bounds"});
    } else {
      add(node);
    }
  }

  Draft newDraft(int offset) {
    checkRoomForStatement(count(drafts_.statements), offset);
    Draft draft{loops_, position_, scope_.domain, offset};
    ++position_.back();
    return draft;
  }

  void add(const Node& node) {
    Draft draft = newDraft(node.begin);
    Translator(evaluator_, drafts_, draft).translate(node, guard_);
    if (!draft.references.empty() || holds(node, Kind::Call))
      drafts_.statements.push_back(std::move(draft));
  }

  /// A loop that is not affine stays inside one statement, unless it holds more loops than there
  /// are around it. Then the loops that it holds are better off in a region of their own.
  void addWholeLoop(const Node& node, const Refusal& refusal) {
    if (loops_.empty() || loopDepth(node[node.is(Kind::For) ? 3 : 0]) > count(loops_))
      throw refusal; // NOLINT(misc-throw-by-value-catch-by-reference): it was caught before
    add(node);
  }

  void visitIf(const Node& node) {
    evaluator_.forget(node[0]);
    const Condition condition = evaluator_.decided(node[0]);
    if (condition.isExact) return visitBranches(node, condition, nullptr);
    if (loopDepth(node) > 0 && loops_.empty()) throw Refusal{node.begin, "", true};
    if (loopDepth(node) == 0) {
      const Cases domain = scope_.domain;
      if (count(node.operands) == 2 && !mayHaveEffects(node[0]))
        scope_.domain = symbols_.intersection(domain, condition.holds);
      add(node);
      scope_.domain = domain;
      return;
    }
    // The statements in the branches test a copy of the condition.
    const Node truth = truthNode("!", {truthNode("!", {node[0]})});
    const bool isTruth = node[0].is(Kind::Binary) &&
                         (node[0].text[0] == '<' || node[0].text[0] == '>') &&
                         node[0].text != "<<" && node[0].text != ">>";
    const Node& predicate =
        excerpt_.declare("taken", guard_ != nullptr ? truthNode("&&", {*guard_, node[0]})
                                  : isTruth         ? node[0]
                                                    : truth);
    const Node* outer = std::exchange(guard_, nullptr);
    add(predicate);
    guard_ = outer;
    visitBranches(node, condition, &predicate);
  }

  void visitBranches(const Node& node, const Condition& condition, const Node* predicate) {
    const Scope before = scope_;
    const Node* outer = guard_;
    for (int branch = 1; branch < count(node.operands); ++branch) {
      evaluator_.enter(condition, branch == 1);
      if (predicate != nullptr) {
        Node guard = variableNode(*predicate);
        if (branch == 2) guard = truthNode("!", {guard});
        if (branch == 2 && outer != nullptr) guard = truthNode("&&", {*outer, guard});
        guard_ = &excerpt_.keep(std::move(guard));
      }
      visit(node[branch]);
      scope_ = before;
    }
    guard_ = outer;
    evaluator_.forget(node);
  }

  void visitFor(const Node& node) {
    CountedLoop loop;
    const std::optional<Refusal> refusal = visitAffine(node, loop);
    if (refusal && (refusal->cause != stepIsNoConstant || !visitTrips(node, loop)))
      addWholeLoop(node, *refusal);
  }

  bool visitTrips(const Node& node, const CountedLoop& loop) {
    std::optional<TripLoop> trips = asTripLoop(excerpt_, node, loop);
    CountedLoop counted;
    if (!trips || !loop.before.empty() ||
        visitAffine(excerpt_.keep(std::move(trips->loop)), counted))
      return false;
    if ((loop.start == nullptr || !loop.start->is(Kind::Declare)) &&
        excerpt_.isReadAfter(node, loop.variable->variable))
      add(excerpt_.keep(std::move(trips->exit)));
    return true;
  }

  /// Does nothing but fill in `loop` if it returns why the loop is not affine.
  std::optional<Refusal> visitAffine(const Node& node, CountedLoop& loop) {
    checkRoomForLoop(count(loops_), node.begin);
    const Scope before = scope_;
    const std::size_t drafted = drafts_.statements.size();
    const std::size_t assumed = evaluator_.assumptions.clauses.size();
    Iterations iterations;
    std::vector<Induction> inductions;
    try {
      loop = countedLoop(excerpt_, node);
      if (contains(scope_.counters, loop.variable->variable))
        throw Refusal{node.begin, "two loops share a counter"};
      for (const Node* part : loop.before) visit(*part);
      inductions = possibleInductions(loop);
      iterations = iterationsOf(evaluator_, loop);
    } catch (const Refusal& refusal) {
      scope_ = before;
      drafts_.statements.resize(drafted);
      evaluator_.assumptions.clauses.resize(assumed);
      return refusal;
    }
    visitIterations(node, loop, iterations, std::move(inductions), before.domain);
    return std::nullopt;
  }

  void visitIterations(const Node& node, const CountedLoop& loop, const Iterations& iterations,
                       std::vector<Induction> inductions, const Cases& outside) {
    const Variable* variable = loop.variable->variable;
    if (loop.start != nullptr && loop.start->is(Kind::Declare))
      drafts_.locals[variable] = {count(loops_)};
    if (!variable->isHidden()) drafts_.exposedCounters.push_back(loop.variable);
    const Draft::Loop entry{iterations.counter, iterations.step.sign(), node.original};
    Scope after = scope_;
    inside(entry, [&] {
      findAmounts(inductions, *loop.body);
      advanceTo(inductions, iterations);
      visit(*loop.body);
    });
    scope_ = std::move(after);
    scope_.counters.pop_back();
    const bool isRead = (loop.start == nullptr || !loop.start->is(Kind::Declare)) &&
                        excerpt_.isReadAfter(node, variable);
    if (isRead) inside(entry, [&] { addExit(loop, iterations); });
    scope_.domain = outside;
    scope_.bindings[variable] = {};
    if (!isRead && inductions.empty()) return;
    const std::optional<Polynomial> trips = tripCount(symbols_, iterations);
    if (!trips) return;
    advance(inductions, *trips);
    if (variable->isHidden())
      scope_.bindings[variable] = Value{iterations.start + iterations.step * *trips};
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
    const Node& last = excerpt_.declare("last", *loop.variable);
    scope_.domain = iterations.exit;
    scope_.bindings[last.variable] = Value{Polynomial::of(iterations.counter)};
    scope_.counters.push_back(last.variable);
    Draft draft = newDraft(loops_.back().node->begin);
    Translator(evaluator_, drafts_, draft)
        .translate(excerpt_.keep(assignmentNode(*loop.variable, variableNode(last))), guard_);
    scope_.counters.pop_back();
    if (guard_ == nullptr) draft.exitOf = loop.variable->variable;
    drafts_.statements.push_back(std::move(draft));
  }

  /// The pointers and subscripts that the body steps, with their values before the loop.
  std::vector<Induction> possibleInductions(const CountedLoop& loop) {
    std::vector<Induction> found;
    forEachNode(*loop.body, [&](const Node& node) {
      if (!node.is(Kind::Assign) || !Evaluator::isTracked(node[0])) return;
      const Variable* variable = node[0].variable;
      const auto isSubscript = [&](const Node& part) {
        return part.isDereference() && mentions(part, variable);
      };
      const auto isDeclaration = [&](const Node& part) {
        return part.is(Kind::Declare) && part.variable == variable;
      };
      const bool isCounting = node.parent != nullptr && node.parent->is(Kind::For) &&
                              mentions((*node.parent)[1], variable);
      if ((node.text == "=" && !mentions(node[1], variable)) || isCounting ||
          std::ranges::count(found, variable, &Induction::variable) > 0 ||
          findNode(*loop.body, isDeclaration) != nullptr ||
          (!variable->isPointer && excerpt_.find(isSubscript) == nullptr))
        return;
      const auto bound = scope_.bindings.find(variable);
      if (bound != scope_.bindings.end())
        found.push_back({variable, bound->second});
      else if (variable->isPointer)
        found.push_back({variable, evaluator_.pointer(node[0])});
      else if (const std::optional<Value> start = evaluator_.value(node[0]))
        found.push_back({variable, *start});
    });
    std::erase_if(found, [](Induction& x) { return offsetOf(x.start) == nullptr; });
    return found;
  }

  /// Reads the body once with a mark added to each variable, and keeps those that come out as they
  /// went in plus an amount that is the same in every iteration.
  void findAmounts(std::vector<Induction>& inductions, const Node& body) {
    if (inductions.empty()) return;
    if (++trials_ > mostTrials) return inductions.clear();
    const Scope before = scope_;
    const Drafts drafted = drafts_;
    const std::vector<Assumptions::Clause> assumed = evaluator_.assumptions.clauses;
    for (Induction& induction : inductions)
      induction.amount = Polynomial::of(symbols_.add(
          {.kind = Symbol::Kind::Counter, .type = longType(), .level = count(loops_)}));
    advance(inductions, Polynomial(Int(1)));
    Scope marked = scope_;
    visit(body);
    std::vector<Induction> steady;
    for (const Induction& induction : inductions) {
      Scope::Binding& first = marked.bindings[induction.variable];
      Scope::Binding& last = scope_.bindings[induction.variable];
      if (!isShifted(first, last)) continue;
      const Polynomial amount = *offsetOf(last) - *offsetOf(first);
      if (symbols_.levelOf(amount) < count(loops_))
        steady.push_back({induction.variable, induction.start, amount});
    }
    inductions = std::move(steady);
    scope_ = before;
    drafts_ = drafted;
    evaluator_.assumptions.clauses = assumed;
    position_.back() = 0;
  }

  /// Gives the variables the values that they have after `trips` iterations.
  void advance(const std::vector<Induction>& inductions, const Polynomial& trips) {
    for (const Induction& induction : inductions) {
      Scope::Binding& binding = scope_.bindings[induction.variable] = induction.start;
      *offsetOf(binding) = *offsetOf(binding) + trips * induction.amount;
    }
  }

  /// Gives them the values that they have when an iteration starts.
  void advanceTo(std::vector<Induction>& inductions, const Iterations& iterations) {
    if (inductions.empty()) return;
    const Polynomial distance = Polynomial::of(iterations.counter) - iterations.start;
    const Polynomial stride(iterations.step);
    std::vector<Induction> perUnit = inductions;
    for (Induction& induction : perUnit) {
      if (const std::optional<Polynomial> share = induction.amount.exactQuotient(stride)) {
        induction.amount = *share * distance;
      } else if (const std::optional<Polynomial> trips = symbols_.divided(
                     "/", Int(iterations.step.sign()) * distance, abs(iterations.step))) {
        induction.amount = induction.amount * *trips;
      } else {
        return inductions.clear();
      }
    }
    advance(perUnit, Polynomial(Int(1)));
  }

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  Symbols& symbols_;
  Scope& scope_;
  Drafts drafts_;
  std::vector<Draft::Loop> loops_;
  std::vector<int> position_{0};
  /// The condition on data under which the statements run, or null.
  const Node* guard_ = nullptr;
  int trials_ = 0;
};

} // namespace

Drafts draftStatements(Evaluator& evaluator) {
  return Nest(evaluator).run();
}

} // namespace polyloom::c
