#include "emit/generate.hpp"

#include "emit/replacement.hpp"
#include "scan/scan.hpp"

namespace polyloom {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

std::string stringLiteral(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && c != '"' && c != '\\' && c != '?') {
      literal += c;
      continue;
    }
    literal += '\\';
    for (const int place : {64, 8, 1}) literal += static_cast<char>('0' + byte / place % 8);
  }
  return literal + "\"";
}

/// The user's file, as far as new text has to fit into it.
class Page {
public:
  explicit Page(const Program& program) : source_(program.source), file_(stringLiteral(program.path)) {}

  /// Tells the compiler that the next line is the one that holds byte `offset`, which never falls.
  std::string lineDirective(std::size_t offset) {
    for (; position_ < offset; ++position_) {
      const char c = source_[position_];
      if (c == '\n' || (c == '\r' && source_[position_ + 1] != '\n')) ++line_;
    }
    return "#line " + std::to_string(line_) + " " + file_ + "\n";
  }

  /// The blanks that start the line which holds byte `offset`.
  [[nodiscard]] std::string indentAt(std::size_t offset) const {
    const std::size_t start = offset == 0 ? 0 : source_.find_last_of("\r\n", offset - 1) + 1;
    return source_.substr(start, std::min(source_.find_first_not_of(" \t", start), offset) - start);
  }

  /// `text` with the line ends of the file.
  [[nodiscard]] std::string fitted(const std::string& text) const {
    const std::size_t end = source_.find('\n');
    if (end == std::string::npos || end == 0 || source_[end - 1] != '\r') return text;
    std::string result;
    for (const char c : text) {
      if (c == '\n' && !result.ends_with('\r')) result += '\r';
      result += c;
    }
    return result;
  }

private:
  const std::string& source_;
  std::string file_;
  std::size_t position_ = 0;
  int line_ = 1;
};

} // namespace

Generated generate(const Program& program, const std::vector<Dependences>& dependences,
                   const std::vector<Plan>& plans, bool assumeLegal) {
  const std::string& source = program.source;
  const std::size_t start = source.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  Runtime runtime(source);
  Page page(program);
  const std::string top = page.lineDirective(0);
  Generated result;
  std::string text;
  std::size_t done = start;
  for (int r = 0; r < count(program.regions); ++r) {
    const Region& region = program.regions[r];
    if (plans[r].keepsOriginal) continue;
    const auto keep = [&](const std::string& why) {
      result.warnings.push_back(diagnostic(region.location, "warning", "left as it was: " + why));
    };
    const std::size_t begin = std::max<std::size_t>(region.begin, done);
    const std::string indent = page.indentAt(begin);
    try {
      const Kernel kernel = scan(region, dependences[r], plans[r], assumeLegal);
      const std::string original =
          page.lineDirective(begin) + indent + source.substr(begin, region.end - begin) + "\n";
      std::string block = replacement(region, plans[r], kernel, original, indent, runtime);
      block += page.lineDirective(region.end);
      text += source.substr(done, begin - done) + page.fitted(block);
      done = region.end;
    } catch (const Unscannable& cause) {
      keep(cause.what());
    } catch (const OutOfBudget&) {
      keep("its loops are too intricate to write");
    }
  }
  result.source = done == start ? source
                                : source.substr(0, start) + page.fitted(runtime.definitions() + top) +
                                      text + source.substr(done);
  return result;
}

} // namespace polyloom
