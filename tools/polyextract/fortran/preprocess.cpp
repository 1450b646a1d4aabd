#include "fortran/preprocess.hpp"

#include "common/files.hpp"
#include "support/text.hpp"

#include <filesystem>
#include <set>
#include <sstream>

namespace polyloom::fortran {
namespace {

/// The use of a macro goes through the preprocessor as `<opens> NUMBER <parts> CALL <closes>`.
constexpr char useOpens = '\1';
constexpr char useParts = '\2';
constexpr char useCloses = '\3';
constexpr std::size_t largestExpansion = std::size_t{64} << 20;
/// What the preprocessor reads. Unlike `-`, it does not put the working folder on the search path.
constexpr std::string_view inputName = "/dev/stdin";

/// The first line of `messages` that reports an error, as an Error of ours.
[[noreturn]] void failAs(const std::string& messages, const std::string& path) {
  Location where{path};
  for (const std::string_view line : linesOf(messages)) {
    const std::size_t colon = line.find(':');
    if (line.starts_with(inputName) && colon != std::string::npos)
      std::istringstream(std::string(line.substr(colon + 1))) >> where.line;
    // A file that cannot be included is reported at the line after its directive.
    if (line.starts_with("Fatal Error") && where.line > 1) --where.line;
    if (const std::size_t word = line.find("rror: "); word != std::string::npos)
      throw Error(where, onOneLine(trimmed(line.substr(word + 6))));
  }
  throw Error(where, "the preprocessor failed");
}

/// What the first of `commands` that exists prints for `input`.
std::string filtered(const std::vector<Words>& commands, const std::string& input,
                     const std::string& path) {
  constexpr int notFound = 127;
  constexpr double seconds = 10;
  for (const Words& words : commands) {
    const ProcessResult result = runProcess({.words = words, .input = input, .timeLimit = seconds});
    if (result.status == notFound) continue;
    if (result.output.size() > largestExpansion)
      throw Error({path}, "it may expand to at most 64 MiB");
    if (!result.succeeded()) failAs(result.errors, path);
    return result.output;
  }
  throw Error({path}, "neither gfortran nor cpp is there to preprocess it");
}

/// The word after `#`, and the rest.
std::pair<std::string_view, std::string_view> directiveParts(std::string_view line) {
  if (!line.starts_with('#')) return {};
  line = trimmed(line.substr(1));
  const std::size_t length = std::ranges::find_if_not(line, isNameCharacter) - line.begin();
  return {line.substr(0, length), trimmed(line.substr(length))};
}

class Preprocessor {
public:
  Preprocessor(const std::string& path, const std::vector<Row>& rows, const Options& options,
               bool isFixed)
      : path_(path), rows_(rows) {
    const std::string folder = std::filesystem::path(path).parent_path();
    commands_ = {
        {"gfortran", "-cpp", "-x", "f95-cpp-input", isFixed ? "-ffixed-form" : "-ffree-form"},
        {"cpp", "-traditional-cpp", "-undef", "-x", "c"}};
    if (!options.preprocessor.empty()) commands_ = {options.preprocessor};
    const std::string own = folder.empty() ? "." : folder;
    for (std::vector<std::string>& words : commands_) {
      append(words, {"-E", "-dD", "-w", "-iquote", own, "-I", own});
      append(words, options.flags);
      words.emplace_back(inputName);
    }
  }

  Preprocessed run() {
    read(expand());
    findVariable();
    // Now that the macros are known, their uses can be marked.
    const std::string marked = expand();
    result_.rows.clear();
    read(marked);
    for (const Row& row : rows_)
      if (row.isDirective) result_.rows.push_back(row);
    std::ranges::stable_sort(result_.rows, {}, &Row::begin);
    return std::move(result_);
  }

private:
  std::string expand() {
    std::string input;
    for (const Row& row : rows_) {
      // Without the user's line directives, the numbers in the output are those of the file.
      const std::string_view word = directiveParts(row.text).first;
      if (word != "line" && (word.empty() || !isDigit(word[0])))
        input += row.isDirective ? row.text : marked(row.text);
      input += '\n';
    }
    if (calls_.empty() && !plain_.empty()) return plain_;
    return plain_ = filtered(commands_, input, path_);
  }

  std::string marked(const std::string& text) {
    std::string result;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
      while (end < text.size() && isNameCharacter(text[end])) ++end;
      const auto macro = result_.macros.find(text.substr(at, end - at));
      end = std::max(end, at + 1);
      if (macro == result_.macros.end()) {
        result.append(text, at, end - at);
        continue;
      }
      const std::size_t list = text.find_first_not_of(" \t", end);
      const bool isCalled = list != std::string::npos && text[list] == '(' && isFunction(*macro);
      int depth = 0;
      for (std::size_t k = list; isCalled && k < text.size() && (k == list || depth > 0); end = ++k)
        depth += static_cast<int>(text[k] == '(') - static_cast<int>(text[k] == ')');
      const std::string call = text.substr(at, end - at);
      result += useOpens + std::to_string(calls_.size()) + useParts;
      result += depth == 0 ? call + useCloses : useCloses + call;
      calls_.push_back(depth == 0 ? call : "");
    }
    return result;
  }

  /// Whether it takes arguments, or ends in the name of a macro that may.
  [[nodiscard]] bool isFunction(const Macros::value_type& macro) const {
    const std::vector<std::string> names = namesIn(macro.second.body);
    return macro.second.takesArguments ||
           (!names.empty() && macro.second.body.ends_with(names.back()) &&
            result_.macros.contains(names.back()));
  }

  void read(const std::string& output) {
    bool isMain = true;
    int next = 0;
    int depth = 0;
    for (const Row& row : rowsOf(output)) {
      const auto [word, rest] = directiveParts(row.text);
      if (!word.empty() && isDigit(word[0])) {
        const std::string_view flags = rest.substr(rest.rfind('"') + 1);
        if (flags.starts_with(" 1")) noteHeader(rest);
        depth +=
            static_cast<int>(flags.starts_with(" 1")) - static_cast<int>(flags.starts_with(" 2"));
        isMain = depth == 0;
        if (isMain) std::istringstream(std::string(word)) >> next;
        continue;
      }
      if (word == "define") define(rest);
      if (!row.text.starts_with('#') && next >= 1 && next <= count(rows_))
        result_.rows.push_back(unmarked(row.text, rows_[next - 1]));
      next += static_cast<int>(isMain);
    }
  }

  void noteHeader(std::string_view rest) {
    const std::string name(rest.substr(1, rest.rfind('"') - 1));
    if (name != inputName) addOnce(result_.headers, name);
  }

  void define(std::string_view text) {
    const std::size_t length = std::ranges::find_if_not(text, isNameCharacter) - text.begin();
    const Macro macro{text.substr(length).starts_with('('),
                      std::string(trimmed(text.substr(length)))};
    Macro& known =
        result_.macros.try_emplace(std::string(text.substr(0, length)), macro).first->second;
    if (known.body != macro.body) known = {known.takesArguments || macro.takesArguments, "", true};
  }

  [[nodiscard]] Row unmarked(const std::string& text, const Row& origin) const {
    Row row{"", origin.begin, origin.end};
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::size_t parts = text[at] == useOpens ? text.find(useParts, at) : std::string::npos;
      const std::size_t end = text.find(useCloses, parts);
      const auto number = end == std::string::npos
                              ? std::nullopt
                              : Int::parse(std::string_view(text).substr(at + 1, parts - at - 1));
      if (!number || *number < 0 || *number >= count(calls_)) {
        row.text += text[at];
        continue;
      }
      row.macros.push_back(
          {calls_[number->small()], text.substr(parts + 1, end - parts - 1), count(row.text)});
      row.text += row.macros.back().expansion;
      at = end;
    }
    return row;
  }

  /// A macro is fixed if the files define it once, and no conditional asks about it.
  void findVariable() {
    std::map<std::string, int> definitions;
    std::set<std::string> tested;
    const auto scan = [&](const std::vector<Row>& rows) {
      for (const Row& row : rows) {
        const auto [word, rest] = directiveParts(row.text);
        const std::vector<std::string> names = namesIn(rest);
        if (word == "define" && !names.empty()) ++definitions[names[0]];
        if (word.starts_with("if") || word == "elif") tested.insert(names.begin(), names.end());
      }
    };
    scan(rows_);
    for (const std::string& header : result_.headers)
      if (std::filesystem::is_regular_file(header)) scan(rowsOf(readFile(header).contents));
    for (const auto& [name, times] : definitions)
      if (!result_.macros.contains(name)) result_.skippedMacros.push_back(name);
    for (auto& [name, macro] : result_.macros)
      macro.mayVary = macro.mayVary || definitions[name] != 1 || tested.contains(name);
  }

  const std::string& path_;
  const std::vector<Row>& rows_;
  std::vector<std::vector<std::string>> commands_;
  std::vector<std::string> calls_;
  std::string plain_;
  Preprocessed result_;
};

} // namespace

Preprocessed preprocess(const std::string& path, const std::vector<Row>& rows,
                        const Options& options, bool isFixed) {
  return Preprocessor(path, rows, options, isFixed).run();
}

std::vector<std::string> namesIn(std::string_view text) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    while (at < text.size() && isNameCharacter(text[at])) ++at;
    if (at > start && !isDigit(text[start]) && text[start] != '$')
      names.emplace_back(text.substr(start, at - start));
  }
  return names;
}

} // namespace polyloom::fortran
