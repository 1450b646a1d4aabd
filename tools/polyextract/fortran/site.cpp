#include "fortran/allocations.hpp"
#include "fortran/checks.hpp"
#include "fortran/intrinsics.hpp"
#include "fortran/opening.hpp"
#include "fortran/portable.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// The names in source text, in lower case. The kind of a literal is a name of its own.
std::vector<std::string> namesAndKindsIn(const std::string& text) {
  std::string words = lowerCase(text);
  for (std::size_t at = 1, token = 0; at < words.size(); ++at) {
    if (!isNameCharacter(words[at - 1])) token = at;
    if (words[at] == '_' && (isDigit(words[token]) || words[at - 1] == '.')) words[at] = ' ';
  }
  return namesIn(words);
}

/// The kind of `variable`, if a name gives it.
std::string namedKindOf(const Variable& variable) {
  const TypeSpec* spec = variable.origin != nullptr ? specOf(entityOf(variable)) : nullptr;
  return spec == nullptr || spec->kind.is(Term::Kind::Literal) ? "" : lowerCase(textOf(spec->kind));
}

/// Old programs count on a local array to keep its values from one call to the next.
bool mayKeepValues(const Variable& variable) {
  if (!variable.type.isArray() || variable.isParameter || !variable.isAutomatic ||
      variable.isMovable)
    return false;
  // An array whose bounds are not constants is made anew in each call.
  for (const DataType* type = &variable.type; type->isArray(); type = &type->target())
    if (type->shape->upper && holds(*type->shape->upper, Kind::Variable)) return false;
  const Scope& scope = *entityOf(variable).scope;
  return &scope == scope.unit && !scope.isPure && variable.origin != scope.result;
}

class FortranSite : public Site {
public:
  FortranSite(UnitFrontEnd& front, const Scope& scope, std::span<const Line> lines)
      : Site({lines.front().begin, lines.back().end}, lines.front().offsetOf(0)), front_(front),
        scope_(scope), lines_(lines) {
    for (const Line& line : lines)
      for (const std::string& name : fortran::namesIn(line.text)) mentioned_.insert(name);
  }

  [[nodiscard]] bool sees(const Tree& name) const override {
    if (name.is(Kind::Variable))
      return name.variable->origin != nullptr &&
             meaningOf(scope_, lowerCase(name.text)).entity == name.variable->origin;
    if (name.intrinsic != Intrinsic::None) return !hides(name.text);
    const bool isStatement = name.is(Kind::Call) && name.type.isVoid();
    const Scope* own =
        isStatement ? constructOf(name).scope : static_cast<const Scope*>(name.origin);
    return own == nullptr ||
           std::ranges::all_of(namesAndKindsIn(name.text), [&](const std::string& word) {
             const Entity* here = meaningOf(scope_, word).entity;
             return here == meaningOf(*own, word).entity &&
                    (here != nullptr || !isFixedInquiry(word) || !hides(word));
           });
  }

  [[nodiscard]] std::optional<std::string> declarationOf(const Variable& variable) const override {
    if (variable.origin == nullptr || variable.isAutomatic) return std::nullopt;
    const std::string name = lowerCase(variable.name);
    const Meaning here = meaningOf(scope_, name);
    if (here.entity != nullptr || !here.doubt.empty() || isSpecial(name)) return std::nullopt;
    // A name without a declaration may be a variable all the same.
    for (const Scope* around = scope_.unit; around != nullptr; around = around->host)
      if (around->name == name ||
          (implicitType(*around, name) != nullptr && around->mayMention(name)))
        return std::nullopt;
    return useStatementFor(scope_, entityOf(variable), name);
  }

  // The guard cannot test the macros of a callee. A call that has no meaning here may yet be
  // inlined; if not, the Excerpt refuses it.
  [[nodiscard]] bool sharesNames(const Procedure& callee) const override {
    const Scope& unit = *static_cast<const Scope*>(callee.origin);
    const bool isOwn = contains(front_.units, &unit);
    const bool isInternal = unit.host != nullptr && !unit.host->isModule;
    const auto isDirective = [](const Line& line) { return line.kind == Line::Kind::Preprocessor; };
    if (unit.library->usageOf(unit) != Usage::Copied ||
        (front_.dialect.interposes && isOwn && !isInternal) ||
        (!front_.dialect.isKnown && std::ranges::any_of(front_.file.lines, isDirective)) ||
        (!front_.needsPorting(unit) &&
         std::ranges::any_of(unit.lines, [](const Line& line) { return !line.macros.empty(); })))
      return false;
    return findTree(callee.body, [&](const Tree& node) {
             if (!hasRightsTo(node) || (!isOwn && mayUseVectorMath(node))) return true;
             if (node.is(Kind::Variable)) return !callee.owns(node.variable) && !mayName(node);
             if (node.callee != nullptr)
               return !sees(node) && front_.definitionOf(*node.callee) == nullptr;
             return (node.kind <= Kind::Named || node.is(Kind::Call)) && !sees(node);
           }) == nullptr;
  }

  // The guard tests the kinds of the arguments, and so those of the variables that are like them.
  [[nodiscard]] bool mayInline(const Procedure& callee) const override {
    std::vector<std::string> kinds = {""};
    for (const Variable* parameter : callee.parameters) kinds.push_back(namedKindOf(*parameter));
    return std::ranges::all_of(callee.variables, [&](const Variable* variable) {
      return !variable->obstacle && !mayKeepValues(*variable) &&
             (front_.dialect.isKnown || contains(kinds, namedKindOf(*variable))) &&
             (variable->origin == nullptr || !entityOf(*variable).isOptional);
    });
  }

  [[nodiscard]] bool hides(const std::string& name) const override {
    if (front_.file.macros.contains(name)) return true;
    if (const Entity* entity = meaningOf(scope_, name).entity)
      return entity->role != Entity::Role::Intrinsic;
    const auto usesAsVariable = [&](const Line& line) {
      return line.mayMention(name) && line.text.find(name + "(") == std::string::npos;
    };
    const auto [entry, isNew] = isImplied_.try_emplace(name);
    for (const Scope* around = scope_.unit; isNew && around != nullptr; around = around->host)
      if (implicitType(*around, name) != nullptr &&
          std::ranges::any_of(around->lines, usesAsVariable))
        entry->second = true;
    return entry->second;
  }

  // gfortran keeps large arrays of a fixed size from one call to the next, which old programs use.
  [[nodiscard]] bool isOnlyUser(const Variable& array) const override {
    constexpr double mostOnStack = 2048;
    double elements = 1;
    for (const DataType* type = &array.type; type->isArray(); type = &type->target())
      elements *= static_cast<double>(type->shape->extent);
    return array.origin != nullptr && !array.isAliased && !lines_.empty() &&
           (elements <= mostOnStack || scope_.unit->isMain || scope_.isPure) &&
           isUsedOnlyIn(front_, array, lines_);
  }

  [[nodiscard]] std::optional<Int> likelyLowerBound(const Variable& array,
                                                    int dimension) const override {
    if (array.origin == nullptr) return std::nullopt;
    const auto [entry, isNew] = lowerBounds_.try_emplace({&array, dimension});
    if (isNew) entry->second = fortran::likelyLowerBound(entityOf(array), dimension);
    return entry->second;
  }

  [[nodiscard]] std::vector<BuildCheck> checksFor(const Excerpt& excerpt) const override {
    return guardsFor(front_, scope_, lines_, excerpt);
  }

  [[nodiscard]] Opening openingIn(const Tree& loop) const override {
    return fortran::openingIn(front_, loop);
  }

  [[nodiscard]] int statementsNaming(const Variable& variable) const override {
    const Entity& entity = entityOf(variable);
    if (entity.isDummy || isSeenElsewhere(entity) || !variable.isAutomatic) return -1;
    const Scope& unit = *entity.scope->unit;
    return static_cast<int>(std::ranges::count_if(unit.lines, [&](const Line& line) {
      return &line >= unit.executableLines.data() && line.mayMention(entity.name);
    }));
  }

  [[nodiscard]] bool isMentioned(const std::string& name) const override {
    return mentioned_.contains(name);
  }

  [[nodiscard]] bool isMacro(const std::string& name) const override {
    return front_.file.macros.contains(name);
  }

  [[nodiscard]] bool isSpecial(const std::string& name) const override {
    return isMacro(name) || isElementalIntrinsic(name) || name == "size" || name == "kind";
  }

  /// Without the intrinsic functions, which would count as hidden.
  [[nodiscard]] std::vector<std::string> namesIn(const std::string& text) const override {
    std::vector<std::string> names = namesAndKindsIn(text);
    std::erase_if(names, [&](const std::string& name) {
      const Entity* entity = meaningOf(scope_, name).entity;
      return entity == nullptr || entity->role == Entity::Role::Intrinsic ||
             (entity->role == Entity::Role::Variable && entity->rank() == 0 &&
              lowerCase(text).find(name + "(") != std::string::npos && isSpecial(name));
    });
    return names;
  }

  [[nodiscard]] std::vector<std::string> reservedNames(std::set<std::string> used) const override {
    for (const auto& [name, macro] : front_.file.macros)
      if (name == lowerCase(name) && name[0] != '_') used.insert(name);
    return {used.begin(), used.end()};
  }

private:
  /// Whether PRIVATE and PROTECTED let the code here do what `node` does.
  [[nodiscard]] bool hasRightsTo(const Tree& node) const {
    const Tree* target = targetOf(node);
    const Variable* part = node.is(Kind::Member) ? node.member
                           : target != nullptr   ? ownerOf(*target)
                                                 : nullptr;
    if (part == nullptr || part->origin == nullptr) return true;
    const Entity& entity = entityOf(*part);
    const Scope& owner = *entity.scope;
    for (const Scope* around = &scope_; around != nullptr; around = around->host)
      if (around == owner.unit) return true;
    if (node.is(Kind::Member)) {
      const auto access = owner.isPrivate.find(entity.name);
      return !(access == owner.isPrivate.end() ? owner.isPrivateByDefault : access->second);
    }
    return !owner.isModule || std::ranges::none_of(owner.lines, [&entity](const Line& line) {
      return line.text.find("protected") != std::string::npos && line.mayMention(entity.name);
    });
  }

  /// A call in another file has the bits that its own loop gives it, if it has one.
  [[nodiscard]] bool mayUseVectorMath(const Tree& node) const {
    return front_.dialect.hasVectorMath && node.type.number.kind == Type::Kind::Real &&
           ((node.is(Kind::Call) && node.callee == nullptr && hasVectorForm(node.text)) ||
            (node.is(Op::Power) && !node[1].type.isInteger()));
  }

  UnitFrontEnd& front_;
  const Scope& scope_;
  std::span<const Line> lines_;
  std::set<std::string> mentioned_;
  /// Whether a name may be a variable without a declaration.
  mutable std::map<std::string, bool> isImplied_;
  mutable std::map<std::pair<const Variable*, int>, std::optional<Int>> lowerBounds_;
};

} // namespace

std::unique_ptr<Site> UnitFrontEnd::siteOf(const Procedure& /*procedure*/, Run run) {
  const Construct& first = constructOf(run.front());
  const Construct& last = constructOf(run.back());
  const std::span<const Line> text(first.first, last.last + 1);
  if (first.scope->isConcurrent)
    throw Refusal{first.offset, "a loop inside a DO CONCURRENT that is not taken",
                  Reason::PureProcedure};
  const Tree* outer = run.front().parent->parent;
  const std::string sharing = "a statement that shares its line with another";
  // The steps that one statement was lowered to have no text of their own.
  if (first.is(Construct::Kind::Assign) || first.is(Construct::Kind::Call))
    if (run.front().parent->origin != nullptr && &constructOf(*run.front().parent) == &first)
      throw Refusal{first.offset, "", Reason::Quiet};
  if (text.front().sharesFirstLine ||
      (outer != nullptr && constructOf(*outer).first == first.first))
    throw Refusal{first.offset, sharing, Reason::SharedLine};
  if (text.back().sharesLastLine) throw Refusal{last.offset, sharing, Reason::SharedLine};
  if (last.sharesEnd)
    throw Refusal{last.offset, "a statement that also ends the loop around it", Reason::SharedEnd};
  // A jump within the run is the better explanation.
  const bool hasJump =
      std::ranges::any_of(run, [](const Tree& statement) { return holds(statement, Kind::Goto); });
  for (const Line& line : text)
    if (line.label != 0 && unit.jumps.contains(line.label) && !hasJump)
      throw Refusal{line.offsetOf(0), "a jump leads to the label " + std::to_string(line.label),
                    Reason::Jump};
  return std::make_unique<FortranSite>(*this, *first.scope, text);
}

} // namespace polyloom::fortran
