#include "extract/pivoting.hpp"

#include "extract/excerpt.hpp"
#include "extract/summary_calls.hpp"
#include "ir/liveness.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

/// The statement that `branch` ends in, if control never gets past that.
const Tree* finalJumpOf(FrontEnd& frontEnd, const Tree& branch) {
  if (branch.is(Kind::Block))
    return branch.operands.empty() ? nullptr : finalJumpOf(frontEnd, branch.operands.back());
  const bool jumps = branch.is(Kind::Return) || branch.is(Kind::Break) || branch.is(Kind::Goto) ||
                     (branch.is(Kind::Opaque) && branch.reason == Reason::Jump) ||
                     endsProgram(frontEnd, branch);
  return jumps ? &branch : nullptr;
}

/// Whether `text`, the source of `stop`, may stand a second time in the procedure, behind `loop`.
bool mayRepeat(const Excerpt& excerpt, const Tree& loop, const Tree& stop, std::string_view text) {
  const auto isBoundHere = [](const Tree& node) {
    return node.isLabel() || node.is(Kind::Continue) || node.directive ||
           (node.is(Kind::Declare) && !node.variable->isAutomatic);
  };
  if (contains(text, '#') || findTree(stop, isBoundHere) != nullptr ||
      (holds(stop, Kind::Goto) &&
       (holds(loop, Kind::Label) || findTree(loop, std::mem_fn(&Tree::isJumpTarget)) != nullptr)))
    return false;
  if (excerpt.build.language == Language::C) return true;
  // A line may have no label, and an EXIT may not name the loop.
  const auto hasLabel = [](std::string_view line) {
    return !trimmed(line).empty() && isDigit(trimmed(line)[0]);
  };
  const std::string_view whole =
      excerpt.calls.frontEnd.lines.textOf(excerpt.site.span.begin, excerpt.site.span.end);
  const std::string_view head = whole.substr(0, whole.find('='));
  return std::ranges::none_of(linesOf(text), hasLabel) &&
         !(holds(stop, Kind::Break) && contains(head, ':'));
}

/// The Leave for `stop`. Its operands are the numbers that `loop` changes, as far as the text of
/// `stop` or the code after its jump may read them.
std::optional<Tree> leaveFor(Excerpt& excerpt, const Procedure& procedure, const Tree& loop,
                             const Tree& stop) try {
  FrontEnd& frontEnd = excerpt.calls.frontEnd;
  const Span span = frontEnd.siteOf(procedure, {&stop, 1})->span;
  Tree leave{.kind = Kind::Leave,
             .text = std::string(frontEnd.lines.textOf(span.begin, span.end)),
             .begin = stop.begin};
  if (!mayRepeat(excerpt, loop, stop, leave.text)) return std::nullopt;
  for (const Variable* variable : variablesWrittenIn(loop)) {
    const auto declaresIt = [variable](const Tree& node) {
      return node.is(Kind::Declare) && node.variable == variable;
    };
    const bool isInner = findTree(loop, declaresIt) != nullptr;
    const bool isRead =
        isInner
            ? mentions(stop, variable) && findTree(stop, declaresIt) == nullptr
            : !variable->isPrivate() || mentions(stop, variable) || !variable->unseenUses.empty() ||
                  (holds(stop, Kind::Goto) && Liveness(variable, procedure).before(stop[1])) ||
                  (holds(stop, Kind::Break) && Liveness(variable, procedure).after(loop));
    // What only `stop` changes, and an array that outlasts the loop, is in its own memory.
    const auto changesIt = [&](const Tree& statement) {
      return &statement != &stop && contains(variablesWrittenIn(statement), variable);
    };
    const bool isChanged = std::ranges::any_of(loop.body().operands, changesIt) ||
                           !contains(variablesWrittenIn(loop.body()), variable);
    if (!isRead || !isChanged ||
        (variable->type.isArray() && !isInner && excerpt.isLiveOut(variable)))
      continue;
    if (!variable->type.isNumber() || (isInner && excerpt.build.language != Language::C))
      return std::nullopt;
    leave.operands.push_back(variableTree(variable, stop.begin));
  }
  return leave;
} catch (const Refusal&) {
  return std::nullopt;
}

void markStop(Excerpt& excerpt, const Procedure& procedure, Tree& loop, Pivoting& marks) {
  for (Tree& statement : loop.operands.back().operands) {
    const Tree* stop = statement.original;
    if (!statement.is(Kind::If) || stop == nullptr || stop->parent != &loop.original->body() ||
        stop->hasElse() || mayHaveEffects((*stop)[0]))
      continue;
    const Tree* jump = finalJumpOf(excerpt.calls.frontEnd, (*stop)[1]);
    if (jump == nullptr) continue;
    if (std::optional<Tree> leave = leaveFor(excerpt, procedure, *loop.original, *stop)) {
      statement.operands[1] = std::move(*leave);
      marks.obstacle =
          jump->is(Kind::Call)
              ? excerpt.calls.refusalOf(*jump)
              : Refusal{jump->begin,
                        jump->text + (jump->is(Kind::Break) ? " leaves this loop early" : ""),
                        Reason::Jump};
    }
    return;
  }
}

/// The target and the value of an assignment or an initialisation of a pointer.
std::optional<std::pair<Tree, Tree>> pointerCopyIn(const Tree& statement) {
  if ((statement.is(Kind::Declarations) || statement.is(Kind::Block)) &&
      statement.operands.size() == 1)
    return pointerCopyIn(statement[0]);
  if (statement.is(Kind::Declare) && statement.variable->type.isPointer())
    return std::pair(variableTree(statement.variable, statement.begin), unconverted(statement[0]));
  if (statement.is(Op::Assign) && statement.type.isPointer())
    return std::pair(statement[0], unconverted(statement[1]));
  return std::nullopt;
}

/// The pointer and the two entries, if `three` statements exchange two rows of a table of numbers.
std::optional<std::array<Tree, 3>> exchangeIn(Run three) {
  const auto first = pointerCopyIn(three[0]);
  const auto second = pointerCopyIn(three[1]);
  const auto third = pointerCopyIn(three[2]);
  if (!first || !second || !third) return std::nullopt;
  const auto& [held, x] = *first;
  const Tree& y = second->second;
  if (!held.is(Kind::Variable) || !held.variable->isPrivate() || !x.is(Kind::Element) ||
      !y.is(Kind::Element) || !x.type.isPointer() || !x.type.target().isNumber() ||
      !isSameTree(x[0], y[0]) || mayHaveEffects(x) || mayHaveEffects(y) ||
      !isSameTree(second->first, x) || !isSameTree(third->first, y) ||
      !isSameTree(third->second, held))
    return std::nullopt;
  return std::array{held, x, y};
}

void markRowExchange(Excerpt& excerpt, const Procedure& procedure, Tree& loop, Pivoting& marks) {
  changeEachTree(loop, [&](Tree& block) {
    std::vector<Tree>& all = block.operands;
    for (int k = 0; block.is(Kind::Block) && k + 2 < count(all); ++k) {
      const auto exchange = exchangeIn(Run(all).subspan(k, 3));
      if (!exchange || marks.heldRow != nullptr) continue;
      const auto& [pointer, x, y] = *exchange;
      // A pointer that was set before the exchange would lead to the other row after it.
      const auto isStale = [&](const Tree& node) {
        const auto copy = pointerCopyIn(node);
        return copy && node.begin < all[k].begin && mentions(copy->second, pathOf(x)[0]);
      };
      int uses = 0;
      forEachTree(loop, [&](const Tree& node) { uses += isSameTree(node, pointer) ? 1 : 0; });
      if (uses > (all[k].is(Op::Assign) ? 2 : 1) || findTree(loop, isStale) != nullptr ||
          (all[k].is(Op::Assign) && contains(procedure.variables, pointer.variable) &&
           excerpt.isLiveOut(pointer.variable)))
        continue;
      const int begin = all[k].begin;
      marks.heldRow = excerpt.newVariable(pointer.variable->name, x.type.target());
      marks.obstacle = marks.obstacle.value_or(
          Refusal{all[k + 1].begin, "an assignment to a pointer in memory", Reason::Pointer});
      const Tree a = elementTree(x, excerpt.build.number(0));
      const Tree b = elementTree(y, excerpt.build.number(0));
      all[k] = declarationTree(marks.heldRow, a, begin);
      all[k + 1] = assignmentTree(a, b);
      all[k + 2] = assignmentTree(b, variableTree(marks.heldRow, begin));
    }
  });
}

} // namespace

Pivoting markPivoting(Excerpt& excerpt, const Procedure& procedure, Tree& loop) {
  Pivoting marks;
  if (!(loop.is(Kind::For) || loop.is(Kind::Count)) || loop.original == nullptr ||
      !loop.body().is(Kind::Block) || loopDepth(loop) != 3 || excerpt.enclosure.isParallel ||
      excerpt.threads)
    return marks;
  markStop(excerpt, procedure, loop, marks);
  markRowExchange(excerpt, procedure, loop, marks);
  return marks;
}

} // namespace polyloom::extract
