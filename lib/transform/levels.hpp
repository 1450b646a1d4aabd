#pragma once

#include "model/mapping.hpp"

#include <optional>
#include <vector>

/// The loop structure of a mapping. A group is a list of statements that no outer row separates.
namespace polyloom {

/// The numerator of a target loop; 0 beyond the last.
Affine rowAt(const StatementMap& map, int level);
/// The most target loops that one of `group` has.
int levelsOf(const Mapping& mapping, const std::vector<int>& group);
/// If the row at `level` is constant for all of `group`, the groups that it separates.
std::optional<std::vector<std::vector<int>>> partsAt(const Mapping& mapping,
                                                     const std::vector<int>& group, int level);

} // namespace polyloom
