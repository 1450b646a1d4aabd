#pragma once

#include "ir/notation.hpp"

#include <string_view>

namespace polyloom {

/// The characters between which a subscript stands alone.
struct Delimiters {
  std::string_view before = "[";
  std::string_view after = "]";

  [[nodiscard]] bool enclose(const std::string& pattern, std::size_t begin, std::size_t end) const;
};

/// `pattern` with `$0`, `$1`, ... replaced. `subscript(k, isAlone)` gives each; one that does not
/// stand alone must have 64 bits.
std::string filledIn(const std::string& pattern, int subscripts,
                     const std::function<Phrase(int, bool)>& subscript,
                     const Delimiters& delimiters = {});

} // namespace polyloom
