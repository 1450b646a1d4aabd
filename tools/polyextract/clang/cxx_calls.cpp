#include "support/text.hpp"
#include "clang/calls.hpp"
#include "clang/cxx_accessors.hpp"
#include "clang/cxx_checks.hpp"
#include "clang/cxx_lambdas.hpp"
#include "clang/cxx_names.hpp"
#include "clang/cxx_private.hpp"
#include "clang/cxx_values.hpp"
#include "clang/lower.hpp"
#include "clang/pragmas.hpp"

#include <climits>

namespace polyloom::c {
namespace {

/// The name or the member that a call starts with, if it is not that of an operator.
CXCursor headOf(CXCursor call) {
  CXCursor head = call;
  do {
    const std::vector<CXCursor> parts = expressionsIn(head);
    if (parts.empty()) return head;
    head = parts[0];
  } while (head.kind == CXCursor_UnexposedExpr || head.kind == CXCursor_ParenExpr);
  return head;
}

/// Whether its last statement is a `return`, with few before it. This saves lowering the others.
bool mayOnlyReturn(CXCursor function) {
  constexpr int mostStatements = 6;
  const std::vector<CXCursor> parts = childrenOf(clang_getCursorDefinition(function));
  if (parts.empty() || parts.back().kind != CXCursor_CompoundStmt) return false;
  const std::vector<CXCursor> statements = childrenOf(parts.back());
  if (function.kind == CXCursor_Constructor) return statements.empty();
  return !statements.empty() && count(statements) <= mostStatements &&
         statements.back().kind == CXCursor_ReturnStmt;
}

class CallReader {
public:
  CallReader(FunctionReader& reader, const Tree& node, CXCursor cursor)
      : reader_(reader), source_(reader.source), cursor_(cursor), begin_(node.begin),
        call_{clang_getCursorReferenced(cursor), node.type} {}

  Tree read() {
    const bool isKnown = readOperands();
    if (isCopy()) return asTemporary(std::move(call_.operands[0]));
    if (!isKnown) return refused("a call through a pointer, or by the name of a base class");
    if (std::optional<Tree> known = lowerLibraryCall(source_, call_)) return placed(*known);
    if (std::optional<Tree> element = checkedElement()) return placed(*element);
    const CXCursor callee = call_.callee;
    const std::string name = shown(nameOf(callee));
    if (callee.kind == CXCursor_Constructor) return constructed(name);
    if (std::optional<Tree> copy = assignment()) return std::move(*copy);
    if (clang_CXXMethod_isVirtual(callee) != 0)
      return refused("a call of the virtual function " + name);
    if (isFromSystem(callee)) return ofSystem(name);
    if (!sharesCaptures(reader_, callee))
      return refused("a lambda whose captures are copies, or have other names here");
    Tree call{.kind = Kind::Call, .text = nameOf(callee), .type = call_.type, .begin = begin_};
    call.callee = &calleeOf(source_, callee);
    if (std::optional<Tree> value = inlined(*call.callee)) return placed(*value);
    // A reference to a number counts as its value. What would use it as a place is refused there.
    if ((isReference(clang_getCursorResultType(callee)) && !isCompoundAssignment() &&
         !call_.type.isNumber()) ||
        !isOwnObject() || clang_Cursor_isVariadic(callee) != 0)
      return refused("a call of " + name + ", which is no accessor that can be inlined");
    if (!hasObject(callee)) call.text = qualifiedName(callee);
    reader_.mentions.declarations.push_back(callee);
    for (int k = 0; k < count(call_.operands); ++k) call.operands.push_back(argument(k));
    return call;
  }

private:
  /// False unless the call names the function, as a member of the object if it has one.
  bool readOperands() {
    const CXCursor callee = call_.callee;
    const int given = clang_Cursor_getNumArguments(cursor_);
    const bool constructs = callee.kind == CXCursor_Constructor || clang_Cursor_isNull(callee) != 0;
    const bool isOperator = nameOf(callee).starts_with("operator");
    const bool listsObject =
        hasObject(callee) && isOperator && given > clang_Cursor_getNumArguments(callee);
    const CXCursor head = headOf(cursor_);
    const bool isNamed =
        clang_equalCursors(clang_getCursorReferenced(head), callee) != 0 &&
        head.kind == (hasObject(callee) ? CXCursor_MemberRefExpr : CXCursor_DeclRefExpr) &&
        (!hasObject(callee) || childrenOf(head).size() == expressionsIn(head).size());
    const bool isKnown = constructs || listsObject || isNamed ||
                         (callee.kind == CXCursor_FunctionDecl && isOperator);
    if (!isKnown || given < 0) {
      for (const CXCursor& part : expressionsIn(cursor_))
        call_.operands.push_back(reader_.read(part));
      return false;
    }
    if (hasObject(callee) && !constructs && !listsObject)
      call_.operands.push_back(objectOf(reader_, head));
    for (int k = 0; k < given; ++k)
      call_.operands.push_back(readArgument(k, k - static_cast<int>(listsObject)));
    // The object of an operator is converted to the class that declares it.
    if (listsObject && call_.operands[0].is(Kind::Convert) && call_.operands[0].op != Op::Cast)
      call_.operands[0] = Tree(std::move(call_.operands[0].operands[0]));
    return isFunction(callee);
  }

  /// An argument that is left out has no place in the file, and gets the value of its parameter.
  Tree readArgument(int k, int parameter) {
    const CXCursor given = clang_Cursor_getArgument(cursor_, k);
    if (given.kind != CXCursor_UnexposedExpr || !childrenOf(given).empty() ||
        clang_Range_isNull(clang_getCursorExtent(given)) == 0)
      return reader_.read(given);
    const CXCursor usual =
        clang_Cursor_getVarDeclInitializer(clang_Cursor_getArgument(call_.callee, parameter));
    if (clang_Cursor_isNull(usual) != 0) return reader_.read(given);
    const std::size_t known = reader_.mentions.declarations.size();
    Tree value = reader_.read(usual);
    const auto isHidden = [this](CXCursor name) { return !isAccessible(name, reader_.function); };
    const auto isMacro = [this](const Token& x) { return source_.macros.isEverDefined(x.text); };
    const bool mayVary =
        !source_.dialect.isKnown && !isFromSystem(call_.callee) &&
        std::ranges::any_of(source_.unit.tokensIn(clang_getCursorExtent(
                                clang_Cursor_getArgument(call_.callee, parameter))),
                            isMacro);
    if (mayVary ||
        findTree(value,
                 [](const Tree& x) { return x.is(Kind::Named) && !x.text.starts_with("::"); }) !=
            nullptr ||
        std::ranges::any_of(std::span(reader_.mentions.declarations).subspan(known), isHidden))
      value = opaqueTree(source_, "a default argument with a macro or a private name",
                         Reason::Other, {value});
    return placed(value);
  }

  /// Whether it constructs plain data from the same. libclang names no constructor if the copy may
  /// be left out.
  [[nodiscard]] bool isCopy() const {
    const CXCursor callee = call_.callee;
    const CXType type = clang_getCursorType(cursor_);
    return count(call_.operands) == 1 && call_.operands[0].type.isSameAs(call_.type) &&
           clang_Cursor_getNumArguments(cursor_) == 1 && (isPlainData(type) || isIterator(type)) &&
           (!call_.type.isNumber() || isComplex(type)) &&
           (clang_Cursor_isNull(callee) != 0 ||
            (callee.kind == CXCursor_Constructor && clang_CXXMethod_isDefaulted(callee) != 0));
  }

  /// Whether this function of the library only exchanges the values of two places.
  [[nodiscard]] bool swaps() const {
    const CXType type = clang_getArgType(clang_getCursorType(call_.callee), 0);
    return nameOf(call_.callee) == "swap" && count(call_.operands) == 2 && isReference(type) &&
           std::ranges::all_of(call_.operands, &Tree::isPlace) &&
           call_.operands[0].type.isSameAs(call_.operands[1].type) &&
           isMovedWhole(clang_getPointeeType(type));
  }

  /// `v.at(i)`.
  std::optional<Tree> checkedElement() {
    const CXType type = clang_getCursorType(clang_getCursorSemanticParent(call_.callee));
    if (nameOf(call_.callee) != "at" || count(call_.operands) != 2 || !hasObject(call_.callee) ||
        !isOwnObject() || !isRepeatable(call_.operands[1]) || callsUsers(call_.operands[1]))
      return std::nullopt;
    const std::optional<Elements> elements = elementsOf(source_, type, call_.operands[0]);
    if (!elements || !elements->length) return std::nullopt;
    reader_.checks.push_back(
        checkTree(build.test(call_.operands[1], Op::GreaterEqual, *elements->length), "at"));
    return elementTree(elements->first, call_.operands[1]);
  }

  std::optional<Tree> assignment() {
    const CXType type = clang_getCursorType(cursor_);
    if (nameOf(call_.callee) != "operator=" || clang_CXXMethod_isDefaulted(call_.callee) == 0 ||
        !isPlainData(type) || !isOwnObject() || !call_.operands[1].type.isSameAs(call_.type))
      return std::nullopt;
    source_.types.whole(type);
    return assignmentTree(std::move(call_.operands[0]), std::move(call_.operands[1]));
  }

  /// Whether the names in the function's body find the same members in the object.
  [[nodiscard]] bool isOwnObject() const {
    const CXType type = clang_getCursorType(clang_getCursorSemanticParent(call_.callee));
    return !hasObject(call_.callee) || call_.operands[0].type.isSameAs(source_.types.of(type));
  }

  /// Such a function returns its first operand, and is called for its effect.
  [[nodiscard]] bool isCompoundAssignment() const {
    return isListed(" operator+= operator-= operator*= operator/= ", nameOf(call_.callee)) &&
           call_.type.isRecord();
  }

  Tree constructed(const std::string& name) {
    if (!isFromSystem(call_.callee) && isPlainData(clang_getCursorType(cursor_)) &&
        call_.type.isRecord() && sharesCaptures(reader_, call_.callee)) {
      if (clang_CXXMethod_isDefaulted(call_.callee) != 0 && call_.operands.empty())
        if (std::optional<Tree> value = usualValueOf(reader_, clang_getCursorType(cursor_)))
          return placed(*value);
      // The object has no place yet.
      call_.operands.insert(call_.operands.begin(), {.kind = Kind::List, .type = call_.type});
      if (std::optional<Tree> value = inlined(calleeOf(source_, call_.callee)))
        return placed(*value);
    }
    return refused("the constructor of " + name);
  }

  std::optional<Tree> inlined(const Procedure& callee) {
    const Procedure* function =
        mayOnlyReturn(call_.callee) ? definitionOf(source_, callee) : nullptr;
    const std::optional<Formula> formula =
        function != nullptr ? formulaOf(*function) : std::nullopt;
    if (!formula || function->parameters.size() != call_.operands.size() ||
        !isPortable(source_, *function, begin_))
      return std::nullopt;
    for (int k = 0; k < count(call_.operands); ++k)
      if (!isRepeatable(call_.operands[k]) ||
          (callsUsers(call_.operands[k]) && !mentions(function->body, function->parameters[k])))
        return std::nullopt;
    const Mentions& theirs = source_.mentions.at(cursorOf(function->origin));
    std::optional<Tree> value;
    if (isOwnObject() && mayNameAllOf(source_, reader_.function, *function)) {
      const std::optional<Formula> own = expanded(*function, *formula, call_);
      if (!own) return std::nullopt;
      value = own->value;
      append(reader_.mentions.declarations, theirs.declarations);
      for (const Tree& fails : own->failures)
        reader_.checks.push_back(checkTree(fails, function->name));
    } else if (hasObject(call_.callee) && !isLambda(call_.callee) && formula->failures.empty()) {
      value = throughAccessor(source_, *function, formula->value, call_);
      if (value) reader_.mentions.declarations.push_back(call_.callee);
    }
    return value;
  }

  /// The conversion of a number is written out, so that the call finds the same overload.
  Tree argument(int k) {
    const int parameter = k - static_cast<int>(hasObject(call_.callee));
    Tree& operand = call_.operands[k];
    const CXType type = clang_getArgType(clang_getCursorType(call_.callee), parameter);
    const bool isValue = operand.is(Kind::List) || operand.is(Kind::Literal) ||
                         operand.is(Kind::Named) ||
                         (operand.type.isNumber() && !operand.is(Op::Comma) &&
                          (operand.is(Kind::Binary) || operand.is(Kind::Unary)));
    // `nameTemporary` may give it a place.
    if (isReference(type) && isValue) {
      DataType pointer = source_.types.pointerTo(operand.type);
      return treeOf(Kind::Unary, Op::AddressOf, std::move(pointer), std::move(operand));
    }
    if (parameter < 0 || isReference(type)) return boundTo(source_, std::move(operand));
    const DataType own = source_.types.whole(type);
    if (own.isNumber() || own.isPointerOrArray() || own.isRecord())
      return castTo(own, std::move(operand));
    return opaqueTree(source_, "an argument of this type", Reason::Other, {std::move(operand)});
  }

  [[nodiscard]] Tree placed(Tree& value) const {
    changeEachTree(value, [this](Tree& part) { part.begin = begin_; });
    return std::move(value);
  }

  Tree ofSystem(const std::string& name) {
    const Transfer transfer = swaps() ? Transfer::Swap : Transfer::None;
    // A function such as `printf` gets copies of numbers, so their variables do not escape.
    for (Tree& operand : call_.operands)
      if (operand.type.isNumber() && clang_Cursor_isVariadic(call_.callee) != 0)
        operand = treeOf(Kind::Unary, Op::Plus, operand.type, operand);
    Tree node = refused("a call of " + name + ", which may throw or have other effects");
    node.transfer = transfer;
    node.copiesBytes =
        nameOf(call_.callee) == "memcpy" && isLibraryCall(source_, call_.callee, "memcpy", {});
    node.endsProgram = !hasObject(call_.callee) && namesExit(nameOf(call_.callee));
    return node;
  }

  Tree refused(const std::string& what) {
    Tree node = opaqueTree(source_, what, Reason::CallOfCxx, std::move(call_.operands));
    node.begin = begin_;
    return node;
  }

  FunctionReader& reader_;
  Source& source_;
  CXCursor cursor_;
  int begin_;
  CxxCall call_;
};

} // namespace

void readCxxCall(FunctionReader& reader, Tree& node, CXCursor cursor) {
  node = CallReader(reader, node, cursor).read();
}

bool isPortable(Source& source, const Procedure& definition, int offset) {
  const CXCursor cursor = cursorOf(definition.origin);
  const Span span = definition.span;
  const bool isOwn = span.end > 0;
  const bool isOnlyBuild = source.dialect.isKnown;
  if (offset < 0) offset = INT_MAX;
  const auto isObstacle = [&](const Token& token) {
    // The tree holds the directives of OpenMP, and the only build has settled all conditionals.
    const std::span<const Directive> line = source.text.directivesIn({token.begin, token.end});
    if (isOwn && !line.empty() &&
        (isParallelPragma(line[0]) || (isOnlyBuild && line[0].isConditional())))
      return false;
    if (isListed(" # _Pragma target __target__ optimize __optimize__ ", token.text) &&
        (token.text.starts_with('#') || token.text.starts_with('_') ||
         clang_Cursor_hasAttrs(cursor) != 0))
      return true;
    const Macro* macro =
        token.isName() ? source.macros.find(token.text, isOwn ? span.begin : offset) : nullptr;
    if (macro == nullptr) return false;
    if (macro->has("_Pragma") || macro != source.macros.find(token.text, offset)) return true;
    return !isOnlyBuild && !(macro->isConstant() && (isOwn || macro->isSystem));
  };
  if (std::ranges::any_of(source.unit.tokensIn(clang_getCursorExtent(cursor)), isObstacle))
    return false;
  if (!isOwn) return true;
  // What a later function names may not be declared yet.
  const auto isLater = [&](CXCursor declaration) {
    return !isClass(clang_getCursorSemanticParent(declaration)) &&
           source.unit.firstOffsetOf(declaration) > offset;
  };
  return (isOnlyBuild ||
          source.text.implies(std::min(offset, source.text.whole().end), span.begin)) &&
         std::ranges::none_of(source.mentions.at(cursor).declarations, isLater);
}

bool mayNameAllOf(const Source& source, CXCursor caller, const Procedure& definition) {
  const Mentions& mentions = source.mentions.at(cursorOf(definition.origin));
  return !mentions.dependsOnScope && (source.dialect.isKnown || !mentions.dependsOnBuild) &&
         std::ranges::all_of(mentions.declarations,
                             [&](CXCursor name) { return canReach(source, name, caller); });
}

} // namespace polyloom::c
