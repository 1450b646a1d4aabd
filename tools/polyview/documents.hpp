#pragma once

#include "panel.hpp"

/// The whole output, for the scenes of the source file `path`. It refers to no other file.
namespace polyloom::view {

std::string htmlPage(const std::string& path, const std::vector<Scene>& scenes, const Look& look);
std::string svgPicture(const std::string& path, const std::vector<Scene>& scenes, const Look& look);

} // namespace polyloom::view
