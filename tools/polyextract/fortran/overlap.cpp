#include "fortran/overlap.hpp"

#include "fortran/common_blocks.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

using Entities = std::vector<const Entity*>;

/// The path up to its last pointer; empty if it has none.
Entities pointerOf(Entities path) {
  while (!path.empty() && !path.back()->isPointer) path.pop_back();
  return path;
}

bool passesThroughArray(const Entities& path) {
  return !path.empty() &&
         std::any_of(path.begin(), path.end() - 1, [](const Entity* x) { return x->rank() > 0; });
}

bool mayShareStorage(const Entity& a, const Entity& b) {
  if (&a == &b) return false;
  if (mayOverlapInCommon(a, b)) return true;
  // EQUIVALENCE may extend a variable over its neighbours in a COMMON block.
  return (a.isEquivalenced && (b.isEquivalenced || b.common)) || (b.isEquivalenced && a.common);
}

bool mayBeAssociated(const Designator& a, const Designator& b) {
  const Entities first = pointerOf(a.path);
  const Entities second = pointerOf(b.path);
  const Entity& x = *a.path[0];
  const Entity& y = *b.path[0];
  const bool isAlike = kindOf(a.type) == kindOf(b.type) &&
                       (a.type.kind == b.type.kind || (a.type.isFloating() && b.type.isFloating()));
  if (!isAlike || (first == second && &x == &y)) return false;
  if (first.empty() && second.empty()) return x.isTarget && y.isTarget && (x.isDummy || y.isDummy);
  return (!first.empty() || x.isTarget) && (!second.empty() || y.isTarget);
}

void keepApart(const Designator& a, const Designator& b, const Vocabulary& words,
               std::vector<std::string>& tests) {
  const auto startOf = [&words](const Designator& x) {
    return words.intrinsic("loc") + "(" + x.text() + ")";
  };
  const auto endOf = [&](const Designator& x) {
    if (x.path.back()->isAssumedSize() || passesThroughArray(x.path))
      throw Refusal{a.offset,
                    "a pointer or a target may make " + shown(a.text()) + " overlap " +
                        shown(b.text()),
                    Reason::Overlap};
    std::string end = startOf(x) + " + " + std::to_string(x.type.bytes);
    if (x.path.back()->rank() == 0) return end;
    addOnce(tests, words.intrinsic("is_contiguous") + "(" + x.text() + ")");
    return end + "*" + words.intrinsic("size") + "(" + x.text() + ", kind=8)";
  };
  const std::string below = endOf(a) + " <= " + startOf(b);
  const std::string above = endOf(b) + " <= " + startOf(a);
  tests.push_back(below + " .or. " + above);
}

} // namespace

std::vector<std::string> overlapTests(const std::vector<Designator>& all,
                                      const Vocabulary& vocabulary) {
  std::vector<std::string> tests;
  for (const Designator& a : all) {
    if (!a.isWritten) continue;
    if (passesThroughArray(pointerOf(a.path)))
      throw Refusal{a.offset, "the pointers " + shown(a.text()) + " may overlap each other",
                    Reason::Overlap};
    for (const Designator& b : all) {
      if (&a == &b || (&b < &a && b.isWritten)) continue;
      if (mayShareStorage(*a.path[0], *b.path[0]))
        throw Refusal{a.offset,
                      "EQUIVALENCE or COMMON may make " + shown(a.text()) + " overlap " +
                          shown(b.text()),
                      Reason::Overlap};
      if (mayBeAssociated(a, b)) keepApart(a, b, vocabulary, tests);
    }
  }
  return tests;
}

} // namespace polyloom::fortran
