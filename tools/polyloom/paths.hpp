#pragma once

#include "common/process.hpp"

#include <filesystem>

/// Small questions about files and the environment.
namespace polyloom::driver {

namespace fs = std::filesystem;

/// Where the driver lies, and the filters beside it. Names such as `scan` are not rare on PATH.
fs::path toolFolder();

/// In lower case, with its dot.
std::string suffixOf(const std::string& path);
bool isFortranName(const std::string& path);
/// The folder of a file, which is `.` for a bare name.
fs::path folderOf(const std::string& path);

/// Whether it is a regular file, or a link to one.
bool isFile(const fs::path& path);
/// Fewer if the file is shorter or cannot be read.
std::string firstBytes(const fs::path& path, std::size_t length);
/// What a folder holds, in order; nothing if it cannot be read.
std::vector<fs::path> entriesOf(const fs::path& folder);

/// With a backslash before each backslash and double quote.
std::string withBackslashes(std::string_view text);

/// The words of an environment variable, or of `otherwise` if it is not set.
Words wordsOfVariable(const char* name, const char* otherwise);

} // namespace polyloom::driver
