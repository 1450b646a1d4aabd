#include "format/names.hpp"
#include "format/sections.hpp"
#include "support/text.hpp"

namespace polyloom {

std::string writeTarget(const Target& target) {
  std::string text = "vector-bits " + std::to_string(8 * target.vectorBytes) +
                     "\nvector-registers " + std::to_string(target.vectorRegisters) + "\n";
  if (target.hasOpenMp) text += "openmp\n";
  if (target.largestAutomatic)
    text += "largest-automatic " + std::to_string(*target.largestAutomatic) + "\n";
  if (!target.build.empty()) text += "build " + inQuotes(target.build) + "\n";
  return text;
}

Target readTarget(const Section& section) {
  Target target;
  for (Cursor in = section.cursor(); in.findLine(); in.expectLineEnd()) {
    if (in.accept("vector-bits")) {
      target.vectorBytes = readVectorWidth(in);
    } else if (in.accept("vector-registers")) {
      target.vectorRegisters = static_cast<int>(
          in.number("a number of registers", fewestVectorRegisters, mostVectorRegisters));
    } else if (in.accept("openmp")) {
      target.hasOpenMp = true;
    } else if (in.accept("largest-automatic")) {
      target.largestAutomatic = in.natural("a number of bytes");
    } else if (in.accept("build")) {
      target.build = in.string("a checksum");
    } else {
      in.expected("'vector-bits', 'vector-registers', 'openmp', 'largest-automatic' or 'build'");
    }
  }
  return target;
}

} // namespace polyloom
