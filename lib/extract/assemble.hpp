#pragma once

#include "extract/excerpt.hpp"
#include "model/program.hpp"

namespace polyloom::extract {

/// The model of `excerpt`, without numbers for its statements. Throws a Refusal.
Region modelRegion(Excerpt& excerpt);

} // namespace polyloom::extract
