#pragma once

#include "distribute/distribution.hpp"
#include "emit/generate.hpp"

namespace polyloom {

/// What the section `comm` decides.
struct Communication {
  /// One for each region.
  std::vector<Distribution> regions;
  /// The source text of the two routines through which all messages go.
  std::string messengers;
};

/// Throws an Error if the program cannot be given a start-up, whatever its loops.
void checkStartable(const Program& program);

/// Requests for the messengers, as `commgen` reads them: one that moves bytes between two ranks,
/// and one that broadcasts 64-bit integers.
inline constexpr std::string_view messengerRequests =
    "call exchange{in(n),out(n)} as polyloom_mpi_exchange\n"
    "in(n) = broadcast{in(n)} as polyloom_mpi_broadcast\n";

/// As `generate`, for a program that runs on any number of ranks. A region whose routines cannot
/// be written gets a warning, and runs on the first rank.
Generated generateForRanks(const Program& program, const std::vector<Dependences>& dependences,
                           const std::vector<Plan>& plans, const Communication& communication,
                           bool assumeLegal, bool hasLineDirectives);

} // namespace polyloom
