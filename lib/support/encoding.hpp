#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polyloom {

/// The lines of a file's text, without their ends or a byte-order mark. Throws an Error for UTF-16
/// and for lines that end in CR alone.
std::vector<std::string_view> textLines(const std::string& file, std::string_view text);

/// The same lines, each ended by a line feed.
std::string plainText(const std::string& file, std::string_view text);

} // namespace polyloom
