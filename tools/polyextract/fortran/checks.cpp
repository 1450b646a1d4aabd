#include "fortran/checks.hpp"

#include "extract/evaluator.hpp"
#include "fortran/overlap.hpp"
#include "fortran/phrases.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

class Checks {
public:
  Checks(UnitFrontEnd& front, const Scope& scope, const Excerpt& excerpt)
      : front_(front), file_(front.file), scope_(scope), excerpt_(excerpt),
        words_{Language::Fortran,
               [&excerpt](const std::string& name) { return excerpt.site.hides(name); },
               excerpt.middle()} {}

  std::vector<BuildCheck> run(std::span<const Line> lines) {
    forEachTree(excerpt_.code, [&](const Tree& node) { requireStorage(node, lines.data()); });
    collect(excerpt_.code);
    if (const Tree* call = excerpt_.calls.unknownCallIn(excerpt_.code)) requireSteadyStorage(*call);
    for (const Designator& designator : designators_) testKind(designator);
    testDefaultKinds();
    forEachTree(excerpt_.code, [this](const Tree& node) { testBuild(node); });
    joinChecks();
    for (const Designator& designator : designators_) testExistence(designator);
    for (const Line& line : lines) {
      for (const MacroUse& use : line.macros) testMacro(line, use);
      for (const std::string& name : file_.skippedMacros)
        if (line.spelt.find(name) != std::string::npos)
          add("!defined(" + name + ")", BuildCheck::Kind::Preprocessor);
    }
    for (const std::string& test : overlapTests(designators_, words_)) {
      if (scope_.isPure)
        throw Refusal{excerpt_.middle(), "a pure procedure cannot test whether pointers overlap",
                      Reason::PureProcedure};
      add(test);
    }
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

  /// Lists the user's variables and constants in `node`.
  void collect(const Tree& node) {
    Designator found{.type = node.type.scalar().number, .offset = node.begin};
    const Tree* outer = node.parent;
    const bool isPart = outer != nullptr && outer->isPlace() && &node == outer->operands.data();
    if (node.isPlace() && !isPart && !excerpt_.declares(ownerOf(node)) &&
        ownerOf(node)->origin != nullptr) {
      found.isWritten = excerpt_.mayChange(node);
      for (const Variable* part : pathOf(node)) {
        found.path.push_back(&entityOf(*part));
        found.names.push_back(part->name);
      }
    } else if (const Entity* constant = node.is(Kind::Named)
                                            ? meaningOf(scope_, lowerCase(node.text)).entity
                                            : nullptr) {
      found.path = {constant};
      found.names = {node.text};
    }
    if (!found.path.empty() && std::ranges::count(designators_, found.path, &Designator::path) == 0)
      designators_.push_back(std::move(found));
    for (const Tree& operand : node.operands) collect(operand);
  }

  /// The guard tests once that a variable is there, and what shape it has.
  void requireSteadyStorage(const Tree& call) const {
    for (const Designator& designator : designators_) {
      const auto passesWhole = [&designator](const Tree& node) {
        return node.is(Kind::Reference) && node[0].isPlace() && !node[0].is(Kind::Element) &&
               ownerOf(node[0])->origin == designator.path[0];
      };
      const Entity& root = *designator.path[0];
      if (std::ranges::any_of(designator.path, &Entity::isPointer) ||
          (std::ranges::any_of(designator.path, &Entity::isAllocatable) &&
           (root.isTarget || isSeenElsewhere(root) ||
            findTree(excerpt_.code, passesWhole) != nullptr)))
        throw Refusal{call.begin,
                      "a call of " + shown(call.text) + ", which may move " +
                          shown(designator.names[0]),
                      Reason::Call};
    }
  }

  void testExistence(const Designator& designator) {
    std::string text;
    for (int k = 0; k < count(designator.path); ++k) {
      const Entity& entity = *designator.path[k];
      text += (text.empty() ? "" : "%") + designator.names[k];
      if (entity.isOptional) add(words_.intrinsic("present") + "(" + text + ")");
      if (entity.isAllocatable) add(words_.intrinsic("allocated") + "(" + text + ")");
      if (entity.isPointer) add(words_.intrinsic("associated") + "(" + text + ")");
      if (entity.rank() > 0) break;
    }
  }

  /// A kind with a name, or any in a preprocessed file, may be another when the output is compiled.
  void testKind(Designator designator) {
    const Entity& entity = *designator.path.back();
    const TypeSpec& spec = *specOf(entity);
    const bool isNamed = !spec.kind.is(Term::Kind::Missing) && !spec.kind.is(Term::Kind::Literal);
    const bool isPlain = spec.base == Type::Kind::Void ||
                         (spec.spelling == "integer" && spec.kind.is(Term::Kind::Missing));
    if (isPlain || (!isNamed && file_.macros.empty())) return;
    const std::string source =
        isNamed ? spec.spelling + lowerCase(textOf(spec.kind)) : std::to_string(spec.offset);
    if (!kinds_.emplace(entity.scope, source).second) return;
    for (int k = 0; k + 1 < count(designator.path); ++k)
      if (const std::size_t rank = designator.path[k]->rank(); rank > 0)
        designator.names[k] += "(" + join(std::vector<std::string>(rank, "1"), ", ") + ")";
    testType(designator.text(), designator.type);
  }

  /// Unless a compiler was asked, another may reduce reals in its own way, and the kind of a
  /// BLOCK's variable may differ.
  void testBuild(const Tree& node) {
    if (front_.dialect.isKnown) return;
    if (isReduction(node.function) && node[0].type.number.isFloating())
      add(words_.intrinsic("index") + "(" + words_.intrinsic("compiler_version") +
          "(), 'GCC') == 1");
    if (!node.is(Kind::Declare) || node.variable->origin == nullptr) return;
    const Entity& entity = entityOf(*node.variable);
    const Term& kind = specOf(entity)->kind;
    if (entity.scope->unit == scope_.unit && kind.is(Term::Kind::Designator))
      add(textOf(kind) + " == " + std::to_string(kindOf(node.type.scalar().number)));
  }

  /// A statement that is the first to name an allocatable is likely to allocate it, and then the
  /// guard would fail for all the loops around it.
  void requireStorage(const Tree& assignment, const Line* start) const {
    if (!assignment.mayAllocate) return;
    const Variable* owner = ownerOf(assignment[0]);
    const Scope& unit = *scope_.unit;
    if (!owner->isAutomatic || owner->isParameter || excerpt_.declares(owner) ||
        entityOf(*owner).scope->unit != &unit || isSeenElsewhere(entityOf(*owner)))
      return;
    const auto mayAllocate = [owner](const Line& line) {
      return line.mayMention(entityOf(*owner).name);
    };
    if (std::none_of(unit.executableLines.data(), start, mayAllocate))
      throw Refusal{assignment.begin, "this assignment allocates " + shown(owner->name),
                    Reason::Allocation};
  }

  /// Unless a compiler was asked, the output may be compiled with `-fdefault-real-8` or the like.
  void testDefaultKinds() {
    if (front_.dialect.isKnown) return;
    testType("0", defaultType(Type::Kind::Signed));
    testType("0.0", defaultType(Type::Kind::Real));
    testType("0d0", doubleType(Type::Kind::Real, {}, 0));
  }

  void testType(const std::string& text, const Type& type) {
    static const std::map<int, int> realDigits = {{4, 24}, {8, 53}, {16, 113}};
    // Unlike its kind, its digits tell a real from an integer.
    const bool hasDigits =
        (type.kind == Type::Kind::Real || type.isInteger()) && !words_.hides("digits");
    const int digits = !hasDigits         ? 0
                       : type.isInteger() ? 8 * type.bytes - 1
                                          : realDigits.at(type.bytes);
    add((hasDigits ? "digits" : words_.intrinsic("kind")) + "(" + text +
        ") == " + std::to_string(hasDigits ? digits : kindOf(type)));
  }

  /// The macros that `text` leads to and that other options could change.
  [[nodiscard]] std::vector<std::string> variableMacrosIn(const std::string& text) const {
    std::vector<std::string> names = namesIn(text);
    std::set<std::string> seen;
    std::vector<std::string> found;
    for (std::size_t k = 0; k < names.size(); ++k) {
      const auto macro = file_.macros.find(names[k]);
      if (macro == file_.macros.end() || !seen.insert(names[k]).second) continue;
      if (macro->second.mayVary) found.push_back(names[k]);
      append(names, namesIn(macro->second.body));
    }
    return found;
  }

  /// What `use` expands to, and its type, if that is an expression that can be evaluated at any
  /// time.
  std::optional<std::pair<Term, Type>> valueOf(const Line& line, const MacroUse& use) try {
    const auto length =
        std::ranges::count_if(use.expansion, [](char c) { return c != ' ' && c != '\t'; });
    const Line part{.text = line.text.substr(use.at, length),
                    .spelt = line.spelt.substr(use.at, length)};
    Phrases in(part);
    const Term term = in.expression();
    const Tree value = ExpressionLowering(front_, scope_).value(term);
    const auto isUnsafe = [this](const Tree& node) {
      const bool divides = isDivision(operatorOf(node)) || node.intrinsic == Intrinsic::Modulo;
      return node.is(Kind::Element) || node.callee != nullptr ||
             (node.type.isInteger() && divides) || (node.isPlace() && excerpt_.mayChange(node));
    };
    if (!in.atEnd() || findTree(value, isUnsafe) != nullptr) return std::nullopt;
    return std::pair(term, value.type.number);
  } catch (const Refusal&) {
    return std::nullopt;
  }

  void testMacro(const Line& line, const MacroUse& use) {
    const int offset = line.offsetOf(use.at);
    if (use.call.empty())
      throw Refusal{offset, "a macro whose arguments go on in another line", Reason::Macro};
    const std::vector<std::string> variable = variableMacrosIn(use.call);
    if (variable.empty()) return;
    if (const auto found = valueOf(line, use)) {
      const auto& [value, type] = *found;
      // A macro that is one number stays in the new code.
      const bool isKept = value.is(Term::Kind::Literal) && value.text == lowerCase(use.expansion) &&
                          std::ranges::all_of(use.call, isNameCharacter);
      if (!type.isInteger()) testType(use.call, type);
      if (!isKept)
        add("(" + use.call + (isNumber(type) ? ") == (" : ") .eqv. (") + textOf(value) + ")");
      return;
    }
    for (const std::string& name : variable) {
      const std::string& body = file_.macros.at(name).body;
      if (!Int::parse(body))
        throw Refusal{offset, "other options may change the macro " + shown(name), Reason::Macro};
      add(name + " == " + body, BuildCheck::Kind::Preprocessor);
    }
  }

  UnitFrontEnd& front_;
  const File& file_;
  const Scope& scope_;
  const Excerpt& excerpt_;
  const Vocabulary words_;
  std::vector<Designator> designators_;
  std::vector<BuildCheck> checks_;
  std::set<std::string> known_;
  std::set<std::pair<const Scope*, std::string>> kinds_;
};

} // namespace

std::vector<BuildCheck> guardsFor(UnitFrontEnd& front, const Scope& scope,
                                  std::span<const Line> lines, const Excerpt& excerpt) {
  return Checks(front, scope, excerpt).run(lines);
}

} // namespace polyloom::fortran
