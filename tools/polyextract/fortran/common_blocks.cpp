#include "fortran/common_blocks.hpp"

#include "fortran/types.hpp"

namespace polyloom::fortran {
namespace {

/// Where a member lies in its block, and how its bytes are used.
struct Layout {
  Int begin;
  Int end;
  Type type;
  /// The lower and the upper bound of each dimension.
  std::vector<Int> bounds;

  [[nodiscard]] bool isSameAs(const Layout& other) const {
    return begin == other.begin && type.isLike(other.type) && bounds == other.bounds;
  }
};

/// For a member that follows the byte `previous - 1`. Compilers align it to its kind.
std::optional<Layout> layoutAfter(const Int& previous, const Entity& member) try {
  Layout layout{.type = typeOf(member, 0)};
  if (layout.type.kind == Type::Kind::Void || member.isPointer) return std::nullopt;
  const Int alignment = kindOf(layout.type);
  layout.begin = floorDiv(previous + alignment - 1, alignment) * alignment;
  Int bytes = layout.type.bytes;
  for (const Term& bounds : member.bounds) {
    const bool isRange = bounds.is(Term::Kind::Range);
    const std::optional<Int> lower = isRange ? constantValue(bounds[0], *member.scope) : 1;
    const std::optional<Int> upper = constantValue(isRange ? bounds[1] : bounds, *member.scope);
    if (!lower || !upper || *upper < *lower) return std::nullopt;
    append(layout.bounds, {*lower, *upper});
    bytes *= *upper - *lower + 1;
  }
  layout.end = layout.begin + bytes;
  return layout;
} catch (const Refusal&) {
  return std::nullopt;
}

/// Nothing if its size or that of an earlier member is not known, or if EQUIVALENCE may give the
/// block's bytes further names.
std::optional<Layout> layoutOf(const Entity& entity) {
  const std::vector<const Entity*>& members = entity.scope->commonBlocks.at(*entity.common);
  if (std::ranges::any_of(members, &Entity::isEquivalenced)) return std::nullopt;
  std::optional<Layout> layout = Layout();
  for (const Entity* member : members) {
    layout = layoutAfter(layout->end, *member);
    if (!layout || member == &entity) break;
  }
  return layout;
}

bool areOneVariable(const Entity& a, const Entity& b) {
  const std::optional<Layout> first = layoutOf(a);
  const std::optional<Layout> second = layoutOf(b);
  return first && second && first->isSameAs(*second) && a.isTarget == b.isTarget &&
         a.obstacle.empty() && b.obstacle.empty();
}

/// Whether EQUIVALENCE may put `entity` into a COMMON block that it is no member of.
bool mayJoinCommon(const Entity& entity) {
  return entity.isEquivalenced && std::ranges::any_of(entity.scope->entities, [](const auto& pair) {
           return pair.second.common && pair.second.isEquivalenced;
         });
}

} // namespace

bool mayOverlapInCommon(const Entity& a, const Entity& b) {
  if (!a.common || a.common != b.common || a.scope == b.scope) return false;
  const std::optional<Layout> first = layoutOf(a);
  const std::optional<Layout> second = layoutOf(b);
  return !first || !second || (first->begin < second->end && second->begin < first->end);
}

const Entity* CommonBlocks::representativeOf(const Entity& entity, bool isOwn) {
  isOwn = isOwn || entity.scope->unit == &unit_;
  if (!entity.common) return isOwn || !mayJoinCommon(entity) ? &entity : nullptr;

  std::vector<const Entity*>& known = members_[*entity.common];
  for (const Scope* scope = &unit_; known.empty() && scope != nullptr; scope = scope->host)
    if (const auto own = scope->commonBlocks.find(*entity.common); own != scope->commonBlocks.end())
      known = own->second;
  if (isOwn) addOnce(known, &entity);
  if (contains(known, &entity)) return &entity;
  std::vector<const Entity*> rivals = known;
  std::erase_if(rivals,
                [&entity](const Entity* other) { return !mayOverlapInCommon(*other, entity); });
  if (rivals.empty()) return known.emplace_back(&entity);
  return count(rivals) == 1 && areOneVariable(*rivals[0], entity) ? rivals[0] : nullptr;
}

} // namespace polyloom::fortran
