#pragma once

#include "format/analysis.hpp"
#include "transform/settle.hpp"

/// Reads what a stream decides, whichever stages were left out.
/// Floating-point reductions may be reordered if the stream records it, or if `reassociate` is set.
namespace polyloom {

/// From `trafo`, `qual` and `trc`, or else from `sched`, or else the original order; checked.
Mapped mappingsInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal);

/// From `tile`, or else from the mappings in force. Without any decision, the original order on
/// one thread. They are not proved yet.
Planned plansInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal);

} // namespace polyloom
