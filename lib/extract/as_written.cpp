#include "extract/as_written.hpp"

#include "deps/dependences.hpp"
#include "extract/assemble.hpp"
#include "extract/fusing.hpp"
#include "extract/rules.hpp"
#include "extract/summary_cover.hpp"
#include "extract/summary_references.hpp"
#include "extract/summary_views.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

/// Makes the one statement of a loop whose body stays as it is written.
class WrittenDrafter {
public:
  WrittenDrafter(Evaluator& evaluator, const Expansion& expansion, const LoopText& text,
                 const Procedure& procedure, const Tree& loop)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), symbols_(evaluator.symbols),
        expansion_(expansion), text_(text), procedure_(procedure), loop_(loop), corners_(evaluator),
        summary_(summarise(evaluator, expansion)) {}

  Drafts run(AsWritten& written) {
    written = {.begin = text_.body.begin,
               .end = text_.body.end,
               .counter = summary_.counter->name,
               .declaresCounter = summary_.ownsCounter,
               .isUneven = summary_.isUneven,
               .edits = text_.edits};
    if (!summary_.ownsCounter) checkPrivate(*summary_.counter);
    checkHidden();
    for (const Variable* root : privateVariables()) makePrivate(root, written);
    for (const int exit : summary_.exits)
      for (const Edit& edit : text_.splicesFor(expansion_.exits[exit]))
        addOnce(written.edits, edit);
    written.mayFail = !summary_.exits.empty();

    const Iterations& iterations = summary_.iterations;
    Draft draft{.loops = {{iterations.counter, iterations.step.sign(), loop_.begin}},
                .position = {0, 0},
                .domain = iterations.domain,
                .offset = loop_.begin,
                .body = body(),
                .references = referencesFor(evaluator_, corners_, summary_, sharedTouches())};
    append(draft.references, std::move(lastStores_));
    checkConstants();
    Drafts drafts{{draft}};
    if (!summary_.ownsCounter && excerpt_.isLiveOut(summary_.counter))
      drafts.statements.push_back({.loops = draft.loops,
                                   .position = {1, 0},
                                   .domain = iterations.exit,
                                   .offset = loop_.begin,
                                   .body = {.type = summary_.counter->type.number},
                                   .exitOf = summary_.counter});
    return drafts;
  }

private:
  [[noreturn]] static void refuse(const Touch& touch, const std::string& cause) {
    throw Refusal{touch.offset, cause, Reason::Summary};
  }

  /// Whether both ends of what `touch` reaches along some subscript depend on the iteration.
  bool moves(const Touch& touch) {
    return std::ranges::any_of(touch.reach.steps, [this](const Step& step) {
      return std::ranges::all_of(std::vector{-1, 1}, [&](int side) {
        Corners::Conditions unused;
        const std::optional<Polynomial> end = corners_.bound(step.index, side, 1, unused);
        return end &&
               symbols_.anyPart(*end, [this](int v) { return v == summary_.iterations.counter; });
      });
    });
  }

  /// Those of which the iterations write the same elements. No iteration is independent then,
  /// unless each has its own.
  std::vector<const Variable*> privateVariables() {
    for (const Touch& touch : summary_.touches) {
      if (!touch.writes || contains(private_, touch.place.root) || moves(touch)) continue;
      if (touch.place.lastPointer() >= 0)
        refuse(touch, "several iterations may write one element of " + shown(touch.place.name()));
      private_.push_back(touch.place.root);
    }
    return private_;
  }

  void checkPrivate(const Variable& variable) const {
    if (const auto call = expansion_.namedInCalls.find(&variable);
        call != expansion_.namedInCalls.end())
      throw Refusal{call->second.begin,
                    "each iteration sets " + shown(variable.name) + ", which " +
                        shown(call->second.text) + " uses by that name",
                    Reason::Summary};
    if (!text_.mayBePrivate(variable))
      throw Refusal{loop_.begin,
                    "each iteration sets " + shown(variable.name) +
                        ", of which threads cannot have copies",
                    Reason::Summary};
  }

  /// Whether nothing reads what the loop leaves in `variable`.
  [[nodiscard]] bool isDeadAfter(const Variable* variable) const {
    if (!excerpt_.isLiveOut(variable)) return true;
    const auto isElsewhere = [&](const Tree& node) {
      return node.is(Kind::Variable) && node.variable == variable &&
             !excerpt_.site.span.holds(node.begin);
    };
    return text_.isLocal(*variable) && findTree(procedure_.body, isElsewhere) == nullptr &&
           std::ranges::all_of(variable->unseenUses,
                               [this](int offset) { return excerpt_.site.span.holds(offset); });
  }

  void makePrivate(const Variable* variable, AsWritten& written) {
    const bool keepsLast = !isDeadAfter(variable);
    std::vector<const Touch*> samples;
    for (const Touch& touch : summary_.touches)
      if (touch.place.root == variable && std::ranges::none_of(samples, [&](const Touch* other) {
            return other->place.isInSameArray(touch.place);
          }))
        samples.push_back(&touch);
    for (const Touch* sample : samples) {
      const Touch* open =
          sample->place.lastPointer() >= 0
              ? sample
              : firstUncovered(summary_, symbols_, corners_, sample->place, keepsLast);
      if (open != nullptr)
        refuse(*open, open->writes
                          ? "the last iteration may not set all of " + shown(variable->name)
                          : "an iteration may read what another wrote to " + shown(variable->name));
    }
    checkPrivate(*variable);
    if (keepsLast && variable->isAliased) addLastStore(*samples[0]);
    const Polynomial bytes = bytesOf(variable);
    stack_ = stack_ + bytes;
    if (keepsLast) copied_ = copied_ + bytes;
    written.copies.push_back({variable->name, keepsLast});
  }

  /// The copy of the last iteration replaces the whole variable, which no pointer may reach.
  void addLastStore(const Touch& sample) {
    const Iterations& iterations = summary_.iterations;
    const std::optional<Cases> first =
        symbols_.whereZero(Polynomial::of(iterations.counter) - iterations.start);
    if (!first || !sample.place.root->type.scalar().isNumber())
      throw Refusal{sample.offset, "", Reason::Quiet};
    // One iteration stands for it, so that it adds no dependence of its own.
    Reference store{.place = sample.place,
                    .type = sample.type,
                    .offset = sample.offset,
                    .domain = symbols_.intersection(iterations.domain, *first),
                    .write = Access::Write::May,
                    .isInCall = true};
    for (Step& step : store.place.steps) step.index = Polynomial::of(evaluator_.unknown({}));
    lastStores_.push_back(std::move(store));
  }

  Polynomial bytesOf(const Variable* variable) {
    const DataType& type = variable->type;
    if (type.isNumber() || type.isPointer()) return Polynomial(Int(stackBytesOf(type, {})));
    if (excerpt_.rules.measuresArrays)
      return symbols_.computed(variable->name + "_bytes", "(long)sizeof " + variable->name, {});
    Polynomial bytes(Int(type.scalar().number.bytes));
    const Tree& array = excerpt_.keep(variableTree(variable, loop_.begin));
    for (int d = 0; d < type.rank(); ++d) {
      const std::optional<Polynomial> length = declaredExtent(evaluator_, array, d).length();
      if (!length) throw Refusal{loop_.begin, "", Reason::Quiet};
      bytes = bytes * *length;
    }
    return bytes;
  }

  /// The guard cannot keep anything apart from a variable that has no name at the loop.
  void checkHidden() const {
    for (const Touch& touch : summary_.touches) {
      if (!expansion_.hidden.contains(touch.place.root)) continue;
      const Variable& variable = *touch.place.root;
      const auto mayReach = [&](const Touch& other) {
        const Type& type = other.type;
        const bool isAlike = type.bytes == 1 || touch.type.bytes == 1 ||
                             type.isFloating() == touch.type.isFloating() ||
                             excerpt_.dialect.aliasesAnyType;
        return other.writes && isAlike &&
               (other.place.lastPointer() >= 0 || variable.mayBeAlias ||
                !excerpt_.rules.measuresArrays);
      };
      if (touch.writes)
        refuse(touch, "a call here sets " + shown(variable.name) + ", which has no name here");
      if (((variable.isAliased && !variable.type.scalar().isConst) || variable.mayBeAlias) &&
          std::ranges::any_of(summary_.touches, mayReach))
        refuse(touch, "a call here reads " + shown(variable.name) + ", which the loop may change");
    }
  }

  /// Those that may meet a store.
  [[nodiscard]] std::vector<const Touch*> sharedTouches() const {
    std::set<const Variable*> written;
    for (const Touch& touch : summary_.touches)
      if (touch.writes) written.insert(touch.place.root);
    std::vector<const Touch*> shared;
    for (const Touch& touch : summary_.touches) {
      const Variable* root = touch.place.root;
      const bool isReached = root->isAliased || root->mayBeAlias || touch.place.lastPointer() >= 0;
      if (touch.type.kind != Type::Kind::Void && !contains(private_, root) &&
          !expansion_.hidden.contains(root) &&
          (written.contains(root) || (isReached && excerpt_.rules.measuresArrays)))
        shared.push_back(&touch);
    }
    return shared;
  }

  /// A value that was taken for a parameter must not change under a name that the excerpt missed.
  void checkConstants() const {
    for (const auto& [symbol, constant] : evaluator_.constants)
      for (const Touch& touch : summary_.touches)
        if (touch.writes && !symbols_[symbol].changes && touch.place.isInSameArray(constant.place))
          refuse(touch,
                 "the loop may change " + shown(touch.place.name()) + ", which it relies on");
  }

  Expr indexFor(const std::string& name, const Polynomial& value) {
    const Polynomial plain = symbols_.withPins(value);
    const Polynomial linear =
        plain.isConstant() ? plain
                           : symbols_.computed(name, Spelling(symbols_).of(plain).text, {plain});
    return indexExpr(symbols_.expr(linear).index, symbols_.wide);
  }

  Expr body() {
    const Expr counter =
        indexExpr(Affine::variable(summary_.iterations.counter), summary_.counter->type.number);
    return {.kind = Expr::Kind::Call,
            .text = "as_written",
            .operands = {counter, indexFor("work", summary_.work + 1),
                         indexFor("stack", stack_ + (summary_.stackBytes + expansion_.stackBytes)),
                         indexFor("copied", copied_)}};
  }

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  Symbols& symbols_;
  const Expansion& expansion_;
  const LoopText& text_;
  const Procedure& procedure_;
  const Tree& loop_;
  Corners corners_;
  const Summary summary_;
  std::vector<const Variable*> private_;
  std::vector<Reference> lastStores_;
  /// The bytes of the private variables, and of those whose last values are kept.
  Polynomial stack_;
  Polynomial copied_;
};

/// OpenMP allows no jump out of a loop, and a label may stand only once in a function.
bool mayBeLeft(const Tree& loop) {
  return findTree(loop, [](const Tree& node) {
           return node.is(Kind::Return) || node.is(Kind::Goto) || node.is(Kind::Label);
         }) != nullptr;
}

void checkIndependent(const Region& region, const Tree& loop) {
  if (region.statements.empty()) throw Refusal{loop.begin, "", Reason::Quiet};
  const Dependences dependences = analyseDependences(region);
  if (dependences.memory.empty()) return;
  const Dependence& first = dependences.memory[0];
  const auto nameOf = [&](int access) {
    return shown(region.arrays[region.statements[0].accesses[access].array].name);
  };
  const std::string source = nameOf(first.sourceAccess);
  const std::string target = nameOf(first.targetAccess);
  throw Refusal{loop.begin,
                source == target
                    ? "several iterations may use one element of " + source
                    : "no test can show that " + source + " and " + target + " lie apart",
                Reason::Summary};
}

} // namespace

Region regionAsWritten(Calls& calls, const Procedure& procedure, const Tree& loop) {
  FrontEnd& frontEnd = calls.frontEnd;
  if (mayBeLeft(loop) || holdsDirective(loop)) throw Refusal{loop.begin, "", Reason::Quiet};
  const std::unique_ptr<Site> site = frontEnd.siteOf(procedure, {&loop, 1});
  const std::unique_ptr<LoopText> text = frontEnd.textOf(procedure, loop);
  Expansion expansion;
  Excerpt excerpt(
      calls, *site, procedure, {&loop, 1}, Rewriting::None,
      [&](Excerpt& own, Tree& statement) { expandCalls(own, procedure, statement, expansion); });
  if (excerpt.enclosure.isParallel) throw Refusal{loop.begin, "", Reason::Quiet};
  if (const Tree* fused =
          frontEnd.dialect.fusesAlternatingSums ? mayBeFused(excerpt.code) : nullptr)
    throw Refusal{fused->begin, fusingCause, Reason::Fusing};
  // Nothing keeps the compiler from taking such a call from its vector library in the copy.
  if (hasScalarMath(calls, excerpt.code)) throw Refusal{loop.begin, "", Reason::Quiet};
  excerpt.namesInClauses.push_back(text->names);

  AsWritten written;
  Region region = modelRegion(excerpt, [&](Evaluator& evaluator) {
    return WrittenDrafter(evaluator, expansion, *text, procedure, loop).run(written);
  });
  region.hasMathInCalls = findTree(excerpt.code, [](const Tree& node) {
                            return node.intrinsic > Intrinsic::Absolute || node.callee != nullptr;
                          }) != nullptr;
  checkIndependent(region, loop);
  const auto isOutside = [&](const Edit& edit) {
    return edit.offset < written.begin || edit.offset > written.end;
  };
  std::ranges::copy_if(written.edits, std::back_inserter(region.edits), isOutside);
  std::erase_if(written.edits, isOutside);
  region.written = std::move(written);
  return region;
}

} // namespace polyloom::extract
