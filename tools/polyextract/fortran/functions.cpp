#include "fortran/functions.hpp"

#include "fortran/intrinsics.hpp"
#include "fortran/types.hpp"

namespace polyloom::fortran {
namespace {

class FunctionReader {
public:
  bool read(const Entity& function) {
    constexpr int mostFunctions = 64;
    if (function.result == nullptr || isElementalIntrinsic(function.name) ||
        count(seen_) == mostFunctions)
      return false;
    const Scope& scope = *function.result->scope;
    if (!seen_.insert(&scope).second) return true;
    const auto isArray = [](const auto& entry) {
      return entry.second.role == Entity::Role::Variable && entry.second.rank() > 0;
    };
    bool fits = scope.isPure && !scope.fault && std::ranges::none_of(scope.entities, isArray);
    for (const Node& statement : scope.body)
      forEachNode(statement, [&](const Node& node) { fits = fits && read(node); });
    return fits;
  }

  FunctionSummary summary;

private:
  bool read(const Node& node) {
    if (node.kind >= Node::Kind::Jump) return node.text == "the statement 'return'";
    return std::ranges::none_of(node.terms, [&](const Term& term) {
      return anyTerm(term, [&](const Term& part) {
        if (part.is(Term::Kind::Binary, "**") ? mayCallPow(part[1])
                                              : part.hasList && hasVectorForm(part.text))
          summary.usesVectorMath = true;
        return part.is(Term::Kind::Designator) && !readName(part, *node.scope);
      });
    });
  }

  bool readName(const Term& designator, const Scope& scope) {
    const Term& name = designator[0];
    const auto [entity, doubt] = meaningOf(scope, name.text);
    if (!doubt.empty()) return false;
    if (entity == nullptr || entity->role == Entity::Role::Intrinsic)
      return name.hasList && isIntrinsic(name.text, scope.library->options);
    if (entity->role == Entity::Role::Procedure) return read(*entity);
    if (entity->role == Entity::Role::Constant) return true;
    // An operator on a derived type would be a further call.
    const TypeSpec* type = specOf(*entity);
    if (entity->role != Entity::Role::Variable || !entity->obstacle.empty() || type == nullptr ||
        !type->derived.empty() || (name.hasList && entity->rank() == 0) || entity->common ||
        entity->isEquivalenced || entity->isPointer || entity->isTarget)
      return false;
    if (entity->scope != scope.unit) summary.variables.insert(entity);
    return true;
  }

  std::set<const Scope*> seen_;
};

} // namespace

std::optional<FunctionSummary> summaryOf(const Entity& function) {
  FunctionReader reader;
  return reader.read(function) ? std::optional(std::move(reader.summary)) : std::nullopt;
}

} // namespace polyloom::fortran
