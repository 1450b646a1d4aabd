#include "ir/liveness.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::ir {

using Kind = Tree::Kind;

// If no target of a jump leads to a read without a further jump, none does with one.
Liveness::Liveness(const Variable* variable, const Procedure& procedure) : variable_(variable) {
  isLiveAtJump_ = findTree(procedure.body, [this](const Tree& node) {
                    return node.isJumpTarget && (before(node) || after(node));
                  }) != nullptr;
}

bool Liveness::before(const Tree& statement) const {
  const Fate fate = fateIn(statement);
  return fate.isRead || ((fate.survives || fate.leaves) && after(statement));
}

bool Liveness::after(const Tree& statement) const {
  bool leaves = jumpsOut(statement);
  for (const Tree* inner = &statement; inner->parent != nullptr; inner = inner->parent) {
    const Tree& outer = *inner->parent;
    if (outer.is(Kind::Block)) {
      // Another thread may still be at an earlier statement.
      if (outer.directive && outer.directive->forks && fateIn(outer).isRead) return true;
      const Fate fate = fateIn(Run(inner + 1, &outer.operands.back() + 1));
      leaves = leaves || fate.leaves;
      if (fate.isRead || (!fate.survives && !leaves)) return fate.isRead;
    } else if (outer.isLoop() || outer.is(Kind::Construct)) {
      if (isReadByIteration(outer)) return true;
      leaves = leaves && !outer.isLoop();
    } else if (!outer.is(Kind::If) && !outer.isLabel() && !outer.is(Kind::Switch)) {
      return true;
    }
  }
  return isLiveAtEnd_;
}

/// Whether anything in `parts` may use the value, in whatever order they run.
bool Liveness::isReadIn(Run parts) const {
  const auto reads = [this](const Tree& node) {
    return node.variable == variable_ || isReadByClause(node) ||
           (isLiveAtJump_ && node.is(Kind::Goto));
  };
  return std::ranges::any_of(parts, [&](const Tree& part) { return findTree(part, reads); });
}

bool Liveness::isReadByClause(const Tree& node) const {
  return node.directive && contains(node.directive->reads, lowerCase(variable_->name));
}

/// A Construct is taken for a loop, since it may run its blocks again.
bool Liveness::isReadByIteration(const Tree& loop) const {
  const std::size_t once = loop.is(Kind::Count) ? 4 : loop.is(Kind::For) ? 1 : 0;
  return std::ranges::any_of(Run(loop.operands).subspan(once),
                             [this](const Tree& part) { return fateIn(part).isRead; });
}

Liveness::Fate Liveness::fateIn(Run statements) const {
  Fate fate;
  for (const Tree& statement : statements) {
    const Fate own = fateIn(statement);
    fate = {own.isRead, own.survives, fate.leaves || own.leaves};
    if (fate.isRead || !fate.survives) break;
  }
  return fate;
}

Liveness::Fate Liveness::fateInIf(const Tree& node) const {
  const Fate head = fateIn(node[0]);
  if (head.isRead || !head.survives) return head;
  const Fate taken = fateIn(node[1]);
  const Fate other = fateIn(Run(node.operands).subspan(2));
  return {taken.isRead || other.isRead, taken.survives || other.survives,
          head.leaves || taken.leaves || other.leaves};
}

Liveness::Fate Liveness::fateIn(const Tree& node) const {
  const Run parts(node.operands);
  if (node.is(Kind::Block) && node.directive) {
    // Its statements may assign to a private copy.
    const Fate fate = fateIn(parts);
    return {fate.isRead || isReadByClause(node), true, fate.leaves};
  }
  if (node.is(Kind::Block) || node.is(Kind::Declarations) || node.is(Op::Comma))
    return fateIn(parts);
  if (node.isLabel()) return fateIn(parts.back());
  switch (node.kind) {
  case Kind::If: return fateInIf(node);
  case Kind::For:
    if (const Fate start = fateIn(node[0]); start.isRead || !start.survives) return start;
    [[fallthrough]];
  case Kind::DoWhile: return {isReadByIteration(node)};
  case Kind::Construct: return {isReadByIteration(node), true, jumpsOut(node)};
  case Kind::Count:
    if (isReadIn(parts.subspan(1, 3))) return {true};
    return node[0].variable == variable_ ? Fate{false, false} : Fate{isReadByIteration(node)};
  case Kind::Break:
  case Kind::Continue: return {false, false, true};
  case Kind::Return: return {isReadIn(parts), false};
  default: break;
  }
  if (node.is(Kind::Declare) && node.variable == variable_) return {false, false};
  const bool replaces = node.is(Op::Assign) && node[0].variable == variable_;
  return {isReadIn(replaces ? parts.subspan(1) : Run(&node, 1)), !replaces, jumpsOut(node)};
}

} // namespace polyloom::ir
