#include "lower/passes.hpp"

namespace polyloom {
namespace {

/// Jams one loop, whose body has been written for the iteration `variable + copy`.
class Jammer {
public:
  Jammer(Kernel& kernel, const LoopTraits& loop, int copy)
      : kernel_(kernel), loop_(loop), copy_(copy) {}

  Code jammed(Code code) {
    if (!isInLanes_ &&
        !anyCode(code, [](const Code& part) { return part.kind == Code::Kind::Loop; }))
      return singly(code, Node::Mode::Unrolled);
    switch (code.kind) {
    case Code::Kind::Statement: return copies(code);
    case Code::Kind::Loop:
      if (code.children.size() > 1 || code.loop.isOnThreads()) return singly(code);
      if (uses(code.lower, copy_) || uses(code.upper, copy_)) return peeled(std::move(code));
      code.loop.isHot = true;
      if (code.loop.mode == Node::Mode::Vector && updatesOneElement(code.children[0])) {
        code.children[0] = accumulated(std::move(code.children[0]));
        return code;
      }
      break;
    case Code::Kind::Block:
      // The parts of one loop must not interleave, nor may blocks whose flags are watched.
      if (code.loop.carries || (!code.buffers.empty() && anyCode(code, isTest)))
        return singly(code);
      for (int& buffer : code.buffers) buffer = widened(buffer, code);
      break;
    default:
      if (uses(code.condition, copy_) || uses(code.lower, copy_)) return singly(code);
    }
    const bool wasInLanes =
        std::exchange(isInLanes_, isInLanes_ || code.loop.mode == Node::Mode::Vector);

    for (Code& child : code.children) child = jammed(std::move(child));
    isInLanes_ = wasInLanes;
    return code;
  }

private:
  static bool isTest(const Code& code) { return code.kind == Code::Kind::Test; }

  [[nodiscard]] Code singly(const Code& code, Node::Mode mode = Node::Mode::Serial) const {
    return {.kind = Code::Kind::Loop,
            .variable = copy_,
            .loop = {"d" + loop_.name, mode},
            .lower = {{constant(0)}},
            .upper = {{constant(loop_.jam - 1)}},
            .children = {code}};
  }

  /// A buffer like `buffer` with room for every copy, which `scope` is made to use.
  int widened(int buffer, Code& scope) {
    Buffer wide = kernel_.buffers[buffer];
    wide.extents.insert(wide.extents.begin(), {{constant(loop_.jam)}});
    kernel_.buffers.push_back(std::move(wide));
    const int result = count(kernel_.buffers) - 1;
    forEachCode(scope, [&](Code& code) {
      std::erase_if(code.loop.reductions, [&](const Combined& combined) {
        if (combined.memory == kernel_.arrays + buffer) code.loop.mode = Node::Mode::Serial;
        return combined.memory == kernel_.arrays + buffer;
      });
      redirect(code.action.body, code.action, kernel_.arrays + buffer, kernel_.arrays + result);
    });
    return result;
  }

  void redirect(Expr& expr, Action& action, int from, int to) const {
    for (Expr& operand : expr.operands) redirect(operand, action, from, to);
    if (expr.kind != Expr::Kind::Element || expr.access != from) return;
    expr.access = to;
    expr.operands.insert(expr.operands.begin(), action.index(Affine::variable(copy_)));
  }

  /// Whether all copies update the same element, and touch no other of its array.
  [[nodiscard]] bool updatesOneElement(const Code& code) const {
    const Action& action = code.action;
    if (code.kind != Code::Kind::Statement || !isSimpleStore(action.body)) return false;
    const Expr& target = action.body.operands[0];
    const auto isFixed = [&](const Expr& subscript) {
      return subscript.kind == Expr::Kind::Index && !action.indices[subscript.access].uses(copy_);
    };
    return std::ranges::all_of(target.operands, isFixed) &&
           !anyExpr(action.body, [&](const Expr& part) {
             return part.kind == Expr::Kind::Element && part.access == target.access &&
                    !std::ranges::equal(
                        part.operands, target.operands, [&](const Expr& a, const Expr& b) {
                          return isFixed(a) && action.indices[a.access] == action.indices[b.access];
                        });
           });
  }

  Code accumulated(Code statement) {
    const Expr target = statement.action.body.operands[0];
    Code block;
    const Expr value = element(
        kernel_.declare({.name = "value", .type = target.type, .isFilled = true}, block.buffers),
        target.type, {});
    Code copy = statement;
    substitute(copy, copy_, constant(0));
    replace(statement.action.body, target.access, value);
    block.children = {copy, copies(statement), copy};
    block.children.front().action.body = assignment(value, target);
    block.children.back().action.body = assignment(target, value);
    return block;
  }

  static void replace(Expr& expr, int memory, const Expr& value) {
    if (expr.kind == Expr::Kind::Element && expr.access == memory) expr = value;
    for (Expr& operand : expr.operands) replace(operand, memory, value);
  }

  Code copies(const Code& statement) {
    Code block;
    for (int c = 0; c < loop_.jam; ++c)
      substitute(block.children.emplace_back(statement), copy_, constant(c));
    if (!loop_.carries && isSimpleStore(statement.action.body)) shareLoads(block, kernel_);
    return block;
  }

  [[nodiscard]] std::vector<Quasi> tightest(const std::vector<Quasi>& bounds, int side) const {
    std::vector<Quasi> result;
    for (const Quasi& bound : bounds)
      for (int c = 0; c < loop_.jam; ++c)
        addExtreme(result, substituted(bound, copy_, constant(c)), side);
    return result;
  }

  Code peeled(Code code) {
    if (code.step != 1 || code.lower.size() > 1 || code.upper.size() > 1) return singly(code);
    const std::vector<Quasi> starts = tightest(code.lower[0], 1);
    const std::vector<Quasi> ends = tightest(code.upper[0], -1);
    Code before = code;
    before.upper.clear();
    for (const Quasi& start : starts)
      addExtreme(before.upper.emplace_back(code.upper[0]), start - 1, -1);
    Code after = code;
    after.lower.clear();
    for (const Quasi& end : ends) addExtreme(after.lower.emplace_back(starts), end + 1, 1);

    Code block;
    if (uses(code.lower, copy_)) block.children.push_back(singly(before));
    const bool hasAfter = uses(code.upper, copy_);
    code.lower = {starts};
    code.upper = {ends};
    block.children.push_back(jammed(std::move(code)));
    if (hasAfter) block.children.push_back(singly(after));
    return block;
  }

  Kernel& kernel_;
  const LoopTraits& loop_;
  int copy_;
  bool isInLanes_ = false;
};

void jamBelow(Code& code, Kernel& kernel, int copy) {
  if (code.kind != Code::Kind::Loop || code.loop.jam == 1 || code.step != 1 ||
      code.loop.mode != Node::Mode::Serial) {
    for (Code& child : code.children) jamBelow(child, kernel, copy);
    return;
  }
  Code body = code.children[0];
  substitute(body, code.variable, Affine::variable(code.variable) + Affine::variable(copy));
  body = Jammer(kernel, code.loop, copy).jammed(std::move(body));
  code.step = code.loop.jam;
  if (!code.loop.carries) jamBelow(body, kernel, copy + 1);
  code.children.insert(code.children.begin(), std::move(body));
}

} // namespace

void jamLoops(Kernel& kernel) {
  jamBelow(kernel.code, kernel, firstFreeVariable(kernel.code));
}

} // namespace polyloom
