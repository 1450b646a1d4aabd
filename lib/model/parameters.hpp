#pragma once

#include "model/program.hpp"

namespace polyloom {

/// Where each of `dims` variables goes when `more` are inserted after the first `parameters`.
std::vector<int> placesAfterInserting(int dims, int parameters, int more);
Set afterInserting(const Set& set, int parameters, int more);

/// The same region with further parameters after its own, on which nothing depends yet.
Region withParameters(Region region, const std::vector<Parameter>& more);

} // namespace polyloom
