#include "emit/c/vector_body.hpp"

namespace polyloom {
namespace {

using Kind = Expr::Kind;

/// Signed and unsigned integers share vectors, since only operators that ignore the sign use them.
bool isLike(const Type& a, const Type& b) {
  return a.bytes == b.bytes && (a.isInteger() ? b.isInteger() : a.kind == b.kind);
}

bool isRoot(const Expr& expr) {
  return expr.intrinsic == Intrinsic::SquareRoot && expr.operands.size() == 1 &&
         expr.type.kind == Type::Kind::Real;
}

bool hasVectorForm(Op op, const Type& type) {
  return isOneOf(op, {Op::Negate, Op::Plus, Op::Add, Op::Subtract, Op::Multiply}) ||
         (type.isInteger() ? isOneOf(op, {Op::BitAnd, Op::BitOr, Op::BitXor}) : op == Op::Divide);
}

} // namespace

VectorBody::VectorBody(const Code& loop, const Kernel& kernel, int arrays, int bytes,
                       Statements& statements)
    : kernel_(kernel), arrays_(arrays), statements_(statements), variable_(loop.variable) {
  if (loop.loop.mode != Node::Mode::Vector || loop.step != 1 || !gather(loop.children[0])) return;
  type_ = actions_[0]->body.operands[0].type;
  const bool isPlain = type_.isInteger() || type_.spelling == "float" || type_.spelling == "double";
  if (isPlain && (type_.bytes == 4 || type_.bytes == 8) && bytes >= 2 * type_.bytes &&
      std::ranges::all_of(actions_, [this](const Action* action) { return fits(*action); }))
    lanes_ = bytes / type_.bytes;
}

std::string VectorBody::laneType() const {
  if (!type_.isInteger()) return type_.spelling;
  return type_.bytes == 4 ? "unsigned" : "unsigned long long";
}

std::string VectorBody::vectorType(Runtime& runtime) {
  runtime_ = &runtime;
  const std::string element = laneType();
  std::string name = runtime.own(element + "_x" + std::to_string(lanes_));
  std::ranges::replace(name, ' ', '_');
  runtime.define("typedef " + element + " " + name + "_t\n    __attribute__((__vector_size__(" +
                 std::to_string(lanes_) + " * sizeof(" + element +
                 ")), __aligned__(1), __may_alias__));\n#define " + name + "(first_) (*(" + name +
                 "_t *)&(first_))\n");
  return name;
}

bool VectorBody::gather(const Code& code) {
  if (code.kind == Code::Kind::Statement) {
    actions_.push_back(&code.action);
    return code.action.body.kind == Kind::Assign && code.action.body.operands.size() == 2;
  }
  for (const int buffer : code.buffers) {
    if (!kernel_.buffers[buffer].extents.empty()) return false;
    addOnce(scalars_, arrays_ + buffer);
  }
  return code.kind == Code::Kind::Block &&
         std::ranges::all_of(code.children, [this](const Code& child) { return gather(child); });
}

bool VectorBody::isScalar(const Expr& expr) const {
  return expr.kind == Kind::Element && contains(scalars_, expr.access);
}

bool VectorBody::varies(const Expr& expr, const Action& action) const {
  return anyExpr(expr, [&](const Expr& part) {
    return isScalar(part) ||
           (part.kind == Kind::Index && action.indices[part.access].uses(variable_));
  });
}

bool VectorBody::fits(const Expr& expr, const Action& action) const {
  const std::vector<Expr>& parts = expr.operands;
  const auto isVarying = [&](const Expr& part) { return varies(part, action); };
  if (!isLike(expr.type, type_)) return false;
  if (!isVarying(expr))
    return !anyExpr(expr, [](const Expr& part) { return part.kind >= Kind::Call; });
  if (isScalar(expr)) return true;
  if (expr.kind == Kind::Element)
    return statements_.hasDenseRows(expr) &&
           std::none_of(parts.begin(), parts.end() - 1, isVarying) &&
           parts.back().kind == Kind::Index &&
           !(action.indices[parts.back().access] - Affine::variable(variable_)).uses(variable_);
  if (isRoot(expr)) return fits(parts[0], action);
  const bool isOperator = expr.kind == Kind::Binary || expr.kind == Kind::Unary;
  return (expr.kind == Kind::Convert || (isOperator && hasVectorForm(expr.op, type_))) &&
         std::ranges::all_of(parts, [&](const Expr& part) { return fits(part, action); });
}

bool VectorBody::fits(const Action& action) const {
  const std::vector<Expr>& sides = action.body.operands;
  const Op op = action.body.op;
  return (op == Op::Assign ? varies(sides[1], action) : hasVectorForm(op, type_)) &&
         varies(sides[0], action) && fits(sides[0], action) && fits(sides[1], action);
}

bool VectorBody::isRepeatable() const {
  const auto isRead = [this](int memory) {
    return std::ranges::any_of(actions_, [memory](const Action* action) {
      const Expr& body = action->body;
      return anyExpr(body.op == Op::Assign ? body.operands[1] : body, [memory](const Expr& part) {
        return part.kind == Kind::Element && part.access == memory;
      });
    });
  };
  return !firstStore().empty() && std::ranges::none_of(actions_, [&](const Action* action) {
    const Expr& target = action->body.operands[0];
    return !isScalar(target) && isRead(target.access);
  });
}

std::string VectorBody::firstStore() const {
  for (const Action* action : actions_)
    if (const Expr& target = action->body.operands[0]; !isScalar(target))
      return statements_.elementOf(target, *action).text;
  return "";
}

Phrase VectorBody::spelt(const Expr& whole, const Action& action, const std::string& vector) const {
  return phrase(whole, [&](const Expr& expr) -> std::optional<Phrase> {
    if (!varies(expr, action)) {
      const std::string lane = laneType();
      Phrase scalar = phrase(expr, statements_.speller(action));
      if (expr.type.spelling == lane && (expr.kind != Kind::Convert || expr.op == Op::Cast))
        return scalar;
      return Phrase{"(" + lane + ")" + scalar.within(Precedence::Prefix), Precedence::Prefix};
    }
    if (expr.kind == Kind::Convert) return spelt(expr.operands[0], action, vector);
    if (isRoot(expr))
      return Phrase{runtime_->use("sqrt" + std::to_string(lanes_ * type_.bytes <= 64 && lanes_ * type_.bytes >= 16 ? 8 * lanes_ * type_.bytes : 0).substr(0, lanes_ * type_.bytes > 64 ? 0 : 3)) + (type_.bytes == 4 ? "(s, " : "(d, ") + spelt(expr.operands[0], action, vector).text + ")"};
    if (expr.kind != Kind::Element) return std::nullopt;
    if (std::optional<Phrase> part = shuffled(expr, action, vector)) return part;
    const Phrase own = statements_.elementOf(expr, action);
    return isScalar(expr) ? own : Phrase{vector + "(" + own.text + ")"};
  });
}

void VectorBody::write(Variables& variables, Runtime& runtime, Lines& lines) {
  const std::string vector = vectorType(runtime);
  std::vector<std::string> names;
  for (const int memory : scalars_) {
    names.push_back(variables.take(kernel_.buffers[memory - arrays_].name));
    statements_.call(memory, names.back());
  }
  if (!names.empty()) lines.add(vector + "_t " + join(names, ", ") + ";");
  for (const Action* action : actions_) {
    lines.comesFrom(action->line);
    lines.add(spelt(action->body, *action, vector).text + ";");
  }
  lines.comesFrom(0);
  for (const std::string& name : names) variables.release(name);
}

} // namespace polyloom
