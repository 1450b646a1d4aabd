#include "lower/outlining.hpp"
#include "lower/ranges.hpp"
#include "lower/work.hpp"

namespace polyloom {
namespace {

bool isParallelStep(const Step& step) {
  return step.kind == Step::Kind::Node && step.node.mode == Node::Mode::Parallel;
}

} // namespace

void bindOrigin(Outline& body, int origin, int variable) {
  for (Outline& child : body.children) bindOrigin(child, origin, variable);
  const Quasi own = Affine::variable(variable);
  const auto replace = [&](Quasi& value) { value = substituted(value, origin, own); };
  std::ranges::for_each(body.action.indices, replace);
  for (Constraint& constraint : body.condition) replace(constraint.value);
  for (std::vector<Quasi>& factors : body.loop.work) std::ranges::for_each(factors, replace);
  if (body.kind != Outline::Kind::Leaf) return;
  body.domain.addEquality(own - Affine::variable(origin));
  body.domain = without(body.domain, {origin});
}

SharedSize sharedSizeOf(const Step& step, const StepScope& scope) {
  std::vector<const Step*> team = {&step};
  for (const Step* below = step.children.data(); isParallelStep(*below);
       below = below->children.data())
    team.push_back(below);
  for (int l = count(scope.loops) - 1; l >= 0 && isParallelStep(*scope.loops[l]); --l)
    team.push_back(scope.loops[l]);
  const std::vector<Piece> pieces = wholeDomains(step, scope);
  const Piece& deepest =
      *std::ranges::max_element(pieces, {}, [](const Piece& piece) { return piece.domain.dims(); });
  const TileSize& size = step.node.size;
  SharedSize shared{size.extent.size() - 1, step.node.name, size.least, size.most};
  for (const Step* loop : team)
    shared.lengths.push_back(lengthOf(imageOf(deepest.domain, scope.sourceParameters,
                                              {loop->node.values.at(deepest.statement)})));
  return shared;
}

} // namespace polyloom
