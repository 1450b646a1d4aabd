#include "clang/calls.hpp"

#include "support/text.hpp"

namespace polyloom::c {
namespace {

bool disturbsCaller(CXCursor function) {
  constexpr std::string_view names =
      " abort exit _Exit _exit quick_exit thrd_exit pthread_exit longjmp _longjmp siglongjmp setjmp"
      " _setjmp sigsetjmp alloca fork vfork fesetround fesetenv feupdateenv feholdexcept"
      " feclearexcept fetestexcept ";
  return isListed(names, nameOf(function)) || nameOf(function).starts_with("__") ||
         take(clang_getTypeSpelling(clang_getCursorType(function))).ends_with("noreturn))");
}

} // namespace

// Old programs declare the functions of the first standard themselves, or not at all. Any other
// name is the library's only if one of its headers declares it.
bool isLibraryCall(const Source& source, CXCursor declaration, const std::string& name,
                   const Tree& call) {
  constexpr std::string_view firstStandard =
      " abs labs acos asin atan atan2 ceil cos cosh exp fabs floor fmod ldexp log log10 pow sin"
      " sinh sqrt tan tanh ";
  if (name.starts_with("__builtin_")) return true;
  const CXCursor definition = clang_getCursorDefinition(declaration);
  if ((clang_Cursor_isNull(definition) == 0 && !isFromSystem(definition)) ||
      source.dialect.isFreestanding || source.dialect.replaceableFunctions.contains(name) ||
      source.annotations.mayBeRelinked(declaration))
    return false;
  if (isFromSystem(declaration) || isFromSystem(clang_getCanonicalCursor(declaration))) return true;
  const auto isNumber = [](const Tree& argument) { return argument.type.isNumber(); };
  return isListed(firstStandard, name) && std::ranges::all_of(call.operands, isNumber) &&
         (name.ends_with("abs") || call.type.number.spelling == "double");
}

bool namesExit(const std::string& name) {
  return isListed(" abort exit _Exit _exit quick_exit __assert_fail __builtin_abort __builtin_trap"
                  " err errx ",
                  name);
}

const Procedure& calleeOf(Source& source, CXCursor declaration) {
  const auto [entry, isNew] = source.callees.try_emplace(declaration);
  // In C++ a function that is not seen may throw.
  if (isNew)
    entry->second = {.name = nameOf(declaration),
                     .isConst = !isFromSystem(declaration) && !source.dialect.isCxx &&
                                std::ranges::count(childrenOf(declaration), CXCursor_ConstAttr,
                                                   &CXCursor::kind) > 0,
                     .disturbsCaller = source.dialect.isCxx || disturbsCaller(declaration),
                     .origin = &entry->first};
  return entry->second;
}

void resolveCall(Source& source, CXCursor declaration, Tree& call) {
  call.text = nameOf(declaration);
  // Clang's <tgmath.h> calls functions of its own.
  constexpr std::string_view generic = "__tg_";
  const std::string name = call.text.substr(call.text.starts_with(generic) ? generic.size() : 0);
  const Intrinsic intrinsic = intrinsicNamed(Language::C, name);
  if (intrinsic != Intrinsic::None && isLibraryCall(source, declaration, name, call)) {
    call.text = name;
    call.intrinsic = intrinsic;
    return;
  }
  call.callee = &calleeOf(source, declaration);
  call.endsProgram = namesExit(name) && isLibraryCall(source, declaration, name, call);
  call.copiesBytes = name == "memcpy" && isLibraryCall(source, declaration, name, call);
}

bool isExported(CXCursor function) {
  const CXCursor definition = clang_getCursorDefinition(function);
  return clang_getCursorLinkage(definition) == CXLinkage_External &&
         clang_getCursorVisibility(definition) == CXVisibility_Default &&
         clang_Cursor_isFunctionInlined(definition) == 0;
}

const Procedure* definitionOf(Source& source, const Procedure& callee) {
  const CXCursor declaration = cursorOf(callee.origin);
  const Procedure* function = source.function(declaration);
  const CXCursor definition = clang_getCursorDefinition(declaration);
  if (function == nullptr || function->obstacle || source.annotations.mayBeRelinked(definition) ||
      source.annotations.mayBeRedefined(definition) ||
      (source.dialect.interposes && isExported(declaration)))
    return nullptr;
  return function;
}

} // namespace polyloom::c
