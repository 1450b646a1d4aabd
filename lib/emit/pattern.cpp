#include "emit/spelling.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom {

std::string filledIn(const std::string& pattern, int subscripts,
                     const std::function<Phrase(int, bool)>& subscript,
                     const Delimiters& delimiters) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size();) {
    std::size_t end = at + 1;
    const bool opens = pattern[at] == '$' && (at == 0 || !isNameCharacter(pattern[at - 1]));
    while (opens && end < at + 4 && isDigit(pattern[end])) ++end;
    const int k = end > at + 1 ? std::stoi(pattern.substr(at + 1, end - at - 1)) : subscripts;
    if (k >= subscripts) {
      text += pattern[at++];
      continue;
    }
    const bool isAlone = delimiters.enclose(pattern, at, end);
    const Phrase value = subscript(k, isAlone);
    text += isAlone ? value.text : value.within(Precedence::Prefix);
    at = end;
  }
  return text;
}

bool Delimiters::enclose(const std::string& pattern, std::size_t begin, std::size_t end) const {
  const std::string_view head = trimmed(std::string_view(pattern).substr(0, begin));
  return !head.empty() && contains(before, head.back()) && contains(after, pattern[end]);
}

} // namespace polyloom
