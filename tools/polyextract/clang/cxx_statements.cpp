#include "clang/cxx_bindings.hpp"
#include "clang/cxx_checks.hpp"
#include "clang/cxx_library.hpp"
#include "clang/cxx_names.hpp"
#include "clang/cxx_values.hpp"
#include "clang/escapes.hpp"
#include "clang/lower.hpp"

namespace polyloom::c {
namespace {

/// A pointer, and what is added to it.
std::pair<const Tree*, Tree> splitAddress(const Tree& address) {
  if (!address.is(Op::Add) && !address.is(Op::Subtract)) return {&address, build.number(0)};
  auto [base, offset] = splitAddress(address[0]);
  return {base, build.arithmetic(std::move(offset), address.op, address[1])};
}

/// Whether `place` is the same memory whenever it is evaluated.
bool isFixedPlace(const Tree& place) {
  if (place.is(Kind::Member)) return isFixedPlace(place[0]);
  return place.is(Kind::Variable) || (place.is(Kind::Element) && place[0].is(Kind::Variable) &&
                                      place[0].variable->isBound && place[1].is(Kind::Literal));
}

class StatementReader {
public:
  StatementReader(FunctionReader& reader, Tree& node, CXCursor cursor)
      : reader_(reader), source_(reader.source), node_(node), cursor_(cursor), begin_(node.begin) {}

  void read() {
    switch (cursor_.kind) {
    case CXCursor_CXXForRangeStmt: return readRangeFor();
    case CXCursor_DeclStmt:
      if (const CXCursor first = childrenOf(cursor_)[0]; isDecomposition(first)) {
        node_ = bindingsOf(reader_, first, reader_.read(clang_Cursor_getVarDeclInitializer(first)));
        return placeAt(node_, begin_);
      }
      break;
    case CXCursor_CXXTryStmt: return readConstruct("a 'try'");
    case CXCursor_CXXCatchStmt: return readConstruct("a 'catch'");
    case CXCursor_IfStmt:
      if (readIfWithDeclaration()) return;
      [[fallthrough]];
    case CXCursor_WhileStmt:
    case CXCursor_ForStmt:
    case CXCursor_SwitchStmt:
      if (hasIrregularHead())
        return readConstruct("a condition with a declaration or an initialiser");
      break;
    default: break;
    }
    reader_.readAsC(node_, cursor_);
    liftChecks(reader_, node_);
    if (node_.is(Kind::If)) asCondition(node_.operands[0]);
    if (node_.isLoop()) asCondition(node_.operands[1]);
    if (node_.is(Kind::For)) countPointerLoop();
    if (node_.is(Kind::Declarations)) nameRepeatedValue(reader_, node_.operands, cursor_);
  }

private:
  /// `if (T x = e; c) s` is `{ T x = e; if (c) s }`.
  bool readIfWithDeclaration() {
    const std::vector<CXCursor> parts = childrenOf(cursor_);
    if (count(parts) < 3 || parts[0].kind != CXCursor_DeclStmt ||
        clang_isExpression(parts[1].kind) == 0)
      return false;
    node_ = blockTree({reader_.statement(parts[0])}, begin_);
    Tree choice{.kind = Kind::If};
    for (const CXCursor& part : std::span(parts).subspan(1))
      choice.operands.push_back(reader_.statement(part));
    liftChecks(reader_, choice);
    liftChecks(reader_, node_);
    asCondition(choice.operands[0]);
    choice.begin = choice[0].begin;
    choice.end = choice.operands.back().end;
    node_.operands.push_back(withChecks(std::move(choice), std::exchange(reader_.checks, {})));
    const int end = node_.operands.back().end;
    node_ = impliedBlock(std::move(node_.operands), {begin_, end});
    return true;
  }

  [[nodiscard]] bool hasIrregularHead() const {
    const std::vector<CXCursor> parts = childrenOf(cursor_);
    if (std::ranges::count(parts, CXCursor_VarDecl, &CXCursor::kind) > 0) return true;
    if (cursor_.kind == CXCursor_SwitchStmt) return count(parts) != 2;
    if (cursor_.kind != CXCursor_IfStmt) return false;
    const CXSourceLocation end = clang_getRangeEnd(clang_getCursorExtent(parts[0]));
    return clang_getCanonicalType(clang_getCursorType(parts[0])).kind != CXType_Bool ||
           count(parts) > 3 || source_.unit.tokenAt(end).text == ";";
  }

  /// Its blocks may hold regions. The tree does not show where control goes from each part, so
  /// the variables from outside must always be up to date.
  void readConstruct(const std::string& what) {
    node_.kind = Kind::Construct;
    node_.text = what;
    const std::size_t known = reader_.declared.size();
    for (const CXCursor& part : childrenOf(cursor_))
      node_.operands.push_back(clang_isDeclaration(part.kind) != 0 ? unreadTree(source_, part, what)
                                                                   : reader_.statement(part));
    for (const Variable* variable : std::span(reader_.declared).first(known))
      if (mentions(node_, variable)) source_.variable(cursorOf(variable->origin)).outlives = true;
  }

  const Variable* invent(CXCursor key, const std::string& name, DataType type) {
    type.isConst = false;
    const Variable* variable = &source_.invented(key, {.name = name, .type = std::move(type)});
    reader_.declared.push_back(variable);
    return variable;
  }

  Tree counterFor(const std::string& item) {
    return variableTree(invent(cursor_, item + "_index", {wideType(Language::C)}), begin_);
  }

  /// Makes the node `for (start, counter = 0; counter op length; counter++) { item; body }`.
  void setLoop(std::vector<Tree> start, const Tree& counter, Op op, Tree length, const Tree& item,
               Tree body) {
    start.push_back(declarationTree(counter.variable, build.number(0), begin_));
    Tree first{.kind = Kind::Declarations, .operands = std::move(start)};
    node_ = statementTree(
        Kind::For, std::move(first),
        build.test(counter, op, castTo(counter.type, std::move(length))),
        treeOf(Kind::Assign, Op::PostIncrement, counter.type, counter),
        blockTree({item.is(Kind::Declare) ? statementTree(Kind::Declarations, item) : item},
                  begin_));
    placeAt(node_, begin_);
    node_.begin = begin_;
    Tree& block = node_.operands.back();
    // A statement in a block ends before the block does.
    block.end = body.end < 0 ? -1 : body.end + 1;
    block.operands.push_back(std::move(body));
  }

  /// libclang does not show the first clause of `for (int k = 0; auto x : v)`.
  bool escapeInitialiser(CXCursor variable) {
    const std::vector<Token> head = source_.unit.tokensIn(clang_getRange(
        clang_getRangeStart(clang_getCursorExtent(cursor_)), clang_getCursorLocation(variable)));
    if (std::ranges::count(head, ";", &Token::text) == 0) return false;
    for (const Variable* outer : reader_.declared)
      if (std::ranges::count(head, outer->name, &Token::text) > 0)
        letEscape(source_, variableTree(outer, begin_));
    return true;
  }

  void readRangeFor() {
    const std::vector<CXCursor> parts = childrenOf(cursor_);
    if (count(parts) != 3 || escapeInitialiser(parts[0]) ||
        (parts[0].kind != CXCursor_VarDecl && !isDecomposition(parts[0]))) {
      node_ = unreadTree(source_, cursor_, "a range-for with an initialiser");
      return;
    }
    Tree whole = reader_.read(parts[1]);
    if (isDecomposition(parts[0])) return readDecomposingFor(parts, std::move(whole));
    const Variable& item = source_.variable(parts[0]);
    reader_.declared.push_back(&item);
    std::vector<Tree> start;
    std::optional<Elements> elements = elementsIn(whole, parts[1], start);
    const DataType& type = item.isBound ? item.type.target() : item.type;
    const bool isCopied = !item.isBound && (type.isNumber() || type.isPointer() ||
                                            isPlainData(clang_getCursorType(parts[0])));
    const auto converts = [&](const DataType& element) {
      return type.isSameAs(element) ? item.isBound || isCopied
                                    : isCopied && type.isNumber() && element.isNumber();
    };
    if (!elements || !elements->length || !converts(elements->first.type.target()))
      return readOtherRangeFor(std::move(whole), parts[2]);
    source_.types.whole(clang_getCursorType(parts[0]));
    const Tree counter = counterFor(item.name);
    Tree element = elementTree(elements->first, counter);
    if (item.isBound) element = boundTo(source_, std::move(element));
    setLoop(std::move(start), counter, Op::Less, lengthOf(*elements),
            declarationTree(&item, std::move(element), begin_), reader_.statement(parts[2]));
  }

  void readDecomposingFor(const std::vector<CXCursor>& parts, Tree whole) {
    std::vector<Tree> start;
    const std::optional<Elements> elements = elementsIn(whole, parts[1], start);
    const Tree counter = counterFor("item");
    const bool isKnown = elements && elements->length;
    const Tree names =
        bindingsOf(reader_, parts[0],
                   isKnown ? elementTree(elements->first, counter) : Tree{.kind = Kind::Opaque});
    if (!isKnown) return readOtherRangeFor(std::move(whole), parts[2]);
    setLoop(std::move(start), counter, Op::Less, lengthOf(*elements), names,
            reader_.statement(parts[2]));
  }

  void readOtherRangeFor(Tree whole, CXCursor body) {
    const std::string what =
        "a range-for over something else than an array or a standard container";
    node_ =
        statementTree(Kind::Construct, opaqueTree(source_, what, Reason::Other, {std::move(whole)}),
                      reader_.statement(body));
    node_.begin = begin_;
    node_.text = what;
  }

  /// The guard tests the extent of each std::array whose elements are used.
  static Tree lengthOf(const Elements& elements) {
    const bool isArray = elements.first.is(Kind::Member) && elements.first.member->spelling == "$";
    return isArray ? build.number(elements.first.type.shape->extent)
                   : elements.length.value_or(Tree());
  }

  /// A range that the body might move is found once, by a declaration that is added to `start`.
  std::optional<Elements> elementsIn(Tree whole, CXCursor range, std::vector<Tree>& start) {
    if (!whole.isPlace() || isTemporary(whole)) return std::nullopt;
    const CXType type = clang_getCursorType(range);
    if (whole.isArrayPlace()) {
      const std::optional<std::string> text = textOfSameType(whole);
      if (!text || whole.type.shape->extent == 0 || !isRepeatable(whole)) return std::nullopt;
      Tree length{.kind = Kind::Named,
                  .text = "(long)(sizeof " + *text + " / sizeof " + *text + "[0])",
                  .type = {wideType(Language::C)},
                  .value = Int(whole.type.shape->extent),
                  .operands = {whole}};
      if (source_.dialect.isKnown) length = build.number(whole.type.shape->extent);
      reader_.mentions.dependsOnScope = reader_.mentions.dependsOnScope || !source_.dialect.isKnown;
      if (isFixedPlace(whole)) return Elements{std::move(whole), std::move(length)};
      const Variable* first = invent(range, "first", source_.types.pointerTo(whole.type.target()));
      start.push_back(declarationTree(first, std::move(whole), begin_));
      return Elements{variableTree(first, begin_), std::move(length)};
    }
    if (isFixedPlace(whole) || !elementsOf(source_, type, whole))
      return elementsOf(source_, type, whole);
    const Variable* pointer = invent(range, "range", source_.types.pointerTo(whole.type));
    start.push_back(declarationTree(pointer, boundTo(source_, std::move(whole)), begin_));
    return elementsOf(source_, type, followed(variableTree(pointer, begin_)));
  }

  /// Gives a loop over iterators or pointers an integer counter.
  ///
  ///     for (auto p = v.begin(); p != v.end(); ++p)   =>   for (k = 0; k != v.size(); k++)
  ///                                                          p = v.data() + k;
  void countPointerLoop() {
    const Tree loop = statementTree(Kind::List, node_[0], node_[1], node_[2]);
    const Tree& test = loop[1];
    if (!loop[0].is(Kind::Declarations) || count(loop[0].operands) != 1 ||
        !loop[0][0].is(Kind::Declare) || !(test.is(Op::Less) || test.is(Op::NotEqual)))
      return;
    const Variable* item = loop[0][0].variable;
    const Tree& from = loop[0][0][0];
    const auto isChange = [item](const Tree& x) {
      return (x.is(Kind::Assign) || x.is(Op::AddressOf)) && x[0].variable == item;
    };
    if (!item->type.isPointer() || item->isAliased || test[0].variable != item ||
        !isIncrement(loop[2].op) || arithmeticOf(loop[2].op) != Op::Add || !isChange(loop[2]) ||
        findTree(node_.body(), isChange) != nullptr || !isRepeatable(from) ||
        mentions(test[1], item))
      return;
    auto [base, low] = splitAddress(from);
    auto [limit, high] = splitAddress(test[1]);
    const auto isUsed = [&](const Variable* x) {
      return mentions(from, x) && (x->type.isNumber() || x->type.isPointer());
    };
    const auto isInMemory = [](const Tree& x) {
      return x.isPlace() && x.type.isNumber() && !x.is(Kind::Variable);
    };
    if (!isSameTree(*base, *limit) || findTree(from, isInMemory) != nullptr ||
        std::ranges::any_of(variablesWrittenIn(node_.body()), isUsed))
      return;
    const Tree counter = counterFor(item->name);
    Tree address = offsetBy(from, counter);
    address.type = item->type;
    setLoop({}, counter, test.op, build.arithmetic(std::move(high), Op::Subtract, std::move(low)),
            declarationTree(item, std::move(address), begin_), std::move(node_.operands.back()));
  }

  FunctionReader& reader_;
  Source& source_;
  Tree& node_;
  CXCursor cursor_;
  int begin_;
};

} // namespace

void readCxxStatement(FunctionReader& reader, Tree& node, CXCursor cursor) {
  StatementReader(reader, node, cursor).read();
}

void finishCxxDeclaration(Source& source, Tree& node, CXCursor variable) {
  Tree& value = node.operands[0];
  if (node.variable->isBound && !value.is(Kind::Empty)) value = boundTo(source, std::move(value));
  // The default constructor of plain data does nothing. Where it stands, nothing is written.
  const CXCursor given = clang_Cursor_getVarDeclInitializer(variable);
  if (given.kind == CXCursor_CallExpr && clang_Cursor_getNumArguments(given) == 0 &&
      clang_isPODType(clang_getCursorType(variable)) != 0 &&
      clang_equalRanges(clang_getCursorExtent(given),
                        clang_Cursor_getSpellingNameRange(variable, 0, 0)) != 0)
    value = {};
}

} // namespace polyloom::c
