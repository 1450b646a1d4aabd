#pragma once

#include "jobs.hpp"

namespace polyloom::driver {

/// Whether the text of C or C++ may hold a loop.
bool hasLoopKeyword(const std::string& source);

/// A C++ source with the project's own headers written out where it includes them, so that their
/// loops get new code too. Line directives keep the place of each line. The headers themselves stay
/// as they are. The linker may keep any object's copy of an inline function, since all compute the
/// same.
class WholeSource {
public:
  /// Asks the compiler's preprocessor which headers the source includes.
  WholeSource(const CompilerCommand& command, const Job& job);

  /// Whether any of those headers may hold a loop. If not, there is no text.
  [[nodiscard]] bool hasLoopsInHeaders() const { return !text_.empty(); }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& preprocessedSource() const { return expected_; }
  /// A file with the text, which seems to lie where the source does.
  [[nodiscard]] const fs::path& file() const { return file_; }

  /// Whether the preprocessor makes the same of the text as of the source. It may not if a header
  /// looks at the files beside it, or has line directives of its own.
  [[nodiscard]] bool isFaithful() const;
  /// Messages on `file`, with the files and lines that the user knows.
  [[nodiscard]] std::string withOriginalPlaces(const std::string& messages) const;

private:
  struct Inclusion;

  void write(const Inclusion& inclusion, const Inclusion& whole);

  const CompilerCommand& command_;
  const Job& job_;
  const TemporaryFolder scratch_;
  /// The source, as the preprocessor gives it.
  std::string expected_;
  std::string text_;
  fs::path file_;
  /// Where each line of the text comes from.
  std::vector<Location> origins_;
};

} // namespace polyloom::driver
