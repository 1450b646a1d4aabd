#include "deps/proof.hpp"
#include "samples.hpp"
#include "schedule/progress.hpp"
#include "schedule/schedule.hpp"
#include "seeds.hpp"
#include "transform/complete.hpp"
#include "transform/split.hpp"

namespace polyloom {
namespace {

void expectFullRank(const Region& region, const Mapping& mapping) {
  for (int s = 0; s < count(region.statements); ++s) {
    Progress progress(region.parameterCount(), region.statements[s].depth());
    progress.addEqualities(region.statements[s].domain);
    for (const Affine& row : mapping.statements[s].rows) progress.add(row);
    EXPECT_EQ(progress.dimsLeft(), 0) << region.statements[s].name();
  }
}

void expectParallelSpace(const Mapping& mapping) {
  for (const StatementMap& map : mapping.statements)
    EXPECT_FALSE(contains(map.qualities, Quality::Forward));
}

void checkOnRandomRegions(Algorithm algorithm, Nesting nesting) {
  forEachSeed(60, [&](Dice& dice) {
    const Region whole = samples::randomRegion(dice);
    const Dependences analysed = analyseDependences(whole);
    const Scheduled scheduled = schedule(whole, analysed, {algorithm, nesting});
    const Region region = split(whole, scheduled.mapping.portions);
    const Dependences dependences = split(whole, analysed, scheduled.mapping.portions);
    const Mapping mapping = classified(region, dependences, scheduled.mapping);
    expectFullRank(region, mapping);
    if (nesting == Nesting::Synchronous) expectParallelSpace(mapping);
    prove(region, dependences, {.tree = treeOf(region, mapping)}, false);
  });
}

TEST(Schedule, PlutoIsLegal) {
  for (const Nesting nesting : {Nesting::Free, Nesting::Synchronous, Nesting::Asynchronous})
    checkOnRandomRegions(Algorithm::Pluto, nesting);
}

TEST(Schedule, FeautrierIsLegal) {
  for (const Nesting nesting : {Nesting::Synchronous, Nesting::Asynchronous})
    checkOnRandomRegions(Algorithm::Feautrier, nesting);
}

TEST(Schedule, LamportIsLegal) {
  for (const Nesting nesting : {Nesting::Synchronous, Nesting::Asynchronous})
    checkOnRandomRegions(Algorithm::Lamport, nesting);
}

} // namespace
} // namespace polyloom
