#pragma once

#include "format/analysis.hpp"
#include "model/mapping.hpp"
#include "model/tree.hpp"

/// What a stream decides, whichever stages were left out. Each list has one entry for each region.
/// Floating-point reductions may be reordered if the stream records it, or if `reassociate` is set.
namespace polyloom {

/// From `trafo` and `qual`, or else from `sched`, or else the original order. They have full rank
/// and are classified, but not yet proved legal.
std::vector<Mapping> mappingsInForce(const Stream& stream, const Analysis& analysis,
                                     bool reassociate);

/// Throws an Error for the first mapping that is illegal or claims a wrong quality.
void proveMappings(const Analysis& analysis, const std::vector<Mapping>& mappings,
                   bool assumeLegal);

/// From `tile`, or else from the mappings in force. Without any decision, the original order on
/// one thread.
std::vector<Plan> plansInForce(const Stream& stream, const Analysis& analysis, bool reassociate);

} // namespace polyloom
