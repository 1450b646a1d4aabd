#include "extract/calls.hpp"

#include "support/text.hpp"

namespace polyloom::extract {
namespace {

constexpr int largestPureProcedure = 2000;
constexpr int deepestCalls = 8;
/// The stack that a pure call may need. A thread's whole stack is 128 KiB with some C libraries.
constexpr std::int64_t largestStack = 65536;

bool isOneNumber(const Tree* place) {
  return place->type.isNumber() && rankOf(*place) == 0;
}

} // namespace

bool changesOnlyItsOwn(const Procedure& procedure) {
  return findTree(procedure.body, [&procedure](const Tree& node) {
           const Tree* target = targetOf(node);
           const Variable* owner = target != nullptr ? ownerOf(*target) : nullptr;
           return target != nullptr && (!procedure.owns(owner) || owner->isReference);
         }) == nullptr;
}

const Effects& Calls::effectsOf(const Tree& call) {
  // While a procedure is being examined, a recursive call finds it impure.
  const auto [entry, isNew] = known_.try_emplace(call.callee);
  if (!isNew) return entry->second;
  Effects effects{.isPure = call.callee->isConst};
  if (const Procedure* procedure = frontEnd.definitionOf(*call.callee)) {
    effects.procedures = {procedure};
    effects.isPure = ++depth_ <= deepestCalls && procedure->isReentrant &&
                     sizeOf(procedure->body) <= largestPureProcedure &&
                     changesOnlyItsOwn(*procedure) && addEffects(procedure->body, effects);
    --depth_;
    std::erase_if(effects.reads,
                  [procedure](const Tree* place) { return procedure->owns(ownerOf(*place)); });
    effects.isPure = effects.isPure && std::ranges::all_of(effects.reads, isOneNumber);
    effects.stackBytes += procedure->frameBytes;
  }
  if (effects.isPure && effects.stackBytes <= largestStack) entry->second = std::move(effects);
  return entry->second;
}

/// False if `node` is not pure.
bool Calls::addEffects(const Tree& node, Effects& effects) {
  if (node.is(Kind::Named)) return true;
  if (node.is(Kind::Opaque) || node.is(Kind::Construct) || node.directive ||
      (node.isExpression() && node.type.isVolatile))
    return false;
  if (node.isPlace()) {
    const Variable* owner = ownerOf(node);
    if (owner == nullptr || owner->isThreadLocal || owner->mayBeAlias) return false;
    const bool isWhole = !node.isArrayPlace() && !node.parent->is(Kind::Member);
    if (isWhole && !owner->type.isConst) effects.reads.push_back(&node);
  }
  if (node.is(Kind::Call)) {
    const Effects& inner = effectsOf(node);
    if (!inner.isPure) return false;
    effects.stackBytes = std::max(effects.stackBytes, inner.stackBytes);
    for (const Tree* place : inner.reads) addOnce(effects.reads, place);
    for (const Procedure* procedure : inner.procedures) addOnce(effects.procedures, procedure);
  }
  if (node.is(Kind::Declare) && !node.variable->isAutomatic && !node.type.isConst) return false;
  return std::ranges::all_of(node.operands,
                             [&](const Tree& operand) { return addEffects(operand, effects); });
}

const Tree* Calls::unknownCallIn(const Tree& node) {
  return findTree(
      node, [this](const Tree& part) { return part.callee != nullptr && !effectsOf(part).isPure; });
}

Refusal Calls::refusalOf(const Tree& unknownCall) const {
  return {unknownCall.begin,
          "a call of " + shown(unknownCall.text) +
              (unknownCall.returnsArray() ? ", which returns an array and is not inlined"
                                          : ", which may have effects"),
          frontEnd.language == Language::C ? Reason::CallOfC : Reason::Call};
}

} // namespace polyloom::extract
