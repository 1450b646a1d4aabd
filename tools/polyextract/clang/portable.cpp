#include "clang/portable.hpp"

#include "clang/cxx_names.hpp"

#include <climits>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace polyloom::c {
namespace {

/// A number with the type and the value of the integer `constant`.
Tree integerLiteral(const Tree& constant) {
  Tree literal = literalTree(*constant.value, constant.type.number);
  literal.begin = constant.begin;
  const std::string& type = constant.type.number.spelling;
  if (*constant.value > Int(LONG_MAX)) literal.text += "U";
  if (type != "int" || *constant.value < 0) literal.text = "((" + type + ")" + literal.text + ")";
  return literal;
}

/// The text of a number with the value of a real constant of C++, which `owner` declares. It is
/// empty if there is none, and no Site sees such a constant.
std::string realText(Source& owner, const Procedure& procedure, const Tree& constant) {
  const Type& type = constant.type.number;
  if (type.kind != Type::Kind::Real || type.bytes > 8) return "";
  for (const CXCursor& declaration : owner.mentions.at(cursorOf(procedure.origin)).declarations) {
    if (declaration.kind != CXCursor_VarDecl || qualifiedName(declaration) != constant.text)
      continue;
    const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result(
        clang_Cursor_Evaluate(declaration), clang_EvalResult_dispose);
    if (!result || clang_EvalResult_getKind(result.get()) != CXEval_Float) break;
    const double value = clang_EvalResult_getAsDouble(result.get());
    if (!std::isfinite(value)) break;
    std::ostringstream text;
    text << "((" << type.spelling << ")" << std::scientific << std::setprecision(20) << value
         << "L)";
    return text.str();
  }
  return "";
}

void spellOutConstant(Project& project, const Procedure& procedure, Tree& constant) {
  const Source& main = project.main;
  const Macro* macro = macroOf(constant);
  const Macro* own = macro != nullptr ? main.macros.find(constant.text, INT_MAX) : nullptr;
  if (own != nullptr && own->isConstant() && spelling(own->body) == spelling(macro->body)) {
    constant.origin = own;
    constant.isFixed = !own->mayVary();
    constant.isSmall = constant.isSmall && constant.isFixed;
  } else if (constant.value && constant.type.isInteger()) {
    constant = integerLiteral(constant);
  } else if (macro != nullptr) {
    const std::string text = spelling(macro->body);
    constant.kind = Kind::Literal;
    constant.text = text.starts_with('-') ? "(" + text + ")" : text;
    constant.origin = nullptr;
  } else {
    constant.text = realText(project.sourceOf(cursorOf(procedure.origin)), procedure, constant);
  }
}

} // namespace

const Macro* macroOf(const Tree& node) {
  return node.is(Kind::Named) ? static_cast<const Macro*>(node.origin) : nullptr;
}

std::optional<std::string> externDeclarationOf(Project& project, CXCursor variable, int offset) {
  const std::string name = nameOf(variable);
  const bool isForeign = project.isForeign(variable);
  // The name may be another thing's in the main file, and another build may change a type there.
  if (clang_getCursorLinkage(variable) != CXLinkage_External ||
      (isForeign ? project.isDeclaredBefore(name, INT_MAX) : !project.main.dialect.isKnown))
    return std::nullopt;
  const CXType type = clang_getCanonicalType(clang_getCursorType(variable));
  CXType base = type;
  while (base.kind == CXType_Pointer || clang_getArrayElementType(base).kind != CXType_Invalid)
    base =
        base.kind == CXType_Pointer ? clang_getPointeeType(base) : clang_getArrayElementType(base);
  const DataType element = project.types.of(base);
  const bool hasName = element.isRecord() ? project.definesBefore(base, offset)
                                          : element.isNumber() && base.kind != CXType_Enum;
  if (!hasName) return std::nullopt;
  return "extern __typeof__(" + take(clang_getTypeSpelling(type)) + ") " + name + ";";
}

void makePortable(Project& project, Procedure& procedure) {
  changeEachTree(procedure.body, [&](Tree& node) {
    if (node.is(Kind::Named)) spellOutConstant(project, procedure, node);
    // A cast is spelt without the typedef that it names.
    if (node.is(Op::Cast)) node.origin = nullptr;
    if (node.is(Kind::Call) && node.intrinsic != Intrinsic::None &&
        !node.text.starts_with("__builtin_") && !project.isDeclaredBefore(node.text, INT_MAX))
      node.text.insert(0, "__builtin_");
  });
  link(procedure.body);
}

} // namespace polyloom::c
