#pragma once

#include <string>
#include <string_view>

/// What is known of the functions of C's library.
namespace polyloom {

/// Whether `name` is one of the words of `list`, which starts and ends with a blank.
bool isListed(std::string_view list, const std::string& name);

std::string withoutPrefix(const std::string& name, std::string_view prefix);

/// Whether its result depends on its arguments alone.
bool isMathFunction(const std::string& spelt);

} // namespace polyloom
