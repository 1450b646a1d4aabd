#include "lower/guards.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t guardBudget = 2'000'000;

bool isPlainGuard(const Code& code) {
  return code.kind == Code::Kind::If && code.children.size() == 1 && code.condition.size() == 1;
}

template <class Test>
Conjunction takeTests(Code& code, const Test& isTaken) {
  Conjunction taken;
  if (!isPlainGuard(code)) return taken;
  Conjunction kept;
  for (const Constraint& test : code.condition[0]) (isTaken(test) ? taken : kept).push_back(test);
  Code body = std::move(code.children[0]);
  code = guarded(std::move(kept), std::move(body));
  return taken;
}

bool isBare(const Code& code) {
  return code.kind == Code::Kind::Block && code.buffers.empty() && code.note.empty();
}

Conjunction sharedTests(const std::vector<Code>& codes) {
  if (!std::ranges::all_of(codes, isPlainGuard)) return {};
  Conjunction shared = codes[0].condition[0];
  for (const Code& code : codes)
    std::erase_if(shared,
                  [&](const Constraint& test) { return !contains(code.condition[0], test); });
  return shared;
}

} // namespace

std::vector<Conjunction> remainingTests(const Polyhedron& domain, const Polyhedron& context) {
  Budget budget(guardBudget);
  std::vector<Conjunction> choices = quantifierFree(domain.gist(context), budget);
  if (domain.locals() == 0) return choices;
  for (Conjunction& choice : choices)
    std::erase_if(choice, [&](const Constraint& test) { return context.implies(test); });
  if (contains(choices, Conjunction())) return {{}};
  return choices;
}

Code guarded(Conjunction condition, Code body) {
  if (condition.empty() || body.isEmpty()) return body;
  if (isPlainGuard(body)) {
    for (const Constraint& test : body.condition[0]) addOnce(condition, test);
    body.condition[0] = std::move(condition);
    return body;
  }
  Code guard{.kind = Code::Kind::If, .condition = {std::move(condition)}};
  guard.children.push_back(std::move(body));
  return guard;
}

Conjunction liftTests(Code& body, const std::vector<int>& variables) {
  return takeTests(body, [&](const Constraint& test) {
    return std::ranges::none_of(variables, [&](int v) { return test.value.uses(v); });
  });
}

Code tidied(Code block) {
  std::vector<Code> children;
  for (Code& child : block.children) {
    if (child.isEmpty()) continue;
    if (isBare(child))
      append(children, std::move(child.children));
    else
      children.push_back(std::move(child));
  }
  if (children.empty()) return {};
  Conjunction shared = sharedTests(children);
  block.children.clear();
  for (Code& child : children) {
    takeTests(child, [&](const Constraint& test) { return contains(shared, test); });
    Code* last = block.children.empty() ? nullptr : &block.children.back();
    if (last != nullptr && isPlainGuard(*last) && isPlainGuard(child) &&
        last->condition == child.condition) {
      Code both{.children = std::move(last->children)};
      append(both.children, std::move(child.children));
      last->children = {tidied(std::move(both))};
    } else {
      block.children.push_back(std::move(child));
    }
  }
  if (isBare(block) && block.children.size() == 1)
    return guarded(std::move(shared), std::move(block.children[0]));
  return guarded(std::move(shared), std::move(block));
}

} // namespace polyloom
