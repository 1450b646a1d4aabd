#include "clang/annotations.hpp"

#include "support/text.hpp"

#include <map>

namespace polyloom::c {
namespace {

using NameSet = std::set<std::string>;

NameSet linkerWords() {
  return {"weak",  "__weak__",  "weakref", "__weakref__", "alias",   "__alias__",
          "ifunc", "__ifunc__", "asm",     "__asm",       "__asm__", "redefine_extname"};
}

/// The names among `tokens`, also in the strings of `_Pragma`, and the marks `(`, `)`, `{`, `}`,
/// `;`.
std::vector<std::string> wordsOf(std::span<const Token> tokens) {
  std::vector<std::string> words;
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    const std::string& text = tokens[k].text;
    if (tokens[k].kind == CXToken_Literal && (k < 2 || tokens[k - 2].text != "_Pragma")) continue;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (contains(std::string_view("(){};"), text[at])) words.emplace_back(1, text[at]);
      if (!isNameCharacter(text[at])) continue;
      if (at == 0 || !isNameCharacter(text[at - 1])) words.emplace_back();
      words.back() += text[at];
    }
  }
  return words;
}

/// What a word such as `weak` applies to.
enum class Extent : std::uint8_t { List, Declaration };

/// The names in the parentheses after `words[at]`, or in the declaration around it.
std::span<const std::string> governedBy(std::span<const std::string> words, int at, Extent extent) {
  int first = at;
  int last = at + 1;
  int depth = 0;
  if (extent == Extent::List) {
    for (; last < count(words) && (depth > 0 || words[last] == "("); ++last)
      depth += static_cast<int>(words[last] == "(") - static_cast<int>(words[last] == ")");
  } else {
    while (first > 0 && !contains(std::string_view(";{}"), words[first - 1][0])) --first;
    // Braces after a parenthesis hold a function's body; others hold members or initial values.
    for (; last < count(words) && (depth > 0 || words[last] != ";"); ++last) {
      if (words[last] == "{" && words[last - 1] == ")") break;
      depth += static_cast<int>(words[last] == "{") - static_cast<int>(words[last] == "}");
    }
  }
  return words.subspan(first, last - first);
}

class MarkSearch {
public:
  explicit MarkSearch(const Unit& unit) : unit_(unit) {}

  /// The names to which one of `marks` applies, or a macro that leads to one.
  NameSet namesUnder(NameSet marks, Extent extent) {
    NameSet names;
    for (std::size_t known = 0; known != marks.size();) {
      known = marks.size();
      for (const Unit::File& file : unit_.files) {
        const auto occurs = [&file](const std::string& mark) {
          return file.contents.find(mark) != std::string::npos;
        };
        // The tree shows what the system's headers declare, but not their OpenMP pragmas.
        if ((!file.isSystem || extent == Extent::List) && std::ranges::any_of(marks, occurs))
          search(texts_.try_emplace(&file, unit_, file, Skipped()).first->second, extent, marks,
                 names);
      }
    }
    return names;
  }

private:
  using Skipped = std::vector<std::pair<int, int>>;

  static void search(const Text& text, Extent extent, NameSet& marks, NameSet& names) {
    const auto marked = [&](const std::vector<std::string>& words) {
      NameSet found;
      for (int k = 0; k < count(words); ++k)
        if (marks.contains(words[k]))
          for (const std::string& word : governedBy(words, k, extent)) found.insert(word);
      return found;
    };
    names.merge(marked(wordsOf(text.codeIn(text.whole()))));
    for (const Directive& directive : text.directivesIn(text.whole())) {
      if (directive.name != "pragma" && directive.name != "define") continue;
      NameSet found = marked(wordsOf(directive.words));
      if (!found.empty() && directive.name == "define") {
        marks.insert(directive.word(0));
        const bool hasParameters =
            directive.word(1) == "(" && directive.words[1].begin == directive.words[0].end;
        for (int k = 2; hasParameters && k < count(directive.words) && directive.word(k) != ")";
             ++k)
          found.erase(directive.word(k));
      }
      names.merge(found);
    }
  }

  const Unit& unit_;
  std::map<const Unit::File*, Text> texts_;
};

std::string leadingName(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, isNameCharacter)};
}

void addDefinedNames(std::string_view contents, NameSet& names) {
  constexpr std::string_view define = "define";
  for (std::string_view line : linesOf(contents)) {
    if (line = trimmed(line); !line.starts_with('#')) continue;
    if (line = trimmed(line.substr(1)); !line.starts_with(define)) continue;
    names.insert(leadingName(trimmed(line.substr(define.size()))));
  }
}

} // namespace

Annotations::Annotations(const Unit& unit, bool isOnlyBuild) : unit_(unit) {
  MarkSearch search(unit);
  threadLocal = search.namesUnder({"threadprivate"}, Extent::List);
  if (!isOnlyBuild)
    threadLocal.merge(
        search.namesUnder({"__thread", "_Thread_local", "thread_local"}, Extent::Declaration));
  relinked = search.namesUnder(linkerWords(), Extent::Declaration);
  for (const Unit::File& file : unit.files) {
    if (file.isSystem) continue;
    addDefinedNames(file.contents, defined);
    hasAliasingType = hasAliasingType || file.contents.find("may_alias") != std::string::npos;
    hasOwnTuples = hasOwnTuples || file.contents.find("tuple_element") != std::string::npos;
    if (isOnlyBuild) continue;
    for (const auto& [begin, end] : unit.skippedRanges(file))
      noteSkipped(file.contents.substr(begin, end - begin));
  }
}

void Annotations::noteSkipped(std::string_view lines) {
  while (!lines.empty()) {
    const std::string word = leadingName(lines);
    lines.remove_prefix(std::max<std::size_t>(word.size(), 1));
    skipsHeader_ = skipsHeader_ || (word == "include" && trimmed(lines).starts_with('"'));
    if (!word.empty()) skipped_.insert(word);
  }
}

bool Annotations::mayBeRedefined(CXCursor definition) const {
  return unit_.offsetOf(clang_getCursorLocation(definition)) < 0 &&
         (skipsHeader_ || skipped_.contains(leadingName(nameOf(definition))));
}

bool Annotations::mayBeRelinked(CXCursor declaration) const {
  const auto relinks = [this](CXCursor child) {
    return child.kind == CXCursor_AsmLabelAttr ||
           (clang_isAttribute(child.kind) != 0 &&
            linkerWords().contains(unit_.tokenAt(clang_getCursorLocation(child)).text));
  };
  return relinked.contains(nameOf(declaration)) ||
         (!isFromSystem(declaration) && std::ranges::any_of(childrenOf(declaration), relinks));
}

} // namespace polyloom::c
