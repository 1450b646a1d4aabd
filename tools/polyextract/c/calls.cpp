#include "c/calls.hpp"

#include "support/ranges.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

constexpr int largestPureFunction = 2000;
constexpr int deepestCalls = 8;

/// Whether `name` is one of the words of `list`, which starts and ends with a blank.
bool isListed(std::string_view list, const std::string& name) {
  return list.find(" " + name + " ") != std::string_view::npos;
}

std::string withoutPrefix(const std::string& name, std::string_view prefix) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

bool isMathFunction(const std::string& spelt) {
  constexpr std::string_view floating =
      " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2"
      " expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp llrint llround log"
      " log10 log1p log2 logb lrint lround nearbyint nextafter pow remainder rint round scalbln"
      " scalbn sin sinh sqrt tan tanh tgamma trunc y0 y1 yn cabs cacos cacosh carg casin casinh"
      " catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin csinh csqrt ctan ctanh"
      " inf huge_val signbit ";
  constexpr std::string_view others =
      " abs labs llabs imaxabs isnan isinf isinf_sign isfinite isnormal isgreater isgreaterequal"
      " isless islessequal islessgreater isunordered expect popcount popcountl popcountll clz clzl"
      " clzll ctz ctzl ctzll parity bswap16 bswap32 bswap64 ";
  const std::string name = withoutPrefix(spelt, "__builtin_");
  return isListed(floating, name) || isListed(others, name) ||
         ((name.ends_with('f') || name.ends_with('l')) &&
          isListed(floating, name.substr(0, name.size() - 1)));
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
