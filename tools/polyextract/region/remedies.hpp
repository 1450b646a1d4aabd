#pragma once

#include <string>
#include <string_view>

namespace polyloom {

/// What the user can change so that the code of an Omission with this cause is modelled.
std::string remedyFor(std::string_view cause);

} // namespace polyloom
