#include "lower/passes.hpp"
#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

/// The elements of one row that a body reads.
struct Window {
  int memory = 0;
  Type type;
  /// Of the first of them.
  std::vector<Quasi> subscripts;
  /// How far the last lies after it.
  Int width = 0;
  Expr left;
  Expr right;

  /// How far `element` lies after the first, if it is in that row.
  [[nodiscard]] std::optional<Int> offsetOf(const Expr& element, const Action& action) const {
    if (element.kind != Expr::Kind::Element || element.access != memory) return std::nullopt;
    const std::optional<std::vector<Quasi>> own = subscriptsOf(element, action);
    if (!own || !std::equal(own->begin(), own->end() - 1, subscripts.begin())) return std::nullopt;
    const Quasi gap = own->back() - subscripts.back();
    return gap.isConstant() ? std::optional(gap.affine.constant()) : std::nullopt;
  }
};

void addToWindows(const Expr& element, const Action& action, std::vector<Window>& windows) {
  for (Window& window : windows) {
    const std::optional<Int> offset = window.offsetOf(element, action);
    if (!offset) continue;
    const Int shift = std::min(*offset, Int(0));
    window.subscripts.back() = window.subscripts.back() + shift;
    window.width = std::max(window.width, *offset) - shift;
    return;
  }
  if (std::optional<std::vector<Quasi>> subscripts = subscriptsOf(element, action))
    windows.push_back({element.access, element.type, std::move(*subscripts)});
}

void shuffleOut(Expr& expr, Action& action, const std::vector<Window>& windows) {
  for (const Window& window : windows) {
    const std::optional<Int> offset = window.offsetOf(expr, action);
    if (!offset) continue;
    expr = offset->isZero()
               ? window.left
               : supportCall(Intrinsic::Shuffle, window.type,
                             {window.left, window.right, constantExpr(offset->str(), indexType())});
    return;
  }
  for (Expr& operand : expr.operands) shuffleOut(operand, action, windows);
}

} // namespace

void slideWindows(Code& cover, Kernel& kernel) {
  const int lanes = cover.loop.lanes;
  if (lanes * cover.action.body.type.bytes < cost::cacheLineBytes) return;
  std::vector<Window> windows;
  forEachCode(cover.children[0], [&](const Code& code) {
    if (code.kind != Code::Kind::Statement) return;
    forEachExpr(code.action.body.operands[1], [&](const Expr& part) {
      if (part.kind == Expr::Kind::Element && !part.operands.empty() &&
          kernel.isVector(part, code.action))
        addToWindows(part, code.action, windows);
    });
  });
  std::erase_if(
      windows, [&](const Window& window) { return window.width.isZero() || window.width > lanes; });
  if (count(windows) > cost::mostWindows) windows.resize(cost::mostWindows);
  if (windows.empty()) return;

  Code start{.note = "between them, neighbours are shuffled out of one load for each row"};
  Code sliding;
  std::vector<Code> moves;
  for (Window& window : windows) {
    const auto declare = [&](const char* name, std::vector<int>& declared) {
      const Buffer vector{.name = name, .type = window.type, .isFilled = true, .lanes = lanes};
      return element(kernel.declare(vector, declared), window.type, {});
    };
    window.left = declare("left", cover.buffers);
    window.right = declare("right", sliding.buffers);
    const Action blank{.lanes = lanes, .laneVariable = cover.variable};
    const auto load = [&](const Expr& vector, int ahead) {
      Action action = blank;
      auto subscripts = listOf(window.subscripts,
                               [&](const Quasi& subscript) { return action.index(subscript); });
      action.indices.back() = action.indices.back() + ahead;
      action.body = assignment(vector, element(window.memory, window.type, std::move(subscripts)));
      return statementOf(std::move(action));
    };
    start.children.push_back(load(window.left, 0));
    sliding.children.push_back(load(window.right, lanes));
    moves.emplace_back(statementOf(blank)).action.body = assignment(window.left, window.right);
  }
  Code body = cover.children[0];
  forEachCode(body, [&](Code& code) {
    if (code.kind == Code::Kind::Statement)
      shuffleOut(code.action.body.operands[1], code.action, windows);
  });
  append(sliding.buffers, std::exchange(body.buffers, {}));
  append(sliding.children, body.kind == Code::Kind::Block ? body.children : std::vector{body});
  append(sliding.children, std::move(moves));
  append(cover.children, {std::move(start), std::move(sliding)});
}

} // namespace polyloom
