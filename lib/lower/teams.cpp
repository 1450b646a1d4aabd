#include "lower/guards.hpp"
#include "lower/passes.hpp"
#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

bool isParallelLoop(const Code& code) {
  return code.kind == Code::Kind::Loop && code.loop.mode == Node::Mode::Parallel;
}

/// The number of tiles that make one task, as an upper limit; empty for one.
Limit chunkOf(const Code& loop) {
  if (loop.step != 1 || !constantOf(loop.lower) || loop.upper.size() != 1 ||
      loop.upper[0].size() != 1)
    return {};
  const Quasi& last = loop.upper[0][0];
  if (last.floors.size() != 1 || !last.affine.isConstant() ||
      last.floors[0].divisor > cost::mostTasks)
    return {};
  return {{floorDiv(last.floors[0].numerator, last.floors[0].divisor * cost::mostTasks)},
          {constant(1)}};
}

void makeSerial(Code& code) {
  if (code.kind != Code::Kind::Loop || !code.loop.isOnThreads()) return;
  code.loop.mode = Node::Mode::Serial;
  code.loop.reductions.clear();
}

/// `free` is a variable that no loop uses.
void shareOut(Code& head, int free) {
  LoopTraits& team = head.loop;
  Code* part = &head;
  for (; isParallelLoop(*part); part = part->children.data()) {
    ++team.collapsed;
    team.isDynamic =
        team.isDynamic || (part->loop.isTile && !part->loop.sharesLines && !part->loop.isEvenSweep);
    for (const Combined& combined : std::exchange(part->loop.reductions, {}))
      addOnce(team.reductions, combined);
  }
  forEachCode(*part, makeSerial);
  Limit chunk = team.isDynamic && team.collapsed == 1 ? chunkOf(head) : Limit();
  if (chunk.empty()) return;
  team.chunk = Affine::variable(free);
  head = withValue(free, "chunk", std::move(chunk), -1, std::move(head));
}

/// Makes an iteration of `loop` wait for the same one of the stage before, and report to the next.
void pace(Code& loop, const Expr& stage) {
  const auto call = [&](Intrinsic routine) {
    Action action;
    action.body = supportCall(routine, {}, {stage, action.index(loop.lastOfIteration())});
    return statementOf(std::move(action));
  };
  const std::optional<Int>& first = loop.loop.firstWait;
  Conjunction waits;
  if (first && constantOf(loop.lower).value_or(*first - 1) < *first)
    waits.push_back({loop.lastOfIteration() - *first});
  loop.children[0] = {.children = {guarded(std::move(waits), call(Intrinsic::Wait)),
                                   std::move(loop.children[0]), call(Intrinsic::Post)}};
}

/// Completes the calls by which `deferUpdates` waits. The stage before reports no step until it
/// ends.
void waitForTurn(Expr& expr, Action& action, const Expr& stage) {
  for (Expr& operand : expr.operands) waitForTurn(operand, action, stage);
  if (expr.intrinsic == Intrinsic::Wait) expr.operands = {stage, action.index(constant(0))};
}

void formPipeline(Code& head, Kernel& kernel, int free) {
  head.loop.collapsed = 1;
  head.loop.isDynamic = true;
  const bool namesFirst = head.lower.size() > 1 || head.lower[0].size() > 1;
  Limit lower = namesFirst ? std::exchange(head.lower, {{Affine::variable(free)}}) : Limit();

  Code body;
  const Expr stage = element(
      kernel.declare({.name = "stage", .type = indexType(), .isFilled = true}, body.buffers),
      indexType(), {});
  Action numbering;
  Expr number = numbering.index(Affine::variable(head.variable) - head.lower[0][0]);
  if (head.step != 1)
    number = binaryExpr(Op::Divide, indexType(), number, numbering.index(head.increment()));
  numbering.body = assignment(stage, std::move(number));
  forEachCode(head.children[0], [&](Code& code) {
    makeSerial(code);
    if (code.kind == Code::Kind::Loop && code.loop.isPaced) pace(code, stage);
    if (head.loop.takesTurns) waitForTurn(code.action.body, code.action, stage);
  });
  body.children = {statementOf(std::move(numbering)), std::move(head.children[0]),
                   statementOf({supportCall(Intrinsic::Finish, {}, {stage})})};
  head.children = {std::move(body)};
  if (namesFirst) head = withValue(free, head.loop.name + "_first", lower, 1, head);
}

/// The even sweeps below `code` that no other loop below it holds.
void collectSweeps(Code& code, std::vector<LoopTraits*>& sweeps) {
  for (Code& child : code.children)
    if (child.kind != Code::Kind::Loop)
      collectSweeps(child, sweeps);
    else if (isParallelLoop(child) && child.loop.isEvenSweep && !child.loop.work.empty())
      sweeps.push_back(&child.loop);
}

/// If one sweep of a step goes on threads, the lighter ones over as many dimensions do too.
/// Otherwise their data would move between the cores' caches twice in each step.
void joinSweeps(Code& step) {
  std::vector<LoopTraits*> sweeps;
  collectSweeps(step, sweeps);
  const auto weightOf = [](const LoopTraits* loop) { return loop->work[0][0].affine.constant(); };
  std::ranges::stable_sort(sweeps, std::greater(), weightOf);
  for (LoopTraits* sweep : sweeps)
    sweep->work = (*std::ranges::find_if(sweeps, [&](const LoopTraits* other) {
                    return other->work[0].size() == sweep->work[0].size() &&
                           weightOf(other) <= cost::lightestJoinedSweep * weightOf(sweep);
                  }))->work;
}

void formTeamsBelow(Code& code, Kernel& kernel, const Plan& plan, int free) {
  if (code.kind != Code::Kind::Loop || !code.loop.isOnThreads()) {
    for (Code& child : code.children) formTeamsBelow(child, kernel, plan, free);
    return;
  }
  Work& work = code.loop.work;
  if (work.size() == 1 && work[0].size() == 1 &&
      work[0][0].affine.constant() >= plan.leastParallelWork)
    work.clear();
  if (code.loop.mode == Node::Mode::Pipelined)
    formPipeline(code, kernel, free);
  else
    shareOut(code, free);
}

/// OpenMP adds or multiplies the partial results of a reduction, which may overflow where the
/// original's running result does not. So in C they are unsigned.
void wrapPartialResults(const Code& code, Kernel& kernel) {
  for (const auto& [memory, op] : code.loop.reductions) {
    Type& type = kernel.buffers[memory - kernel.arrays].type;
    if (type.kind == Type::Kind::Signed &&
        (op == Reduction::Operator::Sum || op == Reduction::Operator::Product))
      type = {Type::Kind::Unsigned, type.bytes,
              type.bytes == 1 ? "unsigned char" : "unsigned " + type.spelling};
  }
}

bool needsCallersThread(const Region& region, const Statement& statement) {
  const auto isOfCall = [&region](const Access& access) { return region.isOfUnknownCall(access); };
  const auto isShared = [](const Counter& counter) {
    return counter.isPromised && counter.sharing == Counter::Sharing::Threads;
  };
  return mayLeave(statement) || (std::ranges::any_of(statement.accesses, isOfCall) &&
                                 std::ranges::none_of(statement.counters, isShared));
}

} // namespace

void keepCallsOnCaller(Kernel& kernel, const Region& region) {
  const auto isBound = [&region](const Code& code) {
    const int s = code.action.statement;
    return s >= 0 && needsCallersThread(region, region.statements[s]);
  };
  forEachCode(kernel.code, [&](Code& code) {
    if (code.loop.isOnThreads() && anyCode(code, isBound)) makeSerial(code);
  });
}

void formTeams(Kernel& kernel, const Region& region, const Plan& plan, Language language) {
  if (region.isSerial) forEachCode(kernel.code, makeSerial);
  forEachCode(kernel.code, [](Code& code) {
    // A stretch of a loop may have lost the statement that reduces.
    std::erase_if(code.loop.reductions,
                  [&code](const Combined& combined) { return !mentions(code, combined.memory); });
  });
  forEachCode(kernel.code, [&kernel](Code& code) {
    if (&code == &kernel.code || code.kind == Code::Kind::Loop) joinSweeps(code);
  });
  formTeamsBelow(kernel.code, kernel, plan, firstFreeVariable(kernel.code));
  if (language == Language::C)
    forEachCode(kernel.code, [&](const Code& code) { wrapPartialResults(code, kernel); });
}

} // namespace polyloom
