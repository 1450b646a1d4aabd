#include "lower/passes.hpp"

namespace polyloom {
namespace {

/// In terms, as `termsIn` counts them: the head of a loop, and a bound that needs no name.
constexpr int longestHead = 9;
constexpr int longestPlainBound = 3;

/// Each variable and constant counts 1, and a quotient 2 more than its numerator.
int termsIn(const Quasi& value) {
  int terms = value.affine.constant().isZero() && !value.isConstant() ? 0 : 1;
  for (int v = 0; v < value.affine.size(); ++v) terms += static_cast<int>(value.affine.uses(v));
  for (const Quasi::Floor& floor : value.floors) terms += 2 + termsIn(floor.numerator);
  return terms;
}

int termsIn(const Limit& limit) {
  int terms = 0;
  for (const std::vector<Quasi>& list : limit)
    for (const Quasi& value : list) terms += termsIn(value);
  return terms;
}

bool needsName(const Limit& bound, const Code& loop) {
  if ((loop.loop.isSimd || loop.loop.isOnThreads()) &&
      (bound.size() > 1 || !std::ranges::all_of(bound[0], &Quasi::isAffine)))
    return true;
  // A jammed loop has a second head, for its remainder.
  const int head = termsIn(loop.lower) + count(loop.children) * termsIn(loop.upper);
  return head > longestHead && termsIn(bound) > longestPlainBound;
}

/// The variables from `free` on are not in use at `code`.
void nameBoundsBelow(Code& code, int free) {
  // The loops of one team stay directly nested, so the names of all come before the first.
  std::vector<Code> names;
  Code* loop = &code;
  const int loops = code.kind == Code::Kind::Loop ? std::max(code.loop.collapsed, 1) : 0;
  for (int l = 0; l < loops; ++l) {
    if (l > 0) loop = loop->children.data();
    const bool namesLower = needsName(loop->lower, *loop);
    const bool namesUpper = needsName(loop->upper, *loop);
    for (const int side : {1, -1}) {
      if (!(side > 0 ? namesLower : namesUpper)) continue;
      const bool isFirst = (side > 0) == (loop->step.sign() >= 0);
      Limit& bound = side > 0 ? loop->lower : loop->upper;
      names.push_back(withValue(free, loop->loop.name + (isFirst ? "_first" : "_last"),
                                std::exchange(bound, {{Affine::variable(free)}}), side, {}));
      ++free;
    }
  }
  for (Code& child : loop->children) nameBoundsBelow(child, free);
  for (; !names.empty(); names.pop_back()) {
    names.back().children[0] = std::move(code);
    code = std::move(names.back());
  }
}

} // namespace

void nameLongBounds(Kernel& kernel) {
  nameBoundsBelow(kernel.code, firstFreeVariable(kernel.code));
}

} // namespace polyloom
