#include "c/calls.hpp"

#include "model/library.hpp"
#include "support/ranges.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

constexpr int largestPureFunction = 2000;
constexpr int deepestCalls = 8;

bool isDeclaredConst(CXCursor function) {
  return std::ranges::count(childrenOf(function), CXCursor_ConstAttr, &CXCursor::kind) > 0;
}

} // namespace

// Clang's <tgmath.h> calls functions of its own.
std::string portableName(const Node& call) {
  return withoutPrefix(call.text, "__tg_");
}

bool disturbsCaller(const Node& call) {
  constexpr std::string_view names =
      " abort exit _Exit _exit quick_exit thrd_exit pthread_exit longjmp _longjmp siglongjmp setjmp"
      " _setjmp sigsetjmp alloca fork vfork fesetround fesetenv feupdateenv feholdexcept"
      " feclearexcept fetestexcept ";
  return isListed(names, call.text) || call.text.starts_with("__") ||
         take(clang_getTypeSpelling(clang_getCursorType(call.declaration))).ends_with("noreturn))");
}

const Effects& Calls::effectsOf(const Node& call) {
  const auto [entry, isNew] = known_.try_emplace(call.text);
  if (!isNew) return entry->second;
  // While it is being examined, a recursive call finds it impure.
  Effects effects;
  if (const Function* function = source_.function(call.declaration)) {
    effects.functions = {function};
    effects.isPure = ++depth_ <= deepestCalls && !function->tooDeepAt &&
                     sizeOf(function->body) <= largestPureFunction &&
                     addEffects(function->body, effects);
    --depth_;
  } else {
    const CXCursor definition = clang_getCursorDefinition(call.declaration);
    const bool isLibrary = clang_Cursor_isNull(definition) != 0 || isFromSystem(definition);
    effects.isPure = (isLibrary && isMathFunction(portableName(call))) ||
                     (!isFromSystem(call.declaration) && isDeclaredConst(call.declaration));
  }
  if (!effects.isPure) effects = {};
  return entry->second = std::move(effects);
}

/// False if `node` is not pure.
bool Calls::addEffects(const Node& node, Effects& effects) {
  if (node.is(Kind::Named)) return true;
  if (node.is(Kind::Other) || (node.isExpression() && isVolatile(node.type))) return false;
  if (node.is(Kind::Assign) && (ownerOf(node[0]) == nullptr || !ownerOf(node[0])->isAutomatic))
    return false;
  if (node.isPlace()) {
    const Variable* owner = ownerOf(node);
    if (owner == nullptr || owner->isThreadLocal) return false;
    const bool isWhole = !node.isArrayPlace() && !node.parent->is(Kind::Member);
    if (isWhole && !owner->isAutomatic && !isConst(clang_getCursorType(owner->declaration))) {
      const CXCursor scope = clang_getCursorSemanticParent(owner->declaration);
      if (!arithmeticType(node.type) || scope.kind != CXCursor_TranslationUnit) return false;
      effects.reads.push_back(&node);
    }
  }
  if (node.is(Kind::Call)) {
    const Effects& inner = effectsOf(node);
    if (!inner.isPure) return false;
    for (const Node* place : inner.reads) addOnce(effects.reads, place);
    for (const Function* function : inner.functions) addOnce(effects.functions, function);
  }
  return std::ranges::all_of(node.operands,
                             [&](const Node& operand) { return addEffects(operand, effects); });
}

const Node* Calls::unknownCallIn(const Node& node) {
  return findNode(
      node, [this](const Node& part) { return part.is(Kind::Call) && !effectsOf(part).isPure; });
}

} // namespace polyloom::c
