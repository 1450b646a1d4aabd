#pragma once

#include <set>
#include <string>

namespace polyloom {

/// The small functions, types and macros that generated C uses. They stand at the top of the file.
class Runtime {
public:
  /// Their names share a prefix that does not occur in `source`.
  explicit Runtime(const std::string& source);

  /// The full name of a helper, which will then be defined.
  std::string use(const std::string& helper);
  /// The name of a macro for the vector that starts at an element. With `_t`, it names the type.
  std::string vectorType(const std::string& element, int lanes);
  /// Defines a macro for square roots, whose name is that of `vectorType` with `_sqrt`.
  void useVectorRoot(const std::string& element, int lanes);
  /// Likewise `_from(a, b, n)`, for the vector that starts n lanes into a and goes on in b.
  void useVectorShift(const std::string& element, int lanes);
  /// A name for a variable that no user's name equals.
  [[nodiscard]] std::string own(const std::string& word) const { return prefix_ + word; }

  /// The definitions of all that was used.
  [[nodiscard]] std::string definitions() const;

private:
  std::string prefix_ = "polyloom_";
  std::set<std::string> used_;
  std::set<std::string> vectorTypes_;
  std::set<std::string> vectorMacros_;
};

} // namespace polyloom
