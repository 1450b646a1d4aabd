#include "clang/cxx_complex.hpp"

#include "support/text.hpp"
#include "clang/cxx_names.hpp"

namespace polyloom::c {
namespace {

bool isComplexValue(const Tree& node) {
  return node.type.number.kind == Type::Kind::Complex;
}

/// A call of the library's overload for these very types.
std::optional<Tree> overloadCall(const std::string& text, const DataType& type,
                                 std::vector<Tree> operands) {
  const Intrinsic intrinsic = intrinsicNamed(Language::C, text);
  if (intrinsic == Intrinsic::None) return std::nullopt;
  return Tree{.kind = Kind::Call,
              .intrinsic = intrinsic,
              .text = text,
              .type = {type.number},
              .operands = std::move(operands)};
}

/// `z.real(x)` is `z = {x, z.imag()}`.
std::optional<Tree> withPart(const Tree& whole, const Tree& part, bool isReal) {
  if (!whole.isPlace() || !isRepeatable(whole)) return std::nullopt;
  const std::optional<Tree> kept =
      overloadCall(isReal ? "::std::imag" : "::std::real", part.type, {whole});
  const std::optional<Tree> value =
      kept ? overloadCall(whole.type.number.spelling, whole.type,
                          {isReal ? part : *kept, isReal ? *kept : part})
           : kept;
  return value ? std::optional(assignmentTree(whole, *value)) : value;
}

std::optional<Tree> operation(const std::string& sign, const DataType& type,
                              std::vector<Tree> operands) {
  const auto isOther = [&](const Tree& x) {
    return isComplexValue(x) && x.type.number != type.number;
  };
  if (isListed(" == != ", sign))
    return build.test(operands[0], operatorSpelt(sign, 2), operands[1]);
  if (sign == "=") return assignmentTree(operands[0], castTo(type, operands[1]));
  if (std::ranges::any_of(operands, isOther)) return std::nullopt;
  if (isListed(" += -= *= /= ", sign))
    return treeOf(Kind::Assign, assignmentSpelt(sign), type, operands[0], operands[1]);
  if (!isListed(" + - * / ", sign)) return std::nullopt;
  return Tree{.kind = count(operands) == 1 ? Kind::Unary : Kind::Binary,
              .op = operatorSpelt(sign, count(operands)),
              .type = {type.number},
              .operands = std::move(operands)};
}

} // namespace

std::optional<Tree> lowerComplexCall(Source& source, const CxxCall& call) {
  const CXCursor scope = clang_getCursorSemanticParent(call.callee);
  const bool isMember = isClass(scope) && isComplex(clang_getCursorType(scope));
  const bool isFree =
      !libraryName(call.callee).empty() && (call.type.number.kind == Type::Kind::Complex ||
                                            std::ranges::any_of(call.operands, isComplexValue));
  if (!isMember && !isFree) return std::nullopt;
  std::vector<Tree> operands = call.operands;
  const int first = isMember && call.callee.kind != CXCursor_Constructor ? 1 : 0;
  for (int k = 0; k < count(operands); ++k) {
    if (!operands[k].type.isNumber()) return std::nullopt;
    if (k < first) continue;
    const DataType own =
        source.types.of(clang_getArgType(clang_getCursorType(call.callee), k - first));
    operands[k] = castTo(own.isPointer() ? own.target() : own, std::move(operands[k]));
  }
  const std::string name = nameOf(call.callee);
  constexpr std::string_view word = "operator";
  if (call.callee.kind == CXCursor_Constructor)
    return count(operands) == 1
               ? asTemporary(castTo(call.type, operands[0]))
               : overloadCall(call.type.number.spelling, call.type, std::move(operands));
  if (name.starts_with(word)) {
    const bool storesInPlace = !isMember || (operands[0].isPlace() && !isTemporary(operands[0]));
    return storesInPlace ? operation(name.substr(word.size()), call.type, std::move(operands))
                         : std::nullopt;
  }
  if (isMember && count(operands) == 2 && !isTemporary(operands[0]))
    return withPart(operands[0], operands[1], name == "real");
  return call.type.isNumber() ? overloadCall("::std::" + name, call.type, std::move(operands))
                              : std::nullopt;
}

} // namespace polyloom::c
