#include "extract/excerpt.hpp"

#include "extract/directives.hpp"
#include "extract/invariants.hpp"
#include "extract/rewrite.hpp"
#include "extract/rules.hpp"
#include "extract/steps_ahead.hpp"
#include "ir/liveness.hpp"
#include "support/text.hpp"

namespace polyloom::extract {

Path pathOf(const Tree& place) {
  if (place.is(Kind::Variable) || place.operands.empty()) return {place.variable};
  const bool isElement = place.is(Kind::Element);
  Path path = pathOf(isElement ? baseOf(place) : place[0]);
  if (place.is(Kind::Member) || (isElement && !baseOf(place).isArrayPlace()))
    path.push_back(place.member);
  return path;
}

Excerpt::Excerpt(Calls& calls, const Site& site, const Procedure& procedure, Run run,
                 Rewriting rewriting, const std::function<void(Excerpt&, Tree&)>& rewrite)
    : calls(calls), site(site), procedure(procedure), rewriting(rewriting),
      opening(rewriting == Rewriting::StepsAhead ? std::optional(site.openingIn(run[0]))
                                                 : std::nullopt),
      rules(rulesOf(calls.frontEnd.language)), dialect(calls.frontEnd.dialect),
      build{calls.frontEnd.language}, enclosure(enclosureOf(run.front())),
      code(blockTree({run.begin(), run.end()}, run.front().begin)), run_(run) {
  for (Tree& statement : code.operands) {
    if (opening) {
      statement = stepsAhead(*this, run[0]);
      continue;
    }
    takeOverDirectives(*this, procedure, statement);
    if (rewrite) rewrite(*this, statement);
    const bool rewrites = rewriting != Rewriting::None && !enclosure.restrictsNames;
    if (rewrites) inlineCalls(*this, statement);
    simplifyRowPointers(*this, statement);
    simplifyForms(build, statement);
    if (rewrites && !rewrite) assumeChecksPass(*this, statement);
    if (rewrites) assumeEvenRows(*this, statement);
    if (rewrites && hoistInvariants(*this, statement)) hasHoisted = true;
  }
  if (run.size() == 1 && !opening && !rewrite)
    pivoting = markPivoting(*this, procedure, code.operands[0]);
  link(code);
  forEachTree(code, [this](const Tree& node) {
    if (node.variable != nullptr) addOnce(variables, node.variable);
    if (rules.ignoresCase && node.kind <= Kind::Variable)
      spellings_.try_emplace(lowerCase(node.text), node.text);
    if (node.is(Kind::Declare)) declared_.insert(node.variable);
    if (const Tree* target = targetOf(node)) targets_.insert(pathOf(*target));
  });
  hasUnknownCall = calls.unknownCallIn(code) != nullptr;
  for (const Variable* variable : writtenIn(code)) written_.insert(variable);
}

// The values of aliased variables are never followed, so a call need not count as a write to them.
std::vector<const Variable*> Excerpt::writtenIn(const Tree& node) const {
  std::vector<const Variable*> written = variablesWrittenIn(node);
  if (hasUnknownCall && calls.unknownCallIn(node) != nullptr)
    for (const Variable* variable : variables)
      if (variable->isShared && !variable->isAliased && !variable->type.isConst)
        addOnce(written, variable);
  return written;
}

bool Excerpt::mayChange(const Tree& place) const {
  if (targets_.contains(pathOf(place))) return true;
  const Variable* owner = ownerOf(place);
  return hasUnknownCall &&
         (owner == nullptr || ((owner->isAliased || owner->isShared) && !place.type.isConst));
}

bool Excerpt::sees(const Variable* variable) const {
  return !declares(variable) &&
         (contains(variables, variable) ||
          (!enclosure.restrictsNames && site.sees(variableTree(variable, site.start))));
}

void Excerpt::requireInlinedCallees() const {
  for (const Procedure* procedure : inlined)
    forEachTree(procedure->body, [&](const Tree& call) {
      if (call.callee == nullptr || site.sees(call)) return;
      const auto isCopy = [&call](const Tree& node) { return node.callee == call.callee; };
      if (const Tree* copy = findTree(code, isCopy))
        throw Refusal{copy->begin, shown(procedure->name) + " calls " + shown(call.text) +
                                       ", which is not declared here"};
    });
}

std::vector<BuildCheck> Excerpt::declarations() const {
  std::vector<BuildCheck> checks;
  std::set<std::string> names;
  if (inlined.empty()) return checks;
  for (const Variable* variable : variables) {
    const auto text = declares(variable) ? std::nullopt : site.declarationOf(*variable);
    if (!text) continue;
    if (!names.insert(rules.ignoresCase ? lowerCase(variable->name) : variable->name).second)
      throw Refusal{middle(), "the procedures here use two variables " + shown(variable->name)};
    checks.push_back({BuildCheck::Kind::Declaration, *text});
  }
  return checks;
}

const std::string& Excerpt::spellingOf(const std::string& name) const {
  const auto first = spellings_.find(lowerCase(name));
  return first != spellings_.end() ? first->second : name;
}

bool Excerpt::isReadFrom(const Tree& statement, const Variable* variable) const {
  return !variable->isPrivate() ||
         Liveness(variable, isLiveOut(variable)).before(*statement.original);
}

bool Excerpt::isReadAfter(const Tree& statement, const Variable* variable) const {
  return !variable->isPrivate() ||
         Liveness(variable, isLiveOut(variable)).after(*statement.original);
}

bool Excerpt::mayRunAgain() const {
  for (const Tree* outer = run_[0].parent; outer != nullptr; outer = outer->parent)
    if (outer->isLoop()) return true;
  return holds(procedure.body, Kind::Goto);
}

bool Excerpt::isWorkArray(const Variable* variable) const {
  return variable->type.isArray() && !opening && !hasUnknownCall && !enclosure.isParallel &&
         !mayRunAgain() && site.isOnlyUser(*variable);
}

bool Excerpt::isLiveOut(const Variable* variable) const {
  if (declares(variable) || !variable->isPrivate()) return !declares(variable);
  const auto [entry, isNew] = isLiveOut_.try_emplace(variable);
  if (!isNew) return entry->second;
  if (opening) {
    const Tree& loop = run_[0];
    const auto readsIt = [&](const Tree& part) {
      return &part != &loop.body() && mentions(part, variable);
    };
    return entry->second = !variable->unseenUses.empty() ||
                           std::ranges::any_of(loop.operands, readsIt) ||
                           Liveness(variable, procedure).before(loop.body());
  }
  const auto mayFollow = [this](int offset) {
    return offset >= site.span.begin ? offset >= site.span.end : mayRunAgain();
  };
  return entry->second = std::ranges::any_of(variable->unseenUses, mayFollow) ||
                         Liveness(variable, procedure).after(run_.back());
}

// A declared bound was evaluated when the procedure started, so it must still have that value.
std::pair<Tree, Tree> Excerpt::boundsOf(const Tree& array, int dimension) const {
  const bool isOwn = declares(array.variable) && !written_.empty();
  const auto mayDiffer = [&](const Tree& node) {
    if (node.is(Kind::Variable))
      return (!node.type.isConst && (!isOwn || assigns(node.variable))) ||
             node.variable->isAliased || !site.sees(node) ||
             (enclosure.restrictsNames && !contains(variables, node.variable));
    if (node.is(Kind::Literal) || node.is(Kind::Named)) return !site.sees(node);
    return node.kind < Kind::Unary || node.kind > Kind::Convert;
  };
  const Shape& shape = dimensionOf(array, dimension);
  if (shape.lower && shape.upper && !shape.boundsMayVary &&
      findTree(*shape.lower, mayDiffer) == nullptr &&
      findTree(*shape.upper, mayDiffer) == nullptr) {
    Tree both = statementTree(Kind::List, *shape.lower, *shape.upper);
    changeEachTree(both, [&array](Tree& node) { node.begin = array.begin; });
    return {both[0], both[1]};
  }
  const Type wide = wideType(build.language);
  return {inquiryTree(Kind::LowerBound, wide, array, dimension),
          inquiryTree(Kind::UpperBound, wide, array, dimension)};
}

const Variable* Excerpt::newVariable(std::string name, DataType type) {
  type.isConst = false;
  // It may be named after a function such as `::grid::norm` or `operator*`.
  std::erase_if(name, std::not_fn(isNameCharacter));
  return newVariable({.name = name, .type = std::move(type), .isAutomatic = true});
}

const Variable* Excerpt::newVariable(Variable model) {
  model.isParameter = model.isReference = model.isShared = model.outlives = false;
  return *declared_.insert(&variables_.emplace_back(std::move(model))).first;
}

const Variable* Excerpt::outerVariable(const std::string& name) {
  return &variables_.emplace_back(
      Variable{.name = name, .type = {wideType(build.language)}, .outlives = true});
}

DataType Excerpt::arrayOf(DataType element, int rank) {
  if (rank == 0) return element;
  return {.shape = &shapes_.emplace_back(
              Shape{.kind = Shape::Kind::Array, .target = arrayOf(std::move(element), rank - 1)})};
}

DataType Excerpt::withoutExtents(const DataType& type) {
  if (!type.isArray()) return type;
  Shape shape = *type.shape;
  shape.extent = 0;
  shape.target = withoutExtents(shape.target);
  return {.shape = &shapes_.emplace_back(std::move(shape))};
}

Tree Excerpt::saved(const std::string& name, Tree value, std::vector<Tree>& before) {
  const Variable* variable = newVariable(name, value.type);
  const int begin = value.begin;
  before.push_back(declarationTree(variable, std::move(value), begin));
  return variableTree(variable, begin);
}

} // namespace polyloom::extract
