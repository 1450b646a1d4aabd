#include "fortran/checks.hpp"

#include "fortran/overlap.hpp"
#include "fortran/phrases.hpp"
#include "fortran/resolve.hpp"
#include "fortran/sections.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

class Checks {
public:
  explicit Checks(Evaluator& evaluator)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), symbols_(evaluator.symbols) {}

  std::vector<BuildCheck> run(const Drafts& drafts) {
    for (const Term& designator : excerpt_.designators) testKind(designator);
    testDefaultKinds();
    joinChecks();
    for (const Term& designator : excerpt_.designators) testExistence(designator);
    for (const Line& line : excerpt_.lines()) {
      for (const MacroUse& use : line.macros) testMacro(line, use);
      for (const std::string& name : excerpt_.file.skippedMacros)
        if (line.spelt.find(name) != std::string::npos)
          add("!defined(" + name + ")", BuildCheck::Kind::Preprocessor);
    }
    const std::size_t others = evaluator_.assumptions.clauses.size();
    for (const Draft& draft : drafts.statements)
      for (const Reference& reference : draft.references) assumeInColumn(draft, reference);
    for (int v = 0; v < symbols_.size(); ++v)
      if (symbols_[v].isPinned)
        add(symbols_[v].text + " == " + evaluator_.textOf(Polynomial(*symbols_[v].hint)));
    for (const std::string& test : evaluator_.preconditions) add(test);
    testAssumptions(others);
    for (const std::string& test : overlapTests(excerpt_)) add(test);
    return std::move(checks_);
  }

private:
  void add(const std::string& text, BuildCheck::Kind kind = BuildCheck::Kind::Condition) {
    if (known_.insert(text).second) checks_.push_back({kind, text});
  }

  /// Those so far are constants, which need no order.
  void joinChecks() {
    std::vector<std::string> texts;
    for (const BuildCheck& check : std::exchange(checks_, {})) texts.push_back(check.text);
    if (!texts.empty()) checks_.push_back({BuildCheck::Kind::Condition, join(texts, " .and. ")});
  }

  void testExistence(const Term& designator) {
    std::string text;
    for (const Term& part : designator.operands) {
      const Entity& entity = *part.entity;
      text += (text.empty() ? "" : "%") + part.spelt;
      if (entity.isOptional) add(excerpt_.intrinsic("present") + "(" + text + ")");
      if (entity.isAllocatable) add(excerpt_.intrinsic("allocated") + "(" + text + ")");
      if (entity.isPointer) add(excerpt_.intrinsic("associated") + "(" + text + ")");
      if (entity.rank() > 0) break;
    }
  }

  /// A kind with a name, or any in a preprocessed file, may be another when the output is compiled.
  void testKind(Term designator) {
    const Entity& entity = *designator.operands.back().entity;
    const TypeSpec& spec = *specOf(entity);
    const bool isNamed = !spec.kind.is(Term::Kind::Missing) && !spec.kind.is(Term::Kind::Literal);
    const bool isPlain = spec.base == Type::Kind::Void ||
                         (spec.spelling == "integer" && spec.kind.is(Term::Kind::Missing));
    if (isPlain || (!isNamed && excerpt_.file.macros.empty())) return;
    const std::string source =
        isNamed ? spec.spelling + lowerCase(textOf(spec.kind)) : std::to_string(spec.offset);
    if (!kinds_.emplace(entity.scope, source).second) return;
    for (Term& part : designator.operands) {
      part.operands.assign(part.entity->rank(), integerTerm(1));
      part.hasList = part.entity->rank() > 0 && part.entity != &entity;
    }
    testType(textOf(designator), designator.type);
  }

  /// Unless a compiler was asked, the output may be compiled with `-fdefault-real-8` or the like.
  void testDefaultKinds() {
    if (excerpt_.scope().library->dialect.isKnown) return;
    testType("0", defaultType(Type::Kind::Signed));
    testType("0.0", defaultType(Type::Kind::Real));
    testType("0d0", doubleType(Type::Kind::Real, {}, 0));
  }

  void testType(const std::string& text, const Type& type) {
    static const std::map<int, int> realDigits = {{4, 24}, {8, 53}, {16, 113}};
    // Unlike its kind, its digits tell a real from an integer.
    const bool hasDigits =
        (type.kind == Type::Kind::Real || type.isInteger()) && !excerpt_.hides("digits");
    const int digits = !hasDigits         ? 0
                       : type.isInteger() ? 8 * type.bytes - 1
                                          : realDigits.at(type.bytes);
    add((hasDigits ? "digits" : excerpt_.intrinsic("kind")) + "(" + text +
        ") == " + std::to_string(hasDigits ? digits : kindOf(type)));
  }

  /// The macros that `text` leads to and that other options could change.
  [[nodiscard]] std::vector<std::string> variableMacrosIn(const std::string& text) const {
    std::vector<std::string> names = namesIn(text);
    std::set<std::string> seen;
    std::vector<std::string> found;
    for (std::size_t k = 0; k < names.size(); ++k) {
      const auto macro = excerpt_.file.macros.find(names[k]);
      if (macro == excerpt_.file.macros.end() || !seen.insert(names[k]).second) continue;
      if (macro->second.mayVary) found.push_back(names[k]);
      append(names, namesIn(macro->second.body));
    }
    return found;
  }

  /// What `use` expands to, if that is an expression that can be evaluated at any time.
  std::optional<Term> valueOf(const Line& line, const MacroUse& use) try {
    const auto length =
        std::ranges::count_if(use.expansion, [](char c) { return c != ' ' && c != '\t'; });
    const Line part{.text = line.text.substr(use.at, length),
                    .spelt = line.spelt.substr(use.at, length)};
    Phrases in(part);
    Term term = resolved(in.expression(), excerpt_.scope(), excerpt_);
    const auto mayTrap = [](const Term& x) {
      return x.hasList || (x.type.isInteger() && (x.text == "/" || x.text.starts_with("mod")));
    };
    if (!in.atEnd() || term.rank > 0 || !excerpt_.isInvariant(term) || anyTerm(term, mayTrap))
      return std::nullopt;
    return term;
  } catch (const Refusal&) {
    return std::nullopt;
  } catch (const Fault&) {
    return std::nullopt;
  }

  void testMacro(const Line& line, const MacroUse& use) {
    const int offset = line.offsetOf(use.at);
    if (use.call.empty()) throw Refusal{offset, "a macro whose arguments go on in another line"};
    const std::vector<std::string> variable = variableMacrosIn(use.call);
    if (variable.empty()) return;
    if (const std::optional<Term> value = valueOf(line, use)) {
      // A macro that is one number stays in the new code.
      const bool isKept = value->is(Term::Kind::Literal) &&
                          value->text == lowerCase(use.expansion) &&
                          std::ranges::all_of(use.call, isNameCharacter);
      if (!value->type.isInteger()) testType(use.call, value->type);
      if (!isKept)
        add("(" + use.call + (isNumber(value->type) ? ") == (" : ") .eqv. (") + textOf(*value) +
            ")");
      return;
    }
    for (const std::string& name : variable) {
      const std::string& body = excerpt_.file.macros.at(name).body;
      if (!Int::parse(body))
        throw Refusal{offset, "other options may change the macro " + shown(name)};
      add(name + " == " + body, BuildCheck::Kind::Preprocessor);
    }
  }

  /// Old code runs through all of `a(n, m)` as `a(i, 1)`, so that other subscripts name the same
  /// elements. The model takes them for different ones.
  void assumeInColumn(const Draft& draft, const Reference& reference) {
    const int rank = reference.path.back()->rank();
    if (rank < 2 || rank < count(subscriptsOf(reference.designator)) ||
        !excerpt_.written.contains(reference.path))
      return;
    Term array = reference.designator;
    array.operands.back().hasList = false;
    array.operands.back().operands.clear();
    for (int d = 0; d + 1 < rank; ++d) {
      const std::optional<Polynomial>& subscript = reference.subscripts.rbegin()[d];
      if (!subscript || contains(reference.strided, d) ||
          !symbols_.piecesOf(*subscript, draft.domain))
        continue;
      const auto [lower, upper] = boundsOf(excerpt_, array, d);
      const std::optional<Polynomial> least = evaluator_.value(lower);
      const std::optional<Polynomial> greatest = evaluator_.value(upper);
      if (!least || !greatest) continue;
      for (const Polynomial& slack : {*subscript - *least, *greatest - *subscript})
        if (!evaluator_.assumptions.assume({{slack}}, draft.domain) && reference.isSure)
          throw Refusal{reference.designator.offset, "subscript " + std::to_string(d + 1) + " of " +
                                                         shown(textOf(array)) +
                                                         " runs out of its bounds"};
      for (const Term* bound : {&lower, &upper})
        if (bound->is(Term::Kind::Inquiry))
          append(shapes_, (bound == &lower ? *least : *greatest).symbols());
    }
  }

  /// A clause on a column is that the subscript fits or that its loops do not run. The first alone
  /// is as good a test, and shorter.
  void testAssumptions(std::size_t firstOnColumns) {
    std::vector<Assumptions::Clause> clauses = evaluator_.assumptions.clauses;
    const auto isAboutShape = [this](const Polynomial& value) {
      return std::ranges::any_of(value.symbols(), [this](int v) { return contains(shapes_, v); });
    };
    for (std::size_t k = firstOnColumns; k < clauses.size(); ++k)
      if (std::ranges::any_of(clauses[k], isAboutShape))
        std::erase_if(clauses[k], std::not_fn(isAboutShape));
    const auto implies = [](const Assumptions::Clause& a, const Assumptions::Clause& b) {
      return std::ranges::all_of(a, [&](const Polynomial& x) {
        return std::ranges::any_of(b, [&](const Polynomial& y) {
          return (y - x).isConstant() && (y - x).constant() >= 0;
        });
      });
    };
    for (const Assumptions::Clause& clause : clauses) {
      if (std::ranges::any_of(clauses, [&](const auto& other) {
            return implies(other, clause) && !implies(clause, other);
          }))
        continue;
      std::vector<std::string> tests;
      for (const Polynomial& value : clause) tests.push_back(evaluator_.comparison(value));
      add(join(tests, " .or. "));
    }
  }

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  Symbols& symbols_;
  std::vector<BuildCheck> checks_;
  std::set<std::string> known_;
  std::set<std::pair<const Scope*, std::string>> kinds_;
  /// The symbols for the bounds of arrays.
  std::vector<int> shapes_;
};

} // namespace

std::vector<BuildCheck> checksFor(Evaluator& evaluator, const Drafts& drafts) {
  return Checks(evaluator).run(drafts);
}

} // namespace polyloom::fortran
