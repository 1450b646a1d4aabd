#include "c/place.hpp"

#include "support/ranges.hpp"

namespace polyloom::c {

int Place::lastPointer() const {
  int k = count(steps) - 1;
  while (k >= 0 && steps[k].kind != Step::Kind::Follow) --k;
  return k;
}

Place Place::prefix(int length) const {
  return {root, {steps.begin(), steps.begin() + length}};
}

bool Place::isInSameArray(const Place& other) const {
  const auto isAlike = [](const Step& a, const Step& b) {
    return a.kind == b.kind && a.member == b.member;
  };
  return root == other.root && std::ranges::equal(steps, other.steps, isAlike);
}

std::vector<int> Place::symbols() const {
  std::vector<int> found;
  for (const Step& step : steps)
    for (const int symbol : step.index.symbols()) addOnce(found, symbol);
  return found;
}

std::string Place::text(const std::function<std::string(int)>& subscript) const {
  std::string text = root->name;
  std::string dot = ".";
  for (int k = 0; k < count(steps); ++k) {
    if (!steps[k].isIndexed()) {
      text += std::exchange(dot, ".") + steps[k].member;
    } else if (const std::string index = subscript(k); !index.empty()) {
      text += "[" + index + "]";
    } else if (k + 1 < count(steps) && !steps[k + 1].isIndexed()) {
      dot = "->";
    } else {
      text += "[0]";
    }
  }
  return text;
}

std::string Place::name() const {
  std::string name = root->name;
  for (const Step& step : steps)
    if (!step.isIndexed()) name += "_" + step.member;
  return name;
}

Place elementAround(const Place& place) {
  int length = count(place.steps);
  while (length > 0 && !place.steps[length - 1].isIndexed()) --length;
  return place.prefix(length);
}

} // namespace polyloom::c
