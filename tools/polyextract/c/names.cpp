#include "c/names.hpp"

#include "region/statements.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::c {

Names::Names(const Excerpt& excerpt) : excerpt_(excerpt) {
  for (const Macro* macro : excerpt.source.macros.usedIn(excerpt.span))
    for (const Token& token : macro->body) mentioned_.insert(token.text);
  for (const Node& statement : excerpt.statements)
    forEachNode(statement, [this](const Node& node) { mentioned_.insert(node.text); });
}

void Names::reserveIn(std::string_view text) {
  if (text.starts_with('"') || text.starts_with('\'')) return;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    while (at < text.size() && isNameCharacter(text[at])) ++at;
    const std::string_view before = text.substr(0, start);
    const bool isSubscript = at > start + 1 && text[start] == '$' && isDigit(text[start + 1]);
    if (at > start && !isDigit(text[start]) && !isSubscript && !before.ends_with('.') &&
        !before.ends_with("->"))
      reserved_.emplace(text.substr(start, at - start));
  }
}

bool Names::isFree(const std::string& name) const {
  return !taken_.contains(name) && !reserved_.contains(name) &&
         !excerpt_.source.macros.isEverDefined(name);
}

bool Names::isUsers(const std::string& name) const {
  return mentioned_.contains(name) || excerpt_.source.text.mentions(name);
}

std::string Names::forModel(const std::string& wanted) {
  const auto fits = [&](const std::string& name) {
    return !taken_.contains(name) && (name == wanted || (isFree(name) && !isUsers(name)));
  };
  return *taken_.insert(numbered(wanted, fits)).first;
}

std::string Names::forVariable(const std::string& wanted) {
  return *taken_.insert(forCounter(wanted, {})).first;
}

std::string Names::forNewVariable(const std::string& wanted) {
  constexpr std::size_t longest = 24;
  std::string stem = wanted.size() > longest ? "size" : lowerCase(wanted);
  stem.erase(0, stem.find_first_not_of('_'));
  if (stem.empty() || isDigit(stem[0])) stem.insert(0, "n");
  const auto fits = [this](const std::string& name) { return isFree(name) && !isUsers(name); };
  return *taken_.insert(numbered(stem, fits)).first;
}

std::string Names::forCounter(const std::string& wanted,
                              const std::vector<std::string>& around) const {
  return numbered(wanted, [&](const std::string& name) {
    return isFree(name) && !contains(around, name) && (name == wanted || !isUsers(name));
  });
}

std::vector<std::string> Names::reserved() const {
  static constexpr std::string_view keywords[] = {"const",  "default",  "double", "float", "int",
                                                  "long",   "sizeof",   "short",  "char",  "signed",
                                                  "struct", "unsigned", "void"};
  std::set<std::string> names = reserved_;
  const std::vector<std::string>& macros = excerpt_.source.macros.lowerCaseNames();
  names.insert(macros.begin(), macros.end());
  std::erase_if(names,
                [](const std::string& x) { return !mayBeGenerated(x) || contains(keywords, x); });
  return {names.begin(), names.end()};
}

} // namespace polyloom::c
