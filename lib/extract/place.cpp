#include "extract/place.hpp"

#include "support/ranges.hpp"

namespace polyloom::extract {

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

std::string Place::name() const {
  std::string name = root->name;
  for (const Step& step : steps)
    if (!step.isIndexed()) name += "_" + step.member->name;
  return name;
}

Step memberStep(const Tree& node) {
  if (const std::optional<Refusal>& obstacle = node.member->obstacle)
    throw Refusal{node.begin, obstacle->cause, obstacle->reason};
  return {.member = node.member};
}

Place elementAround(const Place& place) {
  int length = count(place.steps);
  while (length > 0 && !place.steps[length - 1].isIndexed()) --length;
  return place.prefix(length);
}

} // namespace polyloom::extract
