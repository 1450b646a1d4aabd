#include "lower/passes.hpp"

#include "lower/work.hpp"

namespace polyloom {
namespace {

/// Iterations of uneven work go to the threads in about this many portions.
constexpr int portionsOfUnevenLoop = 64;

} // namespace

void shareOutAsWritten(Kernel& kernel, const Region& region, const Plan& plan) {
  std::vector<Code*> loops;
  int statements = 0;
  forEachCode(kernel.code, [&](Code& code) {
    if (code.kind == Code::Kind::Loop) loops.push_back(&code);
    statements += static_cast<int>(code.kind == Code::Kind::Statement);
  });
  const Statement& statement = region.statements[0];
  Code* loop = loops.size() == 1 && statements == 1 ? loops[0] : nullptr;
  const Action* action = loop != nullptr ? &loop->children[0].action : nullptr;
  if (loop == nullptr || loop->loop.collapsed != 1 || action->statement != 0 ||
      !action->indices[0].isAffine() ||
      (action->indices[0].affine[loop->variable] * loop->step).sign() !=
          statement.counters[0].direction)
    throw Unscannable("a body that stays as written needs one loop on threads, in its own order");

  const auto operand = [&](AsWritten::Operand k) { return statement.body.operands[k].index; };
  const Quasi length = lengthOf(statement.domain.pieces()[0]);
  const Quasi trips = floorDiv(length + (abs(loop->step) - 1), abs(loop->step));
  loop->loop.work.clear();
  kernel.stack = operand(AsWritten::Stack);
  if (plan.leastWork > 0) {
    // The other threads can take over all iterations but one.
    kernel.work.insert(kernel.work.begin(), {{constant(1), trips - 1, operand(AsWritten::Work)},
                                             {constant(-1), operand(AsWritten::Copied)}});
  }
  // Error exits take their turns by the numbers of their threads.
  loop->loop.isDynamic = region.written->isUneven && !region.written->mayFail;
  if (loop->loop.isDynamic) loop->loop.chunk = floorDiv(trips, portionsOfUnevenLoop) + 1;
}

} // namespace polyloom
