#pragma once

#include "common/tool.hpp"
#include "model/program.hpp"
#include "tile/machine.hpp"

/// The options of `tile` that change one loop at the user's word.
namespace polyloom {

std::vector<Option> byHandOptions();
/// Whether one of them is given. Throws a UsageError if they do not fit together.
bool isByHand(const Invocation& invocation);
/// The answer to the question, or the stream with the changed tree.
std::string runByHand(const Invocation& invocation,
                      const std::function<Machine(const Program&)>& machineFor);

} // namespace polyloom
