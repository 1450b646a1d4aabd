#include "clang/cxx_bindings.hpp"
#include "clang/cxx_checks.hpp"
#include "clang/cxx_lambdas.hpp"
#include "clang/cxx_names.hpp"
#include "clang/cxx_values.hpp"
#include "clang/escapes.hpp"
#include "clang/lower.hpp"

#include <climits>

namespace polyloom::c {
namespace {

bool isPlain(CXCursor expression) {
  return isPlainData(clang_getCursorType(expression));
}

/// Whether an initialiser in braces may bind a reference.
bool holdsReference(CXType type) {
  type = clang_getCanonicalType(type);
  const CXType element = clang_getArrayElementType(type);
  if (element.kind != CXType_Invalid) return holdsReference(element);
  return isReference(type) || std::ranges::any_of(fieldsOf(type), [](CXCursor field) {
           return holdsReference(clang_getCursorType(field));
         });
}

bool isConstantNumber(Source& source, CXCursor variable) {
  const DataType type = source.types.of(clang_getCursorType(variable));
  if (!type.isNumber() || !type.isConst || type.isVolatile ||
      source.variable(variable).isThreadLocal)
    return false;
  const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> value(
      clang_Cursor_Evaluate(variable), clang_EvalResult_dispose);
  return value != nullptr;
}

Tree thisOf(FunctionReader& reader) {
  const Variable* object = &reader.source.objectOf(ownerOfThis(reader.function));
  if (isLambda(reader.function)) addOnce(reader.mentions.captures, object);
  return variableTree(object, -1);
}

class ExpressionReader {
public:
  ExpressionReader(FunctionReader& reader, Tree& node, CXCursor cursor)
      : reader_(reader), source_(reader.source), node_(node), cursor_(cursor) {}

  void read() {
    switch (cursor_.kind) {
    case CXCursor_CallExpr: return readCxxCall(reader_, node_, cursor_);
    case CXCursor_DeclRefExpr: return readName();
    case CXCursor_MemberRefExpr: return readMember();
    case CXCursor_UnexposedExpr: return readImplicit();
    case CXCursor_InitListExpr: return readList();
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXFunctionalCastExpr: return readCast();
    case CXCursor_CXXThisExpr: node_ = thisOf(reader_); return;
    case CXCursor_GNUNullExpr:
    case CXCursor_CXXNullPtrLiteralExpr: node_ = literalTree(0, truthType(Language::C)); return;
    case CXCursor_LambdaExpr:
      node_ = unreadTree(source_, cursor_,
                         bodyOfLambda(cursor_) ? "a lambda" : "a lambda with 'auto' parameters");
      return;
    case CXCursor_CXXThrowExpr: return refuse("a 'throw'", Reason::Jump);
    case CXCursor_CXXNewExpr: return refuse("a 'new'");
    case CXCursor_CXXDeleteExpr: return refuse("a 'delete'");
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXDynamicCastExpr:
    case CXCursor_CXXReinterpretCastExpr: return refuse("this kind of cast", Reason::PointerCast);
    case CXCursor_UnaryExpr: reader_.mentions.dependsOnScope = true; break;
    default: break;
    }
    reader_.readAsC(node_, cursor_);
    if (node_.is(Op::AddressOf) && node_[0].isPlace())
      node_ = asTemporary(boundTo(source_, std::move(node_.operands[0])));
    else if (cursor_.kind == CXCursor_UnaryOperator && node_.is(Kind::Element))
      node_ = followed(std::move(node_.operands[0]));
    if (node_.is(Kind::Select)) asCondition(node_.operands[0]);
    const bool isLogical = node_.is(Op::Not) || isShortCircuit(node_.op);
    if (isLogical) std::ranges::for_each(node_.operands, asCondition);
    if (isLogical || isComparison(node_.op)) node_.type = {truthType(Language::C)};
  }

private:
  [[nodiscard]] std::vector<Tree> operands() const {
    std::vector<Tree> all;
    for (const CXCursor& child : expressionsIn(cursor_)) all.push_back(reader_.read(child));
    return all;
  }

  void refuse(const std::string& what, Reason reason = Reason::Other) {
    node_ = opaqueTree(source_, what, reason, operands());
  }

  void readName() {
    const CXCursor declaration = clang_getCursorReferenced(cursor_);
    if (declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ParmDecl ||
        isBinding(declaration))
      return readVariable(declaration);
    const std::optional<Int> value = integerValue(cursor_);
    if (declaration.kind == CXCursor_EnumConstantDecl && value) {
      const CXCursor enumeration = clang_getCursorSemanticParent(declaration);
      reader_.mentions.declarations.push_back(enumeration);
      if (node_.type.isNumber()) return readConstant(qualifiedName(declaration), value);
      node_.type = source_.types.of(clang_getEnumDeclIntegerType(enumeration));
      return readConstant(
          "((" + node_.type.number.spelling + ")" + qualifiedName(declaration) + ")", value);
    }
    if (isFunction(declaration)) return refuse("the address of a function");
    // No guard can tell whether a variable template has this value in another build.
    const bool isArgument = clang_isDeclaration(declaration.kind) == 0 ||
                            declaration.kind == CXCursor_NonTypeTemplateParameter;
    if (!value || !value->isSmall() || !node_.type.isNumber() ||
        !(isArgument || source_.dialect.isKnown))
      return refuse("a variable template, or a structured binding outside all functions");
    // The argument of a template may be another in another build.
    reader_.mentions.dependsOnBuild = true;
    node_ = castTo(node_.type, literalTree(*value, abs(*value) < INT_MAX ? truthType(Language::C)
                                                                         : wideType(Language::C)));
  }

  void readConstant(std::string text, const std::optional<Int>& value) {
    node_.kind = Kind::Named;
    node_.text = std::move(text);
    node_.value = value;
    node_.isSmall = value && abs(*value) <= smallConstant;
  }

  void readVariable(CXCursor declaration) {
    Variable& variable = source_.variable(declaration);
    if (!variable.isAutomatic) reader_.mentions.declarations.push_back(declaration);
    const bool isCaptured = isLocal(declaration) && !contains(reader_.declared, &variable);
    if (isCaptured) {
      addOnce(reader_.mentions.captures, &std::as_const(variable));
      variable.isAliased = variable.isAliased || !variable.isBound;
    }
    // A constant need not have an address, nor be captured. Clang would capture one that stands
    // bare in the bound of an OpenMP loop; with parentheses, the new code copies it first.
    if ((isCaptured || !isLocal(declaration)) && isConstantNumber(source_, declaration))
      return readConstant(isCaptured ? "(" + variable.name + ")" : variable.spelling,
                          node_.type.isInteger() ? integerValue(declaration) : std::nullopt);
    node_ = variableTree(&variable, node_.begin);
    if (variable.isBound) node_ = followed(std::move(node_));
  }

  void readMember() {
    const CXCursor declaration = clang_getCursorReferenced(cursor_);
    const std::vector<CXCursor> children = childrenOf(cursor_);
    if (declaration.kind != CXCursor_FieldDecl || children.size() != expressionsIn(cursor_).size())
      return refuse("this kind of member");
    Tree whole = objectOf(reader_, cursor_);
    if (!whole.type.isRecord()) {
      node_ = opaqueTree(source_, "this kind of member", Reason::Other, {std::move(whole)});
      return;
    }
    reader_.mentions.declarations.push_back(declaration);
    reader_.mentions.fields.push_back(declaration);
    const bool isVolatile = node_.type.isVolatile;
    const Variable* member = source_.types.member(declaration);
    node_ = memberOf(std::move(whole), member);
    node_.type.isVolatile = isVolatile;
    if (member->isBound) node_ = followed(std::move(node_));
  }

  /// Conversions, and the wrappers of temporaries, have the extent of their operand.
  void readImplicit() {
    const std::vector<CXCursor> children = childrenOf(cursor_);
    if (children.size() != 1 || clang_isExpression(children[0].kind) == 0)
      return refuse(children.empty() ? "a value that is implied" : "this kind of expression");
    Tree operand = reader_.read(children[0]);
    if (clang_equalRanges(clang_getCursorExtent(cursor_), clang_getCursorExtent(children[0])) == 0)
      return readRewritten(children[0], std::move(operand));
    const DataType& from = operand.type;
    const bool isDecay = from.isPointerOrArray() && node_.type.isPointerOrArray() &&
                         from.target().isSameAs(node_.type.target());
    const bool isSame = source_.types.of(clang_getCursorType(children[0])).isSameAs(node_.type);
    if (isDecay || isSame || from.isSameAs(node_.type) || operand.is(Kind::Opaque))
      node_ = std::move(operand);
    else
      node_ = treeOf(Kind::Convert, Op::None, node_.type, std::move(operand));
  }

  /// C++20 reads `a != b` as `!(a == b)` for iterators.
  void readRewritten(CXCursor inner, Tree operand) {
    if (operand.is(Op::Not) && operand[0].is(Op::Equal) && operand[0][0].type.isPointer() &&
        source_.unit.tokenAt(clang_getCursorLocation(inner)).text == "!=") {
      node_ = std::move(operand.operands[0]);
      node_.op = Op::NotEqual;
    } else {
      node_ = opaqueTree(source_, "this kind of expression", Reason::Other, {std::move(operand)});
    }
  }

  void readList() {
    std::vector<Tree> parts = operands();
    if (node_.type.isNumber() && count(parts) <= 1) {
      node_ = asTemporary(castTo(node_.type, parts.empty() ? literalTree(0, truthType(Language::C))
                                                           : std::move(parts[0])));
    } else if (isPlain(cursor_) && !holdsReference(clang_getCursorType(cursor_))) {
      node_.kind = Kind::List;
      source_.types.whole(clang_getCursorType(cursor_));
      node_.operands = std::move(parts);
    } else {
      node_ = opaqueTree(source_, "an object with a constructor or a destructor", Reason::Other,
                         std::move(parts));
    }
  }

  /// Whether the cast is to a reference, such as `(int&)x`. Its type does not show that, but only
  /// then is the value of its operand not taken by an implicit conversion.
  [[nodiscard]] static bool keepsPlace(CXCursor operand, const Tree& lowered) {
    while (operand.kind == CXCursor_ParenExpr) operand = childrenOf(operand)[0];
    if (operand.kind == CXCursor_ConditionalOperator && lowered.is(Kind::Select))
      return keepsPlace(childrenOf(operand).back(), lowered[2]);
    return operand.kind != CXCursor_UnexposedExpr && !isTemporary(lowered) &&
           !lowered.isArrayPlace() && (lowered.isPlace() || lowered.is(Kind::Assign));
  }

  void readCast() {
    const std::vector<CXCursor> parts = expressionsIn(cursor_);
    if (parts.empty()) return refuse("this kind of cast");
    Tree operand = reader_.read(parts.back());
    if (node_.type.isRecord() && isPlain(cursor_) && operand.type.isSameAs(node_.type) &&
        (isTemporary(operand) || operand.is(Kind::List))) {
      node_ = std::move(operand);
      return;
    }
    if (!node_.type.isVoid() && (keepsPlace(parts.back(), operand) || node_.type.isRecord())) {
      node_ = operand.is(Kind::Opaque) ? std::move(operand)
                                       : opaqueTree(source_, "a cast to a reference or a class",
                                                    Reason::PointerCast, {std::move(operand)});
      return;
    }
    if (operand.is(Kind::Convert) && operand.op != Op::Cast && operand.type.isSameAs(node_.type))
      operand = Tree(std::move(operand.operands[0]));
    node_ = treeOf(Kind::Convert, Op::Cast, node_.type, std::move(operand));
    for (const CXCursor& child : childrenOf(cursor_))
      if (child.kind == CXCursor_TypeRef)
        node_.origin = &source_.typedefs.emplace_back(clang_getCursorReferenced(child));
  }

  FunctionReader& reader_;
  Source& source_;
  Tree& node_;
  CXCursor cursor_;
};

} // namespace

Tree objectOf(FunctionReader& reader, CXCursor member) {
  std::vector<CXCursor> parts = expressionsIn(member);
  if (parts.empty() && !hasObject(ownerOfThis(reader.function)))
    return opaqueTree(reader.source, "a member without an object", Reason::Other, {});
  Tree whole = parts.empty() ? thisOf(reader) : reader.read(parts[0]);
  // The name of a member finds it in a derived class too.
  while (whole.is(Kind::Convert) && whole.op != Op::Cast)
    whole = Tree(std::move(whole.operands[0]));
  return whole.type.isPointerOrArray() &&
                 !isIterator(clang_getCursorType(
                     clang_getCursorSemanticParent(clang_getCursorReferenced(member))))
             ? followed(std::move(whole))
             : whole;
}

void readCxxExpression(FunctionReader& reader, Tree& node, CXCursor cursor) {
  const int begin = node.begin;
  const DataType type = node.type;
  const std::size_t checked = reader.checks.size();
  ExpressionReader(reader, node, cursor).read();
  if (node.isConditional() &&
      (cursor.kind == CXCursor_ConditionalOperator || cursor.kind == CXCursor_BinaryOperator))
    std::ranges::for_each(std::span(reader.checks).subspan(checked), makeUnconditional);
  if ((node.is(Kind::Assign) || node.is(Op::AddressOf)) && !node[0].isPlace() &&
      callsUsers(node[0]))
    node = opaqueTree(reader.source,
                      "a reference from a function that is no accessor that can be inlined",
                      Reason::CallOfCxx, node.operands);
  if (node.is(Kind::Opaque)) node.type = type;
  if (begin >= 0) placeAt(node, begin);
}

Tree unreadTree(Source& source, CXCursor cursor, const std::string& what) {
  // The body of a lambda is searched as a function of its own.
  if (!bodyOfLambda(cursor)) source.unread.emplace_back(spanOf(source.unit, cursor), what);
  std::vector<Tree> used;
  const int begin = source.unit.offsetOf(clang_getCursorLocation(cursor));
  const std::function<void(CXCursor)> note = [&](CXCursor part) {
    if (part.kind != CXCursor_DeclRefExpr && part.kind != CXCursor_VariableRef) return;
    const CXCursor name = clang_getCursorReferenced(part);
    if (isInitialisedCapture(cursor, part) &&
        clang_equalLocations(clang_getCursorLocation(part), clang_getCursorLocation(name)) != 0)
      forEachCursor(name, note);
    if ((name.kind == CXCursor_VarDecl || name.kind == CXCursor_ParmDecl || isBinding(name)) &&
        !Unit::encloses(cursor, clang_getCursorLocation(name)))
      used.push_back(variableTree(&source.variable(name), begin));
  };
  forEachCursor(cursor, note);
  Tree node = opaqueTree(source, what, Reason::Other, std::move(used));
  node.begin = begin;
  return node;
}

} // namespace polyloom::c
