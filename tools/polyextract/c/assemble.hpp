#pragma once

#include "c/excerpt.hpp"
#include "model/program.hpp"

namespace polyloom::c {

/// The model of `excerpt`, without numbers for its statements. Throws a Refusal.
Region modelRegion(Excerpt& excerpt);

} // namespace polyloom::c
