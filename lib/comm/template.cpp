#include "comm/template.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <set>

namespace polyloom {
namespace {

constexpr int deepestInclusion = 16;
constexpr int mostInclusions = 1000;
constexpr std::size_t largestTemplateMegabytes = 4;

// These words carry through the preprocessor what it would change or drop.
constexpr std::string_view blankLineWord = "PF__BLANK";
constexpr std::string_view includeWord = "PF__INCLUDE_";

std::string placeholderOf(const std::string& key) {
  return "PF__" + key + "__";
}

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

struct TemplateDirective {
  std::string_view name;
  std::string_view argument;
};

TemplateDirective directiveIn(std::string_view line) {
  if (!trimmed(line).starts_with('#')) return {};
  line = trimmed(trimmed(line).substr(1));
  const std::size_t length = std::ranges::find_if_not(line, isNameCharacter) - line.begin();
  return {line.substr(0, length), trimmed(line.substr(length))};
}

class Instantiator {
public:
  Instantiator(const Instantiation& wanted, const TemplateHost& host)
      : wanted_(wanted), host_(host) {}

  std::string run() {
    for (const std::string& define : wanted_.defines) input_ += "#define " + define + " 1\n";
    addFile(wanted_.file, wanted_.location, 0);
    std::string code = tidied(host_.preprocess(input_, wanted_.isFortran));
    checkNames(code);
    if (code.find(placeholderOf("NAME")) == std::string::npos)
      throw Error(wanted_.location,
                  wanted_.file + " gives no routine for this case: it lacks @NAME@");
    for (const auto& [key, text] : wanted_.substitutions) {
      if (text)
        replaceAll(code, placeholderOf(key), *text);
      else if (code.find(placeholderOf(key)) != std::string::npos)
        throw Error(wanted_.request, wanted_.file + " uses @" + key + "@, which this case lacks");
    }
    for (int k = 0; k < count(headers_); ++k) replaceAll(code, headerWord(k), headers_[k]);
    return code;
  }

private:
  static std::string headerWord(int k) {
    return std::string(includeWord) + std::to_string(k) + "_";
  }

  void addFile(const std::string& name, const Location& namedAt, int depth) {
    if (depth > deepestInclusion)
      throw Error(namedAt,
                  "files are included more than " + std::to_string(deepestInclusion) + " deep");
    if (++inclusions_ > mostInclusions)
      throw Error(namedAt, "a template may include at most " + counted(mostInclusions, "file"));
    const std::optional<TemplateFile> file = host_.find(name);
    if (!file) throw Error(namedAt, "cannot find the template file " + shown(name));
    if (input_.size() + file->text.size() > largestTemplateMegabytes << 20U)
      throw Error(namedAt, "a template may have at most " +
                               std::to_string(largestTemplateMegabytes) + " MB");

    Location where{file->path, 0};
    std::string path;
    for (const char c : onOneLine(file->path))
      path += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    const auto markLine = [&] {
      input_ += "#line " + std::to_string(where.line + 1) + " \"" + path + "\"\n";
    };
    markLine();
    for (const std::string_view line : linesOf(file->text)) {
      ++where.line;
      const TemplateDirective directive = directiveIn(line);
      if (directive.name == "include") {
        addInclusion(directive.argument, where, depth);
        markLine();
      } else if (trimmed(line).empty() && !input_.ends_with("\\\n")) {
        (input_ += blankLineWord) += '\n';
      } else {
        // The traditional preprocessor, which Fortran needs, wants the # in the first column.
        input_ += substituted(directive.name.empty() ? line : line.substr(line.find('#')), where);
        // The preprocessor ignores line marks in a branch that it drops, so one follows each
        // branch.
        const bool endsBranch = directive.name.starts_with("el") || directive.name == "endif";
        if (endsBranch && !line.ends_with("\\\n")) markLine();
      }
    }
  }

  void addInclusion(std::string_view argument, const Location& where, int depth) {
    const std::size_t end = argument.find(argument.starts_with('<') ? '>' : '"', 1);
    if (end == std::string_view::npos || !contains(std::string_view("<\""), argument.front()))
      throw Error(where, "expected \"FILE\" or <FILE> after #include");
    if (argument.front() == '"')
      return addFile(std::string(argument.substr(1, end - 1)), where, depth + 1);
    input_ += headerWord(count(headers_)) + "\n";
    headers_.push_back("#include " + std::string(argument.substr(0, end + 1)));
  }

  [[nodiscard]] std::string substituted(std::string_view line, Location where) const {
    std::string text;
    const auto goesInKey = [](char c) { return (c >= 'A' && c <= 'Z') || c == '_'; };
    for (std::size_t at = 0; at < line.size();) {
      std::size_t end = at + 1;
      while (line[at] == '@' && end < line.size() && goesInKey(line[end])) ++end;
      if (end == at + 1 || end == line.size() || line[end] != '@') {
        text += line[at++];
        continue;
      }
      const std::string key(line.substr(at + 1, end - at - 1));
      const auto found = wanted_.substitutions.find(key);
      where.column = static_cast<int>(at) + 1;
      if (found == wanted_.substitutions.end())
        throw Error(where, "there is no substitution " + shown("@" + key + "@"));
      const bool waits = !found->second || contains(wanted_.userNames, key);
      text += waits ? placeholderOf(key) : *found->second;
      at = end + 1;
    }
    return text;
  }

  /// With just those blank lines that the template has, and no two in a row.
  static std::string tidied(const std::string& output) {
    std::string code;
    bool isGap = false;
    for (const std::string_view line : linesOf(output)) {
      const std::string_view text = trimmed(line);
      if (text.empty()) continue;
      if (text != blankLineWord) {
        if (isGap && !code.empty()) code += '\n';
        (code += line.substr(0, text.end() - line.begin())) += '\n';
      }
      isGap = text == blankLineWord;
    }
    return code;
  }

  void checkNames(const std::string& code) const {
    const std::set<std::string> words = wordsOfCode(code, wanted_.isFortran);
    for (const std::string& key : wanted_.userNames) {
      const std::string& name = *wanted_.substitutions.at(key);
      if (words.contains(wanted_.isFortran ? lowerCase(name) : name))
        throw Error(wanted_.request,
                    "the template uses the name " + shown(name) + " itself: choose another");
    }
  }

  const Instantiation& wanted_;
  const TemplateHost& host_;
  std::string input_;
  std::vector<std::string> headers_;
  int inclusions_ = 0;
};

} // namespace

std::set<std::string> wordsOfCode(std::string_view code, bool isFortran) {
  std::set<std::string> words;
  const auto skipPast = [&](std::string_view end) {
    const std::size_t at = code.find(end, 1);
    code.remove_prefix(at == std::string_view::npos ? code.size() : at + end.size());
  };
  while (!code.empty()) {
    const std::size_t length = std::ranges::find_if_not(code, isNameCharacter) - code.begin();
    const std::string_view word = code.substr(0, length);
    if (length > 0) words.insert(isFortran ? lowerCase(word) : std::string(word));
    if (code.starts_with(isFortran ? "!" : "//"))
      skipPast("\n");
    else if (!isFortran && code.starts_with("/*"))
      skipPast("*/");
    else if (code.front() == '"' || code.front() == '\'')
      skipPast(code.substr(0, 1));
    else
      code.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return words;
}

std::string instantiateTemplate(const Instantiation& wanted, const TemplateHost& host) {
  return Instantiator(wanted, host).run();
}

} // namespace polyloom
