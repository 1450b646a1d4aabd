#pragma once

#include "ir/expr.hpp"
#include "model/program.hpp"
#include "support/cursor.hpp"
#include "transform/portions.hpp"

#include <string_view>

/// The conditions of pieces, which `sched` and `trc` write alike.
namespace polyloom {

/// The mapping's portions; if it is not piecewise, each statement whole.
std::vector<Portion> portionsOf(const Region& region, const Mapping& mapping);

/// ` if CONDITION`; nothing for a whole statement.
std::string writeIf(const Region& region, const Portion& portion);
/// Reads `if CONDITION`. If that does not come next, the condition is true.
Condition readIf(Cursor& in, Language language, const Region& region,
                 const std::vector<std::string>& names, Divider& divider);

/// Reads a C expression in braces, in which `names` are the parameters and the counters of a
/// statement. Refuses what is plainly not pure: an assignment, or a variable that the region
/// changes. Any other name is taken to mean the same all through the region.
Expr readOpaque(Cursor& in, Language language, const Region& region,
                const std::vector<std::string>& names);

// What an opaque condition needs if the program is in Fortran.

/// Such as `.and.`.
bool startsWithDottedWord(std::string_view text);

/// No declarations are at hand, so the place of a name tells its type: it is logical where a truth
/// value is needed. Counters and parameters are default integers in arguments, as the source's
/// would be. MOD and the bit functions of integers become operators, which can be evaluated.
void giveFortranTypes(Expr& condition);

} // namespace polyloom
