#include "clang/cxx_lambdas.hpp"

#include "clang/cxx_names.hpp"

namespace polyloom::c {
namespace {

enum class Captures : std::uint8_t { References, Copies, Other };

/// What the brackets of a lambda say. `[*this]` and `[n = m]` are Other.
Captures capturesOf(const Unit& unit, CXCursor function) {
  const std::vector<Token> tokens =
      unit.tokensIn(clang_getRange(clang_getCursorLocation(clang_getCursorSemanticParent(function)),
                                   clang_getRangeEnd(clang_getCursorExtent(function))));
  if (tokens.empty() || tokens[0].text != "[") return Captures::Other;
  Captures result = Captures::References;
  for (int k = 1; k < count(tokens) && tokens[k].text != "]"; ++k) {
    const std::string& word = tokens[k].text;
    if (word == "&" || word == "," || word == "this") continue;
    if (!tokens[k].isName() && (word != "=" || k > 1)) return Captures::Other;
    if (tokens[k - 1].text != "&") result = Captures::Copies;
  }
  return result;
}

/// Whether all that `cursor` does with the variable `declaration` is to convert it to its value, or
/// to a constant.
bool onlyReads(CXCursor cursor, CXCursor declaration) {
  return std::ranges::all_of(childrenOf(cursor), [&](CXCursor child) {
    const CXCursor named = clang_getCursorReferenced(child);
    const bool isIt = clang_equalCursors(named, declaration) != 0;
    // A lambda shows a use of each variable that it copies.
    if (child.kind == CXCursor_DeclRefExpr && isIt)
      return cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_LambdaExpr;
    return onlyReads(isInitialisedCapture(cursor, child) ? named : child, declaration);
  });
}

} // namespace

bool isInitialisedCapture(CXCursor lambda, CXCursor part) {
  return part.kind == CXCursor_VariableRef &&
         Unit::encloses(lambda, clang_getCursorLocation(clang_getCursorReferenced(part)));
}

bool isLambda(CXCursor function) {
  const CXCursor scope = clang_getCursorSemanticParent(function);
  if (!isClass(scope)) return false;
  const std::string name = nameOf(scope);
  return name.empty() ? nameOf(function) == "operator()" : name.starts_with("(lambda");
}

CXCursor ownerOfThis(CXCursor function) {
  return isLambda(function)
             ? ownerOfThis(clang_getCursorSemanticParent(clang_getCursorSemanticParent(function)))
             : function;
}

std::optional<CXCursor> bodyOfLambda(CXCursor expression) {
  if (expression.kind != CXCursor_LambdaExpr) return std::nullopt;
  for (const CXCursor& member :
       childrenOf(clang_getTypeDeclaration(clang_getCursorType(expression))))
    if (member.kind == CXCursor_CXXMethod && nameOf(member) == "operator()") return member;
  return std::nullopt;
}

bool mayGiveConstant(const Unit& unit, CXCursor function) {
  bool usesVariable = false;
  forEachCursor(function, [&](CXCursor part) {
    const CXCursor name = clang_getCursorReferenced(part);
    const bool isVariable = part.kind == CXCursor_DeclRefExpr &&
                            (name.kind == CXCursor_ParmDecl ||
                             (name.kind == CXCursor_VarDecl &&
                              clang_isConstQualifiedType(clang_getCursorType(name)) == 0));
    usesVariable =
        usesVariable || (isVariable && !spanOf(unit, function).holds(spanOf(unit, name).end - 1));
  });
  return !usesVariable &&
         clang_getCanonicalType(clang_getCursorResultType(function)).kind != CXType_Void;
}

bool sharesCaptures(const FunctionReader& caller, CXCursor function) {
  Source& source = caller.source;
  if (!isLocal(function) && !isLambda(function)) return true;
  if (source.function(function) == nullptr) return false;
  const auto found = source.mentions.find(clang_getCursorDefinition(function));
  if (found == source.mentions.end()) return false;
  const Captures captures =
      isLambda(function) ? capturesOf(source.unit, function) : Captures::Other;
  return std::ranges::all_of(found->second.captures, [&](const Variable* variable) {
    // A copy has the same value only if neither can change.
    const auto isFixed = [&] {
      return variable->name == "this" ||
             (!variable->isBound && (variable->type.isNumber() || variable->type.isPointer()) &&
              (variable->type.isConst || (source.dialect.isKnown && !isLambda(caller.function) &&
                                          onlyReads(caller.function, cursorOf(variable->origin)))));
    };
    return contains(caller.declared, variable) &&
           std::ranges::count(caller.declared, variable->name, &Variable::name) == 1 &&
           (captures == Captures::References || (captures == Captures::Copies && isFixed()));
  });
}

} // namespace polyloom::c
