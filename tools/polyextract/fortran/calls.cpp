#include "fortran/calls.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

bool holdsCall(const Node& node) {
  bool found = false;
  forEachNode(node, [&found](const Node& part) { found = found || part.is(Node::Kind::Call); });
  return found;
}

/// Whether another procedure has a name for it.
bool isShared(const Excerpt& excerpt, const Entity& variable) {
  const Scope& unit = *excerpt.scope().unit;
  if (variable.scope == nullptr || variable.role != Entity::Role::Variable) return false;
  const bool mayReenter = unit.lines.front().text.find("recursive") != std::string::npos;
  return variable.scope->unit != &unit || variable.common || variable.isEquivalenced ||
         variable.isTarget || variable.isPointer ||
         (mayReenter && (variable.outlasts || variable.scope->savesAll)) ||
         std::ranges::any_of(unit.contained, [&](const Scope* inner) {
           return !inner->entities.contains(variable.name) && inner->mayMention(variable.name);
         });
}

/// The guard tests once that a variable is there, and what shape it has.
void requireSteadyStorage(const Excerpt& excerpt, const Node& call) {
  for (const Term& designator : excerpt.designators) {
    const Path path = pathOf(designator);
    const bool isPassed = std::ranges::any_of(call.terms[0].operands, [&](const Term& argument) {
      return argument.is(Term::Kind::Designator) && pathOf(argument) == path &&
             !argument.operands.back().hasList;
    });
    if (std::ranges::any_of(path, &Entity::isPointer) ||
        (std::ranges::any_of(path, &Entity::isAllocatable) &&
         (isPassed || isShared(excerpt, *path[0]))))
      throw Refusal{call.offset, "a call of " + shown(call.terms[0].text) + ", which may move " +
                                     shown(designator[0].spelt)};
  }
}

/// `counters` are those of the loops around `block`.
void expose(const Excerpt& excerpt, Block& block, std::vector<const Entity*> counters) {
  for (Node& node : block) {
    if (node.is(Node::Kind::Do)) counters.push_back(scalarOf(node.terms[0]));
    for (Block& inner : node.blocks) expose(excerpt, inner, counters);
    if (node.is(Node::Kind::Do)) counters.pop_back();
    if (!node.is(Node::Kind::Call)) continue;
    requireSteadyStorage(excerpt, node);
    for (const Term& variable : excerpt.designators) {
      if (!isExposed(excerpt, variable)) continue;
      if (contains(counters, variable[0].entity))
        throw Refusal{node.offset, "a call of " + shown(node.terms[0].text) +
                                       ", which may read the counter " + shown(variable[0].spelt)};
      if (!variable[0].entity->isIntentIn) node.terms.push_back(variable);
    }
  }
}

} // namespace

bool isAllAboutCalls(std::span<const Node> run) {
  const std::function<bool(const Node&, bool)> fits = [&fits](const Node& node, bool isInLoop) {
    if (node.is(Node::Kind::Call)) return isInLoop;
    if (node.rank > 0 || (node.isLoop() && !holdsCall(node))) return false;
    return std::ranges::all_of(node.blocks, [&](const Block& block) {
      return std::ranges::all_of(
          block, [&](const Node& part) { return fits(part, isInLoop || node.isLoop()); });
    });
  };
  return std::ranges::all_of(run, [&](const Node& node) { return fits(node, false); });
}

bool isExposed(const Excerpt& excerpt, const Term& variable) {
  const Entity& root = *variable[0].entity;
  return isShared(excerpt, root) ||
         (root.role == Entity::Role::Variable &&
          std::ranges::any_of(pathOf(variable), [](const Entity* x) { return x->rank() > 0; }));
}

void exposeVariables(Excerpt& excerpt) {
  expose(excerpt, excerpt.statements, {});
}

} // namespace polyloom::fortran
