#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace polyloom::c {

/// While it lives, the program ends with a message about `path` and exit status 1 if libclang runs
/// out of stack or of time. Clang has no limits of its own on the depth of an expression, or on how
/// much macros expand to, and no way to be interrupted.
class ParseLimits {
public:
  explicit ParseLimits(const std::string& path);
  ~ParseLimits();
  ParseLimits(const ParseLimits&) = delete;
  ParseLimits& operator=(const ParseLimits&) = delete;

private:
  std::string tooDeep_;
  std::string tooLong_;
  std::vector<char> stack_;
};

} // namespace polyloom::c
