#include "fortran/records.hpp"

#include "fortran/phrases.hpp"
#include "fortran/types.hpp"

namespace polyloom::fortran {
namespace {

/// Invalid code may have types that extend or hold each other in a circle.
constexpr int deepestType = 16;

/// `type` and its ancestors, as far as they are known.
std::vector<const Entity*> lineageOf(const Entity* type) {
  std::vector<const Entity*> types;
  for (; type != nullptr && count(types) < deepestType; type = derivedTypeOf(*type))
    types.push_back(type);
  return types;
}

bool addComponents(const Entity* type, int depth, std::vector<const Entity*>& components) {
  const std::vector<const Entity*> lineage = lineageOf(type);
  if (lineage.empty() || !lineage.back()->type.derived.empty() || depth == deepestType)
    return false;
  for (const Entity* level : lineage) {
    const Scope& scope = *level->components;
    if (scope.isFinalised || !scope.obstacle.empty()) return false;
    for (const auto& [name, member] : scope.entities) {
      if (member.isPointer || member.isAllocatable || !member.obstacle.empty()) return false;
      if (member.role != Entity::Role::Variable) continue;
      std::vector<const Entity*> inner;
      if (member.type.base == Type::Kind::Void &&
          (member.rank() > 0 || !addComponents(derivedTypeOf(member), depth + 1, inner)))
        return false;
      components.push_back(&member);
    }
  }
  return true;
}

} // namespace

void readBinding(const Line& line, Scope& components) try {
  Phrases in(line);
  const std::string_view word = in.acceptAny({"procedure", "generic", "final"});
  components.isFinalised = components.isFinalised || word == "final";
  if (word.empty() || word == "final") return;
  in.skipList();
  Entity model{.role = Entity::Role::Procedure, .passedObject = ""};
  while (in.holds("::") && in.accept(",")) {
    const std::string attribute = in.name();
    if (attribute == "nopass") model.passedObject.reset();
    if (attribute == "non_overridable") model.isOverridable = false;
    if (!in.accept("(")) continue;
    model.passedObject = in.name();
    in.expect(")");
  }
  in.accept("::");
  do {
    Entity& binding = components.declare(in.genericName());
    binding.role = model.role;
    binding.passedObject = model.passedObject;
    binding.isOverridable = model.isOverridable;
    binding.isGenericOrBound = word == "generic";
    binding.specifics.push_back(in.accept("=>") ? in.name() : binding.name);
    while (word == "generic" && in.accept(",")) binding.specifics.push_back(in.name());
  } while (in.accept(","));
} catch (const Refusal&) {
  components.isFinalised = true;
}

const Entity* derivedTypeOf(const Entity& entity) {
  const TypeSpec* spec = entity.components != nullptr ? &entity.type : specOf(entity);
  if (spec == nullptr || spec->derived.empty()) return nullptr;
  // The components of a type do not hide the names of other types.
  const Scope& scope = entity.scope->isType ? *entity.scope->host : *entity.scope;
  const Entity* type = meaningOf(scope, spec->derived).entity;
  return type != nullptr && type->components != nullptr ? type : nullptr;
}

bool extends(const Entity* type, const Entity* ancestor) {
  return contains(lineageOf(type), ancestor);
}

const Entity* memberOf(const Entity* type, const std::string& name) {
  for (const Entity* level : lineageOf(type))
    if (const auto found = level->components->entities.find(name);
        found != level->components->entities.end())
      return &found->second;
  return nullptr;
}

std::optional<std::vector<const Entity*>> plainComponentsOf(const Entity* type) {
  std::vector<const Entity*> components;
  if (!addComponents(type, 0, components)) return std::nullopt;
  // As they are declared, those of a parent first.
  const std::vector<const Entity*> lineage = lineageOf(type);
  std::ranges::sort(components, {}, [&lineage](const Entity* member) {
    return std::pair(lineage.end() - std::ranges::find(lineage, member->scope, &Entity::components),
                     member->number);
  });
  return components;
}

} // namespace polyloom::fortran
