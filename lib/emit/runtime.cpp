#include "emit/runtime.hpp"

#include "emit/lines.hpp"
#include "support/text.hpp"

#include <map>

namespace polyloom {
namespace {

constexpr std::string_view plainPrefix = "polyloom_";

/// A paragraph, cut after each `polyloom_` that starts a name.
struct Paragraph {
  std::vector<std::string> pieces;
  /// The names in it, without their prefix.
  std::set<std::string> words;
};

Paragraph paragraphOf(std::string_view text) {
  Paragraph paragraph;
  std::size_t done = 0;
  for (std::size_t at = text.find(plainPrefix); at != std::string_view::npos;
       at = text.find(plainPrefix, at + 1)) {
    if (at > 0 && (text[at - 1] == '"' || text[at - 1] == '\'')) continue;
    paragraph.pieces.emplace_back(text.substr(done, at - done));
    done = at + plainPrefix.size();
    const std::string_view rest = text.substr(done);
    paragraph.words.emplace(rest.begin(), std::ranges::find_if_not(rest, isNameCharacter));
  }
  paragraph.pieces.emplace_back(text.substr(done));
  return paragraph;
}

std::vector<Paragraph> paragraphsOf(std::string_view text) {
  std::vector<Paragraph> paragraphs;
  while (!text.empty()) {
    std::size_t end = text.find("\n\n");
    while (end != std::string_view::npos && text.substr(end).starts_with("\n\n  "))
      end = text.find("\n\n", end + 1);
    end = std::min(end, text.size() - 1);
    paragraphs.push_back(paragraphOf(text.substr(0, end + 1)));
    text.remove_prefix(std::min(text.find_first_not_of('\n', end), text.size()));
  }
  return paragraphs;
}

std::string prefixFor(const Program& program) {
  constexpr int digits = 8;
  if (program.language == Language::Fortran) {
    // The layout of a file, and its byte-order mark, change nothing.
    std::string letters = lowerCase(program.source);
    std::erase_if(letters, [](char c) { return c <= ' ' || !isPrintable(c); });
    const std::string build = program.target ? program.target->build : "";
    return "polyloom" + checksum({letters, build}).substr(0, digits) + "_";
  }
  std::string prefix(plainPrefix);
  for (int n = 2; program.source.find(prefix) != std::string::npos; ++n)
    prefix = "polyloom" + std::to_string(n) + "_";
  return prefix;
}

} // namespace

Runtime::Runtime(const Program& program)
    : language_(program.language), form_(program.form), prefix_(prefixFor(program)) {}

std::string Runtime::use(const std::string& word) {
  used_.insert(word);
  return own(word);
}

std::string Runtime::definitions() const {
  if (used_.empty() && additions_.empty()) return "";
  const std::vector<Paragraph> paragraphs = paragraphsOf(runtimeText(language_));
  std::map<std::string, int> definers;
  for (int p = 0; p < count(paragraphs); ++p)
    for (const std::string& word : paragraphs[p].words) definers.emplace(word, p);

  // A paragraph uses only earlier ones, so one pass backward finds them all.
  std::set<int> needed;
  for (const std::string& word : used_) needed.insert(definers.at(word));
  for (int p = count(paragraphs) - 1; p >= 0; --p)
    if (needed.contains(p))
      for (const std::string& word : paragraphs[p].words) needed.insert(definers.at(word));

  const std::string heading = "Support for the loops that polyloom wrote.";
  std::string text = language_ == Language::C ? "/* " + heading + " */\n" : "! " + heading + "\n";
  for (const int p : needed) {
    const std::string paragraph = join(paragraphs[p].pieces, prefix_);
    for (const std::string_view line : linesOf(paragraph))
      if (!line.starts_with("/* clang-format")) text += line;
  }
  for (const std::string& lines : additions_) text += lines;
  if (language_ == Language::C) return text;
  FortranLines lines(form_, "");
  lines.addFreeForm(text);
  return lines.text();
}

} // namespace polyloom
