#pragma once

#include "emit/lines.hpp"
#include "model/program.hpp"

namespace polyloom {

/// Lines in fixed or free form. One that starts with a sentinel, such as `!$omp` or `!$`, is
/// continued as its kind must be. A line feed in a line starts a continuation line at the margin.
class FortranLines : public Lines {
public:
  /// In fixed form, `indent` counts from column 7.
  FortranLines(const SourceForm& form, std::string indent)
      : Lines(std::move(indent)), form_(form) {}

  void add(const std::string& line) override;
  void comment(const std::string& text) override;
  /// Adds source text that is in free form, with comments only on lines of their own.
  void addFreeForm(std::string_view text);
  /// Empty lines that are `levels` further in, to be added verbatim later.
  [[nodiscard]] FortranLines nested(int levels) const;
  /// Declares the variables, if there are any.
  void declare(const std::string& type, const std::vector<std::string>& names);

private:
  [[nodiscard]] int width() const;
  /// What stands before the text of a line.
  [[nodiscard]] std::string margin(const std::string& sentinel, bool continues, bool indents) const;

  SourceForm form_;
};

} // namespace polyloom
