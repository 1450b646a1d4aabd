#include "emit/page.hpp"

#include "support/text.hpp"

#include <charconv>
#include <climits>
#include <utility>

namespace polyloom {
namespace {

/// Outside a comment, no line of a valid program is this character and a number.
constexpr char markCharacter = '\x01';

/// Takes the number that `text` starts with, and the blanks around it.
std::optional<int> takeLineNumber(std::string_view& text) {
  constexpr int greatest = 1'000'000'000;
  text = trimmed(text);
  int number = 0;
  const char* first = text.data();
  const auto [last, error] = std::from_chars(first, first + text.size(), number);
  if (error != std::errc() || number < 0 || number > greatest) return std::nullopt;
  text = trimmed(text.substr(last - first));
  return number;
}

std::optional<int> markedOrigin(std::string_view line) {
  if (!line.starts_with(markCharacter)) return std::nullopt;
  line.remove_prefix(1);
  const std::optional<int> origin = takeLineNumber(line);
  return line.empty() ? origin : std::nullopt;
}

/// Whether a debugger has no cause to stop at the line.
bool onlyCloses(std::string_view line) {
  line = trimmed(line);
  return line == "}" || line == "end do" || line == "end if";
}

} // namespace

std::string stringLiteral(const std::string& text, Language language) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && c != '"' && c != '\\' && (c != '?' || language != Language::C)) {
      literal += c;
    } else if (language != Language::C) {
      literal += '_';
    } else {
      literal += '\\';
      for (const int place : {64, 8, 1}) literal += static_cast<char>('0' + byte / place % 8);
    }
  }
  return literal + "\"";
}

std::string originMark(int line) {
  return markCharacter + std::to_string(line) + "\n";
}

std::string withoutMarks(std::string_view text) {
  std::string result;
  for (const std::string_view line : linesOf(text))
    if (!markedOrigin(line)) result += line;
  return result;
}

Page::Page(const Program& program, bool hasLineDirectives)
    : source_(program.source), starts_{0},
      renumbered_{{1, {stringLiteral(program.path, program.language), 1}}} {
  // Without the preprocessor, Fortran compilers take only the markers that it would leave.
  if (hasLineDirectives)
    keyword_ = program.language == Language::C || program.form.isPreprocessed ? "#line " : "# ";
  if (const std::size_t end = source_.find('\n');
      end != std::string::npos && end > 0 && source_[end - 1] == '\r')
    lineEnd_ = "\r\n";
  for (std::size_t at = 0; at < source_.size(); ++at) {
    if (source_[at] != '\n' && (source_[at] != '\r' || source_[at + 1] == '\n')) continue;
    noteDirective(std::string_view(source_).substr(starts_.back(), at - starts_.back()));
    starts_.push_back(at + 1);
  }
}

void Page::noteDirective(std::string_view line) {
  line = trimmed(line);
  if (!line.starts_with('#')) return;
  line = trimmed(line.substr(1));
  if (line.starts_with("line")) line.remove_prefix(4);
  const std::optional<int> number = takeLineNumber(line);
  if (!number) return;
  std::size_t close = 1;
  while (close < line.size() && line[close] != '"') close += line[close] == '\\' ? 2 : 1;
  const bool hasFile = line.starts_with('"') && close < line.size();
  renumbered_[count(starts_) + 1] = {
      hasFile ? std::string(line.substr(0, close + 1)) : presumed(count(starts_)).file, *number};
}

Page::Presumed Page::presumed(int line) const {
  const auto& [first, place] = *std::prev(renumbered_.upper_bound(line));
  return {place.file, place.line + std::min(line, count(starts_)) - first};
}

int Page::lineAt(std::size_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, offset) - starts_.begin());
}

std::string Page::indentAt(std::size_t offset) const {
  const std::size_t start = starts_[lineAt(offset) - 1];
  return source_.substr(start, std::min(source_.find_first_not_of(" \t", start), offset) - start);
}

// A region without bytes has the statements of the loop whose body it ends.
int Page::firstLineOf(const Region& region) const {
  return std::clamp(region.begin == region.end ? region.location.line : INT_MAX, 1,
                    lineAt(region.begin));
}

std::string Page::excerpt(const Region& region) const {
  std::string text;
  for (std::size_t at = starts_[firstLineOf(region) - 1]; std::cmp_less(at, region.end); ++at)
    if (source_[at] != '\r' || source_[at + 1] != '\n')
      text += source_[at] == '\r' ? '\n' : source_[at];
  return text;
}

void Page::copy(std::size_t begin, std::size_t end) {
  output_ += source_.substr(begin, end - begin);
  linesWritten_ += lineAt(end) - lineAt(begin);
  next_ = {};
}

void Page::write(std::string_view text) {
  // The directive for a mark waits for a line that needs it.
  int waiting = -1;
  for (const std::string_view line : linesOf(text)) {
    if (const std::optional<int> origin = markedOrigin(line)) {
      waiting = *origin;
      continue;
    }
    if (waiting > 0 || (waiting == 0 && !onlyCloses(line)))
      writeDirective(std::exchange(waiting, -1));
    writeLine(line);
    if (trimmed(line).starts_with("#if")) ++conditionals_;
    // The compiler may have skipped the last directive.
    if (trimmed(line).starts_with("#endif") && --conditionals_ < conditionalsAtDirective_ &&
        std::exchange(next_, {}).file == generatedFile)
      waiting = 0;
  }
  if (waiting >= 0) writeDirective(waiting);
}

void Page::writeLine(std::string_view line) {
  if (line.ends_with('\n') && !line.ends_with("\r\n"))
    output_.append(line.substr(0, line.size() - 1)).append(lineEnd_);
  else
    output_ += line;
  ++linesWritten_;
  ++next_.line;
}

void Page::writeDirective(int origin) {
  if (keyword_.empty()) return;
  const Presumed wanted =
      origin > 0 ? presumed(origin) : Presumed{std::string(generatedFile), linesWritten_ + 2};
  const bool isSameFile = wanted.file == next_.file;
  if (isSameFile && (origin == 0 || wanted.line == next_.line)) return;
  writeLine(keyword_ + std::to_string(wanted.line) + (isSameFile ? "" : " " + wanted.file) + "\n");
  next_ = wanted;
  conditionalsAtDirective_ = conditionals_;
}

} // namespace polyloom
