#include "support/error.hpp"

namespace polyloom {

std::string diagnostic(const Location& where, const std::string& severity,
                       const std::string& text) {
  std::string prefix = where.file;
  if (where.line > 0) prefix += ":" + std::to_string(where.line);
  if (where.line > 0 && where.column > 0) prefix += ":" + std::to_string(where.column);
  if (!prefix.empty()) prefix += ": ";
  return prefix + severity + ": " + text;
}

} // namespace polyloom
