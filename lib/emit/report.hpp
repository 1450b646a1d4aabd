#pragma once

#include "emit/fortran/variables.hpp"
#include "emit/lines.hpp"

/// What a replacement does for POLYLOOM_REPORT: see `runtime/report.c`. A region without a line is
/// not reported, and these then add nothing.
namespace polyloom {

inline constexpr const char* memoryRequirement = "there is room for scratch memory";
inline constexpr const char* stackRequirement = "the stacks have room";
inline constexpr const char* threadsRequirement = "there are several threads";

class CReport {
public:
  CReport(const Region& region, Runtime& runtime)
      : region_(region), runtime_(runtime), isOn_(region.location.line > 0) {}

  /// A statement that must come before all others.
  [[nodiscard]] std::string declaration() const;
  /// `test`, such that the report quotes it if it fails, or else its `requirement` in words.
  [[nodiscard]] std::string quoted(const std::string& test,
                                   const std::string& requirement = "") const;
  /// Starts the clock, after the tests of the sizes and of the traps.
  void start(Lines& lines) const;
  /// Follows any later test, and says what that requires.
  void tested(const std::string& requirement, Lines& lines) const;
  void testedOverlap(const Kernel& kernel, Lines& lines) const;

private:
  const Region& region_;
  Runtime& runtime_;
  bool isOn_;
};

/// A pure procedure cannot count its calls, so it is not reported either.
class FortranReport {
public:
  FortranReport(const Region& region, const SourceForm& form, const FortranVariables& variables)
      : region_(region), form_(form), variables_(variables), number_(variables.own("test")),
        isOn_(region.location.line > 0 && !region.isPure) {}

  void declare(FortranLines& lines) const;
  /// Comes before tests that the preprocessor may drop.
  void reset(Lines& lines) const;
  /// Comes before each test. `condition` is empty, or `if (...) ` for when the test is made.
  void testing(const std::string& requirement, const std::string& condition, Lines& lines);
  /// Starts the clock, once `safe` has its last value.
  void start(const std::string& safe, Lines& lines) const;
  /// Stops it, outside the BLOCK.
  void stop(Lines& lines) const;

private:
  [[nodiscard]] std::string literal(const std::string& text) const;

  const Region& region_;
  const SourceForm& form_;
  const FortranVariables& variables_;
  /// The variable that numbers the test at hand, from 1.
  std::string number_;
  bool isOn_;
  std::vector<std::string> requirements_ = {"the build is the same"};
};

} // namespace polyloom
