#include "lower/step_scope.hpp"

#include "lower/ranges.hpp"

namespace polyloom {
namespace {

void gather(const Step& step, std::vector<const Node*>& path, std::vector<Reached>& found) {
  if (step.kind == Step::Kind::Leaf) {
    Piece& piece = found.emplace_back(Reached{step.piece, path}).piece;
    for (const Node* loop : path)
      if (loop->size.isSet()) piece.domain = without(piece.domain, {loop->size.origin});
  }
  const bool isLoop = step.kind == Step::Kind::Node && step.node.kind == Node::Kind::Loop;
  if (isLoop) path.push_back(&step.node);
  for (const Step& child : step.children) gather(child, path, found);
  if (isLoop) path.pop_back();
}

class Rewriter {
public:
  Rewriter(const StepScope& scope, int statement, const Placement& placement, Action& action)
      : scope_(scope), statement_(statement), placement_(placement), action_(action) {}

  Expr rewrite(const Expr& expr) {
    for (int k = count(scope_.staged) - 1; k >= 0; --k) {
      const Staged& staged = scope_.staged[k];
      if (staged.step->node.statement == statement_ && *staged.step->kept == expr)
        return inBuffer(staged, expr.type);
    }
    for (const Saved& saved : scope_.saved)
      if (saved.step->node.statement == statement_ && *saved.step->kept == expr &&
          saved.side != Saved::Side::Pivot)
        return inSaved(saved, expr.type);
    if (expr.kind == Expr::Kind::Index) {
      Expr index = action_.index(express(expr.index));
      index.type = expr.type;
      return index;
    }
    Expr result{.kind = expr.kind,
                .type = expr.type,
                .op = expr.op,
                .intrinsic = expr.intrinsic,
                .text = expr.text};
    if (expr.kind == Expr::Kind::Element) {
      result.access = scope_.region->statements[statement_].accesses[expr.access].array;
      for (const Stored& stored : scope_.stored)
        if (stored.temporary->array == result.access &&
            contains(stored.temporary->statements, statement_))
          return inCopy(stored, expr);
    }
    for (const Expr& operand : expr.operands) result.operands.push_back(rewrite(operand));
    return result;
  }

  [[nodiscard]] bool hasFailed() const { return hasFailed_; }

private:
  Quasi express(const Quasi& value) {
    const std::optional<Quasi> result = placement_.express(value);
    hasFailed_ = hasFailed_ || !result;
    return result.value_or(Quasi());
  }

  Expr inBuffer(const Staged& staged, const Type& type) {
    std::vector<Quasi> variables = variablesFrom(0, scope_.parameters() + staged.depth);
    std::vector<Expr> subscripts;
    for (int d = 0; d < count(staged.values); ++d) {
      variables.push_back(express(staged.values[d]));
      subscripts.push_back(action_.index(variables.back() - staged.offsets[d].composed(variables)));
    }
    return element(staged.memory, type, picked(subscripts, staged.layout));
  }

  Expr inSaved(const Saved& saved, const Type& type) {
    hasFailed_ = hasFailed_ || saved.side == Saved::Side::Mixed;
    std::vector<Expr> subscripts = {
        action_.index(constant(saved.side == Saved::Side::After ? 1 : 0))};
    for (int d = 0; d < count(saved.counters); ++d)
      subscripts.push_back(
          action_.index(express(Affine::variable(saved.counters[d])) - saved.offsets[d]));
    return element(saved.memory, type, std::move(subscripts));
  }

  Expr inCopy(const Stored& stored, const Expr& original) {
    std::vector<Expr> subscripts;
    subscripts.reserve(stored.coordinates.size());
    for (int d = 0; d < count(stored.coordinates); ++d) {
      const int coordinate = stored.coordinates[d];
      const int subscript = coordinate - stored.temporary->depth;
      const Expr counter{.kind = Expr::Kind::Index,
                         .index = Affine::variable(scope_.parameters() + coordinate)};
      subscripts.push_back(
          less(subscript < 0 ? counter : original.operands[subscript], stored.offsets[d]));
    }
    return element(stored.memory, original.type, std::move(subscripts));
  }

  Expr less(const Expr& subscript, const Quasi& offset) {
    if (subscript.kind == Expr::Kind::Index)
      return action_.index(express(subscript.index) - offset);
    Expr value = castExpr(indexType(), rewrite(subscript));
    if (offset == Quasi()) return value;
    return binaryExpr(Op::Subtract, indexType(), std::move(value), action_.index(offset));
  }

  const StepScope& scope_;
  int statement_;
  const Placement& placement_;
  Action& action_;
  bool hasFailed_ = false;
};

} // namespace

std::vector<Reached> piecesBelow(const Step& step) {
  std::vector<const Node*> path;
  std::vector<Reached> found;
  gather(step, path, found);
  return found;
}

std::vector<Quasi> StepScope::valuesOf(int statement) const {
  std::vector<Quasi> values;
  values.reserve(loops.size());
  for (const Step* loop : loops) {
    const Node& node = loop->node;
    values.push_back(node.size.isSet() ? Affine::variable(node.size.origin)
                                       : node.values.at(statement));
  }
  return values;
}

Placement StepScope::placement(int statement, std::vector<Quasi> values) const {
  return {parameters(), region->statements[statement].depth(), std::move(values)};
}

int StepScope::declare(Buffer buffer, Outline& sequence) const {
  return kernel->declare(std::move(buffer), sequence.buffers);
}

std::optional<Expr> StepScope::rewritten(const Expr& expr, int statement,
                                         const Placement& placement, Action& action) const {
  Rewriter rewriter(*this, statement, placement, action);
  Expr result = rewriter.rewrite(expr);
  return rewriter.hasFailed() ? std::nullopt : std::optional(std::move(result));
}

} // namespace polyloom
