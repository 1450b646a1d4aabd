#pragma once

#include "common/tool.hpp"

namespace polyloom {

/// Throws a UsageError for words that do not fit `options`.
Invocation parseCommandLine(const std::vector<Option>& options,
                            const std::vector<std::string>& words);

} // namespace polyloom
