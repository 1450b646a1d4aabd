#pragma once

#include "emit/runtime.hpp"
#include "emit/variables.hpp"

namespace polyloom {

/// Every parameter has a 64-bit copy, and all new names are in lower case.
class FortranVariables final : public Variables {
public:
  static constexpr const char* type = "integer(8)";

  FortranVariables(const Region& region, Runtime& runtime);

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
  /// A reference to a routine of the run-time support, which will then be declared. `result` is
  /// the type of a function, and empty for a subroutine.
  [[nodiscard]] std::string support(const std::string& result, const std::string& word,
                                    const std::vector<std::string>& arguments) const;
  /// The names of those routines, by their result.
  [[nodiscard]] const auto& usedRoutines() const { return routines_; }
  /// A name for a variable that neither the user nor `take` gives.
  [[nodiscard]] std::string own(const std::string& word) const { return prefix_ + word; }

private:
  [[nodiscard]] std::string legalStem(const std::string& wanted) const override;
  [[nodiscard]] std::string literal(const Int& value) const override;
  [[nodiscard]] std::string quotient(const Quasi& numerator, const Int& divisor) const override;
  [[nodiscard]] std::string folded(const char* function,
                                   const std::vector<std::string>& values) const override;

  Runtime& runtime_;
  mutable std::map<std::string, std::vector<std::string>> routines_;
  std::set<std::string> usersNames_;
  mutable std::set<std::string> used_;
  std::string prefix_ = "polyloom_";
};

/// The names in Fortran text, in lower case.
std::vector<std::string> namesIn(const std::string& text);

} // namespace polyloom
