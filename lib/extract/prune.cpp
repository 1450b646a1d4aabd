#include "extract/prune.hpp"

namespace polyloom::extract {
namespace {

bool isNothing(const Expr& expr) {
  return expr.kind == Expr::Kind::Block && expr.operands.empty();
}

class Pruner {
public:
  Pruner(const Excerpt& excerpt, Drafts& drafts) : excerpt_(excerpt), drafts_(drafts) {}

  void run() {
    for (std::size_t known = SIZE_MAX; known != needed_.size();) {
      known = needed_.size();
      for (const Draft& draft : drafts_.statements) mark(draft, draft.body);
    }
    for (Draft& draft : drafts_.statements) sweep(draft, draft.body);
    std::erase_if(drafts_.statements, [](const Draft& draft) { return isNothing(draft.body); });
  }

private:
  static bool hasEffects(const Draft& draft, const Expr& expr) {
    const bool callsAnything = std::ranges::any_of(
        draft.references, [](const Reference& x) { return x.place.root == nullptr; });
    return anyExpr(expr, [&](const Expr& part) {
      return part.kind == Expr::Kind::Assign || (part.kind == Expr::Kind::Call && callsAnything);
    });
  }

  bool isDead(const Draft& draft, const Expr& expr) {
    if (expr.kind == Expr::Kind::Block)
      return std::ranges::all_of(expr.operands, [&](const Expr& x) { return isDead(draft, x); });
    if (expr.kind == Expr::Kind::If)
      return !hasEffects(draft, expr.operands[0]) && isDead(draft, expr.operands[1]) &&
             isDead(draft, expr.operands.back());
    if (expr.kind != Expr::Kind::Assign) return false;
    const Place& place = draft.references[expr.operands[0].access].place;
    const auto acts = [&draft](const Expr& operand) { return hasEffects(draft, operand); };
    if (needed_.contains({place.root, place.name()}) || std::ranges::any_of(expr.operands, acts))
      return false;
    return excerpt_.declares(place.root) ||
           (place.steps.empty() && !excerpt_.isLiveOut(place.root));
  }

  /// Whether operand `k` of `expr` is a statement.
  static bool isStatement(const Expr& expr, int k) {
    if (expr.kind == Expr::Kind::If) return k > 0;
    return expr.kind >= Expr::Kind::Block && (expr.kind == Expr::Kind::Block || k != 1);
  }

  void mark(const Draft& draft, const Expr& statement) {
    if (isDead(draft, statement)) return;
    const auto need = [&](const Expr& part) {
      if (part.kind != Expr::Kind::Element) return;
      const Place& place = draft.references[part.access].place;
      needed_.emplace(place.root, place.name());
    };
    if (statement.kind < Expr::Kind::Block) return forEachExpr(statement, need);
    for (int k = 0; k < count(statement.operands); ++k)
      isStatement(statement, k) ? mark(draft, statement.operands[k])
                                : forEachExpr(statement.operands[k], need);
  }

  void sweep(const Draft& draft, Expr& statement) {
    if (isDead(draft, statement)) statement = {};
    for (int k = 0; k < count(statement.operands); ++k)
      if (isStatement(statement, k)) sweep(draft, statement.operands[k]);
    if (statement.kind == Expr::Kind::If && count(statement.operands) == 3 &&
        isNothing(statement.operands[2]))
      statement.operands.pop_back();
    if (statement.kind != Expr::Kind::Block) return;
    std::erase_if(statement.operands, isNothing);
    if (statement.operands.size() == 1) statement = Expr(std::move(statement.operands[0]));
  }

  const Excerpt& excerpt_;
  Drafts& drafts_;
  std::set<std::pair<const Variable*, std::string>> needed_;
};

/// Whether the `users` of a scalar are its assignment and an update right after it.
bool onlyFeedsUpdate(const std::vector<const Draft*>& users) {
  if (count(users) != 2 || users[0] + 1 != users[1] ||
      users[0]->loops.size() != users[1]->loops.size())
    return false;
  const std::vector<Reference>& all = users[1]->references;
  return std::ranges::any_of(all, [&all](const Reference& store) {
    const auto readsIt = [&store](const Reference& x) { return x.reads && x.place == store.place; };
    return store.write != Access::Write::None && std::ranges::any_of(all, readsIt);
  });
}

} // namespace

std::vector<const Reference*> referencesOf(const Draft& draft) {
  std::vector<const Reference*> found;
  forEachExpr(draft.body, [&](const Expr& part) {
    if (part.kind == Expr::Kind::Element) found.push_back(&draft.references[part.access]);
  });
  for (const Reference& reference : draft.references)
    if (reference.isInCall) found.push_back(&reference);
  return found;
}

void pruneAssignments(const Excerpt& excerpt, Drafts& drafts) {
  Pruner(excerpt, drafts).run();
  std::set<const Variable*> inMemory;
  for (const Draft& draft : drafts.statements)
    for (const Reference* reference : referencesOf(draft)) {
      if (draft.exitOf == nullptr) inMemory.insert(reference->place.root);
    }
  for (Draft& draft : drafts.statements)
    if (draft.exitOf != nullptr &&
        (inMemory.contains(draft.exitOf) || excerpt.declares(draft.exitOf)))
      draft.exitOf = nullptr;
}

void localiseTemporaries(Excerpt& excerpt, Drafts& drafts) {
  struct Uses {
    const Variable* variable;
    int nest;
    std::vector<Draft::Loop> loops;
    std::vector<Reference*> references;
    std::vector<const Draft*> drafts;
  };
  std::vector<Uses> all;
  for (Draft& draft : drafts.statements)
    for (const Reference* used : referencesOf(draft)) {
      const Variable* variable = used->place.root;
      if (variable == nullptr || !used->place.steps.empty() || excerpt.declares(variable)) continue;
      auto uses = std::ranges::find_if(all, [&](const Uses& x) {
        return x.variable == variable && x.nest == draft.position[0];
      });
      if (uses == all.end()) uses = all.insert(uses, {variable, draft.position[0], draft.loops});
      const auto shared = std::ranges::mismatch(uses->loops, draft.loops, {}, &Draft::Loop::counter,
                                                &Draft::Loop::counter);
      uses->loops.erase(shared.in1, uses->loops.end());
      addOnce<const Draft*>(uses->drafts, &draft);
      uses->references.push_back(&draft.references[used - draft.references.data()]);
    }
  for (Uses& uses : all) {
    if (std::ranges::count(uses.references, Access::Write::May, &Reference::write) == 0 &&
        !onlyFeedsUpdate(uses.drafts))
      continue;
    const auto isPrivate = [&](const Tree* loop) {
      const auto isUse = [&uses](const Tree& part) { return mentions(part, uses.variable); };
      return loop != nullptr &&
             std::none_of(loop->operands.begin(), loop->operands.end() - 1, isUse) &&
             !excerpt.isReadFrom(loop->body(), uses.variable) &&
             !excerpt.isReadAfter(*loop, uses.variable);
    };
    while (!uses.loops.empty() && !isPrivate(uses.loops.back().node)) uses.loops.pop_back();
    if (uses.loops.empty()) continue;
    const Variable* local = excerpt.newVariable(*uses.variable);
    drafts.locals[local] = {count(uses.loops)};
    for (Reference* reference : uses.references) reference->place.root = local;
  }
}

} // namespace polyloom::extract
