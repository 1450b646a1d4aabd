#pragma once

#include "model/program.hpp"

#include <set>
#include <string>
#include <string_view>

namespace polyloom {

/// The support code of a generated file: the parts of `lib/runtime` that it uses.
///
/// The files of one language are read as one text, in the order of `lib/CMakeLists.txt`, and cut
/// into paragraphs at the blank lines that no indented line follows. A name that starts with
/// `polyloom_` is defined by the first paragraph that holds it. The output gets the paragraphs that
/// define the names in use, and those that these use in turn. So a paragraph without such a name,
/// as a file's heading, is never copied.
class Runtime {
public:
  /// All names get a prefix that the program does not use. In Fortran they are external, so the
  /// prefix also differs from file to file. A name right after a quote keeps `polyloom_`.
  explicit Runtime(const Program& program);

  /// The full name of `polyloom_<word>`, which will then be defined.
  std::string use(const std::string& word);
  /// A name for a variable that no user's name equals.
  [[nodiscard]] std::string own(const std::string& word) const { return prefix_ + word; }
  /// A label that differs from all others in the file.
  std::string newLabel() { return own("stop" + std::to_string(++labels_)); }
  /// Adds whole lines, once, after the paragraphs.
  void define(const std::string& lines) { additions_.insert(lines); }

  /// The definitions of all that was used; empty if nothing was.
  [[nodiscard]] std::string definitions() const;

private:
  Language language_;
  SourceForm form_;
  std::string prefix_;
  int labels_ = 0;
  std::set<std::string> used_;
  std::set<std::string> additions_;
};

/// The files of `lib/runtime` in one language, joined.
std::string_view runtimeText(Language language);

} // namespace polyloom
