#include "extract/steps_ahead.hpp"

#include "extract/horizon.hpp"
#include "extract/invariants.hpp"
#include "extract/loops.hpp"
#include "extract/one_step.hpp"
#include "extract/rewrite.hpp"
#include "extract/rotation.hpp"
#include "model/cost_constants.hpp"

namespace polyloom::extract {
namespace {

/// Steps in a round, and tests that limit the rounds.
constexpr int longestRound = 4;
constexpr int mostLimits = 6;

int storesTo(const Variable* variable, const Tree& code) {
  int stores = 0;
  forEachTree(code, [&](const Tree& node) {
    stores += static_cast<int>(targetOf(node) != nullptr && node[0].variable == variable);
  });
  return stores;
}

bool isSequence(const Tree& node) {
  return node.is(Kind::Block) || node.is(Kind::Declarations) || node.is(Op::Comma);
}

class Stepper {
public:
  Stepper(Excerpt& excerpt, const Tree& loop)
      : excerpt_(excerpt), build_(excerpt.build), loop_(loop), step_(oneStep(excerpt, loop)),
        rotation_(excerpt, loop, step_) {}

  Tree run() {
    if (loopDepth(step_) == 0) giveUp();
    findCounters(step_);
    do {
      if (length_ == longestRound) giveUp();
      offsets_.clear();
      definitions_.clear();
      for (const Tree& part : step_.operands)
        part.is(Kind::Assume) ? addLimit({inNextStep(part[0]), true, true}) : visit(part);
      ++length_;
    } while (!rotation_.isAtStart() || length_ % modulus_ != 0);
    const Variable* round = excerpt_.newVariable("round", build_.number(0).type);
    Tree body = roundOfSteps(round);
    if (!isCalledFor(body, round) || excerpt_.calls.unknownCallIn(body) != nullptr) giveUp();

    if (count(limits_) > mostLimits || limits_.empty()) giveUp();
    if (parity_ != nullptr) {
      const Tree counter = variableTree(parity_, loop_.begin);
      assume(counter, assumptions_);
      append(assumptions_,
             assumedEqual(build_,
                          build_.arithmetic(counter, Op::Remainder, build_.number(modulus_)),
                          build_.number(0)));
    }
    std::erase_if(clocks_,
                  [&](const auto& clock) { return storesTo(clock.first, body) != length_; });
    std::ranges::stable_partition(limits_, [](const Limit& limit) {
      return limit.isOfLoop || !followsPointer(limit.test, Tree());
    });
    assumptions_.push_back(withinLimits(0, std::nullopt, round, body));
    Tree all = blockTree(std::move(assumptions_), loop_.begin);
    changeEachTree(all, [this](Tree& node) { node.begin = std::max(node.begin, loop_.begin); });
    return all;
  }

private:
  /// A test and the outcome that it must have in all the steps of the new code.
  struct Limit {
    Tree test;
    bool outcome = false;
    /// Whether it is the loop's own, which must also let the step after them start.
    bool isOfLoop = false;
  };

  /// A statement of the new code, and how far the counters have come before it.
  struct Kept {
    Tree statement;
    int step = 0;
    Strides offsets;
  };

  [[noreturn]] void giveUp() const { throw Refusal{loop_.begin, "", Reason::Quiet}; }

  void findCounters(const Tree& node) {
    const auto declaresIt = [&node](const Tree& part) {
      return part.is(Kind::Declare) && part.variable == node[0].variable;
    };
    if (isSequence(node))
      for (const Tree& part : node.operands) findCounters(part);
    const Tree* tick = tickOf(node);
    if ((!incrementBy(node) && tick == nullptr) || findTree(step_, declaresIt) != nullptr) return;
    if (tick != nullptr) {
      clocks_[node[0].variable] = *tick;
      return;
    }
    addOnce(counters_, node[0].variable);
    strides_[node[0].variable] += *incrementBy(node);
  }

  /// For a test of a clock in `choice` that changes its limit or a tick, the outcome before that.
  [[nodiscard]] std::optional<bool> outcomeBeforeAlarm(const Tree& choice, const Tree& test) const {
    for (const auto& [clock, tick] : clocks_)
      for (const Variable* changed : variablesWrittenIn(choice))
        if (isOrdering(test.op) && mentions(test, clock) &&
            (mentions(test, changed) || mentions(tick, changed)))
          return mentions(test[0], clock) == isOneOf(test.op, {Op::Less, Op::LessEqual});
    return std::nullopt;
  }

  void visit(const Tree& node) {
    if (isSequence(node)) {
      for (const Tree& part : node.operands) visit(part);
    } else if (incrementBy(node) && strides_.contains(node[0].variable)) {
      offsets_[node[0].variable] += *incrementBy(node);
    } else if (node.is(Kind::If)) {
      visitIf(node);
    } else if (!node.is(Kind::Empty)) {
      Tree statement = node;
      foldParities(statement);
      if (!rotation_.follows(statement)) keep(std::move(statement));
    }
  }

  void visitIf(const Tree& node) {
    const Tree test = inNextStep(node[0]);
    const Tree none;
    const auto branch = [&](bool outcome) -> const Tree& {
      return outcome ? node[1] : node.hasElse() ? node[2] : none;
    };
    if (const std::optional<Int> known = folded(test)) {
      alternates_ = alternates_ || !folded(node[0]);
      return visit(branch(!known->isZero()));
    }
    std::optional<bool> outcome;
    if (hasObstacle(branch(true)) != hasObstacle(branch(false)))
      outcome = hasObstacle(branch(false));
    else if (hasObstacle(node) || recurs(test, strides_) || rotation_.mayFollowIn(node))
      outcome = usualOutcome(test, strides_);
    if (!outcome) outcome = outcomeBeforeAlarm(node, test);
    if (!outcome) return keep(node);
    addLimit({test, *outcome});
    rotation_.skip(branch(!*outcome));
    visit(branch(*outcome));
  }

  /// Whether a region could not hold it.
  [[nodiscard]] bool hasObstacle(const Tree& statement) const {
    const auto isObstacle = [this](const Tree& node) {
      if (node.callee != nullptr) return !excerpt_.calls.effectsOf(node).isPure;
      return node.kind >= Kind::Return && !node.is(Kind::Assume) && node.transfer == Transfer::None;
    };
    return jumpsOut(statement) || findTree(statement, isObstacle) != nullptr;
  }

  void keep(Tree statement) {
    if (hasObstacle(statement)) giveUp();
    for (const Variable* variable : variablesWrittenIn(statement)) {
      if (strides_.contains(variable)) giveUp();
      definitions_.erase(variable);
    }
    if (const Tree* tick = tickOf(statement);
        tick != nullptr && clocks_.contains(statement[0].variable)) {
      const auto [known, isNew] = ticks_.try_emplace(statement[0].variable, inNextStep(*tick));
      if (isNew) clocks_[known->first] = known->second;
      if (!isSameTree(known->second, inNextStep(*tick))) clocks_.erase(known->first);
    }
    const bool declares = statement.is(Kind::Declare) && !statement[0].is(Kind::Empty);
    const Variable* variable = declares                   ? statement.variable
                               : statement.is(Op::Assign) ? statement[0].variable
                                                          : nullptr;
    if (variable != nullptr && !variable->isAliased && variable->type.isNumber() &&
        (!variable->type.number.isFloating() || statement[declares ? 0 : 1].isPlace()) &&
        !clocks_.contains(variable) && !mayHaveEffects(statement[declares ? 0 : 1]))
      definitions_[variable] = inNextStep(statement[declares ? 0 : 1]);
    foldParities(statement);
    rotation_.rename(statement);
    kept_.push_back({std::move(statement), length_, offsets_});
  }

  void addLimit(Limit limit) {
    // A rising counter that is not negative keeps its value as an unsigned number.
    changeEachTree(limit.test, [this](Tree& node) {
      if (!node.is(Kind::Convert) || node.type.number.kind != Type::Kind::Unsigned || node.fits ||
          !node[0].type.isInteger() || node[0].type.number.bytes > node.type.number.bytes ||
          strideOf(node[0], strides_) <= Int(0))
        return;
      node.fits = true;
      assume(node[0], assumptions_);
    });
    const auto isSame = [&limit](const Limit& other) {
      return isSameTree(other.test, limit.test) && other.outcome == limit.outcome &&
             other.isOfLoop == limit.isOfLoop;
    };
    if (std::ranges::none_of(limits_, isSame)) limits_.push_back(std::move(limit));
  }

  [[nodiscard]] Tree plus(const Tree& counter, Tree distance) const {
    Tree sum = convertedTree(build_.arithmetic(counter, Op::Add, std::move(distance)),
                             counter.type.number, Op::Cast);
    sum.fits = sum.is(Kind::Convert);
    return sum;
  }

  /// `value` at this point of the first step of the new code, in the names of its start.
  Tree inNextStep(Tree value) {
    foldParities(value);
    rotation_.rename(value);
    changeEachTree(value, [this](Tree& node) {
      if (definitions_.contains(node.variable))
        node = definitions_.at(node.variable);
      else if (strides_.contains(node.variable))
        node = plus(node, build_.number(offsets_[node.variable]));
    });
    return value;
  }

  /// Turns `t % 2` and its kin into numbers. The new code then starts only where `t` is even.
  void foldParities(Tree& statement) {
    changeEachTree(statement, [this](Tree& node) {
      const bool isMask = operatorOf(node) == Op::BitAnd;
      if (!isMask && operatorOf(node) != Op::Remainder && node.intrinsic != Intrinsic::Modulo)
        return;
      const Int modulus = folded(node[1]).value_or(0) + (isMask ? 1 : 0);
      if ((modulus != 2 && (modulus != 3 || isMask)) || (modulus_ > 1 && modulus != modulus_) ||
          strideOf(node[0], strides_).value_or(0).sign() <= 0)
        return;
      Tree dividend = node[0];
      const Variable* counter = nullptr;
      changeEachTree(dividend, [&](Tree& part) {
        if (!strides_.contains(part.variable)) return;
        counter = part.variable;
        part = build_.number(offsets_[counter] + length_ * strides_.at(counter));
      });
      const std::optional<Int> value = folded(dividend);
      if (!value || (parity_ != nullptr && parity_ != counter)) return;
      parity_ = counter;
      modulus_ = static_cast<int>(modulus.small());
      node = convertedTree(build_.number(floorMod(*value, modulus)), node.type.number, Op::Cast);
    });
  }

  /// The statements of one round. Each step has variables of its own.
  Tree roundOfSteps(const Variable* round) {
    const Tree first =
        build_.arithmetic(variableTree(round, loop_.begin), Op::Multiply, build_.number(length_));
    std::map<const Variable*, const Variable*> copies;
    std::vector<Tree> statements;
    for (Kept& kept : kept_) {
      forEachTree(kept.statement, [&](const Tree& node) {
        if (node.is(Kind::Declare) && kept.step > 0)
          copies[node.variable] = excerpt_.newVariable(*node.variable);
      });
      const Tree step = build_.arithmetic(first, Op::Add, build_.number(kept.step));
      changeEachTree(kept.statement, [&](Tree& node) {
        const Variable* variable = node.variable;
        if (copies.contains(variable)) node.variable = copies.at(variable);
        if (!strides_.contains(variable)) return;
        const Tree distance =
            build_.arithmetic(step, Op::Multiply, build_.number(strides_.at(variable)));
        node =
            plus(node, build_.arithmetic(distance, Op::Add, build_.number(kept.offsets[variable])));
      });
      statements.push_back(std::move(kept.statement));
    }
    return blockTree(std::move(statements), loop_.begin);
  }

  /// Whether the loop has something that keeps it from being a region, or from getting time tiles.
  [[nodiscard]] bool isCalledFor(const Tree& body, const Variable* round) const {
    if (loopDepth(body) == 0) return false;
    if (rotation_.hasTurned()) return true;
    if (!repeatsSweeps(body, round)) return false;
    if (alternates_ || std::ranges::count(limits_, false, &Limit::isOfLoop) > 0) return true;
    if (!loop_.is(Kind::Count) && isShortCircuit(loop_[1].op)) return true;
    try {
      if (!loop_.is(Kind::DoWhile)) countedLoop(excerpt_, loop_);
      return loop_.is(Kind::DoWhile);
    } catch (const Refusal&) {
      return true;
    }
  }

  void assume(Tree value, std::vector<Tree>& code) const {
    code.push_back(statementTree(Kind::Assume, std::move(value)));
  }

  /// The code for at most `steps` steps, if the limits from the `next` on allow them too. A test
  /// that follows a pointer is evaluated only where the original would get to it.
  Tree withinLimits(int next, std::optional<Tree> steps, const Variable* round, const Tree& body) {
    const Horizon horizon(build_, strides_, clocks_, body);
    const int fewest = (cost::shortestTimeLoop + length_ - 1) / length_;
    const int first = next;
    for (; next < count(limits_); ++next) {
      const auto& [test, outcome, isOfLoop] = limits_[next];
      if (next > first && !isOfLoop && followsPointer(test, Tree())) break;
      std::optional<Tree> own = horizon.stepsWith(test, outcome);
      if (!own) giveUp();
      if (isOfLoop) own = build_.arithmetic(std::move(*own), Op::Subtract, build_.number(1));
      steps = steps ? horizon.lesser(std::move(*steps), std::move(*own)) : own;
    }
    std::vector<Tree> code;
    const Tree rounds = excerpt_.saved(
        "rounds_run",
        treeOf(Kind::Early, Op::None, build_.number(0).type, horizon.divided(*steps, length_)),
        code);
    steps = build_.arithmetic(rounds, Op::Multiply, build_.number(length_));
    code.push_back(onlyWhere(build_, build_.arithmetic(rounds, Op::Subtract, build_.number(fewest)),
                             next < count(limits_) ? withinLimits(next, steps, round, body)
                                                   : allRounds(rounds, round, body)));
    return blockTree(std::move(code), loop_.begin);
  }

  Tree allRounds(const Tree& rounds, const Variable* round, const Tree& body) {
    std::vector<Tree> code;
    code.push_back(statementTree(
        Kind::Count, declarationTree(round, {}, loop_.begin), build_.number(0),
        build_.arithmetic(rounds, Op::Subtract, build_.number(1)), build_.number(1), body));
    advanceCounters(build_.arithmetic(rounds, Op::Multiply, build_.number(length_)), code);
    rotation_.finish(code, length_);
    for (Tree& statement : code) {
      simplifyForms(build_, statement);
      excerpt_.hasHoisted = hoistInvariants(excerpt_, statement) || excerpt_.hasHoisted;
    }
    return blockTree(std::move(code), loop_.begin);
  }

  /// No statement may set the counter of a Count, so its loop is told how many steps to skip.
  void advanceCounters(const Tree& steps, std::vector<Tree>& code) {
    const bool hasCalls = callsUsers(code.back());
    for (const Variable* variable : counters_) {
      if (hasCalls && variable->isShared) giveUp();
      const Tree counter = variableTree(variable, loop_.begin);
      const Type& type = counter.type.number;
      const Tree distance =
          build_.arithmetic(steps, Op::Multiply, build_.number(strides_.at(variable)));
      // The tests were counted as if no counter wrapped around.
      if (type.kind == Type::Kind::Unsigned) {
        const Tree last = build_.arithmetic(counter, Op::Add, distance);
        assume(last, code);
        if (type.bytes == 4)
          assume(build_.arithmetic(build_.number(INT32_MAX), Op::Subtract, last), code);
      }
      if (loop_.is(Kind::Count) && variable == loop_[0].variable)
        code.push_back(assignmentTree(
            variableTree(excerpt_.outerVariable(excerpt_.opening->skipped), loop_.begin), steps));
      else
        code.push_back(assignmentTree(counter, plus(counter, distance)));
    }
  }

  Excerpt& excerpt_;
  const Builder& build_;
  const Tree& loop_;
  const Tree step_;
  Rotation rotation_;
  /// In the order of the text.
  std::vector<const Variable*> counters_;
  Strides strides_;
  Clocks clocks_;
  /// What the first step adds to each clock, in the names of its start.
  Clocks ticks_;
  /// What has been added to each counter in this step.
  Strides offsets_;
  /// The integers, truth values and copies that this step has made, for the tests that read them.
  std::map<const Variable*, Tree> definitions_;
  std::vector<Kept> kept_;
  std::vector<Limit> limits_;
  std::vector<Tree> assumptions_;
  /// The steps so far.
  int length_ = 0;
  /// The counter that must be a multiple of `modulus_` at the start.
  const Variable* parity_ = nullptr;
  int modulus_ = 1;
  /// Whether the steps of a round take different branches.
  bool alternates_ = false;
};

} // namespace

Tree stepsAhead(Excerpt& excerpt, const Tree& loop) {
  if (excerpt.dialect.definesOverflow || excerpt.enclosure.isParallel)
    throw Refusal{loop.begin, "", Reason::Quiet};
  return Stepper(excerpt, loop).run();
}

} // namespace polyloom::extract
