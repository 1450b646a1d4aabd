#pragma once

#include "../dice.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

namespace polyloom {

/// Calls `check` with the dice of each seed, up to the first that fails. For a longer run,
/// POLYLOOM_TEST_EFFORT multiplies the number of seeds.
template <class Check>
void forEachSeed(int seeds, const Check& check) {
  if (const char* effort = std::getenv("POLYLOOM_TEST_EFFORT")) seeds *= std::stoi(effort);
  for (int seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    EXPECT_NO_THROW(check(dice));
  }
}

} // namespace polyloom
