#include "extract/tentative.hpp"

#include "deps/aliasing.hpp"
#include "deps/turns.hpp"
#include "extract/assemble.hpp"
#include "extract/summary_calls.hpp"
#include "extract/translator.hpp"

namespace polyloom::extract {
namespace {

/// The If that `statement` amounts to, as the expansion of `assert` does; or null.
const Tree* soleChoiceIn(const Tree& statement) {
  if (statement.is(Kind::If) || statement.is(Kind::Select)) return &statement;
  if (!statement.is(Kind::Block) && !onlyGroups(statement)) return nullptr;
  const auto acts = [](const Tree& part) {
    return part.isExpression() ? mayHaveEffects(part) : !part.is(Kind::Empty);
  };
  const auto first = std::ranges::find_if(statement.operands, acts);
  return std::ranges::count_if(statement.operands, acts) == 1 ? soleChoiceIn(*first) : nullptr;
}

/// Turns the error exits of `statement` into Leaves without a text, which abandon the new code. All
/// that follows one in the same iteration must move into its other branch, or it could run first.
void abandonAtErrors(FrontEnd& frontEnd, Tree& statement) {
  if (statement.is(Kind::For)) return abandonAtErrors(frontEnd, statement.operands.back());
  if (!statement.is(Kind::Block) || statement.operands.empty()) return;
  std::vector<Tree>& parts = statement.operands;
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    const Tree* choice = soleChoiceIn(*part);
    for (int k = 1; choice != nullptr && k < count(choice->operands); ++k) {
      const bool isAlone = count(choice->operands) == 2 || (*choice)[3 - k].is(Kind::Empty) ||
                           (choice->is(Kind::Select) && !mayHaveEffects((*choice)[3 - k]));
      if (!isAlone || !endsProgram(frontEnd, (*choice)[k]) || jumpsOut(*choice)) continue;
      Tree exit{.kind = Kind::If, .begin = part->begin, .operands = {(*choice)[0], {}, {}}};
      exit.operands[k] = {.kind = Kind::Leave, .begin = part->begin};
      exit.operands[3 - k] = blockTree({part + 1, parts.end()}, part->begin);
      abandonAtErrors(frontEnd, exit.operands[3 - k]);
      parts.erase(part, parts.end());
      parts.push_back(std::move(exit));
      return;
    }
  }
  abandonAtErrors(frontEnd, parts.back());
}

bool hasThreads(const Region& region) {
  const Dependences dependences = analyseDependences(region);
  Values outermost;
  for (int s = 0; s < count(region.statements); ++s) {
    const Statement& statement = region.statements[s];
    if (statement.depth() == 0) return false;
    outermost[s] = Affine::variable(region.parameterCount(), statement.counters[0].direction);
  }
  return deferredArrays(Nest(region, dependences, false), outermost).has_value();
}

/// How many values `symbol` may take in the subscripts of `place` before it reaches the elements of
/// another iteration or row.
std::optional<Polynomial> roomFor(const Symbols& symbols, const Place& place, int symbol) {
  std::optional<Polynomial> least;
  for (const Step& step : place.steps) {
    const Polynomial stride = step.index.coefficientOf(symbol);
    if (stride.isZero() || symbols.levelOf(stride) > 0) continue;
    if (step.kind == Step::Kind::Subscript && step.array->extent > 0 &&
        step.index == Polynomial::of(symbol))
      return Polynomial(Int(step.array->extent));
    for (const int v : step.index.symbols()) {
      const std::optional<Polynomial> room = step.index.coefficientOf(v).exactQuotient(stride);
      if (symbols[v].kind != Symbol::Kind::Counter || !room || room->degree() > 1 ||
          symbols.levelOf(*room) > 0 || (room->isConstant() && room->constant() < 2))
        continue;
      if (!least ||
          (room->isConstant() && least->isConstant() && room->constant() < least->constant()))
        least = room;
    }
  }
  return least;
}

} // namespace

std::vector<Translator::Window> Translator::windowsOf(const Tree& loop) {
  std::vector<Window> windows;
  if (excerpt_.rewriting != Rewriting::Tentative || !loop.is(Kind::For)) return windows;
  for (const Variable* variable : variablesWrittenIn(loop[2])) {
    const auto bound = state_.bindings.find(variable);
    const Value* start =
        bound != state_.bindings.end() ? std::get_if<Value>(&bound->second) : nullptr;
    if (start != nullptr && start->needs.empty() && evaluator_.symbols.isKnown(start->polynomial) &&
        variable->type.number.kind == Type::Kind::Signed &&
        !contains(variablesWrittenIn(loop.body()), variable) &&
        !contains(variablesWrittenIn(loop[1]), variable))
      windows.push_back({variable, start->polynomial});
  }
  return windows;
}

Expr Translator::enterWindow(const Window& window, const Tree& loop) {
  Symbols& symbols = evaluator_.symbols;
  const int trip = symbols.add(
      {.kind = Symbol::Kind::Unknown, .type = symbols.wide, .level = Symbols::unknownLevel});
  state_.bindings[window.variable] = Value{window.start + Polynomial::of(trip)};
  std::optional<Polynomial> room;
  const std::vector<Assumptions::Clause> assumed = evaluator_.assumptions.clauses;
  forEachTree(loop.body(), [&](const Tree& node) {
    if (room || !node.is(Kind::Assign) || !mentions(node[0], window.variable) ||
        excerpt_.declares(ownerOf(node[0])))
      return;
    try {
      room = roomFor(symbols, evaluator_.place(node[0]), trip);
    } catch (const Refusal&) {
      room.reset();
    }
  });
  evaluator_.assumptions.clauses = assumed;
  state_.bindings[window.variable] = {};
  if (!room) return {};

  const Tree& use = newLocal("trip", {symbols.wide}, loop.begin);
  const Expr counter = expression(excerpt_.keep(variableTree(window.variable, loop.begin)));
  Expr save = expression(excerpt_.keep(assignmentTree(use, excerpt_.build.number(0))));
  save.operands[1] = binaryExpr(Op::Subtract, symbols.wide, castExpr(symbols.wide, counter),
                                symbols.expr(window.start));
  const auto test = [&](Op op, const Polynomial& limit) {
    return binaryExpr(op, symbols.truth, expression(use), symbols.expr(limit));
  };
  const Expr isOutside =
      binaryExpr(Op::Or, symbols.truth, test(Op::Less, {}), test(Op::GreaterEqual, *room));
  symbols[trip].least = Polynomial();
  symbols[trip].greatest = *room - 1;
  evaluator_.unknowns[trip] = {&use, true};
  state_.bindings[window.variable] = Value{window.start + Polynomial::of(trip)};
  return {.operands = {
              std::move(save),
              {.kind = Expr::Kind::If, .operands = {isOutside, {.kind = Expr::Kind::Abandon}}}}};
}

bool hasOpenStores(const Region& region) {
  const auto hasLoop = [](const Statement& x) { return loopDepthOf(x.body) > 0; };
  if (std::ranges::none_of(region.statements, hasLoop)) return false;
  const std::vector<bool> isUnbounded = unboundedArrays(region);
  return std::ranges::any_of(region.statements, [&](const Statement& statement) {
    return hasLoop(statement) && std::ranges::any_of(statement.accesses, [&](const Access& access) {
             return access.writes() && isUnbounded[access.array];
           });
  });
}

std::optional<Region> tentativeRegionOf(Calls& calls, const Procedure& procedure,
                                        const Tree& loop) try {
  if (calls.frontEnd.language != Language::C || !loop.is(Kind::For) || loopDepth(loop) < 2 ||
      holdsDirective(loop))
    return std::nullopt;
  const Run run(&loop, 1);
  const std::unique_ptr<Site> site = calls.frontEnd.siteOf(procedure, run);
  Excerpt excerpt(calls, *site, procedure, run, Rewriting::Tentative,
                  [&](Excerpt&, Tree& copy) { abandonAtErrors(calls.frontEnd, copy); });
  const auto isForeign = [](const Tree& node) {
    return node.kind >= Kind::Return && !node.is(Kind::Assume) && !node.is(Kind::Leave);
  };
  if (excerpt.hasUnknownCall || excerpt.hasHoisted || excerpt.largeCall ||
      findTree(excerpt.code, isForeign) != nullptr)
    return std::nullopt;
  Region region = modelRegion(excerpt);
  const auto hasLoop = [](const Statement& x) { return loopDepthOf(x.body) > 0; };
  if (!mayAbandon(region) || !isTentative(region) ||
      std::ranges::none_of(region.statements, hasLoop) || !hasThreads(region))
    return std::nullopt;
  return region;
} catch (const Refusal&) {
  return std::nullopt;
}

} // namespace polyloom::extract
