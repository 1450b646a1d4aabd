#pragma once

#include "extract/calls.hpp"
#include "model/program.hpp"

namespace polyloom {

/// A statement whose bits depend on how GCC vectorises the loop around it, or null.
///
/// GCC turns a difference and a sum of products that are stored side by side into one fused
/// instruction, even under `-ffp-contract=off`. Every complex product is such a pair:
///
///     z[2*i] = a*c - b*d;  z[2*i + 1] = a*d + b*c;
const Statement* fusedByVectoriser(const Region& region);
/// The same for code that stays as it is written. Its statements keep their neighbours, so only
/// those count that are alike up to these signs.
const ir::Tree* mayBeFused(const ir::Tree& code);

inline constexpr const char* fusingCause =
    "GCC may fuse these products in one loop and not in another";

/// Whether `code`, or a pure function that it calls, has a call such as `exp` that must keep its
/// scalar form. Throws a Refusal if that lies in a loop of such a function, which no new code
/// controls.
bool hasScalarMath(extract::Calls& calls, const ir::Tree& code);

} // namespace polyloom
