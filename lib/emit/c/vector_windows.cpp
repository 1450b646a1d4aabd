#include "emit/c/vector_body.hpp"

// A vector of a cache line's length that is not aligned takes two loads. Narrower ones seldom do,
// and their shuffles across halves cost more.

namespace polyloom {

std::optional<Int> VectorBody::offsetIn(const Window& window, const Expr& element,
                                        const Action& action) {
  const Expr& first = window.first.body;
  if (element.access != first.access) return std::nullopt;
  Int offset = 0;
  for (int d = 0; d < count(first.operands); ++d) {
    if (element.operands[d].kind != Expr::Kind::Index || !offset.isZero()) return std::nullopt;
    const Quasi gap =
        action.indices[element.operands[d].access] - window.first.indices[first.operands[d].access];
    if (!gap.isConstant()) return std::nullopt;
    offset = gap.affine.constant();
  }
  return offset;
}

bool VectorBody::findWindows() {
  constexpr int cacheLine = 64;
  constexpr int mostWindows = 12;
  if (lanes_ * type_.bytes < cacheLine) return false;
  const auto isIndex = [](const Expr& subscript) { return subscript.kind == Expr::Kind::Index; };
  for (const Action* action : actions_)
    forEachExpr(action->body.operands[1], [&](const Expr& part) {
      if (part.kind != Expr::Kind::Element || isScalar(part) || !varies(part, *action) ||
          !std::ranges::all_of(part.operands, isIndex))
        return;
      for (Window& window : windows_)
        if (const std::optional<Int> offset = offsetIn(window, part, *action)) {
          addOnce(window.offsets, *offset);
          return;
        }
      windows_.push_back({{part, action->indices}, {0}});
    });
  std::erase_if(windows_, [&](const Window& window) {
    const auto [least, most] = std::ranges::minmax(window.offsets);
    return least == most || most - least > lanes_;
  });
  for (Window& window : windows_) {
    Quasi& column = window.first.indices[window.first.body.operands.back().access];
    column = column + std::ranges::min(window.offsets);
  }
  if (count(windows_) > mostWindows) windows_.resize(mostWindows);
  return !windows_.empty();
}

std::optional<Phrase> VectorBody::shuffled(const Expr& element, const Action& action,
                                           const std::string& /*vector*/) const {
  for (const Window& window : windows_) {
    const std::optional<Int> offset = offsetIn(window, element, action);
    if (!offset) continue;
    if (offset->isZero()) return Phrase{window.left};
    return Phrase{runtime_->use("from") + "(" + join({std::to_string(lanes_), window.left, window.right, offset->str()}, ", ") + ")"};
  }
  return std::nullopt;
}

void VectorBody::writeSliding(const std::string& head, Variables& variables, Runtime& runtime,
                              Lines& lines) {
  const std::string vector = vectorType(runtime);
  std::vector<std::string> firsts;
  std::vector<std::string> nexts;
  std::vector<std::string> moves;
  for (Window& window : windows_) {
    window.left = variables.take("left");
    window.right = variables.take("right");
    Action load = window.first;
    const auto loading = [&](const std::string& name) {
      return join({name, " = ", vector, "(", statements_.elementOf(load.body, load).text, ")"}, "");
    };
    firsts.push_back(loading(window.left));
    Quasi& column = load.indices[load.body.operands.back().access];
    column = column + lanes_;
    nexts.push_back(loading(window.right));
    moves.push_back(window.left + " = " + window.right);
  }
  lines.comment("between them, neighbours are shuffled out of one load for each row");
  lines.add(vector + "_t " + join(firsts, ", ") + ";");
  lines.enter(head + " {");
  lines.add("const " + vector + "_t " + join(nexts, ", ") + ";");
  write(variables, runtime, lines);
  lines.add(join(moves, ", ") + ";");
  lines.leave("}");
  for (const Window& window : windows_) {
    variables.release(window.left);
    variables.release(window.right);
  }
}

} // namespace polyloom
