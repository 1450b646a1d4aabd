// Values of derived types. One that is computed lies in a variable of the statement's own, and a
// function that returns one becomes a subroutine that sets its last argument:
//
//     c = a + b   =>   declare t; call add(a, b, t); c%x = t%x; c%y = t%y

#include "fortran/lower.hpp"
#include "fortran/records.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {

std::vector<const Entity*> ExpressionLowering::componentsOf(const Tree& record) const {
  const auto [type, isPolymorphic] = front_.recordTypeOf(record.type);
  const auto components = plainComponentsOf(type);
  if (!components || isPolymorphic || rankOf(record) > 0)
    throw Refusal{record.begin, "a whole value that is an array of a derived type, or that holds "
                                "more than numbers of its own"};
  return *components;
}

Tree ExpressionLowering::memberNamed(const Tree& record, const Entity& component) {
  const Variable* member = front_.variableOf(component, component.name);
  if (member->obstacle)
    throw Refusal{record.begin, member->obstacle->cause, member->obstacle->reason};
  return asSection(memberTree(record, member));
}

Tree ExpressionLowering::newRecord(const Term& use, const Entity* type) {
  if (before == nullptr)
    throw Refusal{use.offset,
                  "a value of a derived type that is computed outside a plain assignment"};
  const Variable* variable = front_.newVariable("value", front_.dataTypeFor({type}));
  Tree record = variableTree(variable, use.offset);
  static_cast<void>(componentsOf(record));
  before->push_back(declarationTree(variable, {}, use.offset));
  return record;
}

Tree ExpressionLowering::structure(const Term& call, const Entity& type, std::vector<Tree> values) {
  Tree record = newRecord(call, &type);
  const std::vector<const Entity*> components = componentsOf(record);
  if (components.size() != values.size())
    throw Refusal{call.offset, "a structure constructor that leaves out components"};
  for (int k = 0; k < count(values); ++k)
    addCopy(memberNamed(record, *components[k]), asSection(std::move(values[k])), *before);
  return record;
}

void ExpressionLowering::addCopy(const Tree& target, Tree value, std::vector<Tree>& statements) {
  if (target.type.isNumber()) {
    if (!value.type.isNumber() || isNumber(value.type.number) != isNumber(target.type.number) ||
        (rankOf(value) > 0 && rankOf(value) != rankOf(target)))
      throw Refusal{target.begin, "a component that gets a value of another sort"};
    return statements.push_back(assignmentTree(target, std::move(value)));
  }
  // A component that is copied early must not be a subscript for a later one.
  const auto hasMovingSubscript = [&target](const Tree& part) {
    return part.is(Kind::Element) && (mentions(part[1], ownerOf(target)) || callsUsers(part[1]) ||
                                      findTree(part[1], hasPointer) != nullptr);
  };
  const Entity* type = front_.recordTypeOf(target.type).type;
  if (!value.isPlace() || rankOf(value) > 0 || front_.recordTypeOf(value.type).type != type ||
      findTree(target, hasMovingSubscript) != nullptr ||
      findTree(value, hasMovingSubscript) != nullptr)
    throw Refusal{target.begin, "this assignment of a derived type"};
  for (const Entity* component : componentsOf(target)) {
    if (memberOf(derivedTypeOf(*component), "assignment(=)") != nullptr)
      throw Refusal{target.begin, "a component with a defined assignment"};
    addCopy(memberNamed(target, *component), memberNamed(value, *component), statements);
  }
}

void ExpressionLowering::addDefaults(const Tree& record, std::vector<Tree>& statements) {
  for (const Entity* component : componentsOf(record)) {
    const Tree member = memberNamed(record, *component);
    if (component->outlasts && component->value.is(Term::Kind::Missing))
      throw Refusal{record.begin, "a default value that is not understood"};
    if (component->outlasts)
      addCopy(member, ExpressionLowering(front_, *component->scope->host).value(component->value),
              statements);
    else if (!member.type.isNumber())
      addDefaults(member, statements);
  }
}

} // namespace polyloom::fortran
