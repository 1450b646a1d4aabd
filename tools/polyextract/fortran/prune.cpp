#include "fortran/prune.hpp"

namespace polyloom::fortran {
namespace {

/// The scalar that `draft` assigns to, if it changes nothing else.
const Entity* onlyTargetOf(const Draft& draft) {
  if (draft.calls) return nullptr;
  const Entity* target = nullptr;
  for (const Reference& reference : draft.references) {
    if (reference.write == Access::Write::None) continue;
    if (target != nullptr || scalarOf(reference.designator) == nullptr) return nullptr;
    target = reference.path[0];
  }
  return target;
}

/// Whether the `users` of a scalar are its assignment and an update right after it.
bool onlyFeedsUpdate(const std::vector<const Draft*>& users) {
  const auto isUpdated = [](const Reference& x) {
    return x.reads && x.write != Access::Write::None;
  };
  return count(users) == 2 && users[0] + 1 == users[1] &&
         users[0]->loops.size() == users[1]->loops.size() &&
         std::ranges::any_of(users[1]->references, isUpdated);
}

} // namespace

void pruneAssignments(const Excerpt& excerpt, Liveness& liveness, Drafts& drafts) {
  std::vector<Draft>& statements = drafts.statements;

  std::set<const Entity*> needed = {nullptr};
  for (const Draft& draft : statements)
    if (const Entity* target = onlyTargetOf(draft);
        !needed.contains(target) && liveness.isLiveAfter(excerpt.run.back(), *target))
      needed.insert(target);
  for (std::size_t known = 0; known != needed.size();) {
    known = needed.size();
    for (const Draft& draft : statements)
      for (const Reference& reference : draft.references)
        if (reference.reads && needed.contains(onlyTargetOf(draft)))
          needed.insert(reference.path[0]);
  }
  std::erase_if(statements,
                [&](const Draft& draft) { return !needed.contains(onlyTargetOf(draft)); });
  std::set<const Entity*> inMemory;
  for (const Draft& draft : statements)
    for (const Reference& reference : draft.references)
      if (!draft.isExit) inMemory.insert(reference.path[0]);
  for (Draft& draft : statements)
    draft.isExit = draft.isExit && !inMemory.contains(onlyTargetOf(draft));
}

void localiseTemporaries(Excerpt& excerpt, Liveness& liveness, Drafts& drafts) {
  struct Uses {
    const Entity* variable;
    int nest;
    std::vector<Draft::Loop> loops;
    std::vector<Reference*> references;
    std::vector<const Draft*> drafts;
  };
  std::vector<Uses> all;
  for (Draft& draft : drafts.statements)
    for (Reference& reference : draft.references) {
      const Entity* variable = scalarOf(reference.designator);
      if (variable == nullptr || variable->scope == nullptr) continue;
      auto uses = std::ranges::find_if(all, [&](const Uses& x) {
        return x.variable == variable && x.nest == draft.position[0];
      });
      if (uses == all.end()) uses = all.insert(uses, {variable, draft.position[0], draft.loops});
      const auto shared = std::ranges::mismatch(uses->loops, draft.loops, {}, &Draft::Loop::counter,
                                                &Draft::Loop::counter);
      uses->loops.erase(shared.in1, uses->loops.end());
      uses->references.push_back(&reference);
      uses->drafts.push_back(&draft);
    }
  for (Uses& uses : all) {
    if (std::ranges::count(uses.references, Access::Write::May, &Reference::write) == 0 &&
        !onlyFeedsUpdate(uses.drafts))
      continue;
    const auto isPrivate = [&](const Node* loop) {
      return loop != nullptr && liveness.isPrivateTo(*loop, *uses.variable);
    };
    while (!uses.loops.empty() && !isPrivate(uses.loops.back().node)) uses.loops.pop_back();
    if (uses.loops.empty()) continue;
    const Term& given = uses.references[0]->designator;
    const Term local = excerpt.newVariable(uses.variable->name, given.type, given.offset);
    drafts.locals[scalarOf(local)] = count(uses.loops);
    for (Reference* reference : uses.references) {
      reference->designator = local;
      reference->path = pathOf(local);
    }
  }
}

} // namespace polyloom::fortran
