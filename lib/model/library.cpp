#include "model/library.hpp"

#include "ir/intrinsics.hpp"

namespace polyloom {

bool isListed(std::string_view list, const std::string& name) {
  return list.find(" " + name + " ") != std::string_view::npos;
}

std::string withoutPrefix(const std::string& name, std::string_view prefix) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

bool isMathFunction(const std::string& spelt) {
  return intrinsicNamed(Language::C, spelt) != Intrinsic::None;
}

} // namespace polyloom
