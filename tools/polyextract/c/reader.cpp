#include "c/reader.hpp"

#include "c/escapes.hpp"
#include "c/flow.hpp"
#include "support/ranges.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

std::vector<CXCursor> expressionsIn(CXCursor cursor) {
  std::vector<CXCursor> children = childrenOf(cursor);
  std::erase_if(children, [](CXCursor child) { return clang_isExpression(child.kind) == 0; });
  return children;
}

/// The typedef that a cast names, or a null cursor.
CXCursor typedefIn(CXCursor cursor) {
  for (const CXCursor& child : childrenOf(cursor))
    if (child.kind == CXCursor_TypeRef) return clang_getCursorReferenced(child);
  return clang_getNullCursor();
}

template <class... Nodes>
Node made(Kind kind, std::string text, CXType type, int begin, Nodes... operands) {
  Node node{.kind = kind, .text = std::move(text), .type = type, .begin = begin};
  (node.operands.push_back(std::move(operands)), ...);
  return node;
}

/// Puts the pointer first in a sum.
void orderSum(Node& sum) {
  if (isPointerOrArray(sum[1].type)) std::swap(sum.operands[0], sum.operands[1]);
}

class Reader {
public:
  Reader(Source& source, Span span) : source_(source), unit_(source.unit) {
    for (const Macro* macro : source.macros.usedIn(span))
      if (macro->isConstant()) constants_[{macro->body[0].file, macro->body[0].begin}] = macro;
  }

  Node statement(CXCursor cursor) {
    Node node = read(cursor);
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    node.begin = unit_.offsetOf(clang_getRangeStart(extent));
    node.end = unit_.offsetOf(clang_getRangeEnd(extent));
    node.endsInArgument = clang_Location_isFromMainFile(clang_getRangeEnd(extent)) == 0;
    return node;
  }

  std::vector<const Variable*> declared;

private:
  Node read(CXCursor cursor) {
    Node node{.type = clang_getCursorType(cursor),
              .begin = unit_.offsetOf(clang_getCursorLocation(cursor))};
    if (++depth_ > deepestSyntax)
      throw Refusal{node.begin,
                    "code that is nested more than " + std::to_string(deepestSyntax) + " deep"};
    if (clang_isExpression(cursor.kind) == 0)
      readStatement(node, cursor);
    else if (!readConstantMacro(node, cursor))
      readExpression(node, cursor);
    --depth_;
    return node;
  }

  void readOperands(Node& node, Kind kind, const std::vector<CXCursor>& cursors) {
    node.kind = kind;
    for (const CXCursor& cursor : cursors) node.operands.push_back(read(cursor));
  }

  void readStatements(Node& node, Kind kind, CXCursor cursor) {
    node.kind = kind;
    for (const CXCursor& child : childrenOf(cursor))
      if (clang_isExpression(child.kind) != 0 || clang_isStatement(child.kind) != 0)
        node.operands.push_back(statement(child));
  }

  void readOther(Node& node, CXCursor cursor, const std::string& what) {
    readStatements(node, Kind::Other, cursor);
    node.text = what;
  }

  void readStatement(Node& node, CXCursor cursor) {
    switch (cursor.kind) {
    case CXCursor_NullStmt: break;
    case CXCursor_CompoundStmt: return readStatements(node, Kind::Block, cursor);
    case CXCursor_IfStmt: return readStatements(node, Kind::If, cursor);
    case CXCursor_BreakStmt: return readStatements(node, Kind::Break, cursor);
    case CXCursor_ContinueStmt: return readStatements(node, Kind::Continue, cursor);
    case CXCursor_ReturnStmt: return readStatements(node, Kind::Return, cursor);
    case CXCursor_GotoStmt:
    case CXCursor_IndirectGotoStmt: return readStatements(node, Kind::Goto, cursor);
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
      node.text = cursor.kind == CXCursor_CaseStmt ? "case" : "default";
      [[fallthrough]];
    case CXCursor_LabelStmt: return readStatements(node, Kind::Label, cursor);
    case CXCursor_SwitchStmt: return readStatements(node, Kind::Switch, cursor);
    case CXCursor_DeclStmt: return readDeclarations(node, cursor);
    case CXCursor_ForStmt: return readFor(node, cursor);
    case CXCursor_WhileStmt: return readWhile(node, cursor);
    case CXCursor_DoStmt: return readDo(node, cursor);
    case CXCursor_GCCAsmStmt: return readOther(node, cursor, "assembly code");
    default: return readAttributed(node, cursor);
    }
  }

  /// Clang wraps a loop that has a hint such as `#pragma unroll` in another statement.
  void readAttributed(Node& node, CXCursor cursor) {
    readOther(node, cursor, "this kind of statement");
    if (node.operands.size() == 1 && node[0].isLoop()) node.kind = Kind::Block;
  }

  void readWhile(Node& node, CXCursor cursor) {
    readStatements(node, Kind::For, cursor);
    node.operands.insert(node.operands.begin() + 1, Node());
    node.operands.insert(node.operands.begin(), Node());
  }

  /// `do { ... } while (0)`, in which macros wrap their statements, is a Block.
  void readDo(Node& node, CXCursor cursor) {
    readStatements(node, Kind::Do, cursor);
    if (!node[1].is(Kind::Literal, "0") || jumpsOut(node[0])) return;
    node.kind = Kind::Block;
    node.operands.pop_back();
  }

  /// libclang leaves out the missing parts of a header, so the semicolons tell which they are.
  void readFor(Node& node, CXCursor cursor) {
    readStatements(node, Kind::For, cursor);
    if (node.operands.size() == 4) return;
    std::vector<int> semicolons;
    for (const Token& token : source_.text.codeIn({node.begin, node.operands.back().begin}))
      if (token.text == ";" && !source_.text.isSkipped(token.begin))
        semicolons.push_back(token.begin);
    std::vector<Node> parts(4);
    if (semicolons.size() != 2 || source_.text.tokenFrom(node.begin)->text != "for") {
      node.kind = Kind::Other;
      node.text = "a loop header with missing parts in a macro";
      return;
    }
    for (Node& part : node.operands) {
      const auto place = std::ranges::lower_bound(semicolons, part.begin) - semicolons.begin();
      parts[&part == &node.operands.back() ? 3 : place] = std::move(part);
    }
    node.operands = std::move(parts);
  }

  void readDeclarations(Node& node, CXCursor cursor) {
    node.kind = Kind::Declarations;
    for (const CXCursor& child : childrenOf(cursor)) {
      Node& part = node.operands.emplace_back();
      part.begin = unit_.offsetOf(clang_getCursorLocation(child));
      if (child.kind == CXCursor_VarDecl)
        readVariable(part, child);
      else
        readOther(part, child, "a declaration of a type or function");
    }
  }

  void readVariable(Node& node, CXCursor cursor) {
    Variable& variable = source_.variable(cursor);
    declared.push_back(&variable);
    node.variable = &variable;
    node.type = clang_getCursorType(cursor);
    std::vector<CXCursor> parts = expressionsIn(cursor);
    std::ranges::reverse(parts);
    if (clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor)) != 0)
      node.operands.emplace_back();
    readOperands(node, Kind::Declare, parts);
    // An attribute such as `cleanup` may pass on its address.
    if (clang_Cursor_hasAttrs(cursor) != 0 && !isArray(node.type)) variable.escapes = true;
    // `typeof` of an array parameter looks like an array.
    if (node[0].isExpression() && !node[0].is(Kind::List) && !node[0].is(Kind::String))
      variable.isPointer = isPointerOrArray(node.type);
  }

  /// Recognises all that a macro such as `N` or `M_PI` expands to, by where it is spelt.
  bool readConstantMacro(Node& node, CXCursor cursor) {
    static constexpr CXCursorKind kinds[] = {CXCursor_IntegerLiteral,   CXCursor_FloatingLiteral,
                                             CXCursor_CharacterLiteral, CXCursor_ImaginaryLiteral,
                                             CXCursor_ParenExpr,        CXCursor_UnaryOperator};
    const CXSourceLocation location = clang_getCursorLocation(cursor);
    if (!contains(kinds, cursor.kind) || clang_Location_isFromMainFile(location) != 0) return false;
    const Token first = unit_.tokenAt(location);
    const auto found = constants_.find({first.file, first.begin});
    if (found == constants_.end() || first.text != found->second->body[0].text ||
        !arithmeticType(node.type))
      return false;
    node.value = integerValue(cursor);
    // Some of the system's macros in parentheses, such as `errno`, are no constants.
    if (integerType(node.type) && !node.value) return false;
    node.kind = Kind::Named;
    node.macro = found->second;
    node.text = node.macro->name;
    // The user wrote `FLT_MAX`, not `__FLT_MAX__`.
    const Token* written = node.begin >= 0 ? source_.text.tokenFrom(node.begin) : nullptr;
    const Macro* alias =
        written != nullptr ? source_.macros.find(written->text, node.begin) : nullptr;
    if (alias != nullptr && alias->isSystem && alias->body.size() == 1 && alias->has(node.text))
      node.text = alias->name;
    return true;
  }

  void readExpression(Node& node, CXCursor cursor) {
    switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_CharacterLiteral: node.value = integerValue(cursor); [[fallthrough]];
    case CXCursor_FloatingLiteral:
    case CXCursor_ImaginaryLiteral:
      node.kind = Kind::Literal;
      node.text = unit_.tokenAt(clang_getCursorLocation(cursor)).text;
      return;
    case CXCursor_StringLiteral:
      node.kind = Kind::String;
      node.text = nameOf(cursor);
      return;
    case CXCursor_ParenExpr: node = read(childrenOf(cursor)[0]); return;
    case CXCursor_UnexposedExpr: return readImplicit(node, cursor);
    case CXCursor_DeclRefExpr: return readName(node, cursor);
    case CXCursor_MemberRefExpr: return readMember(node, cursor);
    case CXCursor_ArraySubscriptExpr: return readSubscript(node, cursor);
    case CXCursor_UnaryOperator: return readUnary(node, cursor);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator: return readBinary(node, cursor);
    case CXCursor_ConditionalOperator: return readOperands(node, Kind::Select, childrenOf(cursor));
    case CXCursor_InitListExpr: return readOperands(node, Kind::List, childrenOf(cursor));
    case CXCursor_CStyleCastExpr: return readCast(node, cursor);
    case CXCursor_CallExpr: return readCall(node, cursor);
    case CXCursor_UnaryExpr: return readSizeof(node, cursor);
    case CXCursor_StmtExpr: return readOther(node, cursor, "a statement inside an expression");
    default: return readOther(node, cursor, "this kind of expression");
    }
  }

  /// An implicit conversion is the one unexposed expression that stands where its operand does.
  void readImplicit(Node& node, CXCursor cursor) {
    const std::vector<CXCursor> children = childrenOf(cursor);
    if (children.size() != 1 || clang_equalLocations(clang_getCursorLocation(cursor),
                                                     clang_getCursorLocation(children[0])) == 0)
      return readOther(node, cursor, "this kind of expression");
    --depth_; // Only the conversions that remain count.
    readOperands(node, Kind::Cast, children);
    ++depth_;
    const CXType from = node[0].type;
    const bool isDecay = isPointerOrArray(from) && isPointerOrArray(node.type) &&
                         isSameType(targetOf(from), targetOf(node.type));
    if (isDecay || isSameType(from, node.type) ||
        (arithmeticType(from) && arithmeticType(from) == arithmeticType(node.type)))
      node = Node(std::move(node.operands[0]));
  }

  void readCast(Node& node, CXCursor cursor) {
    node.text = "cast";
    node.declaration = typedefIn(cursor);
    std::vector<CXCursor> parts = expressionsIn(cursor);
    std::ranges::reverse(parts);
    // Only a type of variable size evaluates what it holds.
    if (arithmeticType(node.type)) parts.resize(1);
    readOperands(node, Kind::Cast, parts);
  }

  void readName(Node& node, CXCursor cursor) {
    node.declaration = clang_getCursorReferenced(cursor);
    node.text = nameOf(node.declaration);
    if (node.declaration.kind == CXCursor_EnumConstantDecl) {
      node.kind = Kind::Named;
      node.value = integerValue(cursor);
    } else if (node.declaration.kind == CXCursor_FunctionDecl) {
      node.kind = Kind::Other;
      node.text = "the address of a function";
    } else {
      node.kind = Kind::Variable;
      node.variable = &source_.variable(node.declaration);
    }
  }

  void readMember(Node& node, CXCursor cursor) {
    readOperands(node, Kind::Member, expressionsIn(cursor));
    node.declaration = clang_getCursorReferenced(cursor);
    node.text = nameOf(node.declaration);
    if (node.operands.size() != 1) {
      node.kind = Kind::Other;
      node.text = "this kind of member";
    } else if (const CXType base = node[0].type; isPointerOrArray(base)) {
      node.operands[0] =
          made(Kind::Unary, "*", targetOf(base), node[0].begin, std::move(node.operands[0]));
    }
  }

  void readSubscript(Node& node, CXCursor cursor) {
    Node sum{.text = "+", .begin = node.begin};
    readOperands(sum, Kind::Binary, childrenOf(cursor));
    orderSum(sum);
    sum.type = sum[0].type;
    const bool isVector = !isPointerOrArray(sum.type);
    node = made(isVector ? Kind::Other : Kind::Unary, isVector ? "a vector" : "*", node.type,
                node.begin, std::move(sum));
  }

  void readUnary(Node& node, CXCursor cursor) {
    const CXUnaryOperatorKind operation = clang_getCursorUnaryOperatorKind(cursor);
    if (operation == CXUnaryOperator_Extension) {
      node = read(childrenOf(cursor)[0]);
      return;
    }
    if (operation > CXUnaryOperator_LNot) return readOther(node, cursor, "this operator");
    readOperands(node, operation <= CXUnaryOperator_PreDec ? Kind::Assign : Kind::Unary,
                 childrenOf(cursor));
    node.text = take(clang_getUnaryOperatorKindSpelling(operation));
    if (node.is(Kind::Assign))
      node.text = operation <= CXUnaryOperator_PostDec ? "x" + node.text : node.text + "x";
  }

  void readBinary(Node& node, CXCursor cursor) {
    const CXBinaryOperatorKind operation = clang_getCursorBinaryOperatorKind(cursor);
    const bool assigns = operation >= CXBinaryOperator_Assign && operation < CXBinaryOperator_Comma;
    readOperands(node, assigns ? Kind::Assign : Kind::Binary, childrenOf(cursor));
    node.text = take(clang_getBinaryOperatorKindSpelling(operation));
    if (node.text == "+") orderSum(node);
  }

  void readCall(Node& node, CXCursor cursor) {
    node.declaration = clang_getCursorReferenced(cursor);
    std::vector<CXCursor> arguments = childrenOf(cursor);
    // libclang also reports `f` as the callee of `f(a)(b)`.
    if (node.declaration.kind != CXCursor_FunctionDecl || holds(read(arguments[0]), Kind::Call))
      return readOther(node, cursor, "a call through a pointer");
    arguments.erase(arguments.begin());
    readOperands(node, Kind::Call, arguments);
    node.text = nameOf(node.declaration);
  }

  /// A constant `sizeof` is a Named if the file spells it out, or if it measures a place.
  void readSizeof(Node& node, CXCursor cursor) {
    readOther(node, cursor, "this use of 'sizeof'");
    node.value = integerValue(cursor);
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    const Span span{node.begin, unit_.offsetOf(clang_getRangeEnd(extent))};
    const Token first = unit_.tokenAt(clang_getRangeStart(extent));
    std::optional<std::string> text;
    if (clang_Location_isFromMainFile(clang_getRangeStart(extent)) != 0 &&
        source_.text.directivesIn(span).empty() &&
        clang_Location_isFromMainFile(clang_getRangeEnd(extent)) != 0)
      text = spelling(source_.text.codeIn(span));
    else if (first.text == "sizeof" && node.operands.size() == 1 && node[0].isPlace() &&
             node.value == Int(clang_Type_getSizeOf(node[0].type)) && textOfSameType(node[0]))
      text = "sizeof " + *textOfSameType(node[0]);
    if (!node.value || !text) return;
    node.kind = Kind::Named;
    node.text = "(" + *text + ")";
  }

  Source& source_;
  const Unit& unit_;
  /// By the place of the first token of their definition.
  std::map<std::pair<CXFile, int>, const Macro*> constants_;
  int depth_ = 0;
};

} // namespace

std::optional<Int> integerValue(CXCursor cursor) {
  const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result(
      clang_Cursor_Evaluate(cursor), clang_EvalResult_dispose);
  if (!result || clang_EvalResult_getKind(result.get()) != CXEval_Int) return std::nullopt;
  if (clang_EvalResult_isUnsignedInt(result.get()) != 0)
    return Int::parse(std::to_string(clang_EvalResult_getAsUnsigned(result.get())));
  return Int(clang_EvalResult_getAsLongLong(result.get()));
}

Function readFunction(Source& source, CXCursor definition, Span span) {
  Function function{nameOf(definition), span, definition};
  for (int k = 0; k < clang_Cursor_getNumArguments(definition); ++k)
    function.parameters.push_back(&source.variable(clang_Cursor_getArgument(definition, k)));
  Reader reader(source, span);
  try {
    for (const CXCursor& child : childrenOf(definition))
      if (child.kind == CXCursor_CompoundStmt) function.body = reader.statement(child);
  } catch (const Refusal& refusal) {
    function.obstacle = refusal;
  }
  function.hasGoto = holds(function.body, Kind::Goto);
  function.variables = function.parameters;
  append(function.variables, std::move(reader.declared));
  findEscapes(source, function);
  return function;
}

} // namespace polyloom::c
