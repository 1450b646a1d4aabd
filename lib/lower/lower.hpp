#pragma once

#include "deps/dependences.hpp"
#include "lower/code.hpp"

namespace polyloom {

/// Proves `plan` legal, or throws an Error, and then writes its loops. Throws Unscannable or
/// OutOfBudget if that takes more than it can do.
Kernel scan(const Region& region, const Dependences& dependences, const Plan& plan,
            bool assumeLegal);

} // namespace polyloom
