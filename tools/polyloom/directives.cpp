#include "directives.hpp"

#include "paths.hpp"

#include "emit/page.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::driver {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// Takes `word`, in any case, and the blanks before it from the start of `text`.
bool takes(std::string_view& text, std::string_view word) {
  const std::size_t start = std::min(text.find_first_not_of(" \t\f\v"), text.size());
  if (lowerCase(text.substr(start, word.size())) != word) return false;
  text.remove_prefix(start + word.size());
  return true;
}

/// The names and clauses of a directive: `parallel`, `for`, `private(a, b)`.
Words itemsOf(std::string_view directive) {
  Words items;
  int depth = 0;
  bool isParted = true;
  for (const char letter : directive) {
    if (depth == 0 && letter != '(' && !isNameCharacter(letter)) {
      isParted = true;
      continue;
    }
    if (items.empty() || (isParted && letter != '(')) items.emplace_back();
    isParted = false;
    items.back() += letter;
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
  }
  return items;
}

std::string nameOfItem(const std::string& item) {
  return lowerCase(item.substr(0, item.find('(')));
}

/// What -fopenmp-simd makes of a directive: `parallel for simd schedule(static) safelen(4)` is
/// `simd safelen(4)`. Empty if it ignores the directive. `scan` and `end ordered` belong to the
/// directive before them.
Words simdPart(const Words& items, bool isPreviousAwake) {
  Words names(std::max(count(items), 2));
  std::ranges::transform(items, names.begin(), nameOfItem);
  const auto simd = std::ranges::find(names, "simd");
  if (names[0] == "scan" || (names[0] == "end" && names[1] == "ordered"))
    return isPreviousAwake ? items : Words();
  if (names[0] == "declare") return names[1] == "simd" || names[1] == "reduction" ? items : Words();
  if (simd == names.end()) return {};
  if (names[0] == "simd") return items;
  if (names[0] == "ordered") return {"ordered", "simd"};
  if (names[0] == "end") return {"end", "simd"};
  Words kept = {"simd"};
  for (int at = simd - names.begin(); at < count(items); ++at)
    if (contains(Words{"safelen", "simdlen", "linear", "aligned", "private", "lastprivate",
                       "reduction", "collapse", "nontemporal", "order"},
                 names[at]))
      kept.push_back(items[at]);
  return kept;
}

/// Follows preprocessed C or C++ from line to line, through its strings and attributes.
class Lexer {
public:
  /// Whether the next line goes on with a raw string.
  [[nodiscard]] bool isInString() const { return !rawEnd_.empty(); }

  /// Where the namespaces of directives such as `[[omp::directive(...)]]` stand in the next line.
  std::vector<std::size_t> read(std::string_view line) {
    std::vector<std::size_t> found;
    for (std::size_t at = 0; at < line.size();) {
      const std::string_view rest = line.substr(at);
      if (isInString()) {
        const std::size_t end = rest.find(rawEnd_);
        at = end == nowhere ? line.size() : at + end + std::exchange(rawEnd_, "").size();
      } else if (isNameCharacter(rest[0])) {
        const std::size_t length = lengthOfWord(rest);
        if (brackets_ > 0 && isListed(" omp __omp__ ", rest.substr(0, length))) found.push_back(at);
        at += length;
      } else if (rest[0] == '"' || rest[0] == '\'') {
        for (++at; at < line.size() && line[at] != rest[0];) at += line[at] == '\\' ? 2 : 1;
        ++at;
      } else {
        if (rest[0] == '[' && (brackets_ > 0 || trimmed(rest.substr(1)).starts_with('[')))
          ++brackets_;
        if (rest[0] == ']' && brackets_ > 0) --brackets_;
        ++at;
      }
    }
    return found;
  }

private:
  /// Of a name, a number such as `1'000`, or the start of a raw string.
  std::size_t lengthOfWord(std::string_view text) {
    const auto isPart = [&text](char c) {
      return isNameCharacter(c) || (c == '\'' && isDigit(text[0]));
    };
    const std::size_t length = std::ranges::find_if_not(text, isPart) - text.begin();
    const std::size_t open = text.find('(');
    if (!text.substr(length).starts_with('"') || open == nowhere ||
        !isListed(" R LR uR UR u8R ", text.substr(0, length)))
      return length;
    rawEnd_ = join({")", std::string(text.substr(length + 1, open - length - 1)), "\""}, "");
    return open + 1;
  }

  std::string rawEnd_;
  /// How many brackets of an attribute are open.
  int brackets_ = 0;
};

class Sieve {
public:
  Sieve(const Dialect& dialect, const Awake& ours, const Awake& theirs)
      : dialect_(dialect), ours_(ours), theirs_(theirs) {}

  Sifted operator()(const std::string& text, const std::string& path) {
    sift(text, path);
    return std::move(result_);
  }

private:
  using Lines = std::vector<std::string_view>;

  /// What the compiler takes a line for. The file is a string literal.
  struct Place {
    std::string file;
    int line = 1;

    [[nodiscard]] bool isOurs() const { return file == generatedFile; }
    [[nodiscard]] std::string marker() const {
      return "# " + std::to_string(line) + " " + file + "\n";
    }
  };

  void sift(std::string_view text, const std::string& path) {
    text = withoutByteOrderMark(text);
    open_.push_back(path);
    const Lines lines = linesOf(text);
    Place place{std::string(trimmed(lineMarker(1, path).substr(4)))};
    Place lastOfUser = place;
    for (int at = 0; at < count(lines);) {
      const std::string_view line = lines[at];
      if (!dialect_.isFortran && (lexer_.isInString() || !trimmed(line).starts_with('#'))) {
        siftAttributes(line);
        ++at;
        ++place.line;
        continue;
      }
      if (directiveIn(line)) {
        at += siftDirective(lines, at, place);
        continue;
      }
      if (!place.isOurs()) lastOfUser = place;
      ++at;
      ++place.line;
      if (const std::size_t dollar = dollarOfCondition(line, place); dollar != nowhere) {
        result_.text += std::string(line).replace(dollar, 1, " ");
        ++changes_;
      } else if (follows(line, place) || !dialect_.isFortran || !inlines(line, place)) {
        result_.text += line;
      }
    }
    if (!result_.text.ends_with('\n')) result_.text += '\n';
    // At run time, gfortran's messages give every line the file of the last marker.
    if (place.isOurs()) result_.text += lastOfUser.marker();
    open_.pop_back();
  }

  /// Compilers ignore an attribute whose namespace they do not know.
  void siftAttributes(std::string_view line) {
    std::string text(line);
    for (const std::size_t at : lexer_.read(line)) {
      result_.hasDirectivesOfUser = true;
      if (theirs_.simd && !theirs_.all)
        result_.remainder = "the file has OpenMP directives in the form of attributes";
      else if (!theirs_.all)
        text.replace(text.find("omp", at), 3, "off");
    }
    result_.text += text;
  }

  /// If the line is a line marker, moves `place` as it says.
  static bool follows(std::string_view line, Place& place) {
    if (!takes(line, "#")) return false;
    takes(line, "line");
    line = trimmed(line);
    if (line.empty() || !isDigit(line[0])) return false;
    place.line = std::atoi(std::string(line).c_str());
    if (const std::size_t quote = line.find('"'); quote != nowhere)
      place.file = line.substr(quote, line.rfind('"') + 1 - quote);
    return true;
  }

  /// What follows `!$`, or in fixed form also `c$` or `*$`, on a comment line of Fortran.
  [[nodiscard]] std::optional<std::string_view> afterSentinel(std::string_view line) const {
    if (!dialect_.isFortran || (dialect_.isFixedForm && line.starts_with("     !")))
      return std::nullopt;
    if (dialect_.isFixedForm && line.size() > 1 && contains(std::string_view("cC*"), line[0]) &&
        line[1] == '$')
      return line.substr(2);
    return takes(line, "!$") ? std::optional(line) : std::nullopt;
  }

  /// What follows `#pragma omp` or `!$omp`.
  [[nodiscard]] std::optional<std::string_view> directiveIn(std::string_view line) const {
    if (const auto rest = afterSentinel(line); rest && lowerCase(rest->substr(0, 3)) == "omp")
      return rest->substr(3);
    const bool isPragma = !dialect_.isFortran && takes(line, "#") && takes(line, "pragma") &&
                          takes(line, "omp") && (line.empty() || !isNameCharacter(line[0]));
    return isPragma ? std::optional(line) : std::nullopt;
  }

  /// The place of the `$` that would wake this line, which is no directive, against the user's
  /// will.
  [[nodiscard]] std::size_t dollarOfCondition(std::string_view line, const Place& place) const {
    if ((place.isOurs() ? ours_ : theirs_).conditionalLines) return nowhere;
    const std::optional<std::string_view> rest = afterSentinel(line);
    // A letter starts another sentinel, such as `!$acc`.
    if (rest && (rest->empty() || isDigit(rest->front()) || !isNameCharacter(rest->front())))
      return line.find('$');
    // Flang also takes a directive from a macro.
    const std::size_t sentinel = lowerCase(dialect_.hasMacros ? line : "").find("!$omp");
    return sentinel != nowhere && takes(line, "#") && !place.isOurs() ? sentinel + 1 : nowhere;
  }

  /// Sifts the directive that starts at `lines[first]`, and returns the number of its lines.
  int siftDirective(const Lines& lines, int first, Place& place) {
    const auto [text, length] = wholeDirective(lines, first);
    const Words items = itemsOf(text);
    const Awake& awake = place.isOurs() ? ours_ : theirs_;
    const Words kept = awake.all ? items : awake.simd ? simdPart(items, isPreviousAwake_) : Words();
    isPreviousAwake_ = !kept.empty();
    if (!place.isOurs())
      result_.hasDirectivesOfUser = true;
    else if (!items.empty() && nameOfItem(items[0]) == "parallel")
      result_.hasThreadsOfOurs = true;
    place.line += length;
    if (awake.all || (kept == items && !kept.empty())) {
      for (int at = first; at < first + length; ++at) result_.text += lines[at];
    } else {
      ++changes_;
      result_.text += kept.empty() ? std::string(length, '\n') : spelt(kept) + place.marker();
    }
    return length;
  }

  /// The text of a directive with its continuations, and the number of its lines.
  [[nodiscard]] std::pair<std::string, int> wholeDirective(const Lines& lines, int first) const {
    if (!dialect_.isFortran) return {std::string(*directiveIn(lines[first])), 1};
    std::string text;
    int end = first;
    bool goesOn = true;
    for (int at = first; at < count(lines) && goesOn; ++at) {
      std::optional<std::string_view> part = directiveIn(lines[at]);
      const std::string_view line = trimmed(lines[at]);
      if (!part && (line.empty() || (line[0] == '!' && !afterSentinel(line)))) continue;
      if (!part) break;
      if (dialect_.isFixedForm && at > first &&
          (part->empty() || contains(std::string_view(" 0\t\r\n"), part->front())))
        break;
      if (dialect_.isFixedForm)
        part->remove_prefix(std::min<std::size_t>(1, part->size()));
      else
        takes(*part, "&");
      *part = part->substr(0, part->substr(0, part->find('!')).find_last_not_of(" \t\r\n") + 1);
      goesOn = dialect_.isFixedForm || part->ends_with('&');
      text += part->substr(0, part->size() - static_cast<int>(part->ends_with('&')));
      end = at + 1;
    }
    return {text, end - first};
  }

  [[nodiscard]] std::string spelt(const Words& items) const {
    const std::string text = join(items, " ");
    if (!dialect_.isFortran) return "#pragma omp " + text + "\n";
    constexpr std::size_t room = 60;
    std::string lines = "!$omp " + text.substr(0, room);
    for (std::size_t at = room; at < text.size(); at += room)
      lines += (dialect_.isFixedForm ? "\n!$omp&" : "&\n!$omp&") + text.substr(at, room);
    return lines + "\n";
  }

  /// The file that a line of Fortran includes, if it does and the file is found.
  std::optional<std::string> includedFile(std::string_view line) {
    const bool isMacro = takes(line, "#");
    if ((isMacro && !dialect_.hasMacros) || !takes(line, "include")) return std::nullopt;
    line = trimmed(line);
    if (line.empty() || !contains(std::string_view("'\"<"), line[0])) {
      if (isMacro)
        result_.remainder = "a macro names an included file that may hold OpenMP directives";
      return std::nullopt;
    }
    const std::string name(line.substr(1, line.find(line[0] == '<' ? '>' : line[0], 1) - 1));
    Words folders = dialect_.includeFolders;
    if (dialect_.hasMacros) folders.insert(folders.begin(), folderOf(open_.back()));
    for (const std::string& folder : folders)
      if (const fs::path file = fs::path(folder) / name; isFile(file)) return file.string();
    return std::nullopt;
  }

  /// Writes an included file in place of the line, if a directive in it had to go.
  bool inlines(std::string_view line, const Place& next) {
    const std::optional<std::string> file = includedFile(line);
    if (!file || std::ranges::any_of(
                     open_, [&](const std::string& open) { return wouldOverwrite(*file, open); }))
      return false;
    const std::size_t start = result_.text.size();
    const int changesBefore = changes_;
    result_.text += lineMarker(1, *file);
    sift(readFile(*file).contents, *file);
    result_.text += next.marker();
    if (changes_ > changesBefore || count(open_) > 1) return true;
    result_.text.resize(start);
    return false;
  }

  const Dialect& dialect_;
  const Awake& ours_;
  const Awake& theirs_;
  Sifted result_;
  Lexer lexer_;
  /// The files that are being read, the outermost first.
  Words open_;
  int changes_ = 0;
  bool isPreviousAwake_ = false;
};

} // namespace

Sifted siftDirectives(const std::string& text, const std::string& path, const Dialect& dialect,
                      const Awake& ours, const Awake& theirs) {
  return Sieve(dialect, ours, theirs)(text, path);
}

std::string lineMarker(int line, const std::string& path) {
  return "# " + std::to_string(line) + " \"" + withBackslashes(path) + "\"\n";
}

} // namespace polyloom::driver
