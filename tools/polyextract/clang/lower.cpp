#include "clang/lower.hpp"

#include "support/ranges.hpp"
#include "clang/boundaries.hpp"
#include "clang/calls.hpp"
#include "clang/cxx_checks.hpp"
#include "clang/cxx_names.hpp"
#include "clang/cxx_values.hpp"
#include "clang/escapes.hpp"

namespace polyloom::c {
namespace {

/// Puts the pointer first in a sum.
void orderSum(Tree& sum) {
  if (sum[1].type.isPointerOrArray()) std::swap(sum.operands[0], sum.operands[1]);
}

/// An array of variable length counts as too large for any stack.
std::int64_t frameBytesOf(const std::vector<const Variable*>& variables) {
  constexpr std::int64_t huge = std::int64_t{1} << 32;
  std::int64_t sum = 0;
  for (const Variable* variable : variables) {
    if (!variable->isAutomatic || variable->type.isPointer()) continue;
    const std::int64_t bytes =
        variable->type.isNumber()
            ? variable->type.number.bytes
            : clang_Type_getSizeOf(clang_getCursorType(cursorOf(variable->origin)));
    sum += bytes < 0 || bytes > huge ? huge : bytes;
  }
  return sum;
}

class Reader final : public FunctionReader {
public:
  Reader(Source& source, CXCursor function, Span span)
      : FunctionReader(source, function), unit_(source.unit) {
    for (const Macro* macro : source.macros.usedIn(span))
      if (macro->isConstant()) constants_[{macro->body[0].file, macro->body[0].begin}] = macro;
  }

  Tree statement(CXCursor cursor) override {
    std::vector<Tree> outer = std::exchange(checks, {});
    Tree node = read(cursor);
    node.begin = unit_.offsetOf(clang_getRangeStart(clang_getCursorExtent(cursor)));
    if (source.dialect.isCxx && node.isExpression()) nameTemporary(*this, node, cursor);
    if (node.begin >= 0) node.end = endOf(source, cursor);
    return withChecks(std::move(node), std::exchange(checks, std::move(outer)));
  }

  Tree read(CXCursor cursor) override {
    Tree node{.type = source.types.of(clang_getCursorType(cursor)),
              .begin = unit_.offsetOf(clang_getCursorLocation(cursor))};
    if (++depth_ > deepestSyntax)
      throw Refusal{node.begin,
                    "code that is nested more than " + std::to_string(deepestSyntax) + " deep",
                    Reason::TooLarge};
    if (clang_isExpression(cursor.kind) == 0)
      source.dialect.isCxx ? readCxxStatement(*this, node, cursor) : readStatement(node, cursor);
    else if (!readConstantMacro(node, cursor))
      source.dialect.isCxx ? readCxxExpression(*this, node, cursor) : readExpression(node, cursor);
    --depth_;
    return node;
  }

  void readAsC(Tree& node, CXCursor cursor) override {
    clang_isExpression(cursor.kind) == 0 ? readStatement(node, cursor)
                                         : readExpression(node, cursor);
  }

private:
  void readOperands(Tree& node, Kind kind, const std::vector<CXCursor>& cursors) {
    node.kind = kind;
    for (const CXCursor& cursor : cursors) node.operands.push_back(read(cursor));
  }

  void readStatements(Tree& node, Kind kind, CXCursor cursor) {
    node.kind = kind;
    for (const CXCursor& child : childrenOf(cursor))
      if (clang_isExpression(child.kind) != 0 || clang_isStatement(child.kind) != 0)
        node.operands.push_back(statement(child));
  }

  /// What is not understood may yield or change the places in it.
  void readOther(Tree& node, CXCursor cursor, const std::string& what,
                 Reason reason = Reason::Other) {
    readNamed(node, Kind::Opaque, cursor, what, reason);
    for (const Tree& operand : node.operands) letEscape(source, operand);
  }

  void readNamed(Tree& node, Kind kind, CXCursor cursor, const std::string& what,
                 Reason reason = Reason::Jump) {
    readStatements(node, kind, cursor);
    node.text = what;
    node.reason = reason;
  }

  void readStatement(Tree& node, CXCursor cursor) {
    switch (cursor.kind) {
    case CXCursor_NullStmt: break;
    case CXCursor_CompoundStmt: return readStatements(node, Kind::Block, cursor);
    case CXCursor_IfStmt: return readStatements(node, Kind::If, cursor);
    case CXCursor_BreakStmt: return readNamed(node, Kind::Break, cursor, "a 'break'");
    case CXCursor_ContinueStmt: return readNamed(node, Kind::Continue, cursor, "a 'continue'");
    case CXCursor_ReturnStmt: return readNamed(node, Kind::Return, cursor, "a 'return'");
    case CXCursor_GotoStmt:
    case CXCursor_IndirectGotoStmt: return readNamed(node, Kind::Goto, cursor, "a 'goto'");
    case CXCursor_CaseStmt: return readNamed(node, Kind::Case, cursor, "a label");
    case CXCursor_DefaultStmt: return readNamed(node, Kind::Default, cursor, "a label");
    case CXCursor_LabelStmt:
      node.isJumpTarget = true;
      return readNamed(node, Kind::Label, cursor, "a label");
    case CXCursor_SwitchStmt:
      return readNamed(node, Kind::Switch, cursor, "a 'switch'", Reason::Switch);
    case CXCursor_DeclStmt: return readDeclarations(node, cursor);
    case CXCursor_ForStmt: return readFor(node, cursor);
    case CXCursor_WhileStmt: return readWhile(node, cursor);
    case CXCursor_DoStmt: return readDo(node, cursor);
    case CXCursor_GCCAsmStmt: return readOther(node, cursor, "assembly code");
    default: return readAttributed(node, cursor);
    }
  }

  /// Clang wraps a loop that has a hint such as `#pragma unroll` in another statement.
  void readAttributed(Tree& node, CXCursor cursor) {
    readOther(node, cursor, "this kind of statement");
    if (node.operands.size() == 1 && node[0].isLoop()) node.kind = Kind::Block;
  }

  void readWhile(Tree& node, CXCursor cursor) {
    readStatements(node, Kind::For, cursor);
    node.operands.insert(node.operands.begin() + 1, Tree());
    node.operands.insert(node.operands.begin(), Tree());
  }

  /// `do { ... } while (0)`, in which macros wrap their statements, is a Block.
  void readDo(Tree& node, CXCursor cursor) {
    readStatements(node, Kind::DoWhile, cursor);
    const Tree& condition = unconverted(node[1]);
    if (!condition.is(Kind::Literal) || condition.value != Int(0) || jumpsOut(node[0])) return;
    node.kind = Kind::Block;
    node.operands.pop_back();
  }

  /// libclang leaves out the missing parts of a header, so the semicolons tell which they are.
  void readFor(Tree& node, CXCursor cursor) {
    readStatements(node, Kind::For, cursor);
    if (node.operands.size() == 4) return;
    std::vector<int> semicolons;
    for (const Token& token : source.text.codeIn({node.begin, node.operands.back().begin}))
      if (token.text == ";" && !source.text.isSkipped(token.begin))
        semicolons.push_back(token.begin);
    std::vector<Tree> parts(4);
    if (semicolons.size() != 2 || source.text.tokenFrom(node.begin)->text != "for") {
      node.kind = Kind::Opaque;
      node.text = "a loop header with missing parts in a macro";
      node.reason = Reason::Macro;
      return;
    }
    for (Tree& part : node.operands) {
      const auto place = std::ranges::lower_bound(semicolons, part.begin) - semicolons.begin();
      parts[&part == &node.operands.back() ? 3 : place] = std::move(part);
    }
    node.operands = std::move(parts);
  }

  void readDeclarations(Tree& node, CXCursor cursor) {
    node.kind = Kind::Declarations;
    for (const CXCursor& child : childrenOf(cursor)) {
      Tree& part = node.operands.emplace_back();
      part.begin = unit_.offsetOf(clang_getCursorLocation(child));
      if (child.kind == CXCursor_VarDecl)
        readVariable(part, child);
      else
        readOther(part, child, "a declaration of a type or function");
    }
  }

  void readVariable(Tree& node, CXCursor cursor) {
    Variable& variable = source.variable(cursor);
    declared.push_back(&variable);
    node.variable = &variable;
    source.types.whole(clang_getCursorType(cursor));
    std::vector<CXCursor> parts = expressionsIn(cursor);
    std::ranges::reverse(parts);
    if (clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor)) != 0)
      node.operands.emplace_back();
    readOperands(node, Kind::Declare, parts);
    // An attribute such as `cleanup` may pass on its address.
    if (clang_Cursor_hasAttrs(cursor) != 0 && !variable.type.isArray()) {
      variable.isAliased = true;
      variable.obstacle = {node.begin, "a variable with an attribute"};
    }
    // `typeof` of an array parameter looks like an array.
    if (variable.type.isArray() && node[0].isExpression() && !node[0].is(Kind::List) &&
        !node[0].is(Kind::String))
      variable.type = source.types.pointerTo(variable.type.target());
    node.type = variable.type;
    if (source.dialect.isCxx) finishCxxDeclaration(source, node, cursor);
  }

  /// Recognises all that a macro such as `N` or `M_PI` expands to, by where it is spelt.
  bool readConstantMacro(Tree& node, CXCursor cursor) {
    static constexpr CXCursorKind kinds[] = {CXCursor_IntegerLiteral,   CXCursor_FloatingLiteral,
                                             CXCursor_CharacterLiteral, CXCursor_ImaginaryLiteral,
                                             CXCursor_ParenExpr,        CXCursor_UnaryOperator};
    const CXSourceLocation location = clang_getCursorLocation(cursor);
    if (!contains(kinds, cursor.kind) || clang_Location_isFromMainFile(location) != 0) return false;
    const Token first = unit_.tokenAt(location);
    const auto found = constants_.find({first.file, first.begin});
    if (found == constants_.end() || first.text != found->second->body[0].text ||
        !node.type.isNumber())
      return false;
    node.value = integerValue(cursor);
    // Some of the system's macros in parentheses, such as `errno`, are no constants.
    if (node.type.isInteger() && !node.value) return false;
    node.kind = Kind::Named;
    const Macro* macro = found->second;
    node.origin = macro;
    node.text = macro->name;
    node.isFixed = !macro->mayVary();
    node.isSmall =
        node.isFixed && node.value && (macro->isSystem || abs(*node.value) <= smallConstant);
    // The user wrote `FLT_MAX`, not `__FLT_MAX__`.
    const Token* written = node.begin >= 0 ? source.text.tokenFrom(node.begin) : nullptr;
    const Macro* alias =
        written != nullptr ? source.macros.find(written->text, node.begin) : nullptr;
    if (alias != nullptr && alias->isSystem && alias->body.size() == 1 && alias->has(node.text))
      node.text = alias->name;
    return true;
  }

  void readExpression(Tree& node, CXCursor cursor) {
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
  void readImplicit(Tree& node, CXCursor cursor) {
    const std::vector<CXCursor> children = childrenOf(cursor);
    if (children.size() != 1 || clang_equalLocations(clang_getCursorLocation(cursor),
                                                     clang_getCursorLocation(children[0])) == 0)
      return readOther(node, cursor, "this kind of expression");
    --depth_; // Only the conversions that remain count.
    readOperands(node, Kind::Convert, children);
    ++depth_;
    const DataType& from = node[0].type;
    const bool isDecay = from.isPointerOrArray() && node.type.isPointerOrArray() &&
                         from.target().isSameAs(node.type.target());
    if (isDecay || from.isSameAs(node.type)) node = Tree(std::move(node.operands[0]));
  }

  void readCast(Tree& node, CXCursor cursor) {
    node.op = Op::Cast;
    for (const CXCursor& child : childrenOf(cursor))
      if (child.kind == CXCursor_TypeRef && node.origin == nullptr)
        node.origin = &source.typedefs.emplace_back(clang_getCursorReferenced(child));
    std::vector<CXCursor> parts = expressionsIn(cursor);
    std::ranges::reverse(parts);
    // Only a type of variable size evaluates what it holds.
    if (node.type.isNumber()) parts.resize(1);
    readOperands(node, Kind::Convert, parts);
  }

  void readName(Tree& node, CXCursor cursor) {
    const CXCursor declaration = clang_getCursorReferenced(cursor);
    if (declaration.kind == CXCursor_FunctionDecl)
      return readOther(node, cursor, "the address of a function");
    if (declaration.kind != CXCursor_EnumConstantDecl) {
      node = variableTree(&source.variable(declaration), node.begin);
      return;
    }
    node.kind = Kind::Named;
    node.text = nameOf(declaration);
    node.value = integerValue(cursor);
    node.isSmall = node.value && abs(*node.value) <= smallConstant;
  }

  void readMember(Tree& node, CXCursor cursor) {
    const std::vector<CXCursor> parts = expressionsIn(cursor);
    if (parts.size() != 1) return readOther(node, cursor, "this kind of member");
    readOperands(node, Kind::Member, parts);
    node.member = source.types.member(clang_getCursorReferenced(cursor));
    if (node[0].type.isPointerOrArray()) node.operands[0] = followed(std::move(node.operands[0]));
  }

  void readSubscript(Tree& node, CXCursor cursor) {
    readOperands(node, Kind::Element, childrenOf(cursor));
    orderSum(node);
    if (node[0].type.isPointerOrArray()) return;
    node.kind = Kind::Opaque;
    node.text = "a vector";
  }

  void readUnary(Tree& node, CXCursor cursor) {
    const CXUnaryOperatorKind operation = clang_getCursorUnaryOperatorKind(cursor);
    if (operation == CXUnaryOperator_Extension) {
      node = read(childrenOf(cursor)[0]);
      return;
    }
    if (operation > CXUnaryOperator_LNot) return readOther(node, cursor, "this operator");
    readOperands(node, operation <= CXUnaryOperator_PreDec ? Kind::Assign : Kind::Unary,
                 childrenOf(cursor));
    const std::string sign = take(clang_getUnaryOperatorKindSpelling(operation));
    node.op = operatorSpelt(node.is(Kind::Unary)                   ? sign
                            : operation <= CXUnaryOperator_PostDec ? "x" + sign
                                                                   : sign + "x",
                            1);
    if (operation != CXUnaryOperator_Deref) return;
    node.kind = Kind::Element;
    node.operands.push_back(literalTree(0, truthType(Language::C)));
    node.operands.back().begin = node.begin;
  }

  void readBinary(Tree& node, CXCursor cursor) {
    const CXBinaryOperatorKind operation = clang_getCursorBinaryOperatorKind(cursor);
    const bool assigns = operation >= CXBinaryOperator_Assign && operation < CXBinaryOperator_Comma;
    readOperands(node, assigns ? Kind::Assign : Kind::Binary, childrenOf(cursor));
    const std::string sign = take(clang_getBinaryOperatorKindSpelling(operation));
    node.op = assigns ? assignmentSpelt(sign) : operatorSpelt(sign, 2);
    if (node.is(Op::Add)) orderSum(node);
    if (assigns && node.type.isRecord()) source.types.whole(clang_getCursorType(cursor));
  }

  void readCall(Tree& node, CXCursor cursor) {
    const CXCursor declaration = clang_getCursorReferenced(cursor);
    std::vector<CXCursor> arguments = childrenOf(cursor);
    // libclang also reports `f` as the callee of `f(a)(b)`.
    if (declaration.kind != CXCursor_FunctionDecl || holds(read(arguments[0]), Kind::Call))
      return readOther(node, cursor, "a call through a pointer", Reason::Pointer);
    arguments.erase(arguments.begin());
    readOperands(node, Kind::Call, arguments);
    resolveCall(source, declaration, node);
  }

  /// A constant `sizeof` is a Named if the file spells it out, or if it measures a place.
  void readSizeof(Tree& node, CXCursor cursor) {
    readNamed(node, Kind::Opaque, cursor, "this use of 'sizeof'", Reason::Other);
    node.value = integerValue(cursor);
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    const Span span{node.begin, unit_.offsetOf(clang_getRangeEnd(extent))};
    const Token first = unit_.tokenAt(clang_getRangeStart(extent));
    std::optional<std::string> text;
    if (clang_Location_isFromMainFile(clang_getRangeStart(extent)) != 0 &&
        source.text.directivesIn(span).empty() &&
        clang_Location_isFromMainFile(clang_getRangeEnd(extent)) != 0)
      text = spelling(source.text.codeIn(span));
    else if (first.text == "sizeof" && node.operands.size() == 1 && node[0].isPlace() &&
             node.value ==
                 Int(clang_Type_getSizeOf(clang_getCursorType(expressionsIn(cursor)[0]))) &&
             textOfSameType(node[0]))
      text = "sizeof " + *textOfSameType(node[0]);
    if (!node.value || !text) return;
    node.kind = Kind::Named;
    node.text = "(" + *text + ")";
  }

  const Unit& unit_;
  /// By the place of the first token of their definition.
  std::map<std::pair<CXFile, int>, const Macro*> constants_;
  int depth_ = 0;
};

/// Notes the extents of the rows that `parameter` points to, if its declaration spells them all.
void readExtents(Reader& reader, const Variable& parameter) {
  const int rank = parameter.type.isPointer() ? parameter.type.target().rank() : 0;
  if (rank == 0 || reader.source.dialect.isCxx) return;
  const CXCursor cursor = cursorOf(parameter.origin);
  const auto namesArray = [&reader](CXCursor child) {
    return child.kind == CXCursor_TypeRef &&
           !reader.source.types.of(clang_getCursorType(child)).isNumber();
  };
  const std::vector<CXCursor> innermostFirst = expressionsIn(cursor);
  if (count(innermostFirst) < rank || std::ranges::any_of(childrenOf(cursor), namesArray)) return;
  std::vector<Tree> extents;
  for (int d = rank - 1; d >= 0; --d) extents.push_back(reader.read(innermostFirst[d]));
  reader.source.variable(cursor).extents = std::move(extents);
}

} // namespace

std::optional<Int> integerValue(CXCursor cursor) {
  const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result(
      clang_Cursor_Evaluate(cursor), clang_EvalResult_dispose);
  if (!result || clang_EvalResult_getKind(result.get()) != CXEval_Int) return std::nullopt;
  if (clang_EvalResult_isUnsignedInt(result.get()) != 0)
    return Int::parse(std::to_string(clang_EvalResult_getAsUnsigned(result.get())));
  return Int(clang_EvalResult_getAsLongLong(result.get()));
}

Procedure lowerFunction(Source& source, CXCursor definition, Span span) {
  Procedure function{.name = nameOf(definition), .span = span};
  if (hasObject(definition)) function.parameters.push_back(&source.objectOf(definition));
  for (int k = 0; k < clang_Cursor_getNumArguments(definition); ++k)
    function.parameters.push_back(&source.variable(clang_Cursor_getArgument(definition, k)));
  Reader reader(source, definition, span);
  reader.declared = function.parameters;
  try {
    for (const Variable* parameter : function.parameters) readExtents(reader, *parameter);
    const bool constructs = definition.kind == CXCursor_Constructor;
    CursorMap<Tree> initialisers;
    CXCursor field = clang_getNullCursor();
    for (const CXCursor& child : childrenOf(definition)) {
      if (child.kind == CXCursor_CompoundStmt) function.body = reader.statement(child);
      if (child.kind == CXCursor_MemberRef) field = clang_getCursorReferenced(child);
      if (constructs && clang_isExpression(child.kind) != 0)
        letEscape(source, initialisers[field] = reader.read(child));
    }
    if (!reader.checks.empty()) throw Refusal{span.begin, "an initialiser that may throw"};
    if (function.body.is(Kind::Empty))
      throw Refusal{span.begin, "a coroutine, or a function whose whole body is a 'try'"};
    if (auto list =
            constructs ? constructedBy(source, definition, function, initialisers) : std::nullopt)
      function.body.operands.push_back(statementTree(Kind::Return, std::move(*list)));
  } catch (const Refusal& refusal) {
    function.obstacle = refusal;
  }
  function.variables = std::move(reader.declared);
  source.mentions[definition] = std::move(reader.mentions);
  // A call that stays passes each argument as a value, and names no object or template argument.
  const auto isNumber = [](const Variable* parameter) { return parameter->type.isNumber(); };
  function.isReentrant =
      !source.dialect.isCxx ||
      (std::ranges::all_of(function.parameters, isNumber) &&
       clang_Cursor_isNull(clang_getSpecializedCursorTemplate(definition)) != 0 &&
       (definition.kind != CXCursor_FunctionDecl ||
        !isClass(clang_getCursorLexicalParent(definition))));
  function.frameBytes = frameBytesOf(function.variables);
  findEscapes(source, function);
  return function;
}

} // namespace polyloom::c
