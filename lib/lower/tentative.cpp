#include "lower/passes.hpp"

#include "deps/aliasing.hpp"

#include <set>

namespace polyloom {
namespace {

using Kind = Expr::Kind;

std::set<int> storesIn(const Expr& expr) {
  std::set<int> memories;
  forEachExpr(expr, [&](const Expr& part) {
    if (part.kind == Kind::Assign) memories.insert(part.operands[0].access);
  });
  return memories;
}

bool reads(const Expr& expr, const std::set<int>& memories) {
  return anyExpr(expr, [&](const Expr& part) {
    return part.kind == Kind::Element && memories.contains(part.access);
  });
}

Expr numberOf(int array) {
  return constantExpr(std::to_string(array), indexType());
}

const Expr& unconverted(const Expr& expr) {
  return expr.kind == Kind::Convert && expr.type.isInteger() &&
                 expr.type.bytes >= expr.operands[0].type.bytes
             ? expr.operands[0]
             : expr;
}

/// A For whose counter goes up by 1 to a bound that it does not change.
class Counted {
public:
  static std::optional<Counted> of(const Expr& loop) {
    const Expr& test = loop.operands[1];
    const Expr& step = loop.operands[2];
    if (step.kind != Kind::Assign || !isIncrement(step.op) || arithmeticOf(step.op) != Op::Add ||
        !isOneOf(test.op, {Op::Less, Op::LessEqual}))
      return std::nullopt;
    Counted counted{step.operands[0], test.operands[1], storesIn(loop.operands[3])};
    const Expr& counter = counted.counter_;
    if (!counter.operands.empty() || !counter.type.isInteger() || counter.type.bytes < 4 ||
        unconverted(test.operands[0]) != counter || !counted.last_.type.isInteger() ||
        !counted.changed_.insert(counter.access).second || !counted.isSteady(counted.last_))
      return std::nullopt;
    if (test.op == Op::Less)
      counted.last_ = binaryExpr(Op::Subtract, counted.last_.type, counted.last_,
                                 constantExpr("1", counted.last_.type));
    return counted;
  }

  [[nodiscard]] bool isSteady(const Expr& expr) const {
    return !reads(expr, changed_) && !callsUsersFunction(expr);
  }

  /// Whether the address of `element`, whose first `tables` subscripts select a row, is linear in
  /// the counter.
  [[nodiscard]] bool isLinear(const Expr& element, int tables) const {
    for (int k = 0; k < count(element.operands); ++k)
      if (const Expr& subscript = element.operands[k];
          k < tables ? !isSteady(subscript) : !isLinear(subscript))
        return false;
    return true;
  }

  /// `expr` where the counter has `value`, and in the last iteration.
  [[nodiscard]] Expr at(Expr expr, const Expr& value) const {
    if (expr == counter_) return castExpr(counter_.type, value);
    for (Expr& operand : expr.operands) operand = at(std::move(operand), value);
    return expr;
  }
  [[nodiscard]] Expr atEnd(Expr expr) const { return at(std::move(expr), last_); }

  /// The first value of the counter, if all that `start` does is set it. Otherwise null.
  [[nodiscard]] const Expr* firstIn(const Expr& start) const {
    const bool sets = start.kind == Kind::Assign && start.op == Op::Assign;
    return sets && start.operands[0] == counter_ ? &start.operands[1] : nullptr;
  }

private:
  Counted(Expr counter, Expr last, std::set<int> changed)
      : counter_(std::move(counter)), last_(std::move(last)), changed_(std::move(changed)) {}

  /// Narrower arithmetic may wrap around.
  [[nodiscard]] bool isLinear(const Expr& value) const {
    if (isSteady(value) || unconverted(value) == counter_) return true;
    if (value.kind != Kind::Binary || value.type != indexType()) return false;
    const Expr& a = value.operands[0];
    const Expr& b = value.operands[1];
    return isLinear(a) && isLinear(b) &&
           (isOneOf(value.op, {Op::Add, Op::Subtract}) ||
            (value.op == Op::Multiply && (isSteady(a) || isSteady(b))));
  }

  Expr counter_;
  Expr last_;
  std::set<int> changed_;
};

/// Puts the checks and the journal's entries before the statements that need them.
class Instrumenter {
public:
  Instrumenter(Kernel& kernel, const Region& region)
      : kernel_(kernel), region_(region), isWatched_(watchedArrays(region)) {}

  /// Whether it changed anything.
  bool run(Expr& body) {
    hasChanged_ = false;
    done_.clear();
    body = rewritten(body);
    return hasChanged_ || anyExpr(body, [](const Expr& x) { return x.kind == Kind::Abandon; });
  }

private:
  using Exprs = std::vector<Expr>;

  Expr rewritten(const Expr& statement) {
    Exprs before;
    Expr result = statement;
    if (statement.kind == Kind::For) return loop(statement);
    if (statement.kind < Kind::Block) prepare(statement, before);
    for (int k = 0; statement.kind >= Kind::Block && k < count(statement.operands); ++k) {
      const Expr& part = statement.operands[k];
      if (statement.kind == Kind::If && k == 0)
        prepare(part, before);
      else if (statement.kind == Kind::DoWhile && k == 1)
        requireNothing(part);
      else
        result.operands[k] = rewritten(part);
    }
    if (before.empty()) return result;
    before.push_back(std::move(result));
    return {.operands = std::move(before)};
  }

  Expr loop(const Expr& original) {
    const Expr& test = original.operands[1];
    Exprs before;
    Exprs head;
    Expr result = original;
    requireNothing(original.operands[2]);
    prepare(test, head);
    Exprs ranges;
    const std::optional<Counted> counted = Counted::of(original);
    if (counted) takeRanges(original.operands[3], *counted, ranges);
    result.operands[3] = rewritten(original.operands[3]);
    if (counted) {
      before = std::move(head);
    } else if (!head.empty()) {
      head.push_back({.kind = Kind::If,
                      .operands = {unaryExpr(Op::Not, truthType(), test), {.kind = Kind::Break}}});
      head.push_back(std::move(result.operands[3]));
      result.operands[1] = {};
      result.operands[3] = {.operands = std::move(head)};
    }
    if (!ranges.empty())
      before.push_back({.kind = Kind::If, .operands = {test, {.operands = std::move(ranges)}}});
    Expr start = rewritten(original.operands[0]);
    if (before.empty() && start == original.operands[0]) return result;
    result.operands[0] = {};
    before.insert(before.begin(), std::move(start));
    before.push_back(std::move(result));
    return {.operands = std::move(before)};
  }

  /// Calls `visit` on the parts of a loop's `body` that its first iteration surely evaluates,
  /// operands first. False once a jump may have been made.
  static bool forEachSure(const Expr& body, const std::function<void(const Expr&)>& visit) {
    const bool branches =
        body.kind == Kind::Select || body.kind > Kind::Block || isShortCircuit(body.op);
    for (const Expr& operand : body.operands) {
      if (body.kind > Kind::If) break;
      if (!forEachSure(operand, visit)) return false;
      if (branches) break;
    }
    visit(body);
    return body.kind >= Kind::For
               ? body.kind < Kind::Break || body.kind == Kind::Abandon
               : !anyExpr(
                     body,
                     [](const Expr& part) {
                       return part.kind == Kind::Break || part.kind == Kind::Continue;
                     });
  }

  [[nodiscard]] bool isOnLine(const Expr& element, const Counted& loop) const {
    return loop.isLinear(element, region_.arrays[element.access].tableDims);
  }

  /// Handles once, for the whole loop, the elements that lie on a line.
  void takeRanges(const Expr& body, const Counted& loop, Exprs& ranges) {
    forEachSure(body, [&](const Expr& expr) {
      if (expr.kind == Kind::For) return takeBoxes(expr, loop, ranges);
      const Expr* element = elementToHandle(expr);
      if (element == nullptr || !isOnLine(*element, loop)) return;
      const Expr last = loop.atEnd(*element);
      // The journal must not read the elements that a store with a stride or a jump leaves out.
      if (element != &expr && last != *element) return;
      handle(expr, last == *element ? Exprs{last} : Exprs{*element, last}, ranges);
      done_.insert(&expr);
    });
  }

  /// The same for the reads in a loop of constant range within, as over x, y and z. Three lines
  /// connect the four corners.
  void takeBoxes(const Expr& nested, const Counted& loop, Exprs& ranges) {
    const std::optional<Counted> inner = Counted::of(nested);
    const Expr* first = inner ? inner->firstIn(nested.operands[0]) : nullptr;
    if (first == nullptr) return;
    const Expr runs = inner->at(nested.operands[1], *first);
    if (anyExpr(runs, [](const Expr& part) { return part.kind == Kind::Element; })) return;
    Exprs checks;
    forEachSure(nested.operands[3], [&](const Expr& expr) {
      if (elementToHandle(expr) != &expr || !isOnLine(expr, *inner)) return;
      const Expr a = inner->at(expr, *first);
      const Expr b = inner->atEnd(expr);
      if (!isOnLine(a, loop) || !isOnLine(b, loop)) return;
      handle(expr, {a, b}, checks);
      for (const Expr& end : {a, b})
        if (loop.atEnd(end) != end) handle(expr, {end, loop.atEnd(end)}, checks);
      done_.insert(&expr);
    });
    if (!checks.empty())
      ranges.push_back({.kind = Kind::If, .operands = {runs, {.operands = std::move(checks)}}});
  }

  /// The watched element that `expr` is, or the journalled one that it assigns to; or null.
  [[nodiscard]] const Expr* elementToHandle(const Expr& expr) const {
    if (done_.contains(&expr)) return nullptr;
    if (expr.kind == Kind::Assign && contains(kernel_.journalled, expr.operands[0].access))
      return expr.operands.data();
    const bool isArray = expr.kind == Kind::Element && expr.access < count(isWatched_);
    return isArray && isWatched_[expr.access] ? &expr : nullptr;
  }

  void handle(const Expr& expr, const Exprs& ends, Exprs& before) {
    const auto call = [&](Intrinsic routine, const Type& type, int array) {
      Exprs arguments{numberOf(array)};
      append(arguments, ends);
      return supportCall(routine, type, std::move(arguments));
    };
    hasChanged_ = true;
    if (expr.kind == Kind::Assign)
      return addOnce(before, call(Intrinsic::Keep, {}, ends[0].access));
    Expr hits;
    for (const int array : kernel_.journalled) {
      if (!mayAlias(region_, expr.access, array)) continue;
      Expr own = call(ends.size() > 1 ? Intrinsic::HitsRange : Intrinsic::Hits, truthType(), array);
      hits = hits.operands.empty() ? own : binaryExpr(Op::Or, truthType(), hits, own);
    }
    if (hits.operands.empty()) return;
    // One comparison mostly settles it, for all the written arrays.
    if (const Array& array = region_.arrays[expr.access]; array.rank == 1 && array.tableDims == 0) {
      addOnce(kernel_.fenced, expr.access);
      const auto mayHit = [&](const Expr& end) {
        return supportCall(Intrinsic::MayHit, truthType(),
                           {numberOf(expr.access), end.operands[0]});
      };
      const Expr some = ends.size() == 1
                            ? mayHit(ends[0])
                            : binaryExpr(Op::Or, truthType(), mayHit(ends[0]), mayHit(ends[1]));
      hits = binaryExpr(Op::And, truthType(), some, hits);
    }
    addOnce(before, {.kind = Kind::If, .operands = {hits, {.kind = Kind::Abandon}}});
  }

  /// Adds what must come before `expr`, under the conditions on which its parts are evaluated.
  void collect(const Expr& expr, Exprs& before) {
    for (int k = 0; k < count(expr.operands); ++k) {
      if (k == 0 || (expr.kind != Kind::Select && !isShortCircuit(expr.op))) {
        collect(expr.operands[k], before);
        continue;
      }
      Exprs inner;
      collect(expr.operands[k], inner);
      if (inner.empty()) continue;
      const Expr& test = expr.operands[0];
      const bool holds = expr.kind == Kind::Select ? k == 1 : expr.op == Op::And;
      before.push_back({.kind = Kind::If,
                        .operands = {holds ? test : unaryExpr(Op::Not, truthType(), test),
                                     {.operands = std::move(inner)}}});
    }
    if (const Expr* element = elementToHandle(expr)) handle(expr, {*element}, before);
  }

  /// The checks evaluate subscripts and conditions ahead, so the expression must not change them.
  void prepare(const Expr& expr, Exprs& before) {
    collect(expr, before);
    std::set<int> inner;
    for (const Expr& operand : expr.operands) inner.merge(storesIn(operand));
    const auto isAffected = [&inner](const Expr& part) {
      const auto changes = [&inner](const Expr& x) { return reads(x, inner); };
      return part.kind == Kind::If
                 ? changes(part.operands[0]) && part.operands[1].kind != Kind::Abandon
                 : part.kind == Kind::Element && std::ranges::any_of(part.operands, changes);
    };
    if (std::ranges::any_of(before, [&](const Expr& x) { return anyExpr(x, isAffected); }))
      throw Unscannable("an expression changes a subscript that has to be checked before it");
  }

  void requireNothing(const Expr& clause) {
    Exprs before;
    collect(clause, before);
    if (!before.empty()) throw Unscannable("the end of a loop has a subscript that needs a check");
  }

  Kernel& kernel_;
  const Region& region_;
  std::vector<bool> isWatched_;
  /// The elements and assignments that were handled before their loops.
  std::set<const Expr*> done_;
  bool hasChanged_ = false;
};

/// Whether anything in `code` was changed. Such code can jump, so it gets no vectors.
bool instrument(Code& code, Instrumenter& instrumenter) {
  bool hasChanged = code.kind == Code::Kind::Statement && instrumenter.run(code.action.body);
  for (Code& child : code.children) hasChanged = instrument(child, instrumenter) || hasChanged;
  if (hasChanged && code.loop.mode == Node::Mode::Vector) {
    code.loop.mode = Node::Mode::Serial;
    code.loop.reductions.clear();
  }
  const bool waits = code.loop.mode == Node::Mode::Pipelined && !code.loop.takesTurns;
  if (hasChanged && (waits || code.kind == Code::Kind::Test))
    throw Unscannable("loops that wait for each other or run twice cannot be abandoned");
  return hasChanged;
}

} // namespace

void makeTentative(Kernel& kernel, const Region& region) {
  if (!kernel.isTentative) return;
  std::set<int> stored;
  anyCode(kernel.code, [&](const Code& code) {
    stored.merge(storesIn(code.action.body));
    return false;
  });
  const std::vector<bool> isWritten = writtenArrays(region);
  for (int a = 0; a < kernel.arrays; ++a) {
    const Array& array = region.arrays[a];
    if (isWritten[a] && array.reach > Array::Reach::Hidden) kernel.journalled.push_back(a);
    if (array.reach != Array::Reach::Hidden || !stored.contains(a)) continue;
    if (array.rank > 0) throw Unscannable("the stores to " + array.name + " could not be undone");
    kernel.restored.push_back(a);
  }
  kernel.needsThreads = true;
  Instrumenter instrumenter(kernel, region);
  instrument(kernel.code, instrumenter);
}

} // namespace polyloom
