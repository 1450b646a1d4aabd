#include "emit/lines.hpp"

#include "emit/page.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

/// A blank at which a line may be broken. The lower its rank, the better.
struct Break {
  int at = 0;
  std::pair<int, int> rank;
};

/// How tightly the text holds together at a blank between the words `before` and `after`.
int cohesion(std::string_view before, std::string_view after) {
  constexpr std::string_view levels[] = {" = += -= *= /= &= |= ^= => :: ",
                                         " ? : ",
                                         " || .or. .eqv. .neqv. ",
                                         " && .and. ",
                                         " | ^ & ",
                                         " < <= > >= == != ",
                                         " << >> + - // ",
                                         " * / % "};
  const auto levelOf = [&](std::string_view word) {
    const auto isIn = [&](std::string_view level) { return isListed(level, word); };
    return static_cast<int>(std::ranges::find_if(levels, isIn) - std::begin(levels));
  };
  constexpr int none = std::size(levels);
  if (before.ends_with(';')) return -2;
  if (before.ends_with(',')) return -1;
  if (levelOf(before) < none) return levelOf(before);
  // A statement or a clause may start a line, but no operator, and nothing after a lone word.
  return before.ends_with(')') && levelOf(after) == none && after != "{" ? -3 : none;
}

std::vector<Break> breaksIn(std::string_view line) {
  // A subscript of C counts as far deeper than it is.
  constexpr int subscriptDepth = 8;
  std::vector<Break> breaks;
  int depth = 0;
  char quote = 0;
  for (int k = 0; k < count(line); ++k) {
    const char c = line[k];
    if (quote != 0) {
      if (c == '\\') ++k;
      if (c == quote) quote = 0;
      continue;
    }
    if (c == '"' || c == '\'') quote = c;
    if (c == '(' || c == '{') ++depth;
    if (c == ')' || c == '}') --depth;
    if (c == '[' || c == ']') depth += c == '[' ? subscriptDepth : -subscriptDepth;
    if (c != ' ' || k == 0 || line[k - 1] == ' ') continue;
    const std::size_t start = line.rfind(' ', k - 1) + 1;
    const int tightness =
        cohesion(line.substr(start, k - start), line.substr(k + 1, line.find(' ', k + 1) - k - 1));
    constexpr int never = 8;
    breaks.push_back({k, {tightness == never ? depth + 4 * subscriptDepth : depth, tightness}});
  }
  return breaks;
}

} // namespace

int Lines::breakIn(const std::string& line, int room) {
  const std::vector<Break> breaks = breaksIn(line);
  const Break* best = nullptr;
  const Break* early = nullptr;
  for (auto own = breaks.begin(); own != breaks.end() && own->at <= room; ++own) {
    // A break early in the line is wasted if what follows must be broken anyway.
    const auto next = std::find_if(own + 1, breaks.end(),
                                   [&](const Break& other) { return other.rank <= own->rank; });
    const int length = (next == breaks.end() ? count(line) : next->at) - own->at;
    const Break*& choice = own->at < room / 2 && length > room - continuationIndent ? early : best;
    // One within an operand is wasted too if the whole operand fits.
    if (best != nullptr && own->rank.first < best->rank.first) best = nullptr;
    if (choice == nullptr || own->rank <= choice->rank) choice = &*own;
  }
  if (early != nullptr && (best == nullptr || best->rank.first > early->rank.first + 4))
    return early->at;
  if (best != nullptr) return best->at;
  return breaks.empty() ? -1 : breaks[0].at;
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
