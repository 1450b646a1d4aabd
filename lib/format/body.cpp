#include "format/body.hpp"

#include "format/names.hpp"
#include "format/sections.hpp"
#include "support/text.hpp"

#include <array>

namespace polyloom {
namespace {

using Kind = Expr::Kind;

constexpr int widestType = 64;
constexpr int mostTypes = 1000;
constexpr std::array<std::string_view, 6> typeWords = {"void",     "bool", "signed",
                                                       "unsigned", "real", "complex"};
constexpr std::array<std::string_view, 17> kindWords = {
    "constant", "index", "element", "unary",    "binary", "select",   "convert", "call",   "assign",
    "block",    "if",    "for",     "do-while", "break",  "continue", "leave",   "abandon"};

/// Follows the name of a user's function that the language would take for one of its own.
constexpr std::string_view ownFunction = "own";

/// What a Call is, unless it is marked as the user's own.
Intrinsic usualMeaning(Language language, const Expr& call) {
  return call.type.kind == Type::Kind::Void ? Intrinsic::None : intrinsicNamed(language, call.text);
}

bool hasValue(Kind kind) {
  return kind < Kind::Block;
}

class BodyWriter {
public:
  BodyWriter(Language language, const Region& region, const Statement& statement, TypeTable& types)
      : language_(language), region_(region), statement_(statement), types_(types),
        names_(islNames(region, statement)) {}

  /// Appends `expr` to `text`, which ends in `indent` blanks.
  void write(const Expr& expr, int indent, std::string& text) {
    // Beyond this, more blanks would only make the text grow with the square of the depth.
    constexpr int deepestIndent = 60;
    if (std::string line; fits(expr, lineWidth - indent, line)) {
      text += line;
      return;
    }
    text += head(expr);
    indent = std::min(indent + 2, deepestIndent);
    for (const Expr& operand : expr.operands) {
      text.append("\n").append(indent, ' ');
      write(operand, indent, text);
    }
    text += ')';
  }

private:
  std::string head(const Expr& expr) {
    std::string text = "(" + wordFor(kindWords, expr.kind);
    if (hasValue(expr.kind)) text += " " + types_.nameOf(expr.type);
    if (expr.kind == Kind::Index) return text + " " + expr.index.str(names_);
    if (expr.kind == Kind::Element)
      return text + " " + region_.arrays[statement_.accesses[expr.access].array].name + "@" +
             std::to_string(expr.access);
    if (expr.kind == Kind::Assign) return text + " " + inQuotes(assignmentSpelling(expr.op));
    if (expr.op != Op::None) return text + " " + inQuotes(spellingOf(expr.op));
    if (expr.kind == Kind::Constant || expr.kind == Kind::Call || expr.kind == Kind::Leave)
      text += " " + inQuotes(expr.text);
    if (expr.kind == Kind::Call && expr.intrinsic != usualMeaning(language_, expr))
      text.append(" ").append(ownFunction);
    return text;
  }

  bool fits(const Expr& expr, int width, std::string& line) {
    line += head(expr);
    for (const Expr& operand : expr.operands) {
      line += ' ';
      if (count(line) > width || !fits(operand, width, line)) return false;
    }
    line += ')';
    return count(line) <= width;
  }

  Language language_;
  const Region& region_;
  const Statement& statement_;
  TypeTable& types_;
  std::vector<std::string> names_;
};

class BodyReader {
public:
  BodyReader(Cursor& in, Language language, const Region& region, const Statement& statement,
             const TypeTable& types)
      : in_(in), language_(language), region_(region), statement_(statement), types_(types),
        names_(islNames(region, statement)) {}

  Expr read(int depth, bool isInLoop) {
    if (depth > deepestExpression)
      in_.fail("a body may be nested at most " + std::to_string(deepestExpression) + " deep");
    const Location where = in_.location();
    in_.open("(");
    Expr expr = head();
    if ((expr.kind == Kind::Break || expr.kind == Kind::Continue) && !isInLoop)
      throw Error(where, shown(wordFor(kindWords, expr.kind)) + " must be in a loop of the body");
    while (in_.sees("(")) {
      const bool isBody = isLoopBody(expr, count(expr.operands));
      expr.operands.push_back(read(depth + 1, isInLoop || isBody));
    }
    in_.close(")");
    checkOperands(expr, where);
    return expr;
  }

private:
  static bool isLoopBody(const Expr& expr, int k) {
    return (expr.kind == Kind::For && k == 3) || (expr.kind == Kind::DoWhile && k == 0);
  }

  Expr head() {
    Expr expr{.kind = static_cast<Kind>(in_.expectOneOf(kindWords))};
    if (expr.kind == Kind::Leave) expr.text = in_.string("a text");
    if (!hasValue(expr.kind)) return expr;
    expr.type = types_.readName(in_);
    if (expr.kind == Kind::Index) {
      const Quasi value = readQuasi(in_, names_);
      if (!value.isAffine()) in_.fail("expected an affine index, without floors");
      expr.index = value.affine;
    } else if (expr.kind == Kind::Element) {
      readAccess(expr);
    } else if (expr.kind != Kind::Select && (expr.kind != Kind::Convert || in_.next() == '"')) {
      const Location where = in_.location();
      const std::string text = in_.string("a text");
      if (!setText(expr, text))
        throw Error(where, shown(text) + " is not a text that " +
                               shown(wordFor(kindWords, expr.kind)) + " can have");
    }
    if (expr.kind == Kind::Call && !in_.accept(ownFunction))
      expr.intrinsic = usualMeaning(language_, expr);
    return expr;
  }

  void readAccess(Expr& expr) {
    const int array = readArray(in_, region_);
    const Array& declared = region_.arrays[array];
    if (expr.type.kind != declared.type.kind || expr.type.bytes != declared.type.bytes)
      in_.fail("expected an element of " + declared.name + " to have that array's type");
    in_.expect("@");
    expr.access = in_.natural("the number of an access");
    if (expr.access >= count(statement_.accesses) ||
        statement_.accesses[expr.access].array != array)
      in_.fail(statement_.name() + " has no access " + std::to_string(expr.access) + " to " +
               declared.name);
  }

  /// False if `expr` cannot have this operator or text.
  static bool setText(Expr& expr, const std::string& text) {
    switch (expr.kind) {
    case Kind::Unary:
      expr.op = operatorSpelt(text, 1);
      return expr.op >= Op::Negate && expr.op <= Op::Parentheses;
    case Kind::Binary:
      expr.op = operatorSpelt(text, 2);
      return expr.op >= Op::Add && expr.op <= Op::Comma;
    case Kind::Assign: expr.op = assignmentSpelt(text); return expr.op != Op::None;
    case Kind::Convert: expr.op = operatorSpelt(text, 1); return expr.op == Op::Cast;
    default: expr.text = text; return !text.empty();
    }
  }

  /// How many operands `expr` should have, given how many it has.
  [[nodiscard]] int operandsWanted(const Expr& expr) const {
    switch (expr.kind) {
    case Kind::Element: return region_.arrays[statement_.accesses[expr.access].array].rank;
    case Kind::Unary:
    case Kind::Convert: return 1;
    case Kind::Binary:
    case Kind::DoWhile: return 2;
    case Kind::Select: return 3;
    case Kind::For: return 4;
    case Kind::Assign: return isIncrement(expr.op) ? 1 : 2;
    case Kind::If: return std::clamp(count(expr.operands), 2, 3);
    case Kind::Leave: return count(expr.operands) / 2 * 2;
    case Kind::Call:
    case Kind::Block: return count(expr.operands);
    default: return 0;
    }
  }

  static bool needsValue(const Expr& expr, int k) {
    const Expr& operand = expr.operands[k];
    const bool isMissing = operand.kind == Kind::Block && operand.operands.empty();
    return hasValue(expr.kind) || expr.kind == Kind::Leave || (expr.kind == Kind::If && k == 0) ||
           (expr.kind == Kind::DoWhile && k == 1) ||
           (expr.kind == Kind::For && k == 1 && !isMissing);
  }

  void checkOperands(const Expr& expr, const Location& where) const {
    const auto refuse = [&](const std::string& what) {
      throw Error(where, "expected " + what + " of " + shown(wordFor(kindWords, expr.kind)));
    };
    if (count(expr.operands) != operandsWanted(expr))
      refuse(counted(operandsWanted(expr), "operand"));
    for (int k = 0; k < count(expr.operands); ++k)
      if (needsValue(expr, k) && !hasValue(expr.operands[k].kind))
        refuse("a value as operand " + std::to_string(k + 1));
    if (expr.kind == Kind::Assign && expr.operands.front().kind != Kind::Element)
      refuse("an element as the target");
  }

  Cursor& in_;
  Language language_;
  const Region& region_;
  const Statement& statement_;
  const TypeTable& types_;
  std::vector<std::string> names_;
};

} // namespace

std::string TypeTable::nameOf(const Type& type) {
  if (const auto known = std::ranges::find(types_, type); known != types_.end())
    return names_[known - types_.begin()];
  std::string name = type.spelling;
  std::ranges::replace_if(name, [](char c) { return !isNameCharacter(c); }, '_');
  if (name.empty() || isDigit(name.front())) name.insert(0, wordFor(typeWords, type.kind));
  while (contains(names_, name)) name += '_';
  types_.push_back(type);
  return names_.emplace_back(name);
}

std::string TypeTable::declarations() const {
  std::string text;
  for (int k = 0; k < count(types_); ++k)
    text += "type " + names_[k] + " " + wordFor(typeWords, types_[k].kind) + " " +
            std::to_string(types_[k].bytes) + " " + inQuotes(types_[k].spelling) + "\n";
  return text;
}

void TypeTable::readDeclaration(Cursor& in) {
  if (count(names_) == mostTypes) in.fail("there may be at most " + counted(mostTypes, "type"));
  if (contains(names_, in.nextName())) in.expected("a new name for a type");
  names_.push_back(in.identifier("the name of a type"));
  Type type{.kind = static_cast<Type::Kind>(in.expectOneOf(typeWords))};
  const bool isVoid = type.kind == Type::Kind::Void;
  type.bytes = static_cast<int>(in.number("a size in bytes", isVoid ? 0 : 1, widestType));
  type.spelling = in.string("the type's spelling");
  if (type.spelling.empty() && !isVoid) in.fail("expected a spelling that is not empty");
  types_.push_back(std::move(type));
}

Type TypeTable::readName(Cursor& in) const {
  const auto found = std::ranges::find(names_, in.nextName());
  if (found == names_.end()) in.expected("a declared type");
  in.name("a type");
  return types_[found - names_.begin()];
}

std::string writeBody(Language language, const Region& region, const Statement& statement,
                      TypeTable& types, int indent) {
  std::string text(indent, ' ');
  BodyWriter(language, region, statement, types).write(statement.body, indent, text);
  return text + "\n";
}

Expr readBody(Cursor& in, Language language, const Region& region, const Statement& statement,
              const TypeTable& types) {
  return BodyReader(in, language, region, statement, types).read(0, false);
}

} // namespace polyloom
