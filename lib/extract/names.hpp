#pragma once

#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// Chooses the names of a region's parameters, arrays and counters.
class Names {
public:
  explicit Names(const Excerpt& excerpt);

  /// Notes the names in source text that the generated code will hold.
  void reserveIn(const std::string& text);
  /// A name for the model alone: `wanted`, or something like it.
  std::string forModel(const std::string& wanted);
  /// For a variable that the generated code declares, like the user's that it stands for.
  std::string forVariable(const std::string& wanted);
  /// For a variable that is also in scope in the original code.
  std::string forNewVariable(const std::string& wanted);
  /// Like `forVariable`, but loops beside this one may use the name too.
  [[nodiscard]] std::string forCounter(const std::string& wanted,
                                       const std::vector<Counter>& around) const;
  [[nodiscard]] std::vector<std::string> reserved() const {
    return excerpt_.site.reservedNames(reserved_);
  }

private:
  /// What two names share if they are the same in the language.
  [[nodiscard]] std::string keyOf(const std::string& name) const;
  [[nodiscard]] bool isFree(const std::string& name) const;
  /// Whether it is free, and the user has nothing of that name.
  [[nodiscard]] bool isNew(const std::string& name) const;
  std::string take(std::string name);

  const Excerpt& excerpt_;
  /// These hold keys. First, all that the region's trees name.
  std::set<std::string> mentioned_;
  std::set<std::string> reserved_;
  std::set<std::string> taken_;
};

} // namespace polyloom::extract
