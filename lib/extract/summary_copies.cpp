#include "extract/summary_copies.hpp"

#include "extract/rules.hpp"
#include "extract/spelt_calls.hpp"
#include "extract/summary_cover.hpp"
#include "extract/summary_folds.hpp"
#include "extract/summary_views.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

/// If all uses of `variable` go through one parameter, `summary` with that parameter's subscripts.
/// These may show a box where the variable's own have gaps.
std::optional<Summary> asViewed(const Summary& summary, const Variable* variable) {
  std::set<const Variable*> views;
  for (const Touch& touch : summary.touches)
    if (touch.place.root == variable) views.insert(touch.viewed.root);
  if (views.size() != 1 || views.contains(nullptr)) return std::nullopt;
  Summary result = summary;
  for (Touch& touch : result.touches)
    if (touch.place.root == variable) touch.place.steps = touch.reach.steps = touch.viewed.steps;
  return result;
}

} // namespace

Copies::Copies(Evaluator& evaluator, Corners& corners, const Summary& summary,
               const Expansion& expansion, const LoopText& text, const Tree& loop)
    : evaluator_(evaluator), excerpt_(evaluator.excerpt), symbols_(evaluator.symbols),
      corners_(corners), summary_(summary), expansion_(expansion), text_(text), loop_(loop) {
  if (!summary.ownsCounter) makePrivate(summary.counter);
  std::set<const Variable*> seen;
  for (const Touch& touch : summary.touches) {
    if (!touch.writes || seen.contains(touch.place.root) || moves(touch)) continue;
    seen.insert(touch.place.root);
    const std::vector<Assumptions::Clause> assumed = evaluator.assumptions.clauses;
    try {
      add(touch);
      copied_.insert(touch.place.root);
    } catch (const Refusal& refusal) {
      evaluator.assumptions.clauses = assumed;
      failures.emplace_back(touch.place.root, refusal);
    }
  }
}

/// Whether both ends of what `touch` reaches along some subscript depend on the iteration.
bool Copies::moves(const Touch& touch) {
  return std::ranges::any_of(touch.reach.steps, [this](const Step& step) {
    return std::ranges::all_of(std::vector{-1, 1}, [&](int side) {
      Corners::Conditions unused;
      const std::optional<Polynomial> end = corners_.bound(step.index, side, 1, unused);
      return end &&
             symbols_.anyPart(*end, [this](int v) { return v == summary_.iterations.counter; });
    });
  });
}

void Copies::add(const Touch& write) {
  const Variable* variable = write.place.root;
  if (write.place.lastPointer() >= 0) return addTarget(write);
  const std::optional<AsWritten::Copy> fold =
      excerpt_.dialect.definesOverflow ? std::nullopt : foldOf(excerpt_.statements()[0], variable);
  if (!fold) return addVariable(write);
  makePrivate(variable);
  if (variable->isAliased) addStore(write);
  all.push_back(*fold);
}

void Copies::addVariable(const Touch& write) {
  using Role = AsWritten::Copy::Role;
  const Variable* variable = write.place.root;
  const bool keepsLast = !isDeadAfter(variable);
  checkCovered(variable, keepsLast, false);
  const Polynomial bytes = bytesOf(variable);
  const bool isReached = keepsLast && variable->isAliased;
  if (isReached && !variable->type.scalar().isNumber())
    throw Refusal{write.offset, "", Reason::Quiet};
  makePrivate(variable);
  // The copy of the last iteration replaces the whole variable.
  if (isReached)
    for (Step& step : addStore(write).place.steps)
      step.index = Polynomial::of(evaluator_.unknown({}));
  stackBytes = stackBytes + bytes;
  if (keepsLast) filledBytes = filledBytes + bytes;
  all.push_back({variable->name, keepsLast ? Role::KeepsLast : Role::Scratch});
}

/// For scratch behind a pointer. The last iteration keeps that pointer, and the others get one to
/// memory of their threads.
void Copies::addTarget(const Touch& write) {
  const Variable* pointer = write.place.root;
  const Refusal refusal{write.offset,
                        "several iterations may write one element of " + shown(write.place.name()),
                        Reason::Summary};
  const Iterations& iterations = summary_.iterations;
  if (count(write.place.steps) != 1 || excerpt_.assigns(pointer) || !iterations.step.isUnit() ||
      iterations.limits.size() != 1)
    throw refusal; // NOLINT(misc-throw-by-value-catch-by-reference): it serves twice
  checkCovered(pointer, true, true);
  // The stores reach all that is read.
  Corners::Conditions conditions;
  std::array<std::optional<Polynomial>, 2> ends;
  for (const Touch& touch : summary_.touches)
    for (const int side : {-1, 1}) {
      if (!touch.writes || touch.place.root != pointer) continue;
      std::optional<Polynomial>& end = ends.at(side > 0 ? 1 : 0);
      const auto own =
          corners_.bound(symbols_.withPins(touch.place.steps[0].index), side, 0, conditions);
      if (!own) throw refusal; // NOLINT(misc-throw-by-value-catch-by-reference)
      const Polynomial beyond = Int(side) * (*own - end.value_or(*own));
      const bool isFurther = corners_.typical(beyond).sign() >= 0;
      if (!beyond.isConstant()) conditions.push_back(isFurther ? beyond : -beyond);
      if (isFurther) end = own;
    }
  makePrivate(pointer);
  corners_.assume(conditions);
  const Polynomial length = *ends[1] - *ends[0] + 1;
  const Polynomial any = Polynomial::of(
      symbols_.add({.kind = Symbol::Kind::Counter, .type = symbols_.wide, .level = 2}));
  Reference& store = addStore(write);
  store.place.steps[0].index = any;
  for (const Polynomial& slack : {any - *ends[0], *ends[1] - any})
    store.domain =
        symbols_.intersection(store.domain, symbols_.whereNonNegative(slack).value_or(always()));
  append(ranges, {*ends[0], length});
  filledBytes = filledBytes + Int(write.type.bytes) * length;
  all.push_back({pointer->name, AsWritten::Copy::Role::Target, write.type});
}

void Copies::checkCovered(const Variable* variable, bool keepsLast, bool isTarget) {
  const std::optional<Summary> viewed = asViewed(summary_, variable);
  const Summary& summary = viewed ? *viewed : summary_;
  std::vector<const Touch*> samples;
  for (const Touch& touch : summary.touches) {
    const auto isAlike = [&](const Touch* other) {
      return other->place.isInSameArray(touch.place);
    };
    if (touch.place.root != variable || (isTarget && touch.place.steps.empty()) ||
        std::ranges::any_of(samples, isAlike))
      continue;
    samples.push_back(&touch);
    const Touch* open = (touch.place.lastPointer() >= 0) != isTarget
                            ? &touch
                            : firstUncovered(summary, symbols_, corners_, touch.place, keepsLast);
    if (open != nullptr)
      throw Refusal{open->offset,
                    (open->writes ? "the last iteration may not set all of "
                                  : "an iteration may read what another wrote to ") +
                        shown(variable->name),
                    Reason::Summary};
  }
}

/// A procedure that has its own name for `variable` would miss the copy, so its statements take
/// the place of its call.
void Copies::makePrivate(const Variable* variable) {
  const std::string cause = "each iteration sets " + shown(variable->name);
  if (!text_.mayBePrivate(*variable))
    throw Refusal{loop_.begin, cause + ", of which threads cannot have copies", Reason::Summary};
  for (auto [entry, end] = expansion_.namedInCalls.equal_range(variable); entry != end; ++entry) {
    const Tree* call = entry->second;
    if (speltCalls_.contains(call)) continue;
    const auto lines = call != nullptr ? speltCall(excerpt_, *call) : std::nullopt;
    const std::vector<Edit> own = lines ? text_.replaced(*call, *lines) : std::vector<Edit>();
    if (own.empty())
      throw Refusal{call != nullptr ? call->begin : loop_.begin,
                    cause + ", which a called procedure uses by that name", Reason::Summary};
    excerpt_.namesInClauses.push_back(join(*lines, " "));
    speltCalls_.insert(call);
    append(edits, own);
  }
}

/// Whether nothing reads what the loop leaves in `variable`.
bool Copies::isDeadAfter(const Variable* variable) const {
  if (!excerpt_.isLiveOut(variable)) return true;
  const auto isInside = [this](int offset) { return excerpt_.site.span.holds(offset); };
  const auto isElsewhere = [&](const Tree& node) {
    return node.is(Kind::Variable) && node.variable == variable && !isInside(node.begin);
  };
  return text_.isLocal(*variable) && findTree(excerpt_.procedure.body, isElsewhere) == nullptr &&
         std::ranges::all_of(variable->unseenUses, isInside);
}

/// One iteration stands for the store, so that it adds no dependence of its own.
Reference& Copies::addStore(const Touch& write) {
  const Iterations& iterations = summary_.iterations;
  const std::optional<Cases> first =
      symbols_.whereZero(Polynomial::of(iterations.counter) - iterations.start);
  return stores.emplace_back(
      Reference{.place = write.place,
                .type = write.type,
                .offset = write.offset,
                .domain = symbols_.intersection(iterations.domain, first.value_or(always())),
                .write = Access::Write::May,
                .isInCall = true});
}

Polynomial Copies::bytesOf(const Variable* variable) {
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

} // namespace polyloom::extract
