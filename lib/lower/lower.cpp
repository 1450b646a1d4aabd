#include "lower/lower.hpp"

#include "deps/tile_parameters.hpp"
#include "lower/carrying.hpp"
#include "lower/exits.hpp"
#include "lower/footprint.hpp"
#include "lower/jam.hpp"
#include "lower/loops.hpp"
#include "lower/magnitude.hpp"
#include "lower/outlining.hpp"
#include "lower/presets.hpp"
#include "lower/work.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t contextBudget = 1'000'000;

/// Makes vector and unrolled loops of constant length count from 0, so that compilers see it.
void countFromZero(Code& code) {
  const bool isShort =
      code.loop.mode == Node::Mode::Vector || code.loop.mode == Node::Mode::Unrolled;
  if (code.kind != Code::Kind::Loop || !isShort || code.lower.size() != 1 ||
      code.lower[0].size() != 1 || code.upper.size() != 1 || code.upper[0].size() != 1)
    return;
  const Quasi first = code.lower[0][0];
  const Quasi last = code.upper[0][0] - first;
  if (!last.isConstant()) return;
  substitute(code.children[0], code.variable, first + Affine::variable(code.variable));
  code.lower = {{constant(0)}};
  code.upper = {{last}};
}

/// Lets a loop whose counter fell in the source count down again.
void countDown(Code& code) {
  if (code.kind != Code::Kind::Loop || !code.loop.isMirrored || code.children.size() > 1 ||
      code.loop.mode != Node::Mode::Serial)
    return;
  substitute(code.children[0], code.variable, Affine::variable(code.variable, -1));
  std::swap(code.lower, code.upper);
  for (Limit* limit : {&code.lower, &code.upper})
    for (std::vector<Quasi>& list : *limit)
      for (Quasi& bound : list) bound = -bound;
  code.step = -code.step;
}

/// A stretch of a loop may have lost the statement that reduces.
void dropIdleReductions(Code& code) {
  std::erase_if(code.loop.reductions,
                [&code](const Combined& combined) { return !mentions(code, combined.memory); });
}

/// `region` may have tile parameters after those of the source, whose values are `sourceContext`.
Kernel kernelOf(const Region& region, const Dependences& dependences, const Plan& plan,
                const TileParameters& parameters, const Set& sourceContext, bool assumeLegal) {
  const Proof proof = provenSteps(region, dependences, plan, assumeLegal);
  Kernel kernel{.tileSize = parameters.hasRatio ? parameters.first : -1};
  if (sourceContext.isIntegerEmpty()) throw Unscannable("the model holds for no parameters");
  Budget budget(contextBudget);
  for (const Polyhedron& piece : sourceContext.pieces())
    append(kernel.context, quantifierFree(piece, budget));
  const Polyhedron context = simpleHull(region.context.pieces());
  const StepScope scope{&region, &kernel, parameters.first, parameters.firstOrigin()};

  kernel.code = writeLoops(
      afterPresets(outlineOf(dependences, plan, proof, scope), region, dependences), context);
  forEachCode(kernel.code, dropIdleReductions);
  forEachCode(kernel.code, countFromZero);
  jamLoops(kernel, count(region.arrays));
  carryInScalars(kernel, region);
  forEachCode(kernel.code, countDown);
  kernel.exits = writeLoops(exitValues(region), context);
  kernel.footprints = footprintsOf(region, context);
  if (plan.leastWork > 0) kernel.work = netWorkOf(proof.root, scope);
  kernel.parameterBits = safeParameterBits(kernel, parameters.first);
  return kernel;
}

} // namespace

Kernel scan(const Region& region, const Dependences& dependences, const Plan& plan,
            bool assumeLegal) {
  if (!hasRunTimeTiles(plan.tree))
    return kernelOf(region, dependences, plan, {region.parameterCount()}, region.context,
                    assumeLegal);
  const Widened wide = withTileParameters(region, dependences, plan);
  return kernelOf(wide.region, wide.dependences, wide.plan, wide.parameters, region.context,
                  assumeLegal);
}

} // namespace polyloom
