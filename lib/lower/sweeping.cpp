#include "lower/sweeping.hpp"

#include "lower/work.hpp"

namespace polyloom {
namespace {

/// Whether no bound of a counter from `first` on depends on another such counter.
bool isBox(const Polyhedron& domain, int first) {
  const auto isSimple = [&](const Affine& row) {
    return std::ranges::count_if(consecutive(first, domain.dims() - first),
                                 [&row](int v) { return row.uses(v); }) <= 1;
  };
  return std::ranges::all_of(domain.system().inequalities, isSimple) &&
         std::ranges::all_of(domain.system().equalities, isSimple);
}

/// The lengths of loops that merely count, as through the rows of a sparse matrix, even out.
bool takesVaryingTime(const Expr& body) {
  return callsUsersFunction(body) || anyExpr(body, [](const Expr& part) {
           const bool counts = part.kind == Expr::Kind::For && isOrdering(part.operands[1].op) &&
                               part.operands[1].operands[0].type.isInteger();
           return part.kind == Expr::Kind::Break || (isLoop(part) && !counts);
         });
}

bool packsOperands(const Step& step) {
  return (step.kind == Step::Kind::Node && step.node.kind == Node::Kind::Pack) ||
         std::ranges::any_of(step.children, packsOperands);
}

} // namespace

bool isEvenSweep(const Step& loop, const StepScope& scope) {
  const auto isSourceLoop = [](const Step* outer) {
    return !outer->node.size.isSet() && std::ranges::all_of(outer->node.values, [](const auto& x) {
      return x.second.isAffine();
    });
  };
  const auto isWave = [&](const Step* outer) { return outer->carries && !isSourceLoop(outer); };
  if (std::ranges::any_of(scope.loops, isWave) || packsOperands(loop)) return false;
  const int around = static_cast<int>(std::ranges::count_if(scope.loops, isSourceLoop));
  return std::ranges::all_of(wholeDomains(loop, scope), [&](const Piece& piece) {
    const Statement& statement = scope.region->statements[piece.statement];
    return isBox(piece.domain, scope.parameters() + std::min(around, statement.depth())) &&
           !takesVaryingTime(statement.body);
  });
}

} // namespace polyloom
