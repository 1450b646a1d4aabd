#pragma once

#include "transform/edits.hpp"

namespace polyloom {

/// Named steps with `;` or line ends between them: `fuse i; shift i 1 in S2`. See schedule(1).
std::vector<LoopEdit> readEdits(std::string_view text, const Location& start,
                                const Program& program);

} // namespace polyloom
