// Finds the procedure that a generic name, a defined operator or a binding stands for.

#include "fortran/lower.hpp"
#include "fortran/phrases.hpp"
#include "fortran/records.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// A specific procedure with the arguments that it would get. Its definition may be unknown.
struct Candidate {
  const Scope* definition = nullptr;
  std::vector<Tree> arguments;
  /// Whether the dynamic type of an object may have another procedure in its place.
  bool mayBeOverridden = false;
};

class Resolver {
public:
  explicit Resolver(UnitFrontEnd& front) : front_(front) {}

  /// Adds the procedures of all the generic interfaces that have this name in `scope`.
  void addInterfaces(const Scope& scope, const std::string& name,
                     const std::vector<Tree>& arguments) {
    for (const Meaning& meaning : meaningsOf(scope, name)) {
      if (meaning.entity == nullptr) candidates_.emplace_back();
      if (meaning.entity == nullptr) continue;
      for (const std::string& specific : meaning.entity->specifics)
        candidates_.push_back({definitionNamed(*meaning.entity->scope, specific), arguments});
    }
  }

  /// Adds the procedures that are bound to `object` under this name. For an operator, the object is
  /// among the `arguments` already, at `place`.
  void addBindings(const Tree& object, const std::string& name, const std::vector<Tree>& arguments,
                   std::optional<int> place) {
    const auto [type, isPolymorphic] = front_.recordTypeOf(object.type.scalar());
    std::vector<std::string> names;
    for (const Entity* level = type; level != nullptr && count(names) < mostBindings;
         level = extends(derivedTypeOf(*level), level) ? nullptr : derivedTypeOf(*level))
      if (const Entity* member = memberOf(level, name))
        for (const std::string& own :
             member->isGenericOrBound ? member->specifics : std::vector{name})
          addOnce(names, own);
    for (const std::string& own : names) {
      const Entity* binding = memberOf(type, own);
      Candidate& candidate = candidates_.emplace_back(Candidate{nullptr, arguments});
      if (binding == nullptr || binding->specifics.empty()) continue;
      const Scope* definition = definitionNamed(*binding->scope->host, binding->specifics[0]);
      if (definition == nullptr) continue;
      const std::vector<std::string>& dummies = definition->arguments;
      const std::string passed = binding->passedObject.value_or("");
      const int at = passed.empty()
                         ? 0
                         : static_cast<int>(std::ranges::find(dummies, passed) - dummies.begin());
      if ((place && at != *place) || at > count(arguments)) {
        candidates_.pop_back();
        continue;
      }
      if (!place && binding->passedObject)
        candidate.arguments.insert(candidate.arguments.begin() + at, object);
      candidate.definition = definition;
      candidate.mayBeOverridden = isPolymorphic && binding->isOverridable;
    }
  }

  [[nodiscard]] bool knowsAll() const {
    return std::ranges::count(candidates_, nullptr, &Candidate::definition) == 0;
  }

  /// The language lets at most one fit. An elemental one takes arrays only if no other does.
  [[nodiscard]] const Candidate* choice() const {
    for (const bool isElemental : {false, true})
      for (const Candidate& candidate : candidates_)
        if ((!isElemental || knowsAll()) && fits(candidate, isElemental)) return &candidate;
    return nullptr;
  }

private:
  static constexpr int mostBindings = 1000;

  static const Scope* definitionNamed(const Scope& scope, const std::string& name) {
    const Entity* entity = meaningOf(scope, name).entity;
    const Scope* definition = entity != nullptr ? entity->definition : nullptr;
    // With optional arguments or unknown kinds, it is not clear which calls fit it.
    const auto isUnclear = [definition](const std::string& dummy) {
      try {
        const Entity& own = definition->declare(dummy);
        typeOf(own, 0);
        return own.isOptional || own.role != Entity::Role::Variable || !own.obstacle.empty() ||
               (specOf(own)->spelling == "type" && derivedTypeOf(own) == nullptr);
      } catch (const Refusal&) {
        return true;
      }
    };
    return definition == nullptr || !definition->obstacle.empty() ||
                   std::ranges::any_of(definition->arguments, isUnclear)
               ? nullptr
               : definition;
  }

  [[nodiscard]] bool fits(const Candidate& candidate, bool isElemental) const {
    const Scope* definition = candidate.definition;
    if (definition == nullptr || definition->arguments.size() != candidate.arguments.size() ||
        (isElemental && !definition->isElemental))
      return false;
    for (int k = 0; k < count(candidate.arguments); ++k) {
      const Entity& dummy = definition->declare(definition->arguments[k]);
      const Tree& argument = candidate.arguments[k];
      const DataType& given = argument.type.scalar();
      if (!isElemental && dummy.rank() != rankOf(argument) + argument.type.rank()) return false;
      const Entity* type = front_.recordTypeOf(given).type;
      const Entity* wanted = derivedTypeOf(dummy);
      const bool isLike =
          wanted == nullptr
              ? given.isNumber() && given.number.isLike(typeOf(dummy, 0))
              : type == wanted || (specOf(dummy)->isPolymorphic && extends(type, wanted));
      if (!isLike) return false;
    }
    return true;
  }

  UnitFrontEnd& front_;
  std::vector<Candidate> candidates_;
};

Refusal unresolved(const Term& use, const std::string& what, const Candidate* choice) {
  return {use.offset, what + (choice == nullptr ? ", whose procedure is not known"
                                                : " of an object whose dynamic type is not known")};
}

} // namespace

std::vector<Tree> ExpressionLowering::argumentsOf(const Term& call) {
  std::vector<Tree> arguments;
  for (const Term& argument : call.operands) {
    if (!argument.keyword.empty())
      throw Refusal{call.offset, "a call of " + shown(call.spelt) + " with keywords", Reason::Call};
    arguments.push_back(anyValue(argument));
  }
  return arguments;
}

Tree ExpressionLowering::genericCall(const Term& call, const Entity& generic, bool isFunction) {
  std::vector<Tree> arguments = argumentsOf(call);
  Resolver resolver(front_);
  resolver.addInterfaces(*scope, call.text, arguments);
  const Candidate* choice = resolver.choice();
  if (choice == nullptr && generic.components != nullptr && resolver.knowsAll() && isFunction)
    return structure(call, generic, std::move(arguments));
  if (choice == nullptr || (choice->definition->result != nullptr) != isFunction)
    throw unresolved(call, "a call of the generic " + shown(call.spelt), nullptr);
  return specificCall(call, *choice->definition, std::move(arguments), true);
}

Tree ExpressionLowering::boundCall(const Tree& object, const Term& binding, bool isFunction) {
  Resolver resolver(front_);
  resolver.addBindings(object, binding.text, argumentsOf(binding), std::nullopt);
  const Candidate* choice = resolver.choice();
  if (choice == nullptr || choice->mayBeOverridden ||
      (choice->definition->result != nullptr) != isFunction)
    throw unresolved(binding, "a call of the type-bound procedure " + shown(binding.spelt), choice);
  return specificCall(binding, *choice->definition, choice->arguments, false);
}

std::optional<Tree> ExpressionLowering::definedCall(const Term& use, std::vector<Tree> operands) {
  const bool assigns = use.is(Term::Kind::Designator);
  const std::string name = assigns ? "assignment(=)" : operatorName(use.spelt);
  Resolver resolver(front_);
  resolver.addInterfaces(*scope, name, operands);
  for (int k = 0; k < count(operands); ++k) resolver.addBindings(operands[k], name, operands, k);
  const Candidate* choice = resolver.choice();
  if (assigns && choice == nullptr && resolver.knowsAll()) return std::nullopt;
  if (choice == nullptr || choice->mayBeOverridden ||
      (choice->definition->result == nullptr) != assigns)
    throw unresolved(use, assigns ? "a defined assignment" : "the operator " + shown(use.spelt),
                     choice);
  // The language passes a copy of the value.
  if (assigns && operands[1].isPlace() &&
      (ownerOf(operands[1]) == ownerOf(operands[0]) || std::ranges::any_of(operands, hasPointer)))
    throw Refusal{use.offset, "a defined assignment between variables that may overlap"};
  return specificCall(use, *choice->definition, std::move(operands), false);
}

} // namespace polyloom::fortran
