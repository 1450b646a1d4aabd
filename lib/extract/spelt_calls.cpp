#include "extract/spelt_calls.hpp"

#include "extract/arguments.hpp"
#include "extract/statements.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

struct Unspellable {};

class TreeSpeller {
public:
  TreeSpeller(const Excerpt& excerpt, const Tree& block)
      : excerpt_(excerpt), isC_(excerpt.build.language == Language::C) {
    std::set<std::string> taken;
    forEachTree(block, [&](const Tree& node) {
      if (!excerpt.declares(node.variable)) taken.insert(lowerCase(node.text));
    });
    open(isC_ ? "{" : "block");
    forEachTree(block, [&](const Tree& node) {
      if (!node.is(Kind::Declare)) return;
      if (!node.variable->type.isNumber()) throw Unspellable();
      const std::string& name = names_[node.variable] =
          numbered(node.variable->name, [&](const std::string& x) {
            return !excerpt.site.isSpecial(lowerCase(x)) && taken.insert(lowerCase(x)).second;
          });
      simple(typeText(node.variable->type.number) + (isC_ ? " " : " :: ") + name);
    });
    statement(block);
    close(isC_ ? "}" : "end block");
  }

  std::vector<std::string> lines;

private:
  void add(const std::string& line) { lines.push_back(std::string(2 * depth_, ' ') + line); }
  void simple(const std::string& line) { add(isC_ ? line + ";" : line); }

  void open(const std::string& line) {
    add(line);
    ++depth_;
  }

  void close(const std::string& line) {
    --depth_;
    add(line);
  }

  [[nodiscard]] std::string typeText(const Type& type) const {
    if (isC_) return type.spelling;
    if (!type.isInteger() && type.kind != Type::Kind::Real) throw Unspellable();
    return (type.isInteger() ? "integer(" : "real(") + std::to_string(type.bytes) + ")";
  }

  void statement(const Tree& node) {
    if (node.is(Kind::Block) || node.is(Kind::Declarations)) {
      for (const Tree& part : node.operands) statement(part);
    } else if (node.is(Kind::Declare)) {
      if (!node[0].is(Kind::Empty)) simple(names_.at(node.variable) + " = " + text(node[0]));
    } else if (node.is(Kind::If)) {
      open("if (" + text(node[0]) + (isC_ ? ") {" : ") then"));
      statement(node[1]);
      if (node.hasElse()) {
        --depth_;
        open(isC_ ? "} else {" : "else");
        statement(node[2]);
      }
      close(isC_ ? "}" : "end if");
    } else if (node.is(isC_ ? Kind::For : Kind::Count)) {
      loop(node);
    } else if (node.is(Kind::Break) || node.is(Kind::Continue)) {
      simple(node.is(Kind::Break) ? (isC_ ? "break" : "exit") : (isC_ ? "continue" : "cycle"));
    } else if (!node.is(Kind::Empty)) {
      simple(text(node));
    }
  }

  void loop(const Tree& node) {
    if (isC_) statement(node[0]);
    open(isC_ ? "for (; " + text(node[1]) + "; " + text(node[2]) + ") {"
              : "do " + text(node[0]) + " = " + list(Run(node.operands).subspan(1, 3)));
    statement(node.body());
    close(isC_ ? "}" : "end do");
  }

  [[nodiscard]] std::string list(Run parts) const {
    std::vector<std::string> texts;
    for (const Tree& part : parts) texts.push_back(text(part));
    return join(texts, ", ");
  }

  [[nodiscard]] std::string operand(const Tree& given) const {
    const Tree& node = unconverted(given);
    const std::string own = text(node);
    const bool isPrimary = node.kind < Kind::Unary || node.is(Kind::Call) ||
                           node.is(Op::Parentheses) || (node.is(Kind::Convert) && !isC_);
    return isPrimary && !own.starts_with('-') ? own : "(" + own + ")";
  }

  [[nodiscard]] std::string operatorText(const Tree& node) const {
    static const std::map<Op, std::string> ofFortran = {
        {Op::And, ".and."}, {Op::Or, ".or."}, {Op::Not, ".not."}, {Op::NotEqual, "/="}};
    if (isC_) return spellingOf(node.op);
    if (isComparison(node.op) && node[0].type.number.kind == Type::Kind::Bool) throw Unspellable();
    return ofFortran.contains(node.op) ? ofFortran.at(node.op) : spellingOf(node.op);
  }

  [[nodiscard]] std::string text(const Tree& node) const {
    switch (node.kind) {
    case Kind::Empty: return "";
    case Kind::Literal:
    case Kind::Named: return node.text;
    case Kind::Variable:
      if (names_.contains(node.variable)) return names_.at(node.variable);
      if (!excerpt_.sees(node.variable)) throw Unspellable();
      return node.variable->text();
    case Kind::Element:
      return isC_ ? operand(node[0]) + "[" + text(node[1]) + "]"
                  : text(wholeArrayOf(node)) + "(" + list(subscriptsOf(node)) + ")";
    case Kind::Range:
      return text(node[0]) + ":" + text(node[1]) +
             (node[2].is(Kind::Empty) ? "" : ":" + text(node[2]));
    case Kind::Unary:
      return node.is(Op::Parentheses) ? "(" + text(node[0]) + ")"
                                      : operatorText(node) + operand(node[0]);
    case Kind::Binary: return operand(node[0]) + " " + operatorText(node) + " " + operand(node[1]);
    case Kind::Assign:
      if (isIncrement(node.op))
        return spellingOf(node.op).replace(spellingOf(node.op).find('x'), 1, operand(node[0]));
      return text(node[0]) + " " + assignmentSpelling(node.op) + " " +
             (node[1].is(Op::Comma) ? operand(node[1]) : text(node[1]));
    case Kind::Convert: return converted(node);
    case Kind::Select:
      return operand(node[0]) + " ? " + operand(node[1]) + " : " + operand(node[2]);
    default:
      if (!node.is(Kind::Call) || node.callee != nullptr) throw Unspellable();
      return node.text + "(" + list(node.operands) + ")";
    }
  }

  [[nodiscard]] std::string converted(const Tree& node) const {
    if (!node.type.isNumber()) throw Unspellable();
    const Type& type = node.type.number;
    if (node.op != Op::Cast) return text(node[0]);
    if (isC_) return "(" + type.spelling + ")" + operand(node[0]);
    const std::string function = typeText(type).starts_with('i') ? "int" : "real";
    if (excerpt_.site.hides(function)) throw Unspellable();
    return function + "(" + text(node[0]) + ", " + std::to_string(type.bytes) + ")";
  }

  const Excerpt& excerpt_;
  const bool isC_;
  std::map<const Variable*, std::string> names_;
  std::size_t depth_ = 0;
};

} // namespace

std::optional<std::vector<std::string>> speltCall(Excerpt& excerpt, const Tree& call) try {
  const Procedure* callee = excerpt.calls.frontEnd.definitionOf(*call.callee);
  const bool isFortran = excerpt.build.language == Language::Fortran;
  if (!call.type.isVoid() || callsUsers(callee->body) || !excerpt.site.mayInline(*callee) ||
      !excerpt.site.sharesNames(*callee) || excerpt.dialect.isCxx ||
      (isFortran && !excerpt.dialect.hasBlocksInTeams))
    return std::nullopt;
  Tree body = callee->body;
  std::erase_if(body.operands, [](const Tree& part) { return part.is(Kind::Empty); });
  if (!body.operands.empty() && body.operands.back().is(Kind::Return)) body.operands.pop_back();
  const std::optional<Tree> block = withArguments(excerpt, call, *callee, std::move(body));
  if (!block) return std::nullopt;
  return TreeSpeller(excerpt, *block).lines;
} catch (const Unspellable&) {
  return std::nullopt;
}

} // namespace polyloom::extract
