#pragma once

#include <string>

/// The system's programs that commgen runs. They are started directly, never through a shell.
namespace polyloom {

/// `text` after cpp. Throws an Error with its first complaint.
std::string runPreprocessor(const std::string& text, bool isFortran);

/// The object file that `compiler` makes of `source`. Throws an Error with all its messages.
std::string runCompiler(const std::string& compiler, const std::string& source, bool isFortran);

} // namespace polyloom
