#pragma once

#include <string>

/// Intermediate files that the user may edit. Beside each, NAME.made holds what `cksum` printed
/// for the text that polyloom wrote, so that polyloom.mk can tell an edited file too.
namespace polyloom::driver {

/// Whether the file is there, and is not what `saveAsMade` left.
bool isEdited(const std::string& path);

/// Whether `text` is what `saveAsMade` last wrote to `path`.
bool wasMadeAs(const std::string& path, const std::string& text);

void saveAsMade(const std::string& path, const std::string& text);

} // namespace polyloom::driver
