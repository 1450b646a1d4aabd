#include "emit/lines.hpp"
#include "support/text.hpp"

#include <utility>

namespace polyloom {
namespace {

/// Columns 1 to 5 of fixed form.
constexpr std::size_t labelField = 5;
/// Indentation stops where it would leave less room than this.
constexpr int leastFortranRoom = 40;

} // namespace

int FortranLines::width() const {
  return std::min(form_.lineLength, pageWidth);
}

std::string FortranLines::margin(const std::string& sentinel, bool continues, bool indents) const {
  std::string blanks =
      indents ? indent().substr(0, width() - leastFortranRoom) + (continues ? "    " : "") : "";
  if (form_.isFixed)
    return sentinel + std::string(labelField - sentinel.size(), ' ') + (continues ? "&" : " ") +
           blanks;
  if (sentinel.empty()) return blanks;
  return indent().substr(0, width() - leastFortranRoom) + sentinel + (continues ? " & " : " ");
}

void FortranLines::add(const std::string& line) {
  const std::string sentinel = line.starts_with('!') ? line.substr(0, line.find(' ')) : "";
  std::string rest = sentinel.empty() ? line : line.substr(sentinel.size() + 1);
  const std::string ending = form_.isFixed ? "" : " &";
  std::string head = margin(sentinel, false, true);
  // The quotation mark of the character constant that `rest` starts in, if it does.
  std::string quote;
  while (true) {
    const int room = width() - count(head);
    const int forced = static_cast<int>(std::min(rest.find('\n'), rest.size()));
    if (forced == count(rest) && forced <= room) break;
    const int most = room - count(ending);
    const int at =
        forced <= most ? forced : breakIn(quote + rest, most + count(quote)) - count(quote);
    if (at >= 0 && at <= most) {
      // After a semicolon a new statement starts, which no continuation line may do.
      const bool goesOn = at == 0 || rest[at - 1] != ';';
      if (at > 0)
        addVerbatim(head + std::string(trimmed(rest.substr(0, at))) + (goesOn ? ending : "") +
                    "\n");
      head = margin(sentinel, goesOn, at != forced);
      rest.erase(0, at + 1);
      quote.clear();
      continue;
    }
    // Both forms can split a token, or a character constant, if the next line goes on at once.
    const int columns = form_.isFixed ? form_.lineLength - count(head) : room - 1;
    const int split = std::min({columns, forced, count(rest) - 1});
    addVerbatim(head + rest.substr(0, split) + (form_.isFixed ? "\n" : "&\n"));
    head = form_.isFixed ? margin(sentinel, true, false)
                         : indent().substr(0, labelField) + sentinel + "&";
    for (const char c : rest.substr(0, split))
      if (quote.empty() ? c == '"' || c == '\'' : c == quote[0])
        quote = quote.empty() ? std::string(1, c) : "";
    rest.erase(0, split);
  }
  if (!rest.empty()) addVerbatim(head + rest + "\n");
}

void FortranLines::comment(const std::string& text) {
  // The preprocessor reads comments too.
  std::string rest;
  for (const char c : text)
    rest +=
        (isPrintable(c) || isBeyondAscii(c)) && !contains(std::string_view("\\*\"?"), c) ? c : ' ';
  const std::string head = margin("", false, true) + "! ";
  const std::size_t room = width() - head.size();
  while (!rest.empty()) {
    // A word that is too long stays whole: the columns of a comment do not matter.
    const std::size_t blank = std::min(rest.rfind(' ', room), rest.find(' ', room));
    const std::size_t at = rest.size() <= room ? rest.size() : std::min(blank, rest.size());
    addVerbatim(head + rest.substr(0, at) + "\n");
    rest.erase(0, rest.find_first_not_of(' ', at));
  }
}

void FortranLines::addFreeForm(std::string_view text) {
  std::string statement;
  std::string blanks;
  for (const std::string_view line : linesOf(text)) {
    std::string_view own = trimmed(line);
    if (own.empty()) {
      addVerbatim("\n");
      continue;
    }
    if (statement.empty()) blanks = line.substr(0, line.find_first_not_of(' '));
    FortranLines lines(form_, indent() + blanks);
    if (own.starts_with('!') && !own.starts_with("!$")) {
      lines.comment(std::string(trimmed(own.substr(1))));
    } else {
      if (own.starts_with('&')) own.remove_prefix(1);
      statement += own;
      if (statement.ends_with('&'))
        statement.pop_back();
      else
        lines.add(std::exchange(statement, {}));
    }
    addVerbatim(lines.text());
  }
}

FortranLines FortranLines::nested(int levels) const {
  return {form_, indent() + std::string(2 * levels, ' ')};
}

void FortranLines::declare(const std::string& type, const std::vector<std::string>& names) {
  if (!names.empty()) add(type + " :: " + join(names, ", "));
}

} // namespace polyloom
