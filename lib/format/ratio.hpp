#pragma once

#include "format/stream.hpp"
#include "tile/ratio.hpp"

/// The text that `tile --ratio` reads and writes: see formats/ratio.md.
namespace polyloom {

struct RatioOptions {
  /// The last of each stands for all further dimensions.
  std::vector<Ratio> ratios;
  std::vector<Ratio> imageRatios;
  /// Those of the sizes.
  std::vector<std::string> names;
  /// Sums with commas between them; empty for the indices themselves.
  std::string axes;
  bool merges = false;
};

/// Reads `1:2` or `b:2b:c`, and adds new sizes to `names`. Nothing if `text` is not of that form.
std::optional<std::vector<Ratio>> readRatios(const std::string& text,
                                             std::vector<std::string>& names);

/// Whether `file` is neither a stream nor named like a section.
bool isBareRelation(const InputFile& file);

/// The tiling of the set or map that `file` holds, one piece on each line.
std::string tiledText(const InputFile& file, const RatioOptions& options);

} // namespace polyloom
