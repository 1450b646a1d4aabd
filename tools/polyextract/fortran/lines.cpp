#include "fortran/lines.hpp"

#include "common/files.hpp"
#include "support/text.hpp"

#include <filesystem>
#include <functional>

namespace polyloom::fortran {
namespace {

constexpr int labelColumns = 5;
constexpr int firstCodeColumn = 6;
/// Of `omp` and `acc`.
constexpr std::size_t sentinelLength = 3;
constexpr int deepestInclusion = 16;
constexpr std::size_t mostIncludedBytes = std::size_t{64} << 20;
constexpr std::string_view blanks = " \t\f";

std::string squeezed(std::string_view text) {
  std::string result = lowerCase(text);
  std::erase_if(result, [](char c) { return contains(blanks, c); });
  return result;
}

/// The file that `text` names, if it is an INCLUDE line.
std::optional<std::string> includedName(std::string_view text) {
  const std::size_t open = text.find_first_of("'\"");
  if (open == std::string::npos || squeezed(text.substr(0, open)) != "include") return std::nullopt;
  const std::size_t close = text.find(text[open], open + 1);
  if (close == std::string::npos) return std::nullopt;
  return std::string(text.substr(open + 1, close - open - 1));
}

class LineReader {
public:
  LineReader(const std::string& path, const Options& options, File& file)
      : path_(path), options_(options), form_(formOf(path, options)), file_(file) {}

  void read(const std::vector<Row>& rows, int depth) {
    for (Row row : rows) {
      wake(row.text);
      const std::size_t first = row.text.find_first_not_of(blanks);
      if (row.isDirective) {
        addAside({.kind = Line::Kind::Preprocessor, .begin = row.begin, .end = row.end});
      } else if (first == std::string::npos) {
        continue;
      } else if (isComment(row.text, first)) {
        readComment(row, first);
      } else if (const std::optional<std::string> name = includedName(row.text)) {
        include(*name, row, depth);
      } else {
        form_.isFixed ? readFixed(row) : readFree(row, static_cast<int>(first));
      }
    }
    finish();
  }

private:
  /// Blanks the mark of a line that only some builds compile, if this build does.
  void wake(std::string& text) const {
    const std::size_t at = form_.isFixed ? 0 : text.find_first_not_of(blanks);
    if (at == std::string::npos || text.empty()) return;
    if (form_.isFixed && (text[0] == 'd' || text[0] == 'D') && options_.readsDebugLines)
      text[0] = *options_.readsDebugLines ? ' ' : '!';
    const std::string_view marks = form_.isFixed ? "cC*!" : "!";
    if (options_.readsOpenMpLines && contains(marks, text[at]) &&
        isOpenMpLine(std::string_view(text).substr(at + 1)))
      text.replace(at, 2, *options_.readsOpenMpLines ? "  " : "! ");
  }

  /// `rest` follows the character that starts a comment.
  [[nodiscard]] bool isOpenMpLine(std::string_view rest) const {
    if (rest.size() < 2 || rest[0] != '$') return false;
    if (!form_.isFixed) return contains(std::string_view(" \t&"), rest[1]);
    const std::string_view label =
        rest.substr(1, std::min<std::size_t>(labelColumns - 2, rest.find('\t') - 1));
    return std::ranges::all_of(label, [](char c) { return c == ' ' || isDigit(c); });
  }

  /// Joins a directive with its continuation lines. One that the compiler ignores is a comment.
  void addDirective(Line line, char columnSix) {
    if (line.text.starts_with("omp") ? options_.readsOpenMpLines == false
                                     : !options_.mayReadOpenAcc)
      return;
    const bool isMarked = form_.isFixed && !contains(std::string_view(" 0\t"), columnSix);
    const bool continues =
        std::exchange(directiveGoesOn_, !form_.isFixed && line.text.ends_with('&')) || isMarked;
    std::vector<Line>& lines = isOpen_ ? asides_ : file_.lines;
    if (isMarked) line.text.erase(sentinelLength, 1);
    std::erase(line.text, '&');
    if (!continues || lines.empty() || lines.back().kind != Line::Kind::Directive)
      return addAside(std::move(line));
    lines.back().text += line.text.substr(sentinelLength);
    lines.back().end = line.end;
  }

  [[nodiscard]] bool isComment(const std::string& text, std::size_t first) const {
    if (!form_.isFixed) return text[first] == '!';
    const bool isMark = first == labelColumns && text.find('\t') > first;
    return contains(std::string_view("cC*dD"), text[0]) || (text[first] == '!' && !isMark) ||
           std::cmp_greater_equal(first, form_.lineLength);
  }

  void readComment(const Row& row, std::size_t first) {
    std::string_view rest = std::string_view(row.text).substr(first + 1);
    if (form_.isFixed)
      rest = rest.substr(0, form_.lineLength - std::min<int>(first + 1, form_.lineLength));
    const std::string words = squeezed(rest.substr(0, rest.find('!')));
    Line line{
        .offsets = {row.offsetOf(static_cast<int>(first))}, .begin = row.begin, .end = row.end};
    if (words == "$pragmascop" || words == "$pragmaendscop") {
      file_.markers.push_back({words == "$pragmascop", line.offsets[0], row.end});
      hintBegin_.reset();
    } else if (rest.starts_with('$') && (words.starts_with("$omp") || words.starts_with("$acc"))) {
      line.kind = Line::Kind::Directive;
      line.text = words.substr(1);
      const char columnSix = count(row.text) > labelColumns ? row.text[labelColumns] : ' ';
      if (form_.isFixed && columnSix == '0') line.text.erase(sentinelLength, 1);
      addDirective(std::move(line), columnSix);
    } else if (first == 0 && (row.text[0] == 'd' || row.text[0] == 'D')) {
      line.kind = Line::Kind::Conditional;
      line.text = line.spelt = words;
      addAside(std::move(line));
    } else if (rest.size() > 1 && rest[0] == '$' && words.size() > 1 &&
               (contains(std::string_view(" \t&"), rest[1]) ||
                (form_.isFixed && isDigit(rest[1])))) {
      line.kind = Line::Kind::Conditional;
      line.text = line.spelt = words.substr(1);
      addAside(std::move(line));
    } else if (words.starts_with("dir$") || words.starts_with("gcc$") ||
               words.starts_with("dec$")) {
      // A hint to the compiler must stay right before its loop.
      if (!hintBegin_) hintBegin_ = row.begin;
    }
  }

  /// A line that may stand between a statement and its continuation.
  void addAside(Line line) { (isOpen_ ? asides_ : file_.lines).push_back(std::move(line)); }

  void include(const std::string& name, const Row& row, int depth) {
    finish();
    std::vector<std::string> folders = {std::filesystem::path(path_).parent_path()};
    append(folders, options_.includeFolders);
    for (const std::string& folder : folders) {
      const std::string path =
          std::filesystem::absolute(std::filesystem::path(folder) / ".") / name;
      std::error_code ignored;
      if (!std::filesystem::is_regular_file(path, ignored)) continue;
      const std::string contents = readFile(path).contents;
      includedBytes_ += contents.size();
      if (depth == deepestInclusion || includedBytes_ > mostIncludedBytes)
        throw Error({path_}, "INCLUDE lines may nest 16 deep and bring in 64 MiB: " + shown(name));
      addOnce(file_.included, path);
      std::vector<Row> rows = rowsOf(contents);
      for (Row& part : rows) std::tie(part.begin, part.end) = std::pair(row.begin, row.end);
      const std::size_t markers = file_.markers.size();
      read(rows, depth + 1);
      file_.markers.resize(markers);
      return;
    }
    file_.lines.push_back(
        {.kind = Line::Kind::MissingFile, .text = name, .begin = row.begin, .end = row.end});
  }

  /// A tab among the first six columns leads to the seventh, or to a digit that continues.
  void readFixed(const Row& row) {
    const std::string& text = row.text;
    const int tab = static_cast<int>(std::min(text.find('\t'), text.size()));
    const bool isTabbed = tab < firstCodeColumn && tab < count(text);
    const int markAt = isTabbed ? tab + 1 : labelColumns;
    const char mark = markAt < count(text) ? text[markAt] : ' ';
    const bool continues = mark != '0' && (isTabbed ? isDigit(mark) : mark != ' ');
    const int start = isTabbed && !continues ? markAt : markAt + 1;
    if (!continues || !isOpen_) open(row);
    const std::string field = text.substr(0, isTabbed ? tab : labelColumns);
    const std::string label = squeezed(field.substr(0, field.find('!')));
    if (!std::ranges::all_of(label, isDigit) || (continues && !label.empty()))
      line_.fault = "columns 1 to 5 may hold only a statement's label";
    else if (!label.empty())
      line_.label = std::stoi(label);
    scan(row, start, std::min(count(text), start + form_.lineLength - firstCodeColumn));
  }

  void readFree(const Row& row, int first) {
    if (!isOpen_) open(row);
    const bool resumes = row.text[first] == '&' && (!line_.text.empty() || line_.label > 0);
    isAfterBlank_ = isAfterBlank_ || !resumes;
    if (!scan(row, resumes ? first + 1 : first, count(row.text))) finish();
  }

  /// Whether the row ends in an ampersand that continues it.
  bool scan(const Row& row, int from, int to) {
    line_.end = row.end;
    auto use = std::ranges::lower_bound(row.macros, from, {}, &MacroUse::at);
    for (int at = from; at <= to; ++at) {
      for (; use != row.macros.end() && use->at == at; ++use)
        if (quote_ == 0) line_.macros.push_back({use->call, use->expansion, count(line_.text)});
      if (at == to) break;
      const char c = row.text[at];
      if (c == '&' && !form_.isFixed) {
        const std::size_t next = row.text.find_first_not_of(blanks, at + 1);
        if (next == std::string::npos || (quote_ == 0 && row.text[next] == '!')) return true;
      }
      if (quote_ != 0) {
        if (c == quote_) quote_ = 0;
      } else if (c == '!') {
        break;
      } else if (c == ';') {
        open(row);
      } else if (contains(blanks, c)) {
        isAfterBlank_ = !form_.isFixed;
      } else if (c == '\'' || c == '"') {
        quote_ = c;
        add('\'', row.offsetOf(at));
        add('\'', row.offsetOf(at));
      } else if (isDigit(c) && line_.text.empty() && !form_.isFixed && line_.label < 100'000) {
        line_.label = 10 * line_.label + (c - '0');
      } else {
        add(c, row.offsetOf(at));
      }
    }
    return false;
  }

  void add(char c, int offset) {
    line_.spelt += c;
    line_.text += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    line_.offsets.push_back(offset);
    line_.followsBlank.push_back(std::exchange(isAfterBlank_, false));
  }

  void open(const Row& row) {
    finish();
    isOpen_ = true;
    line_ = {.begin = std::exchange(hintBegin_, {}).value_or(row.begin), .end = row.end};
  }

  void finish() {
    if (quote_ != 0) line_.fault = "a character constant does not end";
    if (isOpen_ && (!line_.text.empty() || line_.label > 0 || !line_.macros.empty()))
      file_.lines.push_back(std::move(line_));
    append(file_.lines, std::exchange(asides_, {}));
    line_ = {};
    isOpen_ = false;
    quote_ = 0;
  }

  const std::string& path_;
  const Options& options_;
  const SourceForm form_;
  File& file_;
  Line line_;
  std::vector<Line> asides_;
  bool isOpen_ = false;
  bool isAfterBlank_ = false;
  bool directiveGoesOn_ = false;
  char quote_ = 0;
  std::optional<int> hintBegin_;
  std::size_t includedBytes_ = 0;
};

/// The THREADPRIVATE directives of `contents`, whatever conditionals stand around them.
std::vector<Line> threadPrivatesIn(const std::string& contents, const std::string& path,
                                   const Options& options) {
  std::vector<Row> rows = rowsOf(contents);
  std::erase_if(
      rows, [](const Row& row) { return lowerCase(row.text).find("$omp") == std::string::npos; });
  File file;
  LineReader(path, options, file).read(rows, 0);
  std::erase_if(file.lines, std::not_fn(&Line::isThreadPrivate));
  return std::move(file.lines);
}

} // namespace

bool Line::mayMention(const std::string& name) const {
  const auto firstWord = std::ranges::find_if_not(text, isNameCharacter) - text.begin();
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    if (isNameCharacter(text[at + name.size()])) continue;
    std::size_t start = at;
    while (start > 0 && isNameCharacter(text[start - 1])) --start;
    // A keyword stands first, or after the condition of an IF.
    if (start == at || std::cmp_less(at, firstWord) || text[start - 1] == ')' ||
        kind != Kind::Statement)
      return true;
  }
  return false;
}

File readLines(const std::string& path, const std::string& contents, const Options& options) {
  File file{contents};
  std::vector<Row> rows = rowsOf(contents);
  if (const SourceForm form = formOf(path, options); form.isPreprocessed) {
    Preprocessed result = preprocess(path, rows, options, form.isFixed);
    rows = std::move(result.rows);
    file.macros = std::move(result.macros);
    file.skippedMacros = std::move(result.skippedMacros);
    file.included = std::move(result.headers);
    if (options.preprocessor.empty()) {
      file.threadPrivates = threadPrivatesIn(contents, path, options);
      for (const std::string& header : file.included)
        append(file.threadPrivates, threadPrivatesIn(readFile(header).contents, path, options));
    }
  }
  LineReader(path, options, file).read(rows, 0);
  for (int k = 1; k < count(file.lines); ++k)
    if (file.lines[k].begin < file.lines[k - 1].end)
      file.lines[k].sharesFirstLine = file.lines[k - 1].sharesLastLine = true;
  return file;
}

} // namespace polyloom::fortran
