#include "fortran/lower.hpp"

#include "fortran/portable.hpp"
#include "fortran/records.hpp"
#include "ir/liveness.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

bool isInitialised(const Entity& variable) {
  return std::ranges::any_of(variable.scope->unit->lines, [&](const Line& line) {
    return (line.text.starts_with("data") || line.text.starts_with("namelist")) &&
           line.mayMention(variable.name);
  });
}

/// Whether it may be read where no tree shows that: in lines that only another build compiles,
/// under another name, or by a statement function in a statement that is not lowered.
bool hasUnseenUses(const Entity& variable) {
  const Scope& unit = *variable.scope->unit;
  const std::string& name = variable.name;
  const auto mayUse = [&name](const Line& line) {
    return line.kind == Line::Kind::Preprocessor ||
           (line.text.find("=>") != std::string::npos && line.mayMention(name));
  };
  const auto readsIt = [&name](const auto& pair) {
    const Entity& function = pair.second;
    return function.role == Entity::Role::StatementFunction &&
           !contains(function.arguments, name) &&
           (!function.obstacle.empty() || mentions(function.value, name));
  };
  return std::ranges::any_of(unit.lines, mayUse) || std::ranges::any_of(unit.entities, readsIt);
}

/// Whether threads may run `procedure` at once. Its arrays and what a pointer can reach may be
/// static, and only the word PURE keeps its scalars from being so.
bool isReentrant(const Scope& unit, const Procedure& procedure) {
  const auto isArray = [](const auto& entry) {
    return entry.second.role == Entity::Role::Variable && entry.second.rank() > 0;
  };
  const auto hasOtherNames = [](const Tree& node) {
    return node.is(Kind::Variable) && node.variable->origin != nullptr &&
           (node.variable->isAliased || entityOf(*node.variable).common);
  };
  return unit.isPure && !unit.library->dialect.hasStaticLocals &&
         std::ranges::none_of(unit.entities, isArray) &&
         findTree(procedure.body, hasOtherNames) == nullptr;
}

/// Lets each way out of a function return its result. `f = x` alone becomes `return x`.
void addResult(Tree& body, const Variable* result) {
  std::erase_if(body.operands,
                [](const Tree& node) { return node.is(Kind::Empty) && !node.isJumpTarget; });
  if (body.operands.empty() || !body.operands.back().is(Kind::Return))
    body.operands.push_back({.kind = Kind::Return});
  changeEachTree(body, [result](Tree& node) {
    if (node.is(Kind::Return)) node.operands = {variableTree(result, node.begin)};
  });
  const Tree& first = body[0];
  if (count(body.operands) != 2 || !first.is(Kind::Assign) || first[0].variable != result ||
      mentions(first[1], result))
    return;
  body.operands[1].operands = {first[1]};
  body.operands.erase(body.operands.begin());
}

/// Whether `variable` is an array that each call of `procedure` sizes anew, and whose address no
/// other procedure ever gets.
bool isUnsharedArray(const Procedure& procedure, const Variable& variable) {
  const auto handsItOver = [&variable](const Tree& node) {
    return (node.is(Kind::Reference) || node.is(Kind::Opaque) || node.is(Kind::Construct)) &&
           mentions(node, &variable);
  };
  if (variable.origin == nullptr || !variable.type.isArray() || variable.isParameter ||
      variable.outlives || variable.isMovable || isSeenElsewhere(entityOf(variable)))
    return false;
  const std::optional<Tree>& upper = variable.type.shape->upper;
  return upper && holds(*upper, Kind::Variable) && findTree(procedure.body, handsItOver) == nullptr;
}

} // namespace

bool isUsedOnlyIn(const UnitFrontEnd& front, const Variable& variable,
                  std::span<const Line> lines) {
  const Entity& entity = entityOf(variable);
  const auto mayUse = [&](const Line& line) {
    const bool isOutside = &line < &lines.front() || &line > &lines.back();
    const bool onlyAllocates =
        line.text.starts_with("allocate(") || line.text.starts_with("deallocate(");
    return isOutside && line.mayMention(entity.name) &&
           (!onlyAllocates || line.text.find('=') != std::string::npos);
  };
  return front.procedure.owns(&variable) && !variable.outlives && !isSeenElsewhere(entity) &&
         std::ranges::none_of(front.unit.executableLines, mayUse);
}

UnitFrontEnd::UnitFrontEnd(const File& file, const LineTable& lines,
                           const std::vector<const Scope*>& units, const Scope& unit)
    : FrontEnd(Language::Fortran, unit.library->dialect, lines), file(file), units(units),
      unit(unit), commonBlocks_(unit) {
  lower(unit, procedure, false);
}

const Provenance* UnitFrontEnd::provenance(const Construct& construct, const Term* term) {
  return &provenances_.emplace_back(Provenance{&construct, term});
}

const Variable* UnitFrontEnd::newVariable(const std::string& name, const DataType& type) {
  return &ownVariables_.emplace_back(Variable{.name = name, .type = type, .isAutomatic = true});
}

RecordType UnitFrontEnd::recordTypeOf(const DataType& type) const {
  const auto found = records_.find(type.shape);
  return found != records_.end() ? found->second : RecordType();
}

DataType UnitFrontEnd::dataTypeFor(const RecordType& record, const std::string& spelling) {
  const Shape* shape =
      &shapes_.emplace_back(Shape{.kind = Shape::Kind::Record, .spelling = spelling});
  records_[shape] = record;
  return {.shape = shape};
}

/// The last dimension is the outermost array.
DataType UnitFrontEnd::dataTypeOf(const Entity& entity) {
  const auto bound = [&](const Term& term) -> std::optional<Tree> {
    if (term.is(Term::Kind::Missing) || term.is(Term::Kind::Other)) return std::nullopt;
    try {
      Tree value = ExpressionLowering(*this, *entity.scope).value(term);
      if (needsPorting(*entity.scope->unit)) makePortable(*this, value);
      return value;
    } catch (const Refusal&) {
      return Tree{.kind = Kind::Opaque, .text = "a bound that is not understood"};
    }
  };
  DataType type{.number = typeOf(entity, 0),
                .isConst = entity.role == Entity::Role::Constant ||
                           (entity.isIntentIn && !entity.isPointer)};
  if (!type.isNumber())
    type.shape = dataTypeFor({derivedTypeOf(entity), specOf(entity)->isPolymorphic},
                             specOf(entity)->spelling)
                     .shape;
  for (const Term& bounds : entity.bounds) {
    const Term& lower = bounds.is(Term::Kind::Range) ? bounds[0] : Term();
    const Term& upper = bounds.is(Term::Kind::Range) ? bounds[1] : bounds;
    Shape shape{.kind = Shape::Kind::Array,
                .target = type,
                .isOpen = upper.is(Term::Kind::Other),
                .lower = bound(lower),
                .upper = bound(upper),
                .boundsMayVary = !file.macros.empty()};
    if (!shape.lower && !entity.isAllocatable && !entity.isPointer)
      shape.lower = literalTree(1, defaultType(Type::Kind::Signed));
    const std::optional<Int> first =
        lower.is(Term::Kind::Missing) ? 1 : constantValue(lower, *entity.scope);
    const std::optional<Int> last = constantValue(upper, *entity.scope);
    if (const Int extent = first && last ? *last - *first + 1 : 0; extent > 0 && extent.isSmall())
      shape.extent = extent.small();
    type = {.shape = &shapes_.emplace_back(std::move(shape)), .isConst = type.isConst};
  }
  return type;
}

/// In another build of the main file, its constants may have other values.
bool UnitFrontEnd::needsPorting(const Scope& callee) const {
  // Where options replace kinds, the number of a kind does not stand for that kind.
  return &callee != &unit && &callee != unit.host && !callee.isModule &&
         unit.library->options.kinds.replaced.empty() &&
         (dialect.isKnown || unit.library->others.contains(&callee));
}

/// A callee may know a variable by another name than the unit does.
std::string UnitFrontEnd::nameInUnit(const Entity& entity, const std::string& mention) const {
  const auto isName = [&](const std::string& name) {
    return meaningOf(unit, lowerCase(name)).entity == &entity;
  };
  if (isName(mention)) return mention;
  if (isName(entity.name)) return entity.name;
  for (const Scope* scope = &unit; scope != nullptr; scope = scope->host)
    for (const Use& use : scope->uses)
      for (const auto& [own, theirs] : use.names)
        if (isName(own)) return own;
  return mention;
}

const Variable* UnitFrontEnd::variableOf(const Entity& entity, const std::string& name) {
  const bool isOwn =
      procedure.origin == nullptr && meaningOf(unit, lowerCase(name)).entity == &entity;
  const Entity* representative = commonBlocks_.representativeOf(entity, isOwn);
  if (representative != nullptr && representative != &entity)
    return variableOf(*representative, name);
  const auto [entry, isNew] = variables_.try_emplace(&entity);
  Variable& variable = entry->second;
  if (!isNew) return &variable;
  variable = {.name = procedure.origin == nullptr ? name : nameInUnit(entity, name),
              .obstacle = Refusal{0, "a variable that its own bounds use"},
              .origin = &entity};
  try {
    variable.type = dataTypeOf(entity);
    variable.obstacle.reset();
  } catch (const Refusal& refusal) {
    variable.obstacle = refusal;
  }
  if (representative == nullptr)
    variable.obstacle = {0, "other procedures declare the storage of " + shown(name) + " otherwise",
                         Reason::Overlap};
  const Scope& owner = *entity.scope->unit;
  const bool isResult = &entity == owner.result;
  const bool isSaved = (entity.outlasts && !isResult) || entity.scope->savesAll || entity.common ||
                       entity.isEquivalenced || owner.isModule || isInitialised(entity);
  variable.isParameter = entity.isDummy || (isResult && derivedTypeOf(entity) != nullptr);
  variable.isReference = variable.isParameter && !entity.isValue;
  variable.isAutomatic =
      entity.isDummy || isResult || (!isSaved && entity.role == Entity::Role::Variable);
  variable.isAliased = entity.isPointer || entity.isTarget || entity.isEquivalenced;
  // An earlier call may have kept the address of any array.
  variable.isShared = !variable.type.isNumber() || isSeenElsewhere(entity);
  variable.outlives =
      !variable.isAutomatic || variable.isReference || isResult || hasUnseenUses(entity);
  variable.isMovable = entity.isPointer || entity.isAllocatable;
  return &variable;
}

const Procedure* UnitFrontEnd::calleeOf(const Scope* definition, bool isFunction, bool isNamed) {
  // A statement of the model cannot show the order in which a function's effects happen.
  return &callees_
              .try_emplace(
                  {definition, isFunction, isNamed},
                  Procedure{.disturbsCaller = isFunction, .isNamed = isNamed, .origin = definition})
              .first->second;
}

const Procedure* UnitFrontEnd::definitionOf(const Procedure& callee) {
  constexpr std::size_t longestCallee = 2000;
  const auto* scope = static_cast<const Scope*>(callee.origin);
  if (scope == nullptr || scope->fault || scope->lines.size() > longestCallee ||
      unit.library->usageOf(*scope) == Usage::Declared)
    return nullptr;
  const auto [entry, isNew] = definitions_.try_emplace(scope);
  if (isNew) lower(*scope, entry->second, true);
  return &entry->second;
}

Location UnitFrontEnd::locate(const Procedure& procedure, int offset) const {
  const auto other = unit.library->others.find(static_cast<const Scope*>(procedure.origin));
  return (other != unit.library->others.end() ? *other->second.lines : lines).locate(offset);
}

void UnitFrontEnd::noteMissing(const Scope& caller, int offset, const std::string& name) {
  missing_.emplace(&caller, std::pair(offset, name));
}

std::set<std::string> UnitFrontEnd::missingCallees(std::set<const Scope*>& followed) {
  std::set<std::string> names;
  const std::function<void(const Tree&, const Scope*)> visit = [&](const Tree& code,
                                                                   const Scope* scope) {
    for (auto [call, end] = missing_.equal_range(scope); call != end; ++call)
      if (scope != &unit || Span{code.begin, code.end}.holds(call->second.first))
        names.insert(call->second.second);
    forEachTree(code, [&](const Tree& node) {
      const auto* inner =
          node.callee != nullptr ? static_cast<const Scope*>(node.callee->origin) : nullptr;
      if (!contains(units, inner) || inner == &unit || !followed.insert(inner).second) return;
      if (const Procedure* callee = definitionOf(*node.callee)) visit(callee->body, inner);
    });
  };
  forEachTree(procedure.body, [&](const Tree& node) {
    if (node.isLoop() || (node.is(Kind::Assign) && rankOf(node[0]) > 0)) visit(node, &unit);
  });
  return names;
}

/// Gives what is not modelled the variables that its text may use.
void UnitFrontEnd::addMentions(Procedure& result) {
  changeEachTree(result.body, [&result](Tree& node) {
    if (node.kind < Kind::Goto) return;
    const auto& [construct, term] = *static_cast<const Provenance*>(node.origin);
    for (const Variable* variable : result.variables) {
      if (!variable->isPrivate()) continue;
      const std::string name = lowerCase(variable->name);
      if (term != nullptr ? mentions(*term, name) : construct->first->mayMention(name))
        node.operands.push_back(variableTree(variable, node.begin));
    }
  });
}

void UnitFrontEnd::lower(const Scope& scope, Procedure& result, bool isCallee) {
  result = {.name = scope.isMain ? "(main program)" : scope.name,
            .body = lowerBody(*this, scope, isCallee),
            .obstacle = scope.fault,
            .origin = &scope};
  if (isCallee && needsPorting(scope)) makePortable(*this, result.body);
  const Variable* value =
      scope.result != nullptr && isCallee ? variableOf(*scope.result, scope.result->name) : nullptr;
  if (value != nullptr && !value->isParameter) addResult(result.body, value);
  for (const std::string& name : scope.arguments)
    result.parameters.push_back(variableOf(scope.declare(name), name));
  if (value != nullptr && value->isParameter) result.parameters.push_back(value);
  result.variables = result.parameters;
  forEachTree(result.body, [&](const Tree& node) {
    const Variable* variable = node.variable;
    if (variable != nullptr &&
        (variable->origin == nullptr ||
         (!variable->isParameter && entityOf(*variable).scope->unit == &scope)))
      addOnce(result.variables, variable);
  });
  for (const Variable* variable : result.variables)
    if (isUnsharedArray(result, *variable)) variables_.at(&entityOf(*variable)).isShared = false;
  addMentions(result); // only now is it known which variables are private
  link(result.body);
  // Old programs count on a variable to keep its value from one call to the next.
  for (const Variable* variable : result.variables) {
    if (variable->origin == nullptr || variable->isParameter || !variable->type.isNumber() ||
        variable->origin == scope.result || !Liveness(variable, result).before(result.body))
      continue;
    Variable& kept = variables_.at(&entityOf(*variable));
    kept.isAutomatic = false;
    kept.outlives = true;
  }
  result.isReentrant = isReentrant(scope, result);
}

} // namespace polyloom::fortran
