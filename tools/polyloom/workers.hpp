#pragma once

#include <functional>
#include <vector>

namespace polyloom::driver {

/// Calls `task` with 0 to `number - 1`, each time in a process of its own, and on as many at once
/// as there are cores. Returns what each call returned: from 0 to 125, and 1 after an exception.
std::vector<int> inParallel(int number, const std::function<int(int)>& task);

} // namespace polyloom::driver
