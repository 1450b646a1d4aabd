#pragma once

#include "c/excerpt.hpp"

namespace polyloom::c {

/// Chooses the names of a region's parameters, arrays and counters.
class Names {
public:
  explicit Names(const Excerpt& excerpt);

  /// Notes the identifiers of source text that the generated code will hold.
  void reserveIn(std::string_view text);
  /// A name for the model alone: `wanted`, or something like it.
  std::string forModel(const std::string& wanted);
  /// For a variable that the generated code declares, like the user's that it stands for.
  std::string forVariable(const std::string& wanted);
  /// For a variable that is also in scope of the original code.
  std::string forNewVariable(const std::string& wanted);
  /// Like `forVariable`, but loops beside this one may use the name too.
  [[nodiscard]] std::string forCounter(const std::string& wanted,
                                       const std::vector<std::string>& around) const;
  [[nodiscard]] std::vector<std::string> reserved() const;

private:
  [[nodiscard]] bool isFree(const std::string& name) const;
  [[nodiscard]] bool isUsers(const std::string& name) const;

  const Excerpt& excerpt_;
  /// All that the region's code names, also through macros.
  std::set<std::string> mentioned_;
  std::set<std::string> reserved_;
  std::set<std::string> taken_;
};

} // namespace polyloom::c
