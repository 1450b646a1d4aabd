#include "extract/assemble.hpp"

#include "deps/aliasing.hpp"
#include "extract/accesses.hpp"
#include "extract/accessors.hpp"
#include "extract/delayed_updates.hpp"
#include "extract/directives.hpp"
#include "extract/equal_parameters.hpp"
#include "extract/forwarding.hpp"
#include "extract/fusing.hpp"
#include "extract/prune.hpp"
#include "extract/rules.hpp"
#include "extract/statements.hpp"
#include "extract/sweep_shapes.hpp"
#include "extract/temporaries.hpp"

namespace polyloom::extract {
namespace {

bool hasMathInCalls(const Excerpt& excerpt) {
  const auto mayFail = [](const Tree& node) { return node.intrinsic > Intrinsic::Absolute; };
  const auto usesMath = [&](const Procedure* callee) {
    return findTree(callee->body, mayFail) != nullptr;
  };
  return findTree(excerpt.code, [&](const Tree& node) {
           return node.is(Kind::Call) &&
                  std::ranges::any_of(excerpt.calls.effectsOf(node).procedures, usesMath);
         }) != nullptr;
}

class Assembler : private Assembly {
public:
  explicit Assembler(Evaluator& evaluator)
      : Assembly{.evaluator = evaluator, .names = Names(evaluator.excerpt), .region = Region()},
        excerpt_(evaluator.excerpt), rules_(excerpt_.rules), symbols_(evaluator.symbols),
        lines_(excerpt_.calls.frontEnd.lines) {}

  /// Nothing if it repeated a formula whose operands may change after all.
  std::optional<Region> run(Drafts given) {
    region.aliasesAnyType = excerpt_.dialect.aliasesAnyType;
    region.isSerial = excerpt_.enclosure.isParallel;
    region.hasMathInCalls = hasMathInCalls(excerpt_);
    region.hasScalarMath = hasScalarMath(excerpt_.calls, excerpt_.code);
    region.threads = excerpt_.threads.value_or("");
    drafts = std::move(given);
    std::erase_if(drafts.statements, [](const Draft& draft) { return draft.domain.empty(); });
    assumeLinesFilled(evaluator, drafts);
    nameFixedPoints(evaluator.symbols, drafts);
    pinOffsets();
    bindAll();
    rules_.assumeLayout(*this);
    chooseParameters();
    excerpt_.requireInlinedCallees();
    region.checks = excerpt_.declarations();
    append(region.checks, excerpt_.site.checksFor(excerpt_));
    for (const std::string& condition : excerpt_.conditions) addCheck(condition);
    addAssumptions();
    nameParameters();
    protectAccessors(*this);
    addArrays();
    for (const BoundDraft& bound : bound_) addStatement(bound);
    for (const Draft& draft : drafts.statements)
      if (draft.exitOf != nullptr)
        region.exits.push_back({placed(draft), draft.exitOf->text(), draft.body.type});
    formPanels(*this);
    rules_.protectConstants(*this);
    if (mayChangeFormula()) return std::nullopt;
    region.begin = excerpt_.site.span.begin;
    region.end = excerpt_.site.span.end;
    if (excerpt_.opening) {
      region.begin = region.end = excerpt_.opening->offset;
      region.edits = excerpt_.opening->edits;
    }
    region.location = lines_.locate(excerpt_.site.start);
    region.reserved = names.reserved();
    replaceEqualParameters(region);
    forwardTemporaries(region, [this](const std::string& x) { return names.forNewVariable(x); });
    substituteTemporaries(region);
    return std::move(region);
  }

private:
  /// A small named constant in a subscript or a loop's start is a distance between iterations,
  /// which a schedule can use only as a number.
  void pinOffsets() {
    constexpr int smallOffset = 8;
    const auto pin = [this](const Polynomial& value) {
      for (const int v : value.symbols())
        if (symbols_[v].hint && abs(*symbols_[v].hint) <= smallOffset) symbols_[v].isPinned = true;
    };
    for (const Draft& draft : drafts.statements) {
      for (const Draft::Loop& loop : draft.loops)
        pin(symbols_[loop.counter].least.value_or(Polynomial()));
      for (const Reference* reference : referencesOf(draft))
        for (const Step& step : reference->place.steps) pin(step.index);
    }
  }

  void bindAll() {
    std::vector<const Reference*> references;
    for (const Draft& draft : drafts.statements)
      if (draft.exitOf == nullptr) append(references, referencesOf(draft));
    objects = findObjects(evaluator, drafts, references);
    for (const Object& object : objects.all)
      while (coordinates_.size() < object.dimensions.size())
        coordinates_.push_back(symbols_.add({.kind = Symbol::Kind::Counter, .level = 1}));
    markConditionalRows(symbols_, objects, coordinates_);
    SizeCheck size(excerpt_.statements().size() > 1);
    for (const Draft& draft : drafts.statements) {
      if (draft.exitOf != nullptr) continue;
      bound_.push_back(bindAccesses(symbols_, objects, draft, coordinates_));
      size.add(bound_.back().body, bound_.back().accesses, draft.offset);
    }
  }

  /// Notes that the text of `symbol` is evaluated at the start of the region.
  void evaluateEarly(int symbol) {
    if (symbols_[symbol].level > 0 || !evaluated.insert(symbol).second) return;
    for (const int part : symbols_[symbol].parts) evaluateEarly(part);
  }

  void chooseParameters() {
    std::set<int> used;
    const auto use = [&](const std::vector<int>& found) {
      for (const int v : found) {
        evaluateEarly(v);
        if (symbols_[v].kind == Symbol::Kind::Parameter && !symbols_[v].isPinned) used.insert(v);
      }
    };
    for (const Draft& draft : drafts.statements) use(symbolsIn(draft.domain));
    for (const BoundDraft& bound : bound_) {
      for (const Cases& relation : bound.relations) use(symbolsIn(relation));
      forEachExpr(bound.body, [&](const Expr& part) { use(Polynomial(part.index).symbols()); });
    }
    // The texts that the guard measures arrays with name parameters, or the user's plain variables.
    const std::function<void(int)> useInText = [&](int v) {
      evaluateEarly(v);
      if (symbols_[v].kind == Symbol::Kind::Derived)
        std::ranges::for_each(symbols_[v].parts, useInText);
      else if (!symbols_[v].isPlain && rules_.measuresArrays)
        use({v});
    };
    for (const Object& object : objects.all) {
      std::ranges::for_each(symbolsIn(object.valid), useInText);
      for (const Object::Dimension& dimension : object.dimensions) {
        std::ranges::for_each(dimension.stride.symbols(), useInText);
        std::ranges::for_each(dimension.offset.symbols(), useInText);
      }
    }
    parameters_.assign(used.begin(), used.end());
    checkParameterCount(count(parameters_), excerpt_.middle());
  }

  void addCheck(const std::string& text) {
    if (std::ranges::count(region.checks, text, &BuildCheck::text) == 0)
      region.checks.push_back({BuildCheck::Kind::Condition, text});
  }

  /// A single bound on parameters goes into the context, where it simplifies the other sets. The
  /// other assumptions are tested after what makes their texts safe.
  void addAssumptions() {
    const Int modest = Int::powerOfTwo(20);
    const Spelling spell(symbols_);
    Conjunction context;
    std::vector<std::string> tests;
    for (const int v : parameters_)
      if (symbols_[v].type.kind == Type::Kind::Unsigned) context.push_back({Affine::variable(v)});
    for (const Assumptions::Clause& clause : evaluator.assumptions.strongest()) {
      const Polynomial& first = clause[0];
      const auto isParameter = [this](int v) { return contains(parameters_, v); };
      if (clause.size() == 1 && first.degree() == 1 && first.largestCoefficient() < modest &&
          std::ranges::all_of(first.symbols(), isParameter)) {
        context.push_back({symbols_.expr(first).index});
        continue;
      }
      tests.push_back(spell.alternatives(clause));
      for (const Polynomial& value : clause)
        for (const int v : value.symbols()) evaluateEarly(v);
    }
    region.context = symbols_.toSet({context}, parameters_).coalesced();
    if (region.context.pieces().empty())
      throw Refusal{excerpt_.statements().back().begin, "an unsigned value wraps around",
                    Reason::WrapAround};
    for (int v = 0; v < symbols_.size(); ++v)
      if (symbols_[v].isPinned && !symbols_[v].isFixed)
        tests.push_back(spell.comparison(Polynomial::of(v) - *symbols_[v].hint, true));
    for (const int v : evaluated)
      for (const std::string& test : symbols_[v].preconditions) addCheck(test);
    for (const std::string& test : tests) addCheck(test);
  }

  void nameParameters() {
    for (const std::string& name : excerpt_.namesInClauses) names.reserveIn(name);
    for (const BuildCheck& check : region.checks)
      if (check.kind == BuildCheck::Kind::Condition) names.reserveIn(check.text);
    for (const int v : evaluated) names.reserveIn(symbols_[v].text);
    for (const Object& object : objects.all)
      if (object.place.root != nullptr && !excerpt_.declares(object.place.root))
        names.reserveIn(object.place.root->name);
    for (const BoundDraft& bound : bound_)
      forEachExpr(bound.body, [this](const Expr& part) {
        if (part.kind == Expr::Kind::Constant) names.reserveIn(part.text);
        if (part.kind == Expr::Kind::Call) names.reserveIn(part.text + "()");
      });
    for (const int v : parameters_) {
      const Symbol& symbol = symbols_[v];
      parameterNames[v] =
          symbol.isPlain ? names.forModel(symbol.text) : names.forNewVariable(symbol.name);
      region.parameters.push_back({parameterNames[v], symbol.text, symbol.type, symbol.hint});
    }
  }

  /// The parameter that a variable which is read as a value is anyway, if any.
  [[nodiscard]] std::optional<int> parameterFor(const Object& object) const {
    for (const auto& [v, constant] : evaluator.constants)
      if (symbols_[v].isPlain && constant.place == object.place && !object.isWritten() &&
          contains(parameters_, v) && std::ranges::none_of(object.references, &Reference::isInCall))
        return v;
    return std::nullopt;
  }

  Array arrayFor(const Object& object) {
    const Place& place = object.place;
    Array array{.type = object.type, .rank = count(object.dimensions)};
    array.strides.resize(array.rank);
    array.extentHints = object.extentHints(symbols_);
    if (place.root == nullptr) {
      array.name = names.forNewVariable("everything");
      array.reach = Reach::Everything;
    } else if (const auto local = drafts.locals.find(place.root); local != drafts.locals.end()) {
      array.name = names.forVariable(place.name());
      array.reach = Reach::Local;
      array.scopeDepth = local->second.depth;
      array.isLiveOut = false;
    } else {
      const std::string& root = place.root->name;
      array.name = names.forModel(place.name().replace(0, root.size(), excerpt_.spellingOf(root)));
      array.isLiveOut = place.lastPointer() >= 0 ||
                        (excerpt_.isLiveOut(place.root) && !excerpt_.isWorkArray(place.root));
      rules_.describe(*this, object, array);
    }
    return array;
  }

  void addArrays() {
    for (const Object& object : objects.all) {
      arrayOf.push_back(parameterFor(object) ? -1 : count(region.arrays));
      if (arrayOf.back() >= 0) region.arrays.push_back(arrayFor(object));
    }
  }

  /// Only now is it known which pointers lead to one array, and what the guard keeps apart.
  [[nodiscard]] bool mayChangeFormula() const {
    std::optional<Aliasing> aliasing;
    for (int k = 0; k < count(objects.all); ++k) {
      const Object& object = objects.all[k];
      if (arrayOf[k] < 0 || std::ranges::none_of(object.references, &Reference::isRepeated))
        continue;
      if (!aliasing) aliasing.emplace(region);
      if (object.isWritten() || aliasing->isMixed(arrayOf[k])) return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<int> dimensionsOf(const Draft& draft) const {
    std::vector<int> dimensions = parameters_;
    for (const Draft::Loop& loop : draft.loops) dimensions.push_back(loop.counter);
    return dimensions;
  }

  [[nodiscard]] Placed placed(const Draft& draft) const {
    Placed result{{},
                  draft.position,
                  disjointDomain(symbols_, draft.domain, dimensionsOf(draft), draft.offset)};
    for (const Draft::Loop& loop : draft.loops) {
      result.counters.push_back({names.forCounter(symbols_[loop.counter].name, result.counters),
                                 loop.direction, lines_.locate(loop.offset).line});
      noteDirective(excerpt_.dialect, loop, result.counters.back());
      result.counters.back().isCopy =
          excerpt_.opening ? result.depth() > 1 : excerpt_.callsWithLoops.contains(loop.offset);
    }
    return result;
  }

  void addStatement(const BoundDraft& bound) {
    const Draft& draft = *bound.draft;
    const Location where = lines_.locate(draft.offset);
    Statement statement{placed(draft), 0, where.line, where.column, bound.body};
    if (statement.domain.pieces().empty()) return;
    std::vector<int> accessOf;
    for (int k = 0; k < count(bound.accesses); ++k) {
      Access access = bound.accesses[k];
      access.array = arrayOf[access.array];
      accessOf.push_back(access.array < 0 ? -1 : count(statement.accesses));
      if (access.array < 0) continue;
      std::vector<int> dimensions = dimensionsOf(draft);
      dimensions.insert(dimensions.end(), coordinates_.begin(),
                        coordinates_.begin() + region.arrays[access.array].rank);
      access.relation =
          simplifiedRelation(symbols_.toSet(bound.relations[k], dimensions), statement);
      statement.accesses.push_back(std::move(access));
    }
    renumber(statement.body, bound, accessOf, symbols_.renumbering(dimensionsOf(draft)));
    markReductions(excerpt_.dialect, region, draft, statement);
    region.statements.push_back(std::move(statement));
  }

  void renumber(Expr& expr, const BoundDraft& bound, const std::vector<int>& accessOf,
                const std::vector<Quasi>& values) const {
    if (expr.kind == Expr::Kind::Element && accessOf[expr.access] < 0) {
      const Object& object = objects.all[bound.accesses[expr.access].array];
      expr = indexExpr(Affine::variable(*parameterFor(object)), expr.type);
    }
    if (expr.kind == Expr::Kind::Index) expr.index = Quasi(expr.index).composed(values).affine;
    if (expr.kind == Expr::Kind::Element) expr.access = accessOf[expr.access];
    for (Expr& operand : expr.operands) renumber(operand, bound, accessOf, values);
  }

  Excerpt& excerpt_;
  const Rules& rules_;
  Symbols& symbols_;
  const LineTable& lines_;
  std::vector<BoundDraft> bound_;
  /// The symbols that stand for an access's subscripts, and those that are the parameters.
  std::vector<int> coordinates_;
  std::vector<int> parameters_;
};

Refusal tooComplex(const Excerpt& excerpt) {
  return {excerpt.middle(), "the bounds and conditions are too complex", Reason::TooLarge};
}

} // namespace

Region modelRegion(Excerpt& excerpt) try {
  // A nest that sums into an array of its own is blocked by hand, and is faster as it is written.
  const bool hasOwnArray = std::ranges::any_of(excerpt.variables, [&](const Variable* variable) {
    return excerpt.declares(variable) && variable->type.isArray();
  });
  for (bool repeatsFormulas = !hasOwnArray;; repeatsFormulas = false) {
    Evaluator evaluator(excerpt);
    Drafts drafts = draftStatements(evaluator, repeatsFormulas);
    checkTakenOver(excerpt, drafts);
    pruneAssignments(excerpt, drafts);
    localiseTemporaries(excerpt, drafts);
    if (std::optional<Region> region = Assembler(evaluator).run(std::move(drafts)))
      return std::move(*region);
  }
} catch (const OutOfBudget&) {
  throw tooComplex(excerpt);
}

Region modelRegion(Excerpt& excerpt, const std::function<Drafts(Evaluator&)>& draft) try {
  Evaluator evaluator(excerpt);
  return *Assembler(evaluator).run(draft(evaluator));
} catch (const OutOfBudget&) {
  throw tooComplex(excerpt);
}

} // namespace polyloom::extract
