#pragma once

#include "c/text.hpp"
#include "c/types.hpp"

#include <functional>

namespace polyloom::c {

struct Macro;

struct Variable {
  std::string name;
  CXCursor declaration{};
  /// Where in the file it is declared; -1 in a header.
  int offset = -1;
  bool isParameter = false;
  /// Whether it lives and dies with a call of its function.
  bool isAutomatic = false;
  /// Whether each thread has its own.
  bool isThreadLocal = false;
  /// Whether the linker may give it the storage of another variable.
  bool mayBeAlias = false;
  /// Whether it holds an address, even if it is declared like an array.
  bool isPointer = false;
  /// Whether its function may change it, or let something else reach it.
  bool isAssigned = false;
  bool escapes = false;
  /// Where a build with other options may use it, though this one does not.
  std::vector<int> unseenUses;

  /// Whether nothing but its name reaches it.
  [[nodiscard]] bool isHidden() const { return isAutomatic && !escapes; }
};

/// C's syntax tree, without parentheses and with fewer forms: `a[i]` is `*(a + i)`, `p->x` is
/// `(*p).x`, and `while` is `for`.
struct Node {
  enum class Kind : std::uint8_t {
    /// `text` is a number or a character; for an integer, `value` is set.
    Literal,
    /// Like a Literal, but `text` is a macro, an enumerator or a `sizeof`.
    Named,
    String,
    Variable,
    /// `text` names a member of the operand, and `declaration` declares it.
    Member,
    /// `text` is the operator, as in `Expr`; also `*` and `&` for Unary.
    Unary,
    Binary,
    Assign,
    Select,
    /// `text` is `cast` if the user wrote it; `declaration` is then the typedef that it names.
    /// Operands after the first are extents in its type.
    Cast,
    /// Of the function `text`, which `declaration` declares.
    Call,
    /// Initialisers in braces.
    List,
    Empty,
    Block,
    /// Its operands are Declares.
    Declarations,
    /// Of `variable`: its initialiser or Empty, then the extents that it spells, outermost first.
    Declare,
    If,
    /// Start, condition, step, body.
    For,
    /// Body, condition.
    Do,
    Break,
    Continue,
    Return,
    Goto,
    /// `text` is `case`, `default` or empty. The last operand is the statement.
    Label,
    Switch,
    /// `text` says what it is, for messages.
    Other,
  };

  Kind kind = Kind::Empty;
  std::string text;
  CXType type{};
  CXCursor declaration = clang_getNullCursor();
  const Variable* variable = nullptr;
  /// Of a Named that is a macro.
  const Macro* macro = nullptr;
  std::optional<Int> value;
  /// Where it starts in the file. What a macro yields starts at the macro's name.
  int begin = -1;
  /// Of a statement: where it ends, perhaps without its semicolon. If `endsInArgument`, where the
  /// macro starts whose argument it ends with.
  int end = -1;
  bool endsInArgument = false;
  /// The node as it stands in its function, of which this one may be a changed copy.
  const Node* original = nullptr;
  const Node* parent = nullptr;
  std::vector<Node> operands;

  [[nodiscard]] const Node& operator[](int k) const { return operands[k]; }
  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool is(Kind other, std::string_view word) const {
    return kind == other && text == word;
  }
  [[nodiscard]] bool isExpression() const { return kind < Kind::Empty; }
  [[nodiscard]] bool isLoop() const { return kind == Kind::For || kind == Kind::Do; }
  [[nodiscard]] bool isDereference() const { return is(Kind::Unary, "*"); }
  /// Whether only its first operand is sure to be evaluated.
  [[nodiscard]] bool isConditional() const {
    return kind == Kind::Select || is(Kind::Binary, "&&") || is(Kind::Binary, "||");
  }
  /// Whether operand `k` of a statement is a clause or a value, and not a statement.
  [[nodiscard]] bool isHead(int k) const;
  /// Whether it names memory.
  [[nodiscard]] bool isPlace() const {
    return kind == Kind::Variable || kind == Kind::Member || isDereference();
  }
  /// Whether it names an array, and not a pointer.
  [[nodiscard]] bool isArrayPlace() const;
};

struct Function {
  std::string name;
  Span span;
  CXCursor definition{};
  std::vector<const Variable*> parameters;
  /// Its parameters and all that it declares.
  std::vector<const Variable*> variables;
  Node body;
  bool hasGoto = false;
  /// Why it could not be read; its body is then empty.
  std::optional<Refusal> obstacle;
};

/// Calls `visit` on `node` and all that is below it, parents first.
void forEachNode(const Node& node, const std::function<void(const Node&)>& visit);
/// The first at or below `node` that passes `test`, or null.
const Node* findNode(const Node& node, const std::function<bool(const Node&)>& test);
bool holds(const Node& node, Node::Kind kind);
bool mentions(const Node& node, const Variable* variable);
/// Whether it holds an assignment or a call.
bool mayHaveEffects(const Node& node);
/// Without the conversions that the language implies.
const Node& unconverted(const Node& node);
/// The variable that the place `node` is, or is a part of; null if it lies behind a pointer.
const Variable* ownerOf(const Node& node);
/// The variables that `node` declares or assigns to, wholly or in part, in order.
std::vector<const Variable*> variablesWrittenIn(const Node& node);
/// The operands of nested commas, or `node` alone; none for Empty.
std::vector<const Node*> commaParts(const Node& node);

int sizeOf(const Node& node);
/// For a place or an address that starts from a variable, text like it with zero for each
/// subscript.
std::optional<std::string> textOfSameType(const Node& node);

/// Nodes that are not in the source.
Node variableNode(const Node& declaration);
Node elementNode(const Node& array, int index);
Node assignmentNode(Node target, Node value);
/// A comparing or logical operator.
Node truthNode(const std::string& op, std::vector<Node> operands);
/// Sets `original` and `parent` all through a tree that will not move.
void linkTree(Node& node, const Node* parent);

} // namespace polyloom::c
