#include "fortran/overlap.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// The path up to its last pointer; empty if it has none.
Path pointerOf(Path path) {
  while (!path.empty() && !path.back()->isPointer) path.pop_back();
  return path;
}

bool mayShareStorage(const Entity& a, const Entity& b) {
  if (&a == &b) return false;
  if (a.common && a.common == b.common && a.scope != b.scope) return true;
  // EQUIVALENCE may extend a variable over its neighbours in a COMMON block.
  return (a.isEquivalenced && (b.isEquivalenced || b.common)) || (b.isEquivalenced && a.common);
}

bool mayBeAssociated(const Term& a, const Term& b) {
  const Path first = pointerOf(pathOf(a));
  const Path second = pointerOf(pathOf(b));
  const Entity& x = *a[0].entity;
  const Entity& y = *b[0].entity;
  const auto isFloating = [](const Type& type) { return isNumber(type) && !type.isInteger(); };
  const bool isAlike = kindOf(a.type) == kindOf(b.type) &&
                       (a.type.kind == b.type.kind || (isFloating(a.type) && isFloating(b.type)));
  if (!isAlike || (first == second && &x == &y)) return false;
  if (first.empty() && second.empty()) return x.isTarget && y.isTarget && (x.isDummy || y.isDummy);
  return (!first.empty() || x.isTarget) && (!second.empty() || y.isTarget);
}

std::string nameOf(Term designator) {
  for (Term& part : designator.operands) part.hasList = false;
  return textOf(designator);
}

class OverlapTests {
public:
  explicit OverlapTests(const Excerpt& excerpt) : excerpt_(excerpt) {}

  std::vector<std::string> run() {
    const std::vector<Term>& all = excerpt_.designators;
    for (const Term& a : all) {
      if (!excerpt_.written.contains(pathOf(a))) continue;
      checkPointersInArray(a);
      for (const Term& b : all) {
        if (&a == &b || (&b < &a && excerpt_.written.contains(pathOf(b)))) continue;
        if (mayShareStorage(*a[0].entity, *b[0].entity))
          throw Refusal{a.offset, "EQUIVALENCE or COMMON may make " + shown(nameOf(a)) +
                                      " overlap " + shown(nameOf(b))};
        if (mayBeAssociated(a, b)) keepApart(a, b);
      }
    }
    return tests_;
  }

private:
  static void checkPointersInArray(const Term& designator) {
    const Path pointer = pointerOf(pathOf(designator));
    if (!pointer.empty() && std::any_of(pointer.begin(), pointer.end() - 1,
                                        [](const Entity* x) { return x->rank() > 0; }))
      throw Refusal{designator.offset,
                    "the pointers " + shown(nameOf(designator)) + " may overlap each other"};
  }

  void keepApart(const Term& a, const Term& b) {
    for (const Term* term : {&a, &b}) {
      const Path path = pathOf(*term);
      if (path.back()->isAssumedSize() ||
          std::any_of(path.begin(), path.end() - 1, [](const Entity* x) { return x->rank() > 0; }))
        throw Refusal{a.offset, "a pointer or a target may make " + shown(nameOf(a)) + " overlap " +
                                    shown(nameOf(b))};
    }
    const std::string below = endOf(a) + " <= " + startOf(b);
    tests_.push_back(below + " .or. " + endOf(b) + " <= " + startOf(a));
  }

  [[nodiscard]] std::string startOf(const Term& term) const {
    return excerpt_.intrinsic("loc") + "(" + nameOf(term) + ")";
  }

  std::string endOf(const Term& term) {
    const std::string bytes = std::to_string(term.type.bytes);
    if (term.operands.back().entity->rank() == 0) return startOf(term) + " + " + bytes;
    addOnce(tests_, excerpt_.intrinsic("is_contiguous") + "(" + nameOf(term) + ")");
    return startOf(term) + " + " + bytes + "*" + excerpt_.intrinsic("size") + "(" + nameOf(term) +
           ", kind=8)";
  }

  const Excerpt& excerpt_;
  std::vector<std::string> tests_;
};

} // namespace

std::vector<std::string> overlapTests(const Excerpt& excerpt) {
  return OverlapTests(excerpt).run();
}

} // namespace polyloom::fortran
