#include "whole_source.hpp"

#include "stand_in.hpp"

#include "comm/template.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

#include <regex>

namespace polyloom::driver {
namespace {

/// A larger header, with those that it includes, is a library that would take long to search.
constexpr std::size_t largestHeader = 512 << 10;

/// A line `# 12 "file" 1 3` of the preprocessor's output.
struct Marker {
  int line = 0;
  std::string path;
  bool enters = false;
  bool returns = false;
  bool isSystem = false;
};

std::optional<Marker> markerIn(std::string_view line) {
  const std::size_t open = line.find('"');
  const std::size_t close = line.rfind('"');
  if (!line.starts_with("# ") || open == close || !isDigit(line[2])) return std::nullopt;
  const std::string_view flags = line.substr(close);
  return Marker{std::atoi(std::string(line.substr(2, open)).c_str()),
                std::string(line.substr(open + 1, close - open - 1)), contains(flags, '1'),
                contains(flags, '2'), contains(flags, '3')};
}

/// What follows `#` and `name` on the line, if it is that directive.
std::optional<std::string_view> afterDirective(std::string_view line, std::string_view name) {
  line = trimmed(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trimmed(line.substr(1));
  if (!line.starts_with(name)) return std::nullopt;
  return trimmed(line.substr(name.size()));
}

/// Preprocessed text without its markers and empty lines.
std::string withoutLayout(const std::string& text) {
  std::string code;
  for (const std::string_view line : linesOf(text))
    if (!markerIn(line))
      std::ranges::copy_if(line, std::back_inserter(code),
                           [](char c) { return c != ' ' && c != '\n'; });
  return code;
}

} // namespace

/// A file that the preprocessor has entered, and those that it has entered from there.
struct WholeSource::Inclusion {
  std::string path;
  /// That of its `#include`.
  int line = 0;
  /// Nothing for a header that is not to be written out.
  std::optional<std::string> text;
  std::vector<Inclusion> parts;

  /// Whether it, or a header that is written out within it, passes `test`.
  bool any(const std::function<bool(const Inclusion&)>& test) const {
    return text && (test(*this) || std::ranges::any_of(parts, [&](const Inclusion& part) {
                      return part.any(test);
                    }));
  }

  /// Reads the files that it has entered, up to the marker that leaves it. Returns their size.
  std::size_t read(std::span<const std::string_view>& lines) {
    std::size_t size = text ? text->size() : 0;
    while (!lines.empty()) {
      const std::optional<Marker> marker = markerIn(lines.front());
      lines = lines.subspan(1);
      if (marker && marker->returns) {
        line = marker->line - 1;
        break;
      }
      if (!marker || !marker->enters) continue;
      Inclusion& part = parts.emplace_back(Inclusion{marker->path});
      if (text && !marker->isSystem && isFile(part.path)) part.text = readFile(part.path).contents;
      const std::size_t own = part.read(lines);
      if (own > largestHeader) part.text.reset();
      if (part.text) size += own;
    }
    return size;
  }
};

bool hasLoopKeyword(const std::string& source) {
  const std::set<std::string> words = wordsOfCode(source, false);
  // A raw string may hold quotes, which would hide the code after it.
  return words.contains("for") || words.contains("while") || words.contains("R");
}

WholeSource::WholeSource(const CompilerCommand& command, const Job& job)
    : command_(command), job_(job), expected_(preprocessedText(command, job, job.path())) {
  const std::vector<std::string_view> all = linesOf(expected_);
  std::span<const std::string_view> lines = all;
  Inclusion whole{job.path(), 0, readFile(job.path()).contents};
  whole.read(lines);
  if (!whole.any([&](const Inclusion& x) { return &x != &whole && hasLoopKeyword(*x.text); }))
    return;
  write(whole, whole);
  file_ = writeStandIn(job, text_, scratch_.path());
}

void WholeSource::write(const Inclusion& inclusion, const Inclusion& whole) {
  int number = 0;
  const auto add = [&](std::string_view line) {
    text_.append(line).append(line.ends_with('\n') ? "" : "\n");
    origins_.push_back({inclusion.path, number});
  };
  const auto resume = [&] {
    add("#line " + std::to_string(number + 1) + " \"" + withBackslashes(inclusion.path) + "\"");
  };
  // The preprocessor has not entered this header again. From here it might, or might not find it.
  const auto isRepeated = [&](std::string_view name) {
    const fs::path file = fs::path(name.substr(0, name.find('>'))).filename();
    return !name.starts_with('<') || whole.any([&](const Inclusion& x) {
      const fs::path other = fs::path(x.path).filename();
      return file == other || file == "<" + other.string();
    });
  };
  const std::string_view text = withoutByteOrderMark(*inclusion.text);
  resume();
  for (const std::string_view line : linesOf(text)) {
    ++number;
    const auto name = afterDirective(line, "include");
    const auto part = std::ranges::find(inclusion.parts, number, &Inclusion::line);
    const bool isEntered = name && part != inclusion.parts.end();
    if (isEntered && part->text) {
      write(*part, whole);
      resume();
    } else {
      const bool isIdle = name ? !isEntered && isRepeated(*name)
                               : afterDirective(line, "pragma").value_or("").starts_with("once");
      add(isIdle ? "" : line);
    }
  }
}

bool WholeSource::isFaithful() const {
  return withoutLayout(withOriginalPaths(preprocessedText(command_, job_, file_), job_, file_)) ==
         withoutLayout(expected_);
}

std::string WholeSource::withOriginalPlaces(const std::string& messages) const {
  const auto originOf = [this](const std::string& digits) {
    return origins_[std::clamp(std::atoi(digits.c_str()), 1, count(origins_)) - 1];
  };
  const std::regex mention("\\bline ([0-9]+)");
  const std::string head = file_.string() + ":";
  std::string result;
  for (const std::string_view own : linesOf(messages)) {
    std::string line(own);
    if (line.starts_with(head)) {
      const std::size_t end = line.find_first_not_of("0123456789", head.size());
      const Location origin = originOf(line.substr(head.size()));
      result +=
          end == head.size() ? job_.path() + ":" : origin.file + ":" + std::to_string(origin.line);
      line.erase(0, end);
    }
    for (std::smatch match; std::regex_search(line, match, mention); line = match.suffix())
      result += match.prefix().str() + "line " + std::to_string(originOf(match[1]).line);
    result += line;
  }
  return result;
}

} // namespace polyloom::driver
