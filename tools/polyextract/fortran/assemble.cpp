#include "fortran/assemble.hpp"

#include "fortran/calls.hpp"
#include "fortran/checks.hpp"
#include "fortran/flat.hpp"
#include "fortran/intrinsics.hpp"
#include "fortran/prune.hpp"
#include "region/statements.hpp"
#include "region/substitute.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// Chooses the names of a region's parameters, arrays and counters.
class Names {
public:
  explicit Names(const Excerpt& excerpt) {
    for (const auto& [name, macro] : excerpt.file.macros)
      if (name == lowerCase(name) && name[0] != '_') reserved_.insert(name);
    for (const Line& line : excerpt.lines())
      for (const std::string& name : namesIn(line.text)) mentioned_.insert(name);
    for (const Term& designator : excerpt.designators) {
      const std::string& name = designator[0].text;
      mentioned_.insert(name);
      if (isElementalIntrinsic(name) || name == "size" || name == "kind") reserved_.insert(name);
    }
  }

  /// Notes the variables and constants in source text that the generated code will hold.
  void reserveIn(const std::string& text, const Excerpt& excerpt) {
    std::string words = lowerCase(text);
    // The kind of a literal is a name of its own.
    for (std::size_t at = 1, token = 0; at < words.size(); ++at) {
      if (!isNameCharacter(words[at - 1])) token = at;
      if (words[at] == '_' && (isDigit(words[token]) || words[at - 1] == '.')) words[at] = ' ';
    }
    for (const std::string& name : namesIn(words)) {
      mentioned_.insert(name);
      const Entity* entity = meaningOf(excerpt.scope(), name).entity;
      if (entity != nullptr && entity->role != Entity::Role::Intrinsic &&
          (entity->rank() > 0 || words.find(name + "(") == std::string::npos))
        reserved_.insert(name);
    }
  }

  /// For what the user calls `wanted`.
  std::string forUsers(const std::string& wanted) {
    return take(numbered(wanted, [&](const std::string& name) {
      return name == wanted ? !taken_.contains(lowerCase(name)) : isNew(name);
    }));
  }

  std::string forNewVariable(const std::string& wanted) {
    constexpr std::size_t longest = 24;
    std::string stem = wanted.size() > longest ? "extent" : lowerCase(wanted);
    stem.erase(0, stem.find_first_not_of('_'));
    if (stem.empty() || isDigit(stem[0])) stem.insert(0, "n");
    return take(numbered(stem, [this](const std::string& name) { return isNew(name); }));
  }

  /// Loops beside this one may use the name too.
  [[nodiscard]] std::string forCounter(const std::string& wanted,
                                       const std::vector<Counter>& around) const {
    return numbered(wanted, [&](const std::string& name) {
      const std::string key = lowerCase(name);
      return (name == wanted ? !taken_.contains(key) && !reserved_.contains(key) : isNew(name)) &&
             std::ranges::none_of(around,
                                  [&](const Counter& x) { return lowerCase(x.name) == key; });
    });
  }

  [[nodiscard]] std::vector<std::string> reserved() const {
    return {reserved_.begin(), reserved_.end()};
  }

private:
  [[nodiscard]] bool isNew(const std::string& name) const {
    const std::string key = lowerCase(name);
    return !taken_.contains(key) && !reserved_.contains(key) && !mentioned_.contains(key);
  }

  std::string take(std::string name) {
    taken_.insert(lowerCase(name));
    return name;
  }

  std::set<std::string> mentioned_;
  std::set<std::string> reserved_;
  std::set<std::string> taken_;
};

class Assembler {
public:
  Assembler(Excerpt& excerpt, Liveness& liveness, const LineTable& lines)
      : excerpt_(excerpt), liveness_(liveness), lines_(lines), evaluator_(excerpt),
        symbols_(evaluator_.symbols), names_(excerpt) {}

  Region run() {
    drafts_ = draftStatements(evaluator_);
    std::erase_if(drafts_.statements, [](const Draft& draft) { return draft.domain.empty(); });
    unflatten(evaluator_, drafts_);
    pruneAssignments(excerpt_, liveness_, drafts_);
    localiseTemporaries(excerpt_, liveness_, drafts_);
    for (const Draft& draft : drafts_.statements)
      for (const Reference& reference : draft.references)
        relations_[&reference] = relationOf(draft, reference);
    region_.checks = checksFor(evaluator_, drafts_);
    addParameters();
    for (const Draft& draft : drafts_.statements)
      for (const Reference& reference : draft.references)
        if (!draft.isExit && !arrays_.contains(reference.path)) addArray(reference);
    if (makesCalls())
      region_.arrays.push_back(
          {.name = names_.forNewVariable("memory"), .reach = Array::Reach::Everything});
    SizeCheck size(excerpt_.statements.size() > 1);
    for (const Draft& draft : drafts_.statements)
      draft.isExit ? addExit(draft) : addStatement(draft, size);
    region_.begin = excerpt_.lines().front().begin;
    region_.end = excerpt_.lines().back().end;
    region_.location = lines_.locate(excerpt_.lines().front().offsetOf(0));
    region_.reserved = names_.reserved();
    substituteTemporaries(region_);
    return std::move(region_);
  }

private:
  struct Relation {
    /// Over the parameters, the counters and the symbols that stand for subscripts.
    Cases cases = always();
    bool isExact = true;
  };

  [[nodiscard]] bool makesCalls() const {
    return std::ranges::any_of(drafts_.statements, &Draft::calls);
  }

  Relation relationOf(const Draft& draft, const Reference& reference) {
    constexpr int mostRelationPieces = 32;
    Relation relation;
    for (int d = 0; d < count(reference.subscripts); ++d) {
      if (d == count(coordinates_))
        coordinates_.push_back(symbols_.add({.kind = Symbol::Kind::Counter, .level = 1}));
      const std::optional<Polynomial>& subscript = reference.subscripts[d];
      const auto pieces = subscript ? symbols_.piecesOf(*subscript, draft.domain) : std::nullopt;
      relation.isExact = relation.isExact && pieces;
      if (!pieces) continue;
      Cases own;
      for (const auto& [when, value] : *pieces)
        own.emplace_back(when).push_back({Affine::variable(coordinates_[d]) - value, true});
      // A single piece holds all over the domain.
      if (count(own) == 1) own[0] = {own[0].back()};
      relation.cases = symbols_.intersection(relation.cases, own);
      if (count(relation.cases) > mostRelationPieces)
        throw Refusal{reference.designator.offset, "these subscripts have too many cases"};
    }
    return relation;
  }

  void addParameters() {
    std::set<int> used;
    const auto use = [&](const std::vector<int>& found) {
      for (const int v : found)
        if (symbols_[v].kind == Symbol::Kind::Parameter && !symbols_[v].isPinned) used.insert(v);
    };
    for (const auto& [reference, relation] : relations_) use(symbolsIn(relation.cases));
    for (const Draft& draft : drafts_.statements) {
      use(symbolsIn(draft.domain));
      forEachExpr(draft.body, [&](const Expr& part) {
        use(Polynomial(part.index).symbols());
        if (part.kind == Expr::Kind::Constant) names_.reserveIn(part.text, excerpt_);
      });
      for (const Reference& reference : draft.references)
        if (!draft.isExit && reference.path[0]->scope != nullptr)
          names_.reserveIn(reference.designator[0].text, excerpt_);
    }
    parameters_.assign(used.begin(), used.end());
    checkParameterCount(count(parameters_), excerpt_.middle());
    for (const auto& [path, flat] : drafts_.flat) names_.reserveIn(flat.pattern, excerpt_);
    for (const auto& [dimension, pattern] : drafts_.strided) names_.reserveIn(pattern, excerpt_);
    for (const BuildCheck& check : region_.checks) names_.reserveIn(check.text, excerpt_);
    for (const int v : parameters_) names_.reserveIn(evaluator_.textOf(v), excerpt_);
    for (const int v : parameters_) {
      const Symbol& symbol = symbols_[v];
      region_.parameters.push_back(
          {symbol.isPlain ? names_.forUsers(symbol.text) : names_.forNewVariable(symbol.name),
           evaluator_.textOf(v), symbol.parts.empty() ? symbol.type : wideInteger(), symbol.hint});
    }
    region_.context = symbols_.toSet(always(), parameters_);
  }

  void addArray(const Reference& reference) {
    const Term& designator = reference.designator;
    Array array{.type = designator.type,
                .rank = count(reference.subscripts),
                .reach = Array::Reach::Hidden};
    array.strides.resize(array.rank);
    arrays_[reference.path] = count(region_.arrays);
    if (const auto local = drafts_.locals.find(reference.path[0]); local != drafts_.locals.end()) {
      array.name = names_.forNewVariable(reference.path[0]->name);
      array.reach = Array::Reach::Local;
      array.scopeDepth = local->second;
      array.isLiveOut = false;
      array.extentHints.resize(array.rank);
    } else {
      describeVariable(array, designator);
    }
    region_.arrays.push_back(std::move(array));
  }

  void describeVariable(Array& array, Term designator) {
    const Path path = pathOf(designator);
    const auto flat = drafts_.flat.find(path);
    if (makesCalls() && isExposed(excerpt_, designator)) array.reach = Array::Reach::Exclusive;
    std::vector<std::string> words;
    for (Term& part : designator.operands) {
      words.push_back(part.spelt);
      for (int d = count(part.operands) - 1; d >= 0; --d) {
        if (flat != drafts_.flat.end() && array.extentHints.empty()) {
          part.operands[d] = {.kind = Term::Kind::Literal, .spelt = flat->second.pattern};
          array.extentHints.resize(flat->second.dimensions);
          continue;
        }
        const auto strided = drafts_.strided.find({path, count(array.extentHints)});
        const bool isStrided = strided != drafts_.strided.end();
        part.operands[d] = {.kind = Term::Kind::Literal,
                            .spelt = (isStrided ? strided->second : "$") +
                                     std::to_string(array.extentHints.size())};
        array.extentHints.push_back(isStrided ? 0 : extentHint(*part.entity, d));
      }
    }
    array.name = names_.forUsers(join(words, "_"));
    array.element = textOf(designator);
    array.isLiveOut =
        words.size() > 1 || liveness_.isLiveAfter(excerpt_.run.back(), *designator[0].entity);
    // With a size, a subscript that is not known is taken to stay within its bounds.
    if (array.rank > 0) array.size = "sizeof(" + words[0] + ")";
  }

  static std::int64_t extentHint(const Entity& array, int dimension) {
    const Term& bounds = array.bounds[dimension];
    const bool isRange = bounds.is(Term::Kind::Range);
    const std::optional<Int> lower = isRange ? constantValue(bounds[0], *array.scope) : 1;
    const std::optional<Int> upper = constantValue(isRange ? bounds[1] : bounds, *array.scope);
    const Int extent = lower && upper ? *upper - *lower + 1 : 0;
    return extent > 0 && extent.isSmall() ? extent.small() : 0;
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
    for (const Draft::Loop& loop : draft.loops)
      result.counters.push_back({names_.forCounter(symbols_[loop.counter].name, result.counters),
                                 loop.direction, lines_.locate(loop.offset).line});
    return result;
  }

  void addExit(const Draft& draft) {
    // Each exit of a variable must spell it in the same way.
    const Term& counter =
        *std::ranges::find(excerpt_.designators, draft.references[0].path, pathOf);
    region_.exits.push_back({placed(draft), textOf(counter), counter.type});
  }

  void addStatement(const Draft& draft, SizeCheck& size) {
    const Location where = lines_.locate(draft.offset);
    Statement statement{placed(draft), 0, where.line, where.column, draft.body};
    if (statement.domain.pieces().empty()) return;
    for (const Reference& reference : draft.references) {
      const Relation& relation = relations_.at(&reference);
      std::vector<int> dimensions = dimensionsOf(draft);
      dimensions.insert(dimensions.end(), coordinates_.begin(),
                        coordinates_.begin() + count(reference.subscripts));
      statement.accesses.push_back(
          {arrays_.at(reference.path), reference.reads,
           relation.isExact ? reference.write : std::min(reference.write, Access::Write::May),
           reference.isSure && relation.isExact,
           simplifiedRelation(symbols_.toSet(relation.cases, dimensions), statement)});
    }
    if (draft.calls)
      statement.accesses.push_back({count(region_.arrays) - 1, true, Access::Write::May, false,
                                    affineRelation(statement.domain.dims(), {})});
    size.add(statement.body, statement.accesses, draft.offset);
    renumber(statement.body, symbols_.renumbering(dimensionsOf(draft)));
    region_.statements.push_back(std::move(statement));
  }

  static void renumber(Expr& expr, const std::vector<Quasi>& values) {
    if (expr.kind == Expr::Kind::Index) expr.index = Quasi(expr.index).composed(values).affine;
    for (Expr& operand : expr.operands) renumber(operand, values);
  }

  Excerpt& excerpt_;
  Liveness& liveness_;
  const LineTable& lines_;
  Evaluator evaluator_;
  Symbols& symbols_;
  Names names_;
  Drafts drafts_;
  std::map<const Reference*, Relation> relations_;
  /// The symbols that stand for an access's subscripts, and those that are the parameters.
  std::vector<int> coordinates_;
  std::vector<int> parameters_;
  std::map<Path, int> arrays_;
  Region region_;
};

} // namespace

Region modelRegion(Excerpt& excerpt, Liveness& liveness, const LineTable& lines) {
  try {
    return Assembler(excerpt, liveness, lines).run();
  } catch (const OutOfBudget&) {
    throw Refusal{excerpt.middle(), "the bounds and conditions are too complex"};
  }
}

} // namespace polyloom::fortran
