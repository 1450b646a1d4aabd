#include "c/assemble.hpp"

#include "c/accesses.hpp"
#include "c/names.hpp"
#include "c/nest.hpp"
#include "c/prune.hpp"
#include "c/variability.hpp"
#include "deps/aliasing.hpp"
#include "region/statements.hpp"
#include "region/substitute.hpp"
#include "support/text.hpp"
#include "symbolic/spelling.hpp"

namespace polyloom::c {
namespace {

using Reach = Array::Reach;

class Assembler {
public:
  explicit Assembler(Excerpt& excerpt)
      : excerpt_(excerpt), evaluator_(excerpt), symbols_(evaluator_.symbols), names_(excerpt) {}

  Region run() {
    region_.aliasesAnyType =
        excerpt_.source.dialect.aliasesAnyType || excerpt_.source.annotations.hasAliasingType;
    drafts_ = draftStatements(evaluator_);
    pruneAssignments(excerpt_, drafts_);
    localiseTemporaries(excerpt_, drafts_);
    std::erase_if(drafts_.statements, [](const Draft& draft) { return draft.domain.empty(); });
    pinOffsets();
    bindAll();
    checkSize();
    chooseParameters();
    region_.checks = buildChecks(excerpt_);
    addAssumptions();
    nameParameters();
    addArrays();
    for (const Bound& bound : bound_) addStatement(bound);
    for (const Draft& draft : drafts_.statements)
      if (draft.exitOf != nullptr)
        region_.exits.push_back({placed(draft), draft.exitOf->name, draft.body.type});
    checkConstants();
    region_.begin = excerpt_.span.begin;
    region_.end = excerpt_.span.end;
    region_.location = excerpt_.source.text.locate(excerpt_.span.begin);
    region_.reserved = names_.reserved();
    substituteTemporaries(region_);
    return std::move(region_);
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
    for (const Draft& draft : drafts_.statements) {
      for (const Draft::Loop& loop : draft.loops)
        pin(symbols_[loop.counter].least.value_or(Polynomial()));
      for (const Reference* reference : referencesOf(draft))
        for (const Place::Step& step : reference->place.steps) pin(step.index);
    }
  }

  void bindAll() {
    std::vector<const Reference*> references;
    for (const Draft& draft : drafts_.statements)
      if (draft.exitOf == nullptr) append(references, referencesOf(draft));
    objects_ = findObjects(evaluator_, drafts_, references);
    for (const Object& object : objects_.all)
      while (coordinates_.size() < object.dimensions.size())
        coordinates_.push_back(symbols_.add({.kind = Symbol::Kind::Counter, .level = 1}));
    checkRows(symbols_, objects_, coordinates_);
    for (const Draft& draft : drafts_.statements)
      if (draft.exitOf == nullptr)
        bound_.push_back(bindAccesses(evaluator_, objects_, draft, coordinates_));
  }

  void checkSize() const {
    SizeCheck size(excerpt_.statements.size() > 1);
    for (const Bound& bound : bound_) size.add(bound.body, bound.accesses, bound.draft->offset);
  }

  /// Notes that the text of `symbol` is evaluated at the start of the region.
  void evaluateEarly(int symbol) {
    if (symbols_[symbol].level > 0 || !evaluated_.insert(symbol).second) return;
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
    for (const Draft& draft : drafts_.statements) use(symbolsIn(draft.domain));
    for (const Bound& bound : bound_) {
      for (const Cases& relation : bound.relations) use(symbolsIn(relation));
      forEachExpr(bound.body, [&](const Expr& part) { use(Polynomial(part.index).symbols()); });
    }
    const std::function<void(int)> useInStride = [&](int v) {
      evaluateEarly(v);
      if (symbols_[v].kind == Symbol::Kind::Derived)
        std::ranges::for_each(symbols_[v].parts, useInStride);
      else if (!symbols_[v].isPlain)
        use({v});
    };
    for (const Object& object : objects_.all) {
      std::ranges::for_each(symbolsIn(object.valid), useInStride);
      for (const Object::Dimension& dimension : object.dimensions)
        std::ranges::for_each(dimension.stride.symbols(), useInStride);
    }
    parameters_.assign(used.begin(), used.end());
    checkParameterCount(count(parameters_),
                        excerpt_.statements[excerpt_.statements.size() / 2].begin);
  }

  /// A single bound on parameters goes into the context, where it simplifies the other sets.
  void addAssumptions() {
    const Int modest = Int::powerOfTwo(20);
    const Spelling spell(symbols_);
    const auto addCheck = [this](const std::string& text) {
      region_.checks.push_back({BuildCheck::Kind::Condition, text});
    };
    Conjunction context;
    for (const int v : parameters_)
      if (symbols_[v].type.kind == Type::Kind::Unsigned) context.push_back({Affine::variable(v)});
    for (const Assumptions::Clause& clause : evaluator_.assumptions.clauses) {
      const Polynomial& first = clause[0];
      const auto isParameter = [this](int v) { return contains(parameters_, v); };
      if (clause.size() == 1 && first.degree() == 1 && first.largestCoefficient() < modest &&
          std::ranges::all_of(first.symbols(), isParameter)) {
        context.push_back({symbols_.expr(first).index});
        continue;
      }
      std::vector<std::string> tests;
      for (const Polynomial& value : clause) {
        tests.push_back(spell.comparison(value));
        for (const int v : value.symbols()) evaluateEarly(v);
      }
      addCheck(tests.size() > 1 ? "(" + join(tests, " || ") + ")" : tests[0]);
    }
    region_.context = symbols_.toSet({context}, parameters_).coalesced();
    if (region_.context.pieces().empty())
      throw Refusal{excerpt_.statements.back().begin, "an unsigned value wraps around"};
    for (int v = 0; v < symbols_.size(); ++v)
      if (symbols_[v].isPinned && !evaluator_.fixedConstants.contains(v))
        addCheck(spell.comparison(Polynomial::of(v) - *symbols_[v].hint, true));
  }

  void nameParameters() {
    for (const BuildCheck& check : region_.checks)
      if (check.kind == BuildCheck::Kind::Condition) names_.reserveIn(check.text);
    for (const int v : evaluated_) names_.reserveIn(symbols_[v].text);
    for (const Object& object : objects_.all)
      if (object.place.root != nullptr && !excerpt_.declares(object.place.root))
        names_.reserveIn(object.place.root->name);
    for (const Bound& bound : bound_)
      forEachExpr(bound.body, [this](const Expr& part) {
        if (part.kind == Expr::Kind::Constant || part.kind == Expr::Kind::Call)
          names_.reserveIn(part.text);
      });
    for (const int v : parameters_) {
      const Symbol& symbol = symbols_[v];
      parameterNames_[v] =
          symbol.isPlain ? names_.forModel(symbol.text) : names_.forNewVariable(symbol.name);
      region_.parameters.push_back({parameterNames_[v], symbol.text, symbol.type, symbol.hint});
    }
  }

  /// The parameter that a variable which is read as a value is anyway, if any.
  [[nodiscard]] std::optional<int> parameterFor(const Object& object) const {
    for (const auto& [v, constant] : evaluator_.constants)
      if (symbols_[v].isPlain && constant.place == object.place && !object.isWritten() &&
          contains(parameters_, v) && std::ranges::none_of(object.references, &Reference::isInCall))
        return v;
    return std::nullopt;
  }

  void addArrays() {
    arrayOf_.assign(objects_.all.size(), -1);
    for (int k = 0; k < count(objects_.all); ++k) {
      const Object& object = objects_.all[k];
      if (parameterFor(object)) continue;
      Array array = describeObject(evaluator_, drafts_, object, parameterNames_);
      if (array.reach == Reach::Everything)
        array.name = names_.forNewVariable("everything");
      else if (array.reach == Reach::Local)
        array.name = names_.forVariable(object.place.name());
      else
        array.name = names_.forModel(object.place.name());
      arrayOf_[k] = count(region_.arrays);
      region_.arrays.push_back(std::move(array));
    }
    firstConstant_ = count(region_.arrays);
    for (const int v : evaluated_)
      if (const auto constant = evaluator_.constants.find(v);
          constant != evaluator_.constants.end())
        protect(constant->second);
    // C lets only stores of characters change a pointer.
    const auto storesBytes = [this](const Object& x) {
      return x.isWritten() && (x.type.bytes == 1 || region_.aliasesAnyType);
    };
    if (std::ranges::none_of(objects_.all, storesBytes)) return;
    for (const Object& object : objects_.all)
      if (const int pointer = object.place.lastPointer(); pointer >= 0 && object.tableDims() == 0)
        protect({object.place.prefix(pointer),
                 {Type::Kind::Unsigned, 8, "unsigned long"},
                 object.valid});
  }

  /// Adds an array without accesses for memory that a store might reach, so that the guard tests
  /// it.
  void protect(const Evaluator::Constant& constant) {
    const Place& place = constant.place;
    const bool isNamed = place.lastPointer() < 0;
    if (isNamed &&
        (place.root->isHidden() || isConst(clang_getCursorType(place.root->declaration))))
      return;
    const Spelling spell(symbols_);
    Array array{.type = constant.type,
                .reach = isNamed && !place.root->mayBeAlias ? Reach::Exclusive : Reach::Shared,
                .element = evaluator_.textOf(place)};
    array.address = "&" + array.element;
    if (constant.valid != always())
      array.address = "(" + spell.of(constant.valid) + " ? " + array.address + " : 0)";
    bool isReached = false;
    for (int k = 0; k < count(objects_.all); ++k) {
      const Object& object = objects_.all[k];
      if (!object.isWritten() || object.place.root == nullptr) continue;
      if (object.place.isInSameArray(place))
        throw Refusal{object.references[0]->offset,
                      "the loop may change " + shown(array.element) + ", which it relies on"};
      isReached = isReached || mayOverlap(region_.arrays[arrayOf_[k]], array);
    }
    if (!isReached || std::ranges::count(region_.arrays.begin() + firstConstant_,
                                         region_.arrays.end(), array.address, &Array::address) > 0)
      return;
    array.name = names_.forNewVariable(place.name() + "_memory");
    region_.arrays.push_back(std::move(array));
  }

  /// The guard cannot keep a store with unknown subscripts away from anything.
  void checkConstants() const {
    if (firstConstant_ == count(region_.arrays) && drafts_.exposedCounters.empty()) return;
    const Aliasing aliasing(region_);
    for (int k = 0; k < count(objects_.all); ++k) {
      const Object& object = objects_.all[k];
      if (arrayOf_[k] < 0 || object.place.root == nullptr) continue;
      for (int a = firstConstant_; a < count(region_.arrays); ++a)
        if (object.isWritten() && aliasing.mixes(arrayOf_[k], a))
          throw Refusal{object.references[0]->offset,
                        "a store with unknown subscripts may change " +
                            shown(region_.arrays[a].element)};
    }
    for (const Node* counter : drafts_.exposedCounters)
      for (const Array& array : region_.arrays)
        if (array.reach == Reach::Shared &&
            (region_.aliasesAnyType ||
             (array.type.isInteger() &&
              (array.type.bytes == 1 || array.type.bytes == integerType(counter->type)->bytes))))
          throw Refusal{counter->begin,
                        "a pointer may reach the counter " + shown(counter->variable->name)};
  }

  [[nodiscard]] std::vector<int> dimensionsOf(const Draft& draft) const {
    std::vector<int> dimensions = parameters_;
    for (const Draft::Loop& loop : draft.loops) dimensions.push_back(loop.counter);
    return dimensions;
  }

  [[nodiscard]] Placed placed(const Draft& draft) const {
    Placed result{{}, draft.position, Set()};
    std::vector<std::string> around;
    for (const Draft::Loop& loop : draft.loops) {
      around.push_back(names_.forCounter(symbols_[loop.counter].name, around));
      result.counters.push_back(
          {around.back(), loop.direction, excerpt_.source.text.locate(loop.node->begin).line});
    }
    result.domain = disjointDomain(symbols_, draft.domain, dimensionsOf(draft), draft.offset);
    return result;
  }

  void addStatement(const Bound& bound) {
    const Draft& draft = *bound.draft;
    const Location where = excerpt_.source.text.locate(draft.offset);
    Statement statement{placed(draft), 0, where.line, where.column, bound.body};
    if (statement.domain.pieces().empty()) return;
    std::vector<int> accessOf;
    for (int k = 0; k < count(bound.accesses); ++k) {
      Access access = bound.accesses[k];
      access.array = arrayOf_[access.array];
      accessOf.push_back(access.array < 0 ? -1 : count(statement.accesses));
      if (access.array < 0) continue;
      std::vector<int> dimensions = dimensionsOf(draft);
      dimensions.insert(dimensions.end(), coordinates_.begin(),
                        coordinates_.begin() + region_.arrays[access.array].rank);
      access.relation =
          simplifiedRelation(symbols_.toSet(bound.relations[k], dimensions), statement);
      statement.accesses.push_back(std::move(access));
    }
    renumber(statement.body, bound, accessOf, symbols_.renumbering(dimensionsOf(draft)));
    region_.statements.push_back(std::move(statement));
  }

  void renumber(Expr& expr, const Bound& bound, const std::vector<int>& accessOf,
                const std::vector<Quasi>& values) const {
    if (expr.kind == Expr::Kind::Element && accessOf[expr.access] < 0) {
      const Object& object = objects_.all[bound.accesses[expr.access].array];
      expr = indexExpr(Affine::variable(*parameterFor(object)), expr.type);
    }
    if (expr.kind == Expr::Kind::Index) expr.index = Quasi(expr.index).composed(values).affine;
    if (expr.kind == Expr::Kind::Element) expr.access = accessOf[expr.access];
    for (Expr& operand : expr.operands) renumber(operand, bound, accessOf, values);
  }

  Excerpt& excerpt_;
  Evaluator evaluator_;
  Symbols& symbols_;
  Names names_;
  Drafts drafts_;
  Objects objects_;
  std::vector<Bound> bound_;
  /// The symbols that stand for an access's subscripts, and those that are the parameters.
  std::vector<int> coordinates_;
  std::vector<int> parameters_;
  std::map<int, std::string> parameterNames_;
  std::set<int> evaluated_;
  /// For each object; -1 if a parameter takes its place.
  std::vector<int> arrayOf_;
  /// The arrays from here on have no accesses.
  int firstConstant_ = 0;
  Region region_;
};

} // namespace

Region modelRegion(Excerpt& excerpt) {
  try {
    return Assembler(excerpt).run();
  } catch (const OutOfBudget&) {
    throw Refusal{excerpt.statements[excerpt.statements.size() / 2].begin,
                  "the bounds and conditions are too complex"};
  }
}

} // namespace polyloom::c
