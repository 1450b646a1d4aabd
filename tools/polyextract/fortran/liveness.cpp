#include "fortran/liveness.hpp"

namespace polyloom::fortran {
namespace {

/// Whether `node` gives all of `name` a value, once it has read its other terms.
bool defines(const Node& node, const std::string& name) {
  return (node.is(Node::Kind::Assign) || node.is(Node::Kind::Do)) && node.terms[0].isName() &&
         node.terms[0][0].text == name;
}

/// Without its blocks.
bool readsItself(const Node& node, const std::string& name) {
  if (node.kind >= Node::Kind::Jump) return node.first->mayMention(name);
  return std::any_of(node.terms.begin() + static_cast<int>(defines(node, name)), node.terms.end(),
                     [&](const Term& term) { return mentions(term, name); });
}

bool readsOutsideLoopsOver(const Node& node, const std::string& name) {
  if (readsItself(node, name)) return true;
  return !defines(node, name) && std::ranges::any_of(node.blocks, [&](const Block& block) {
    return std::ranges::any_of(block,
                               [&](const Node& part) { return readsOutsideLoopsOver(part, name); });
  });
}

} // namespace

Liveness::Fate Liveness::fateIn(std::span<const Node> statements, const std::string& name) {
  Fate fate;
  for (const Node& node : statements) {
    const Fate own = fateIn(node, name);
    fate = {own.isRead, own.survives, fate.leaves || own.leaves};
    if (fate.isRead || !fate.survives) break;
  }
  return fate;
}

Liveness::Fate Liveness::fateIn(const Node& node, const std::string& name) {
  using Kind = Node::Kind;
  if (readsItself(node, name)) return {true};
  if (defines(node, name)) return {false, node.isConcurrent};
  if (node.is(Kind::Jump)) return {isReadOutsideItsLoops(name)};
  if (node.is(Kind::Return)) return {false, false};
  if (node.is(Kind::Exit) || node.is(Kind::Cycle)) return {false, false, true};
  Fate fate{false, !node.is(Kind::If)};
  for (const Block& block : node.blocks) {
    const Fate own = fateIn(block, name);
    fate = {fate.isRead || own.isRead, fate.survives || own.survives,
            fate.leaves || (own.leaves && !node.isLoop())};
  }
  return fate;
}

/// A jump may lead anywhere but into a loop.
bool Liveness::isReadOutsideItsLoops(const std::string& name) {
  const auto [entry, isNew] = isReadOutside_.try_emplace(name);
  if (isNew)
    entry->second = std::ranges::any_of(
        unit_.body, [&](const Node& node) { return readsOutsideLoopsOver(node, name); });
  return entry->second;
}

bool Liveness::isAlwaysLive(const Entity& variable) {
  if (variable.scope->unit != &unit_ || variable.rank() > 0 || variable.isDummy ||
      variable.outlasts || variable.common || variable.isTarget || variable.isPointer ||
      variable.isEquivalenced || variable.scope->savesAll)
    return true;
  const auto [entry, isNew] = isAlwaysLive_.try_emplace(&variable);
  if (!isNew) return entry->second;
  const std::string& name = variable.name;
  const auto mayKeep = [&](const Line& line) {
    // Another build may compile lines that were not read.
    return line.kind == Line::Kind::Preprocessor ||
           ((line.text.starts_with("data") || line.text.starts_with("namelist") ||
             line.text.find("=>") != std::string::npos) &&
            line.mayMention(name));
  };
  const auto mayShare = [&](const Scope* inner) {
    return !inner->entities.contains(name) && inner->mayMention(name);
  };
  const auto isReadInside = [&](const auto& pair) {
    const Entity& function = pair.second;
    return function.role == Entity::Role::StatementFunction &&
           !contains(function.arguments, name) &&
           (!function.obstacle.empty() || mentions(function.value, name));
  };
  // Old programs count on a variable to keep its value from one call to the next.
  return entry->second = std::ranges::any_of(unit_.lines, mayKeep) ||
                         std::ranges::any_of(unit_.contained, mayShare) ||
                         std::ranges::any_of(unit_.entities, isReadInside) ||
                         fateIn(unit_.body, name).isRead;
}

bool Liveness::isLiveAfter(const Node& statement, const Entity& variable) {
  if (variable.scope == nullptr) return false;
  if (isAlwaysLive(variable)) return true;
  const std::string& name = variable.name;
  bool leaves = false;
  for (const Node* node = &statement; node != nullptr; node = node->parent) {
    const Fate fate = fateIn(node->siblings.subspan(node - node->siblings.data() + 1), name);
    leaves = leaves || fate.leaves;
    if (fate.isRead) return true;
    if (!fate.survives && !leaves) return false;
    // Any construct but an IF may run its block again.
    const Node* around = node->parent;
    if (around != nullptr && !around->is(Node::Kind::If) &&
        ((!around->is(Node::Kind::Do) && readsItself(*around, name)) ||
         fateIn(node->siblings, name).isRead))
      return true;
  }
  return false;
}

bool Liveness::isPrivateTo(const Node& loop, const Entity& variable) {
  return !isLiveAfter(loop, variable) && !readsItself(loop, variable.name) &&
         !fateIn(loop.blocks[0], variable.name).isRead;
}

} // namespace polyloom::fortran
