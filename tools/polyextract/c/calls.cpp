#include "c/calls.hpp"

#include "model/library.hpp"
#include "support/ranges.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

constexpr int largestPureFunction = 2000;
constexpr int deepestCalls = 8;
/// The stack that a pure function may need. A thread's whole stack is 128 KiB with some C
/// libraries.
constexpr std::int64_t largestStack = 65536;

/// An array of variable length counts as too large.
std::int64_t frameBytes(const Function& function) {
  std::int64_t sum = 0;
  for (const Variable* variable : function.variables) {
    if (!variable->isAutomatic || variable->isPointer) continue;
    const CXType type = clang_getCursorType(variable->declaration);
    const std::int64_t bytes = clang_Type_getSizeOf(type);
    sum += bytes < 0 || bytes > largestStack ? largestStack + 1 : bytes;
  }
  return sum;
}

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

bool isExported(CXCursor function) {
  const CXCursor definition = clang_getCursorDefinition(function);
  return clang_getCursorLinkage(definition) == CXLinkage_External &&
         clang_getCursorVisibility(definition) == CXVisibility_Default &&
         clang_Cursor_isFunctionInlined(definition) == 0;
}

const Function* Calls::definitionOf(const Node& call) {
  const Function* function = source_.function(call.declaration);
  if (function == nullptr || function->obstacle ||
      source_.annotations.mayBeRelinked(clang_getCursorDefinition(call.declaration)) ||
      (source_.dialect.interposes && isExported(call.declaration)))
    return nullptr;
  return function;
}

// Old programs declare the functions of the first standard themselves, or not at all. Any other
// name is the library's only if one of its headers declares it.
bool Calls::isLibraryCall(const Node& call) const {
  constexpr std::string_view firstStandard =
      " abs labs acos asin atan atan2 ceil cos cosh exp fabs floor fmod ldexp log log10 pow sin"
      " sinh sqrt tan tanh ";
  const std::string name = portableName(call);
  if (!isMathFunction(name)) return false;
  if (name.starts_with("__builtin_")) return true;
  const CXCursor definition = clang_getCursorDefinition(call.declaration);
  if ((clang_Cursor_isNull(definition) == 0 && !isFromSystem(definition)) ||
      source_.dialect.isFreestanding || source_.dialect.replaceableFunctions.contains(name) ||
      source_.annotations.mayBeRelinked(call.declaration))
    return false;
  if (isFromSystem(call.declaration) || isFromSystem(clang_getCanonicalCursor(call.declaration)))
    return true;
  const auto isNumber = [](const Node& argument) {
    return arithmeticType(argument.type).has_value();
  };
  return isListed(firstStandard, name) && std::ranges::all_of(call.operands, isNumber) &&
         (name.ends_with("abs") || clang_getCanonicalType(call.type).kind == CXType_Double);
}

const Effects& Calls::effectsOf(const Node& call) {
  const auto [entry, isNew] = known_.try_emplace(call.text);
  if (!isNew) return entry->second;
  // While it is being examined, a recursive call finds it impure.
  Effects effects;
  if (const Function* function = definitionOf(call)) {
    effects.functions = {function};
    effects.isPure = ++depth_ <= deepestCalls && sizeOf(function->body) <= largestPureFunction &&
                     addEffects(function->body, effects);
    --depth_;
    effects.stackBytes += frameBytes(*function);
    effects.isPure = effects.isPure && effects.stackBytes <= largestStack;
  } else {
    effects.isLibrary = isLibraryCall(call);
    effects.isPure =
        effects.isLibrary || (!isFromSystem(call.declaration) && isDeclaredConst(call.declaration));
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
    if (owner == nullptr || owner->isThreadLocal || owner->mayBeAlias) return false;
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
    effects.stackBytes = std::max(effects.stackBytes, inner.stackBytes);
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
