#include "deps/aliasing.hpp"
#include "lower/guards.hpp"
#include "lower/passes.hpp"
#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

/// A load or a store in one iteration, and the scalar that has the element's value after it.
struct Event {
  int array = 0;
  std::vector<Quasi> subscripts;
  Expr scalar;
};

/// Writes out unrolled loops. False unless only assignments without inner effects remain.
bool straighten(Code& code) {
  if (code.kind == Code::Kind::Statement) return isSimpleStore(code.action.body);
  if (code.loop.mode == Node::Mode::Unrolled && code.fixedLength() > 0 &&
      code.fixedLength() <= cost::mostCarried) {
    Code block;
    for (int c = 0; c < code.fixedLength(); ++c)
      substitute(block.children.emplace_back(code.children[0]), code.variable, constant(c));
    code = std::move(block);
  }
  return code.kind == Code::Kind::Block && std::ranges::all_of(code.children, straighten);
}

class Carrier {
public:
  Carrier(Kernel& kernel, const Region& region, const Code& loop)
      : kernel_(kernel), region_(region), loop_(loop) {}

  /// Nothing unless some value passes from one iteration to the next.
  std::optional<Code> rewritten() {
    Code body = loop_.children[0];
    if (!straighten(body) || !chooseArrays(body)) return std::nullopt;
    rewrite(body);

    Code inner{.buffers = std::move(scalars_), .children = {std::move(body)}};
    Code outer;
    for (Code* load : firstLoads(inner)) {
      const Event* source = lastEventOn(load->action);
      if (source == nullptr) continue;
      const Expr carried = declare("carried", source->array, outer.buffers);
      Expr& value = load->action.body.operands[1];
      outer.children.push_back(statementOf({assignment(carried, value), load->action.indices}));
      updates_.push_back(statementOf({assignment(carried, source->scalar)}));
      value = carried;
    }
    if (outer.buffers.empty() || count(outer.buffers) > cost::mostCarried) return std::nullopt;
    append(inner.children, std::move(updates_));
    return started(std::move(outer), std::move(inner));
  }

private:
  /// Those that the loop writes, and touches only at constant distances.
  bool chooseArrays(Code& body) {
    const Aliasing aliasing(region_);
    std::map<int, std::vector<Quasi>> firstPlaces;
    std::vector<int> irregular;
    forEachCode(body, [&](const Code& code) {
      if (code.kind != Code::Kind::Statement) return;
      addOnce(arrays_, code.action.body.operands[0].access);
      forEachExpr(code.action.body, [&](const Expr& part) {
        if (part.kind != Expr::Kind::Element) return;
        const std::optional<std::vector<Quasi>> place = subscriptsOf(part, code.action);
        const auto isNear = [](const Quasi& a, const Quasi& b) { return (a - b).isConstant(); };
        if (!place || !std::ranges::equal(
                          *place, firstPlaces.emplace(part.access, *place).first->second, isNear))
          irregular.push_back(part.access);
      });
    });
    std::erase_if(arrays_, [&](int array) {
      return array >= count(region_.arrays) || contains(irregular, array) ||
             aliasing.isMixed(array) || !uses(Limit{firstPlaces[array]}, loop_.variable);
    });
    return !arrays_.empty();
  }

  Expr declare(const std::string& name, int array, std::vector<int>& scope) {
    const Type& type = region_.arrays[array].type;
    return element(kernel_.declare({.name = name, .type = type, .isFilled = true}, scope), type,
                   {});
  }

  [[nodiscard]] const Event* latest(int array, const std::vector<Quasi>& place) const {
    for (int e = count(events_) - 1; e >= 0; --e)
      if (events_[e].array == array && events_[e].subscripts == place) return &events_[e];
    return nullptr;
  }

  /// Replaces the elements in `expr` by scalars, which `loads` gets where the read is certain.
  void readScalars(Expr& expr, const Action& action, bool isCertain, std::vector<Code>& loads) {
    if (expr.kind == Expr::Kind::Element && contains(arrays_, expr.access)) {
      const std::vector<Quasi> place = subscriptsOf(expr, action).value_or(std::vector<Quasi>());
      if (latest(expr.access, place) == nullptr && isCertain) {
        events_.push_back({expr.access, place, declare("old", expr.access, scalars_)});
        loads.push_back(statementOf({assignment(events_.back().scalar, expr), action.indices}));
        loaded_.push_back(events_.back().scalar.access);
      }
      if (const Event* event = latest(expr.access, place)) expr = event->scalar;
      return;
    }
    for (Expr& operand : expr.operands) {
      readScalars(operand, action, isCertain, loads);
      if (expr.kind == Expr::Kind::Select || isShortCircuit(expr.op)) isCertain = false;
    }
  }

  void rewrite(Code& code) {
    for (Code& child : code.children) rewrite(child);
    if (code.kind != Code::Kind::Statement) return;
    Code block;
    Action& action = code.action;
    readScalars(action.body.operands[1], action, true, block.children);
    const Expr target = action.body.operands[0];
    if (!contains(arrays_, target.access)) {
      block.children.push_back(code);
    } else {
      const Expr value = declare("now", target.access, scalars_);
      if (action.body.op != Op::Assign) {
        Expr before = target;
        readScalars(before, action, true, block.children);
        block.children.push_back(statementOf({assignment(value, before)}));
      }
      events_.push_back(
          {target.access, subscriptsOf(target, action).value_or(std::vector<Quasi>()), value});
      action.body.operands[0] = value;
      append(block.children, {code, statementOf({assignment(target, value), action.indices})});
    }
    code = std::move(block);
  }

  [[nodiscard]] std::vector<Code*> firstLoads(Code& body) const {
    std::vector<Code*> loads;
    forEachCode(body, [&](Code& code) {
      if (code.kind == Code::Kind::Statement &&
          contains(loaded_, code.action.body.operands[0].access))
        loads.push_back(&code);
    });
    return loads;
  }

  /// What the iteration before did last with the element that `load` reads.
  [[nodiscard]] const Event* lastEventOn(const Action& load) const {
    const Expr& element = load.body.operands[1];
    std::vector<Quasi> place = subscriptsOf(element, load).value_or(std::vector<Quasi>());
    for (Quasi& subscript : place)
      subscript = substituted(subscript, loop_.variable, Affine::variable(loop_.variable) + 1);
    return latest(element.access, place);
  }

  /// The loop, after `loads` have run for its first iteration, if it has one.
  [[nodiscard]] Code started(Code loads, Code body) const {
    const int start = firstFreeVariable(kernel_.code);
    const Quasi first = Affine::variable(start);
    substitute(loads, loop_.variable, first);
    Code& loop = loads.children.emplace_back(loop_);
    loop.lower = {{first}};
    loop.loop.isHot = false;
    loop.children = {tidied(std::move(body))};
    Conjunction runs;
    for (const Quasi& last : loop_.upper[0]) runs.push_back({last - first});
    return withValue(start, "first", loop_.lower, 1, guarded(std::move(runs), std::move(loads)));
  }

  Kernel& kernel_;
  const Region& region_;
  const Code& loop_;
  std::vector<int> arrays_;
  std::vector<Event> events_;
  std::vector<int> scalars_;
  /// The memories of the scalars that are loaded from an array.
  std::vector<int> loaded_;
  std::vector<Code> updates_;
};

} // namespace

void carryInScalars(Kernel& kernel, const Region& region) {
  forEachCode(kernel.code, [&](Code& code) {
    if (code.kind != Code::Kind::Loop || !code.loop.isHot || !code.loop.carries ||
        code.loop.mode != Node::Mode::Serial || code.step != 1 || code.upper.size() != 1)
      return;
    if (std::optional<Code> better = Carrier(kernel, region, code).rewritten())
      code = std::move(*better);
  });
}

} // namespace polyloom
