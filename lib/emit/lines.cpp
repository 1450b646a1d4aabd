#include "emit/lines.hpp"

#include "emit/page.hpp"
#include "support/ranges.hpp"

namespace polyloom {
int Lines::breakIn(const std::string& line, int room) {
  int best = -1;
  int bestScore = 0;
  int depth = 0;
  char quote = 0;
  for (int k = 0; k < count(line) && (k <= room || best < 0); ++k) {
    const char c = line[k];
    if (quote != 0) {
      if (c == '\\') ++k;
      if (c == quote) quote = 0;
      continue;
    }
    if (c == '"' || c == '\'') quote = c;
    depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
    if (c != ' ' || k == 0 || line[k - 1] == ' ' || line[k + 1] == '{') continue;
    const std::string_view loose = ";,&|=?:+-";
    const int score = k - 14 * depth + (loose.find(line[k - 1]) != std::string_view::npos ? 25 : 0);
    if (best < 0 || score >= bestScore) {
      best = k;
      bestScore = score;
    }
  }
  return best;
}

void Lines::enter(const std::string& line) {
  add(line);
  indent_ += "  ";
}

void Lines::comesFrom(int line) {
  addVerbatim(originMark(line));
}

void Lines::leave(const std::string& line) {
  indent_.resize(indent_.size() - 2);
  if (!line.empty()) add(line);
}

} // namespace polyloom
