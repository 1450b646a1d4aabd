#include "lower/lower.hpp"

#include "deps/aliasing.hpp"
#include "deps/tile_parameters.hpp"
#include "lower/exits.hpp"
#include "lower/footprint.hpp"
#include "lower/loops.hpp"
#include "lower/magnitude.hpp"
#include "lower/outlining.hpp"
#include "lower/passes.hpp"
#include "lower/room.hpp"
#include "lower/twins.hpp"
#include "lower/work.hpp"
#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t contextBudget = 1'000'000;

/// A proved plan on its way to a kernel. The region has the plan's tile parameters, if any, after
/// those of the source.
struct Lowering {
  const Region& region;
  const Dependences& dependences;
  const Plan& plan;
  const Proof& proof;
  Language language;
  bool assumeLegal;
  Kernel& kernel;
  StepScope outermost;

  [[nodiscard]] Polyhedron context() const { return simpleHull(region.context.pieces()); }
  [[nodiscard]] Outline outline() const {
    return afterPresets(outlineOf(dependences, plan, proof, outermost), region, dependences);
  }
};

struct Pass {
  std::string_view name;
  void (*run)(const Lowering&);
};

/// Every rewrite after the proof. Each must keep the order of the stores to each element, and the
/// bits, by itself.
constexpr Pass passes[] = {
    // Buffers, copies and last values become statements, and all statements get their loops.
    {"loops", [](const Lowering& l) { l.kernel.code = writeLoops(l.outline(), l.context()); }},
    // The passes below know a loop of constant length by its running from 0.
    {"zero", [](const Lowering& l) { countFromZero(l.kernel); }},
    // It marks the innermost loops of a jammed one as hot, for `carry` and `vectors`.
    {"jam", [](const Lowering& l) { jamLoops(l.kernel); }},
    // `jam` needs each inner loop whole.
    {"walls", [](const Lowering& l) { peelWalls(l.kernel); }},
    {"carry", [](const Lowering& l) { carryInScalars(l.kernel, l.region); }},
    // `jam` and `carry` take only loops that count up.
    {"down", [](const Lowering& l) { countDown(l.kernel); }},
    // The stores that it moves need their entries in a journal.
    {"defer", [](const Lowering& l) { deferUpdates(l.kernel, l.region); }},
    // No later pass moves a load or a store, and `vectors` leaves the loops that it changes.
    {"tentative", [](const Lowering& l) { makeTentative(l.kernel, l.region); }},
    // After it no variable may be substituted, since actions name the one of their lanes.
    {"vectors", [](const Lowering& l) { chooseVectors(l.kernel, l.region, l.plan, l.language); }},
    // It needs to know which loops are vectorised.
    {"branches",
     [](const Lowering& l) {
       if (l.language == Language::Fortran) spellOutBranches(l.kernel);
     }},
    {"teams",
     [](const Lowering& l) {
       if (!l.assumeLegal) keepCallsOnCaller(l.kernel, l.region);
       formTeams(l.kernel, l.region, l.plan, l.language);
       if (l.region.written) shareOutAsWritten(l.kernel, l.region, l.dependences, l.plan);
     }},
    // It needs to know which loops have directives, and hides the bounds from any later pass.
    {"bounds", [](const Lowering& l) { nameLongBounds(l.kernel); }},
    // All buffers are declared by now, and it is known which lie within a team.
    {"homes", [](const Lowering& l) { placeBuffers(l.kernel); }},
};

/// Proves `plan`, and calls `use` with what follows from that.
Kernel withProof(const Region& region, const Dependences& dependences, const Plan& plan,
                 const LowerOptions& options, const std::function<void(const Lowering&)>& use) {
  const auto run = [&](const Region& whole, const Dependences& between, const Plan& proved,
                       const TileParameters& parameters) {
    const Proof proof = provenSteps(whole, between, proved, options.assumeLegal);
    if (region.context.isIntegerEmpty()) throw Unscannable("the model holds for no parameters");
    Kernel kernel{.arrays = count(region.arrays),
                  .tileSize = parameters.hasRatio ? parameters.first : -1};
    StepScope outermost{&whole, &kernel, parameters.first, parameters.firstOrigin()};
    outermost.reassociate = plan.reassociate;
    outermost.ordersErrors =
        options.language == Language::C && options.isGuarded && hasMixedErrors(region);
    use({whole, between, proved, proof, options.language, options.assumeLegal, kernel, outermost});
    return kernel;
  };
  if (!hasRunTimeTiles(plan.tree)) return run(region, dependences, plan, {region.parameterCount()});
  const Widened wide = withTileParameters(region, dependences, plan);
  return run(wide.region, wide.dependences, wide.plan, wide.parameters);
}

} // namespace

Kernel lowered(const Region& region, const Dependences& dependences, const Plan& plan,
               const LowerOptions& options) {
  return withProof(region, dependences, plan, options, [&](const Lowering& lowering) {
    Kernel& kernel = lowering.kernel;
    kernel.isTentative = isTentative(region);
    if (!kernel.isTentative && mayAbandon(region))
      throw Unscannable("it may be abandoned, but its stores could not be undone");
    for (const auto& [name, run] : passes) {
      run(lowering);
      if (const std::optional<std::string> flaw = flawIn(kernel, region, lowering.outermost.sizes))
        throw Unscannable("polyloom has a fault: after its pass '" + std::string(name) + "', " +
                          *flaw);
      if (options.observe) options.observe(name, kernel);
    }

    // What the guard tests, and what follows the loops.
    Budget budget(contextBudget);
    for (const Polyhedron& piece : region.context.pieces())
      append(kernel.context, quantifierFree(piece, budget));
    const Polyhedron context = lowering.context();
    kernel.exits = writeLoops(exitValues(lowering.region), context);
    const Work guard = findFootprints(kernel, lowering.region, plan, context);
    findTwins(kernel, region, dependences);
    if (plan.leastWork > 0) {
      if (!region.written) kernel.work = netWorkOf(lowering.proof.root, lowering.outermost);
      append(kernel.work, guard);
      // Only threads make up for a pass over the subscripts.
      const bool isProbed = !kernel.probes.isEmpty() && !region.isSerial;
      kernel.needsThreads = kernel.needsThreads || isProbed;
      if (isProbed) kernel.work.push_back({constant(-cost::leastProbedWork)});
      if (kernel.needsThreads && plan.leastParallelWork > plan.leastWork)
        kernel.work.push_back({constant(plan.leastWork - plan.leastParallelWork)});
    }
    boundScratch(kernel, region, dependences);
    kernel.parameterBits = safeParameterBits(kernel, region.parameterCount());
  });
}

std::vector<std::string_view> passNames() {
  std::vector<std::string_view> names;
  for (const Pass& pass : passes) names.push_back(pass.name);
  return names;
}

std::vector<Buffer> buffersOf(const Region& region, const Dependences& dependences,
                              const Plan& plan) {
  const auto outline = [](const Lowering& lowering) { std::ignore = lowering.outline(); };
  return withProof(region, dependences, plan, {.assumeLegal = true}, outline).buffers;
}

} // namespace polyloom
