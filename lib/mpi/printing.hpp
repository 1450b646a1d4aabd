#pragma once

#include "emit/generate.hpp"
#include "mpi/outlined.hpp"

namespace polyloom {

/// The text for one distributed region.
struct PrintedRegion {
  /// Takes the region's place, and runs the code for a single rank where the others are of no use.
  std::string block;
  /// In C these go to the top of the file. In Fortran they are the routines that `block` calls.
  std::string entries;
  std::string routines;
};

/// `single` is whole lines. `launch` has the region's guard, with the least work for all ranks.
PrintedRegion printedInC(const Region& region, const Plan& launch, const Outlined& parts,
                         const std::string& single, const std::string& indent, const Naming& naming,
                         Runtime& runtime);
PrintedRegion printedInFortran(const Region& region, const Plan& launch, const Outlined& parts,
                               const std::string& single, const Program& program,
                               const Naming& naming, Runtime& runtime);

/// All that a file gains. `all` has the entries and routines of its regions, and `messengers` is
/// the text of the routines `exchange` and `broadcast`.
Additions additionsToC(const PrintedRegion& all, const std::string& messengers,
                       const Naming& naming);
Additions additionsToFortran(const PrintedRegion& all, const std::string& messengers,
                             const Program& program, const Naming& naming);

} // namespace polyloom
