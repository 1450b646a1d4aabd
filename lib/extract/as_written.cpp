#include "extract/as_written.hpp"

#include "deps/dependences.hpp"
#include "extract/assemble.hpp"
#include "extract/fusing.hpp"
#include "extract/rules.hpp"
#include "extract/summary_copies.hpp"
#include "extract/summary_references.hpp"
#include "model/cost_constants.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

/// What the tries to share out one loop have in common.
struct WrittenLoop {
  const Tree& tree;
  const LoopText& text;
  const Expansion& expansion;
  /// The model's names for the arrays that tie iterations together, and why the first does.
  std::set<std::string> conflicts;
  std::optional<Refusal> refusal;
  AsWritten result;
};

/// Makes the statements of a loop whose body stays as it is written: one for the part that runs in
/// any order, and perhaps one for a tail that keeps the order of the iterations.
class WrittenDrafter {
public:
  WrittenDrafter(Evaluator& evaluator, WrittenLoop& loop)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), symbols_(evaluator.symbols),
        loop_(loop), corners_(evaluator), summary_(summarise(evaluator, loop.expansion)),
        copies_(evaluator, corners_, summary_, loop.expansion, loop.text, loop.tree) {}

  Drafts run() {
    checkHidden();
    AsWritten& written = loop_.result = {.begin = loop_.text.body.begin,
                                         .end = loop_.text.body.end,
                                         .counter = summary_.counter->name,
                                         .declaresCounter = summary_.ownsCounter,
                                         .isUneven = summary_.isUneven,
                                         .mayFail = !summary_.exits.empty(),
                                         .copies = copies_.all,
                                         .edits = loop_.text.edits};
    const Summary::Part tail = findTail();
    append(written.edits, copies_.edits);
    for (const int exit : summary_.exits)
      for (const Edit& edit : loop_.text.splicesFor(loop_.expansion.exits[exit]))
        addOnce(written.edits, edit);

    const int all = count(summary_.touches);
    const bool hasTail = tail.firstTouch < all;
    Drafts drafts{{draftFor(0, tail.firstTouch, 0)}};
    // A result that is kept and combined on one thread costs about as much as a call.
    const int folds =
        static_cast<int>(std::ranges::count_if(copies_.all, &AsWritten::Copy::isFold));
    const Polynomial work =
        (hasTail ? tail.workBefore - cost::orderedTurn : summary_.work) - Int(folds) * cost::call;
    if (corners_.typical(work).sign() < 0) throw Refusal{loop_.tree.begin, "", Reason::Quiet};
    drafts.statements[0].body = body(work);
    append(drafts.statements[0].references, copies_.stores);
    if (hasTail) drafts.statements.push_back(draftFor(tail.firstTouch, all, 1));
    checkConstants();
    if (!summary_.ownsCounter && excerpt_.isLiveOut(summary_.counter))
      drafts.statements.push_back({.loops = drafts.statements[0].loops,
                                   .position = {1, 0},
                                   .domain = summary_.iterations.exit,
                                   .offset = loop_.tree.begin,
                                   .body = {.type = summary_.counter->type.number},
                                   .exitOf = summary_.counter});
    return drafts;
  }

private:
  [[noreturn]] static void refuse(const Touch& touch, const std::string& cause) {
    throw Refusal{touch.offset, cause, Reason::Summary};
  }

  /// The first statement of the body that uses what ties the iterations together. From there on
  /// they take turns, which pays only if enough of the work comes before.
  Summary::Part findTail() {
    if (!loop_.refusal && !copies_.failures.empty()) loop_.refusal = copies_.failures[0].second;
    if (!loop_.refusal) return {count(summary_.touches)};
    const auto first = std::ranges::find_if(summary_.touches, [this](const Touch& touch) {
      return loop_.conflicts.contains(lowerCase(touch.place.name())) ||
             std::ranges::any_of(copies_.failures, [&](const auto& entry) {
               return entry.first == touch.place.root;
             });
    });
    int k = count(summary_.parts) - 1;
    while (k > 0 && summary_.parts[k].firstTouch > first - summary_.touches.begin()) --k;
    const Int before = k > 0 ? corners_.typical(summary_.parts[k].workBefore) : 0;
    const bool pays =
        before > cost::orderedTurn &&
        Int(100) * before >= Int(cost::leastUnorderedPercent) * corners_.typical(summary_.work);
    if (!pays || first == summary_.touches.end() || !summary_.exits.empty() ||
        jumpsOut(loop_.tree.body()))
      throw Refusal(*loop_.refusal);
    const std::vector<Edit> splices = loop_.text.orderedFrom(loop_.tree.body(), k);
    // OpenMP gives each thread its own counters of Fortran, whatever the clauses say.
    const auto countsInShared = [this](const Tree& node) {
      return node.is(Kind::Count) && node[0].is(Kind::Variable) &&
             node[0].variable != summary_.counter && !excerpt_.declares(node[0].variable) &&
             !copies_.has(node[0].variable);
    };
    if (splices.empty() || findTree(loop_.tree, countsInShared) != nullptr)
      throw Refusal(*loop_.refusal);
    append(loop_.result.edits, splices);
    return summary_.parts[k];
  }

  /// The guard cannot keep anything apart from a variable that has no name at the loop.
  void checkHidden() const {
    for (const Touch& touch : summary_.touches) {
      if (!loop_.expansion.hidden.contains(touch.place.root)) continue;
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

  /// For the Touches from `first` up to before `end`, as far as they may meet a store.
  Draft draftFor(int first, int end, int position) {
    std::set<const Variable*> written;
    for (const Touch& touch : summary_.touches)
      if (touch.writes) written.insert(touch.place.root);
    std::vector<const Touch*> shared;
    for (const Touch& touch : std::span(summary_.touches).subspan(first, end - first)) {
      const Variable* root = touch.place.root;
      const bool isReached = root->isAliased || root->mayBeAlias || touch.place.lastPointer() >= 0;
      if (touch.type.kind == Type::Kind::Void && touch.writes && !copies_.has(root))
        throw Refusal(*loop_.refusal);
      if (touch.type.kind != Type::Kind::Void && !copies_.has(root) &&
          !loop_.expansion.hidden.contains(root) &&
          (written.contains(root) || (isReached && excerpt_.rules.measuresArrays)))
        shared.push_back(&touch);
    }
    const Iterations& iterations = summary_.iterations;
    return {.loops = {{iterations.counter, iterations.step.sign(), loop_.tree.begin}},
            .position = {0, position},
            .domain = iterations.domain,
            .offset = loop_.tree.begin,
            .body = {.kind = Expr::Kind::Call, .text = "in_order"},
            .references = referencesFor(evaluator_, corners_, summary_, shared)};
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

  Expr body(const Polynomial& work) {
    const Iterations& iterations = summary_.iterations;
    const std::int64_t frames = summary_.stackBytes + loop_.expansion.stackBytes;
    Expr call{
        .kind = Expr::Kind::Call,
        .text = "as_written",
        .operands = {indexExpr(Affine::variable(iterations.counter), summary_.counter->type.number),
                     indexFor("work", work + 1), indexFor("stack", copies_.stackBytes + frames),
                     indexFor("copied", copies_.filledBytes)}};
    if (!copies_.ranges.empty()) call.operands.push_back(indexFor("last", iterations.limits[0]));
    for (const Polynomial& value : copies_.ranges)
      call.operands.push_back(indexFor("range", value));
    return call;
  }

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  Symbols& symbols_;
  WrittenLoop& loop_;
  Corners corners_;
  const Summary summary_;
  Copies copies_;
};

/// OpenMP allows no jump out of a loop, and a label may stand only once in a function.
bool mayBeLeft(const Tree& loop) {
  return findTree(loop, [](const Tree& node) {
           return node.is(Kind::Return) || node.is(Kind::Goto) || node.is(Kind::Label);
         }) != nullptr;
}

/// Notes the arrays through which an iteration reaches the unordered part of a later one.
bool findConflicts(const Region& region, WrittenLoop& loop) {
  bool isFound = false;
  for (const Dependence& dependence : analyseDependences(region).memory) {
    if (dependence.target > 0) continue;
    const auto nameOf = [&](int statement, int access) {
      return region.arrays[region.statements[statement].accesses[access].array].name;
    };
    const std::string source = nameOf(dependence.source, dependence.sourceAccess);
    const std::string target = nameOf(dependence.target, dependence.targetAccess);
    loop.conflicts.insert({lowerCase(source), lowerCase(target)});
    if (!loop.refusal)
      loop.refusal = {loop.tree.begin,
                      source == target
                          ? "several iterations may use one element of " + shown(source)
                          : "no test can show that " + shown(source) + " and " + shown(target) +
                                " lie apart",
                      Reason::Summary};
    isFound = true;
  }
  return isFound;
}

/// If the whole body cannot run in any order, it is tried once more with a tail.
Region independentRegion(Excerpt& excerpt, WrittenLoop& loop) {
  for (int tries = 0; tries < 2; ++tries) {
    Region region = modelRegion(
        excerpt, [&loop](Evaluator& evaluator) { return WrittenDrafter(evaluator, loop).run(); });
    if (region.statements.empty()) throw Refusal{loop.tree.begin, "", Reason::Quiet};
    if (!findConflicts(region, loop)) return region;
    if (count(loop.tree.body().operands) < 2) break;
  }
  throw Refusal(*loop.refusal);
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
  // Nothing keeps the compiler from taking a call such as `exp` from its vector library in the
  // copy.
  if (excerpt.enclosure.isParallel || hasScalarMath(calls, excerpt.code))
    throw Refusal{loop.begin, "", Reason::Quiet};
  if (const Tree* fused =
          frontEnd.dialect.fusesAlternatingSums ? mayBeFused(excerpt.code) : nullptr)
    throw Refusal{fused->begin, fusingCause, Reason::Fusing};
  excerpt.namesInClauses.push_back(text->names);

  WrittenLoop shared{loop, *text, expansion};
  Region region = independentRegion(excerpt, shared);
  region.hasMathInCalls = findTree(excerpt.code, [](const Tree& node) {
                            return node.intrinsic > Intrinsic::Absolute || node.callee != nullptr;
                          }) != nullptr;
  AsWritten& written = region.written.emplace(std::move(shared.result));
  const auto isOutside = [&written](const Edit& edit) {
    return edit.offset < written.begin || edit.offset > written.end;
  };
  std::ranges::copy_if(written.edits, std::back_inserter(region.edits), isOutside);
  std::erase_if(written.edits, isOutside);
  for (const Procedure* callee : excerpt.inlined)
    append(region.edits, text->keepingInlined(*callee));
  return region;
}

} // namespace polyloom::extract
