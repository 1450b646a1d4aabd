#pragma once

#include "emit/generate.hpp"
#include "mpi/outlined.hpp"

namespace polyloom {

/// The text for one distributed region.
struct PrintedRegion {
  /// Takes the region's place, and runs the code for a single rank where the others are of no use.
  std::string block;
  /// For the end of the file.
  std::string routines;
};

/// `region` has a check that the ranks are ready, and `launch` the least work for all of them.
/// `single` is the code for one rank, as whole lines.
PrintedRegion printedInC(const Region& region, const Plan& launch, const Outlined& parts,
                         const std::string& single, const std::string& indent,
                         const Naming& naming);
PrintedRegion printedInFortran(const Region& region, const Plan& launch, const Outlined& parts,
                               const std::string& single, const Program& program,
                               const Naming& naming);

/// What a file needs to start the ranks. `messengers` is the text of the routines `exchange` and
/// `broadcast`.
Additions startUpInC(const std::string& messengers, const Program& program, const Naming& naming);
Additions startUpInFortran(const std::string& messengers, const Program& program,
                           const Naming& naming);

} // namespace polyloom
