#pragma once

#include "model/program.hpp"

namespace polyloom {

/// A statement whose bits depend on how GCC vectorises the loop around it, or null.
///
/// GCC turns a difference and a sum of products that are stored side by side into one fused
/// instruction, even under `-ffp-contract=off`. Every complex product is such a pair:
///
///     z[2*i] = a*c - b*d;  z[2*i + 1] = a*d + b*c;
const Statement* fusedByVectoriser(const Region& region);

} // namespace polyloom
