#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// The lower bound that one dimension of an allocatable array is likely to have, from the
/// statements that give it storage. Nothing if they disagree, or if they may lie in a file that was
/// not read.
std::optional<Int> likelyLowerBound(const Entity& array, int dimension);

} // namespace polyloom::fortran
