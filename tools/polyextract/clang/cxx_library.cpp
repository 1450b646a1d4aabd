#include "clang/cxx_library.hpp"

#include "support/text.hpp"
#include "clang/calls.hpp"
#include "clang/cxx_complex.hpp"
#include "clang/cxx_names.hpp"

namespace polyloom::c {
namespace {

Type sizeType() {
  return {Type::Kind::Unsigned, 8, "unsigned long"};
}

/// Only member functions that are not modelled change these members, so they count as constant.
Tree computedMember(Source& source, const Tree& whole, const std::string& name,
                    const std::string& spelling, DataType type) {
  type.isConst = true;
  return asTemporary(
      memberTree(whole, source.types.computed(whole.type,
                                              {.name = name, .spelling = spelling, .type = type})));
}

Tree lengthOf(Source& source, const Tree& whole) {
  return computedMember(source, whole, "size", "$.size()", {sizeType()});
}

/// The address of the first element.
Tree startOf(Source& source, Tree first) {
  return first.type.isArray() ? boundTo(source, elementTree(std::move(first), build.number(0)))
                              : first;
}

std::optional<Tree> containerCall(Source& source, const CxxCall& call) {
  const CXType type = clang_getCursorType(clang_getCursorSemanticParent(call.callee));
  const Tree& whole = call.operands[0];
  if (!whole.type.isSameAs(source.types.of(type))) return std::nullopt;
  std::optional<Elements> elements = elementsOf(source, type, whole);
  if (!elements) return std::nullopt;
  auto& [first, length] = *elements;
  const std::string name = nameOf(call.callee);
  if (count(call.operands) == 2 && name == "operator[]" && call.operands[1].type.isInteger())
    return elementTree(first, call.operands[1]);
  if (count(call.operands) > 1 ||
      !(call.type.isNumber() || call.type.isPointer() || call.type.isSameAs(first.type.target())))
    return std::nullopt;
  if (isListed(" front operator* ", name)) return followed(first);
  if (isListed(" data get operator-> begin cbegin ", name) && call.type.isPointer())
    return startOf(source, first);
  if (!length) return std::nullopt;
  if (name == "size") return length;
  if (name == "empty")
    return build.test(*length, Op::Equal, literalTree(0, truthType(Language::C)));
  if (name == "back")
    return elementTree(first, build.arithmetic(*length, Op::Subtract, build.number(1)));
  if (isListed(" end cend ", name) && call.type.isPointer())
    return offsetBy(startOf(source, first), *length);
  return std::nullopt;
}

/// An iterator is a pointer, and has its operators.
std::optional<Tree> iteratorCall(const CxxCall& call) {
  constexpr std::string_view word = "operator";
  const std::string name = nameOf(call.callee);
  const std::vector<Tree>& operands = call.operands;
  if (operands.empty() || !operands[0].type.isPointer()) return std::nullopt;
  if (call.callee.kind == CXCursor_Constructor) return asTemporary(operands[0]);
  if (!name.starts_with(word)) return std::nullopt;
  const std::string sign = name.substr(word.size());
  if (sign == "*") return followed(operands[0]);
  if (sign == "->") return operands[0];
  if (sign == "[]") return elementTree(operands[0], operands[1]);
  if (isListed(" ++ -- ", sign))
    return treeOf(Kind::Assign, operatorSpelt(count(operands) == 1 ? sign + "x" : "x" + sign, 1),
                  call.type, operands[0]);
  if (isListed(" = += -= ", sign))
    return treeOf(Kind::Assign, assignmentSpelt(sign), call.type, operands[0], operands[1]);
  if (isListed(" + - ", sign))
    return treeOf(Kind::Binary, operatorSpelt(sign, 2), call.type, operands[0], operands[1]);
  if (isListed(" == != < <= > >= ", sign))
    return build.test(operands[0], operatorSpelt(sign, 2), operands[1]);
  return std::nullopt;
}

/// As the standard defines them: an operand wins over those before it only if it is strictly
/// better.
std::optional<Tree> extremum(const CxxCall& call, const std::string& name) {
  std::vector<Tree> values = call.operands;
  if (count(values) == 1 && name != "clamp") {
    const Tree* list = findTree(values[0], [](const Tree& x) { return x.is(Kind::List); });
    if (list == nullptr || !list->type.isArray() || call.operands[0].is(Kind::Opaque) ||
        count(list->operands) > 4)
      return std::nullopt;
    values = std::vector(list->operands);
  } else if (count(values) != (name == "clamp" ? 3 : 2)) {
    return std::nullopt;
  }
  const auto isReal = [](const Tree& x) {
    return x.type.isNumber() && isRepeatable(x) && x.type.number.kind != Type::Kind::Complex;
  };
  if (values.empty() || !call.type.isNumber() || !std::ranges::all_of(values, isReal))
    return std::nullopt;
  Tree best = castTo(call.type, values[0]);
  for (int k = 1; k < count(values); ++k) {
    const Tree next = castTo(call.type, values[k]);
    const bool isLess = name == "min" || (name == "clamp" && k == 2);
    best = treeOf(Kind::Select, Op::None, {call.type.number},
                  build.test(next, isLess ? Op::Less : Op::Greater, best), next, best);
  }
  return best;
}

/// `std::numeric_limits<double>::max()` and its kin.
std::optional<Tree> limit(const CxxCall& call) {
  if (!call.operands.empty() || !call.type.isNumber()) return std::nullopt;
  // The parentheses keep a macro `max` from applying.
  return Tree{
      .kind = Kind::Named, .text = "(" + qualifiedName(call.callee) + ")()", .type = call.type};
}

/// The built-in function that an overload of <cmath> or <cstdlib> stands for. Such a name has no
/// overloads, and means the same in every scope.
std::optional<Tree> mathematicalCall(Source& source, const CxxCall& call) {
  const auto isReal = [](const Tree& x) {
    return x.type.isNumber() && x.type.number.kind != Type::Kind::Complex;
  };
  std::string name = nameOf(call.callee);
  if (call.operands.empty() || !std::ranges::all_of(call.operands, isReal) ||
      intrinsicNamed(Language::C, name) == Intrinsic::None ||
      (name == "hypot" && count(call.operands) > 2) || !call.type.isNumber() ||
      !(isFromSystem(call.callee) || name.starts_with("__builtin_")) ||
      !isLibraryCall(source, call.callee, name, {}))
    return std::nullopt;
  Tree result{.kind = Kind::Call, .type = call.type, .operands = call.operands};
  const Type& first = call.operands[0].type.number;
  const bool isOverload = !libraryName(call.callee).empty();
  const bool classifies = name.starts_with("is") || name == "signbit";
  if (classifies && !first.isFloating()) return std::nullopt;
  if (classifies) {
    result.type = {truthType(Language::C)};
  } else if (isOverload && name.ends_with("abs") && call.type.isInteger()) {
    name = call.type.number.spelling == "int" ? "abs" : first.spelling == "long" ? "labs" : "llabs";
  } else if (isOverload) {
    const Type real = call.type.number.isFloating() ? call.type.number
                      : first.isFloating()          ? first
                                                    : Type{Type::Kind::Real, 8, "double"};
    const bool hasExponent = isListed(" ldexp scalbn scalbln ", name);
    for (int k = 0; k < (hasExponent ? 1 : count(result.operands)); ++k)
      result.operands[k] = castTo({real}, std::move(result.operands[k]));
    name = (name == "abs" ? "fabs" : name) + (real.spelling == "float"    ? "f"
                                              : real.spelling == "double" ? ""
                                                                          : "l");
  }
  // Clang has no built-in functions for these.
  if (name.starts_with('j') || name.starts_with('y') || name == "imaxabs") return std::nullopt;
  result.text = name.starts_with("__builtin_") ? name : "__builtin_" + name;
  result.intrinsic = intrinsicNamed(Language::C, result.text);
  if (result.intrinsic == Intrinsic::None) return std::nullopt;
  return castTo(call.type, std::move(result));
}

} // namespace

std::optional<Elements> elementsOf(Source& source, CXType type, const Tree& whole) {
  if (!whole.isPlace() || !isRepeatable(whole)) return std::nullopt;
  type = clang_getCanonicalType(type);
  const CXCursor record = clang_getTypeDeclaration(type);
  const std::string name = libraryName(record);
  if (!isListed(" vector array span valarray unique_ptr ", name)) return std::nullopt;
  DataType element = source.types.of(clang_Type_getTemplateArgumentAsType(type, 0));
  if (name == "vector" && element.number.kind == Type::Kind::Bool) return std::nullopt;
  if (name == "array") {
    const Variable* all = source.types.elementsOfArray(type);
    if (all == nullptr) return std::nullopt;
    Tree length = literalTree(all->type.shape->extent, sizeType());
    length.text += "UL";
    return Elements{memberTree(whole, all),
                    source.dialect.isKnown ? length : lengthOf(source, whole)};
  }
  const bool isOwner = name == "unique_ptr";
  if (isOwner && element.isArray()) element = element.target();
  const char* spelling = isOwner ? "$.get()" : name == "valarray" ? "(&$[0])" : "$.data()";
  Elements elements{
      computedMember(source, whole, "data", spelling, source.types.pointerTo(element))};
  if (!isOwner) elements.length = lengthOf(source, whole);
  return elements;
}

std::optional<Tree> lowerLibraryCall(Source& source, const CxxCall& call) {
  if (std::optional<Tree> value = lowerComplexCall(source, call)) return value;
  const CXCursor scope = clang_getCursorSemanticParent(call.callee);
  if (isClass(scope)) {
    if (isIterator(clang_getCursorType(scope))) return iteratorCall(call);
    if (libraryName(scope) == "numeric_limits" && source.dialect.isKnown) return limit(call);
    return hasObject(call.callee) && call.callee.kind == CXCursor_CXXMethod
               ? containerCall(source, call)
               : std::nullopt;
  }
  const auto parameterIsIterator = [&](int k) {
    const CXType type =
        clang_getCanonicalType(clang_getArgType(clang_getCursorType(call.callee), k));
    return isIterator(isReference(type) ? clang_getPointeeType(type) : type);
  };
  if (!libraryName(call.callee, "__gnu_cxx").empty() && parameterIsIterator(0))
    return iteratorCall(call);
  const std::string name = libraryName(call.callee);
  if (isListed(" min max clamp ", name)) return extremum(call, name);
  if (name.empty() && qualifiedName(call.callee) != "::" + nameOf(call.callee)) return std::nullopt;
  return mathematicalCall(source, call);
}

} // namespace polyloom::c
