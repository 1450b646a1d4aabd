#pragma once

#include "distribute/cuts.hpp"

namespace polyloom {

/// What a rank runs of a stage at a time, as a region like any other.
struct LocalWork {
  Region region;
  Dependences dependences;
  Plan plan;
};

/// The names that a new variable must not take, in lower case.
std::vector<std::string> namesInUse(const Region& region);

/// Names that the region does not use: one for each step, then `first` and `last` of two blocks.
std::vector<std::string> stepAndBlockNames(const Cut& cut);

/// The steps, `first` and `last` become further parameters, which narrow the domains. The tree
/// below the cut stays, with its threads, tiles and register blocks.
LocalWork localWork(const Dependences& dependences, const Plan& plan, const Cut& cut,
                    const Stage& stage);

} // namespace polyloom
