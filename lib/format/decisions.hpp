#pragma once

#include "format/analysis.hpp"
#include "model/mapping.hpp"
#include "model/tree.hpp"

/// What a stream decides, whichever stages were left out. Each list has one entry for each region.
/// Floating-point reductions may be reordered if the stream records it, or if `reassociate` is set.
namespace polyloom {

struct Mapped {
  /// The program in which each piece of a statement is a statement.
  Analysis target;
  std::vector<Mapping> mappings;
};

struct Planned {
  Analysis target;
  std::vector<Plan> plans;
};

/// `mappings` with full rank and classified. Throws an Error for the first that is illegal or
/// claims a wrong quality.
Mapped checkedMappings(Analysis source, std::vector<Mapping> mappings, bool assumeLegal);

/// From `trafo`, `qual` and `trc`, or else from `sched`, or else the original order; checked.
Mapped mappingsInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal);

/// From `tile`, or else from the mappings in force. Without any decision, the original order on
/// one thread. They are not proved yet.
Planned plansInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal);

} // namespace polyloom
