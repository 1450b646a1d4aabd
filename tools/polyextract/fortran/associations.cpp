#include "fortran/associations.hpp"

#include "fortran/intrinsics.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// A variable, and the names of the components that lead to a part of it.
struct NamedPart {
  const Entity* root = nullptr;
  std::vector<std::string> names;
};

NamedPart partNamedBy(const Term& designator, const Scope& scope) {
  const Entity* root = meaningOf(scope, designator[0].text).entity;
  NamedPart part{root, {designator[0].text}};
  if (root != nullptr && root->role == Entity::Role::Associate &&
      root->value.is(Term::Kind::Designator))
    part = partNamedBy(root->value, *root->scope->host);
  for (const Term& component : std::span(designator.operands).subspan(1))
    part.names.push_back(component.text);
  return part;
}

bool mayOverlap(const NamedPart& a, const NamedPart& b) {
  const auto [x, y] = std::ranges::mismatch(a.names, b.names);
  return x == a.names.end() || y == b.names.end();
}

/// Tells whether some statements may change one operand of a selector.
class ChangeSearch {
public:
  /// With `isShapeOnly`, the values of the elements do not matter.
  ChangeSearch(NamedPart operand, bool isShapeOnly)
      : operand_(std::move(operand)), isShapeOnly_(isShapeOnly),
        isShared_(operand_.root == nullptr || isSeenElsewhere(*operand_.root)) {}

  [[nodiscard]] bool mayChange(const Construct& node) const {
    using Form = Construct::Kind;
    const bool sets = node.is(Form::Assign) || node.is(Form::Do);
    if (sets && mayOverlap(partNamedBy(node.terms[0], *node.scope), operand_) &&
        !(isShapeOnly_ && node.terms[0].operands.back().hasList))
      return true;
    const bool isUnread = node.is(Form::Other) || node.is(Form::Call) || node.is(Form::Jump);
    const auto callsOn = [&](const Term& term) { return mayChangeInCall(term, *node.scope); };
    if (isUnread
            ? mayChangeIn(*node.first, *node.scope)
            : std::ranges::any_of(node.terms, [&](const Term& x) { return anyTerm(x, callsOn); }))
      return true;
    return std::ranges::any_of(node.blocks, [this](const Constructs& block) {
      return std::ranges::any_of(block, [this](const Construct& x) { return mayChange(x); });
    });
  }

private:
  [[nodiscard]] bool isNamedBy(const std::string& name, const Scope& scope) const {
    const Term part{Term::Kind::Part, name};
    return partNamedBy(termOf(Term::Kind::Designator, "", 0, {part}), scope).names[0] ==
           operand_.names[0];
  }

  [[nodiscard]] bool mayChangeIn(const Line& line, const Scope& scope) const {
    for (const Scope* around = &scope; around != around->unit; around = around->host)
      for (const auto& [name, entity] : around->entities)
        if (line.mayMention(name) && isNamedBy(name, scope)) return true;
    return isShared_ || line.mayMention(operand_.names[0]);
  }

  /// Whether `term` may be a call of a function that is not pure, and can reach the operand.
  [[nodiscard]] bool mayChangeInCall(const Term& term, const Scope& scope) const {
    if (!term.is(Term::Kind::Designator) || !term.operands.back().hasList) return false;
    const Entity* entity = meaningOf(scope, term[0].text).entity;
    const bool isHarmless = entity == nullptr
                                ? isIntrinsic(term[0].text, scope.library->options) ||
                                      isArrayIntrinsic(term[0].text) ||
                                      isListed(" size lbound ubound matmul ", term[0].text)
                            : count(term.operands) > 1
                                ? !scope.library->boundNames.contains(term.operands.back().text)
                                : entity->rank() > 0 || entity->role == Entity::Role::Associate ||
                                      (entity->definition != nullptr && entity->definition->isPure);
    return !isHarmless && (isShared_ || anyTerm(term, [&](const Term& part) {
                             return part.is(Term::Kind::Part) && isNamedBy(part.text, scope);
                           }));
  }

  const NamedPart operand_;
  const bool isShapeOnly_;
  const bool isShared_;
};

/// Whether the value of `term` is the same all through `construct`.
bool isSteady(const Term& term, const Construct& construct, bool isShapeOnly = false) {
  const auto areSteady = [&](std::span<const Term> terms) {
    return std::ranges::all_of(terms, [&](const Term& x) { return isSteady(x, construct); });
  };
  if (!term.is(Term::Kind::Designator)) return areSteady(term.operands);
  const Scope& scope = *construct.scope;
  const NamedPart operand = partNamedBy(term, scope);
  const std::string& name = term[0].text;
  if (operand.root == nullptr && term[0].hasList) {
    const bool asksShape = isListed(" size lbound ubound ", name) && !term[0].operands.empty();
    return asksShape ? isSteady(term[0][0], construct, true) &&
                           areSteady(std::span(term[0].operands).subspan(1))
                     : isIntrinsic(name, scope.library->options) && areSteady(term[0].operands);
  }
  if (!areSteady(term.operands)) return false;
  if (const Entity* root = operand.root) {
    if (root->role == Entity::Role::Constant) return true;
    if (root->role != Entity::Role::Variable || root->isPointer || root->isTarget ||
        root->isEquivalenced)
      return false;
  }
  return !ChangeSearch(operand, isShapeOnly).mayChange(construct);
}

} // namespace

void checkSelectors(const Construct& construct, Scope& names) {
  for (auto& [name, entity] : names.entities) {
    const Term& selector = entity.value;
    const Entity* root = selector.is(Term::Kind::Designator)
                             ? meaningOf(*construct.scope, selector[0].text).entity
                             : nullptr;
    const bool isVariable =
        selector.isName() || (root != nullptr && (root->role == Entity::Role::Variable ||
                                                  root->role == Entity::Role::Associate));
    // A variable is associated with its storage, which only its subscripts choose.
    const auto isChosenOnce = [&](const Term& part) { return isSteady(part, construct); };
    if (entity.obstacle.empty() &&
        !(isVariable ? std::ranges::all_of(selector.operands, isChosenOnce)
                     : isSteady(selector, construct)))
      entity.obstacle = "is associated by values that the construct may change";
    if (entity.obstacle.empty() && !isVariable)
      entity.value = operationOf(Op::Parentheses, "", false, selector.offset, {selector});
  }
}

} // namespace polyloom::fortran
