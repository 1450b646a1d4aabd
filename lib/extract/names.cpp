#include "extract/names.hpp"

#include "extract/rules.hpp"
#include "extract/statements.hpp"
#include "support/text.hpp"

namespace polyloom::extract {

Names::Names(const Excerpt& excerpt) : excerpt_(excerpt) {
  forEachTree(excerpt.code, [this](const Tree& node) { mentioned_.insert(keyOf(node.text)); });
  for (const Variable* variable : excerpt.variables)
    if (excerpt.site.isSpecial(keyOf(variable->name))) reserved_.insert(keyOf(variable->name));
}

std::string Names::keyOf(const std::string& name) const {
  return excerpt_.rules.ignoresCase ? lowerCase(name) : name;
}

void Names::reserveIn(const std::string& text) {
  for (const std::string& name : excerpt_.site.namesIn(text)) reserved_.insert(name);
}

bool Names::isFree(const std::string& name) const {
  const std::string key = keyOf(name);
  return !taken_.contains(key) && !reserved_.contains(key) && !excerpt_.site.isSpecial(key);
}

bool Names::isNew(const std::string& name) const {
  return isFree(name) && !mentioned_.contains(keyOf(name)) &&
         !excerpt_.site.isMentioned(keyOf(name));
}

std::string Names::take(std::string name) {
  taken_.insert(keyOf(name));
  return name;
}

std::string Names::forModel(const std::string& wanted) {
  return take(numbered(wanted, [&](const std::string& name) {
    return name == wanted ? !taken_.contains(keyOf(name)) : isNew(name);
  }));
}

std::string Names::forVariable(const std::string& wanted) {
  return excerpt_.rules.declaresAroundOriginal ? forNewVariable(wanted)
                                               : take(forCounter(wanted, {}));
}

std::string Names::forNewVariable(const std::string& wanted) {
  constexpr std::size_t longest = 24;
  std::string stem = wanted.size() > longest ? "extent" : lowerCase(wanted);
  stem.erase(0, stem.find_first_not_of('_'));
  if (stem.empty() || isDigit(stem[0])) stem.insert(0, "n");
  return take(numbered(stem, [this](const std::string& name) { return isNew(name); }));
}

std::string Names::forCounter(const std::string& wanted, const std::vector<Counter>& around) const {
  return numbered(wanted, [&](const std::string& name) {
    const auto isAlike = [&](const Counter& other) { return keyOf(other.name) == keyOf(name); };
    return (name == wanted ? isFree(name) : isNew(name)) && std::ranges::none_of(around, isAlike);
  });
}

} // namespace polyloom::extract
