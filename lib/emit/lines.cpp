#include "emit/lines.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int pageWidth = 100;
/// A line keeps this much room, however deep it is nested.
constexpr int leastRoom = 30;

/// The blank within the first `room` characters that is best for a break: late, shallow, and after
/// an operator that binds loosely. Failing that, the first one after them; or -1.
int breakIn(const std::string& line, int room) {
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

} // namespace

void Lines::add(const std::string& line) {
  const std::string ending = line.starts_with('#') ? " \\\n" : "\n";
  std::string indent = indent_;
  std::string rest = line;
  while (true) {
    const int room = std::max(pageWidth - count(indent), leastRoom);
    const int at = count(rest) <= room ? -1 : breakIn(rest, room + 1 - count(ending));
    if (at < 0) break;
    text_.append(indent).append(rest, 0, at).append(ending);
    rest.erase(0, at + 1);
    indent = indent_ + "    ";
  }
  text_ += indent + rest + "\n";
}

void Lines::enter(const std::string& line) {
  add(line);
  indent_ += "  ";
}

void Lines::leave(const std::string& line) {
  indent_.resize(indent_.size() - 2);
  if (!line.empty()) add(line);
}

void Lines::comment(const std::string& text) {
  std::string safe;
  for (const char c : text) {
    const char last = safe.empty() ? ' ' : safe.back();
    if ((last == '*' && c == '/') || (last == '/' && c == '*') || (last == '?' && c == '?'))
      safe += ' ';
    safe += isPrintable(c) && c != '\\' ? c : ' ';
  }
  add("/* " + safe + " */");
}

} // namespace polyloom
