#pragma once

#include "model/program.hpp"

namespace polyloom {

/// The user's file, as far as new text has to fit into it.
class Page {
public:
  explicit Page(const Program& program);

  /// Tells the compiler that the next line is the one that holds byte `offset`, which never falls.
  std::string lineDirective(std::size_t offset);
  /// The blanks that start the line which holds byte `offset`.
  [[nodiscard]] std::string indentAt(std::size_t offset) const;
  /// `text` with the line ends of the file.
  [[nodiscard]] std::string fitted(const std::string& text) const;

private:
  const std::string& source_;
  std::string file_;
  std::size_t position_ = 0;
  int line_ = 1;
};

} // namespace polyloom
