#pragma once

#include <stdexcept>
#include <string>

namespace polyloom {

/// A place in a file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

/// `file:line:column: severity: text`, without the parts that are unknown.
std::string diagnostic(const Location& where, const std::string& severity, const std::string& text);

/// Input that is refused. `what()` is the whole message.
class Error : public std::runtime_error {
public:
  Error(const Location& where, const std::string& text)
      : std::runtime_error(diagnostic(where, "error", text)) {}
};

} // namespace polyloom
