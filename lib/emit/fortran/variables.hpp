#pragma once

#include "emit/variables.hpp"

namespace polyloom {

/// Every parameter has a 64-bit copy, and all new names are in lower case.
class FortranVariables final : public Variables {
public:
  static constexpr const char* type = "integer(8)";

  explicit FortranVariables(const Region& region);

  [[nodiscard]] Phrase wideValue(const Quasi& quasi) const override;
  [[nodiscard]] bool isFree(const std::string& name) const { return !usersNames_.contains(name); }
  /// The name of an intrinsic function, which will then be declared. Throws Unscannable if it is
  /// one of the user's names.
  [[nodiscard]] std::string intrinsic(const std::string& name) const;
  [[nodiscard]] std::string call(const std::string& name,
                                 const std::vector<std::string>& arguments) const;
  [[nodiscard]] std::vector<std::string> usedIntrinsics() const {
    return {used_.begin(), used_.end()};
  }
  /// A name for a variable that neither the user nor `take` gives.
  [[nodiscard]] std::string own(const std::string& word) const { return prefix_ + word; }

private:
  [[nodiscard]] std::string legalStem(const std::string& wanted) const override;
  [[nodiscard]] std::string literal(const Int& value) const override;
  [[nodiscard]] std::string quotient(const Quasi& numerator, const Int& divisor) const override;
  [[nodiscard]] std::string folded(const char* function,
                                   const std::vector<std::string>& values) const override;

  std::set<std::string> usersNames_;
  mutable std::set<std::string> used_;
  std::string prefix_ = "polyloom_";
};

/// The names in Fortran text, in lower case.
std::vector<std::string> namesIn(const std::string& text);

} // namespace polyloom
