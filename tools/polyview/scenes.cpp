#include "scenes.hpp"

#include "deps/proof.hpp"
#include "emit/page.hpp"
#include "format/comm.hpp"
#include "steps.hpp"

namespace polyloom::view {
namespace {

/// The trees of the mapping that the tiles are made from; none if the stream has no mapping, or
/// only one of other pieces.
std::vector<Plan> mappingTrees(Stream stream, const Analysis& source, const Planned& planned) {
  stream.drop("tile");
  if (stream.find("trafo") == nullptr) stream.drop("trc");
  if (stream.find("trafo") == nullptr && stream.find("sched") == nullptr) return {};
  const bool reassociate = std::ranges::any_of(planned.plans, &Plan::reassociate);
  Planned mapped = plansInForce(stream, source, reassociate, true);
  const auto pieces = [](const Region& region) { return region.statements.size(); };
  if (!std::ranges::equal(mapped.target.program.regions, planned.target.program.regions, {}, pieces,
                          pieces))
    return {};
  return std::move(mapped.plans);
}

} // namespace

std::vector<int> statementsCalled(const Region& region, const std::vector<std::string>& names) {
  std::vector<int> statements;
  for (int s = 0; s < count(region.statements); ++s) {
    const Statement& statement = region.statements[s];
    if (names.empty() || contains(names, statement.name()) ||
        contains(names, "S" + std::to_string(statement.number)))
      statements.push_back(s);
  }
  return statements;
}

std::vector<Scene> scenesOf(const Stream& stream, const Analysis& source, const Planned& planned,
                            const Selection& selection) {
  const Program& program = planned.target.program;
  const std::vector<Plan> mappings = mappingTrees(stream, source, planned);
  const Section* comm = stream.find("comm");
  const Communication ranks =
      comm != nullptr ? readComm(*comm, planned, selection.assumeLegal) : Communication();
  const Page page(program, false);
  const Node unordered;
  std::vector<Scene> scenes;
  std::vector<Plan> written(planned.plans.size(), {.keepsOriginal = true});
  for (int r = 0; r < count(program.regions); ++r) {
    const Region& region = program.regions[r];
    const Dependences& dependences = planned.target.dependences[r];
    const Plan& plan = planned.plans[r];
    const std::vector<int> statements = statementsCalled(region, selection.statements);
    if (statements.empty() || (selection.region > 0 && selection.region != r + 1)) continue;

    Scene& scene = scenes.emplace_back(Scene{.region = &region});
    if (!program.source.empty()) scene.source = page.excerpt(region);
    scene.firstLine = page.firstLineOf(region);
    try {
      if (!plan.keepsOriginal) prove(region, dependences, plan, selection.assumeLegal);
      written[r] = plan;
    } catch (const Error& error) {
      const std::string_view message = error.what();
      const std::string_view severity = ": error: ";
      scene.fault = "this order is not legal: ";
      scene.fault += message.substr(message.find(severity) + severity.size());
    }
    chooseFigures(scene, statements, mappings.empty() ? unordered : mappings[r].tree,
                  !selection.sizes.empty());
    chooseSizes(scene, selection.sizes);
    listInstances(scene);
    if (!mappings.empty()) mapInstances(scene, mappings[r].tree);
    const Miniature order = plan.keepsOriginal ? Miniature()
                                               : miniature(scene, dependences, plan,
                                                           comm != nullptr ? ranks.regions[r].stages
                                                                           : std::vector<Stage>());
    runTree(scene, order.tree);
    if (comm != nullptr) assignOwners(scene, order.tree, order.stages, selection.ranks);
    if (plan.keepsOriginal) scene.notes.emplace_back("The region keeps its original order.");
    listArrows(scene, dependences, plan.reassociate);
  }
  if (program.source.empty()) return scenes;
  try {
    const Generated generated =
        comm != nullptr
            ? generateForRanks(program, planned.target.dependences, written, ranks,
                               selection.assumeLegal, false)
            : generate(program, planned.target.dependences, written, selection.assumeLegal, false);
    for (Scene& scene : scenes)
      scene.code = generated.blocks[scene.region - program.regions.data()];
  } catch (const Error& error) {
    for (Scene& scene : scenes) scene.code = error.what();
  }
  return scenes;
}

} // namespace polyloom::view
