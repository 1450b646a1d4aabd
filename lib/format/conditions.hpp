#pragma once

#include "support/cursor.hpp"
#include "transform/portions.hpp"

/// The conditions of pieces, which `sched` and `trc` write alike.
namespace polyloom {

/// The mapping's portions; if it is not piecewise, each statement whole.
std::vector<Portion> portionsOf(const Region& region, const Mapping& mapping);

/// ` if CONDITION`; nothing for a whole statement.
std::string writeIf(const Region& region, const Portion& portion);
/// Reads `if CONDITION`. If that does not come next, the condition is true.
Condition readIf(Cursor& in, Language language, const Region& region,
                 const std::vector<std::string>& names, Divider& divider);

} // namespace polyloom
