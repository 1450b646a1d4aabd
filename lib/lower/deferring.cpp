#include "lower/passes.hpp"

#include "deps/turns.hpp"

namespace polyloom {
namespace {

using Kind = Expr::Kind;

/// The bytes of one thread's log.
constexpr int logBytes = 1 << 20;

bool isUpdate(const Expr& expr, const Action& action) {
  return expr.kind == Kind::Assign && contains(action.deferred, expr.operands[0].access);
}

/// Rewrites the body of one loop whose tasks take turns.
class Deferrer {
public:
  Deferrer(Kernel& kernel, Code& loop) : kernel_(kernel), loop_(loop) {}

  /// False, with nothing changed, if some other code uses what the updates change.
  bool run() {
    std::vector<int> memories;
    forEachCode(loop_, [&](Code& code) { append(memories, code.action.deferred); });
    if (anyCode(loop_, [&](const Code& code) {
          return code.action.deferred.empty() && anyExpr(code.action.body, [&](const Expr& part) {
                   return part.kind == Kind::Element && contains(memories, part.access);
                 });
        }))
      return false;
    forEachCode(loop_, [this](Code& code) { findForms(code.action); });
    if (forms_.empty()) return true;
    declareLog();
    logUpdates(loop_.children[0]);
    body_.children = {statementOf({assignment(length_, number(0))}), std::move(loop_.children[0]),
                      statementOf({drain()})};
    loop_.children = {std::move(body_)};
    return true;
  }

private:
  static Expr number(int value) { return constantExpr(std::to_string(value), indexType()); }

  /// `store` without its subscripts and its term, of which only the type is left.
  static Expr formOf(Expr store) {
    Expr* term = termIn(store);
    *term = {.kind = Kind::Constant, .type = term->type};
    forEachElement(store, [](Expr& element) { std::ranges::fill(element.operands, Expr()); });
    return store;
  }

  static Expr* termIn(Expr& store) {
    const Expr* term = termOf(store);
    Expr& value = store.operands[1];
    return term == &value ? &value : &value.operands[term - value.operands.data()];
  }

  static void forEachElement(Expr& expr, const std::function<void(Expr&)>& change) {
    if (expr.kind == Kind::Element) return change(expr);
    for (Expr& operand : expr.operands) forEachElement(operand, change);
  }

  void findForms(const Action& action) {
    forEachExpr(action.body, [&](const Expr& part) {
      if (!isUpdate(part, action)) return;
      addOnce(forms_, formOf(part));
      addOnce(types_, termOf(part)->type);
      rank_ = std::max(rank_, count(part.operands[0].operands));
    });
  }

  void declareLog() {
    int bytes = (rank_ + (forms_.size() > 1 ? 1 : 0)) * indexType().bytes;
    for (const Type& type : types_) bytes += type.bytes;
    // Columns at a power of two would compete for the same sets of the cache.
    room_ = logBytes / bytes / 64 * 64 - 8;
    const auto declare = [this](const std::string& name, const Type& type, bool isColumn) {
      Buffer buffer{.name = name, .type = type, .isFilled = true};
      if (isColumn) buffer.extents = {{{constant(room_)}}};
      return element(kernel_.declare(std::move(buffer), body_.buffers), type, {});
    };
    length_ = declare("logged", indexType(), false);
    entry_ = declare("entry", indexType(), false);
    if (forms_.size() > 1) kinds_ = declare("log_kind", indexType(), true);
    for (int d = 0; d < rank_; ++d) subscripts_.push_back(declare("log_at", indexType(), true));
    for (const Type& type : types_) terms_.push_back(declare("log_term", type, true));
  }

  static Expr at(Expr column, const Expr& row) {
    column.operands = {row};
    return column;
  }

  [[nodiscard]] const Expr& termsOf(const Type& type) const {
    return terms_[std::ranges::find(types_, type) - types_.begin()];
  }

  static Expr increment(const Expr& counter) {
    return assignment(counter, binaryExpr(Op::Add, indexType(), counter, number(1)));
  }

  /// Waits for the tasks before, and makes the updates in the log.
  [[nodiscard]] Expr drain() const {
    Expr choice;
    for (int k = count(forms_) - 1; k >= 0; --k) {
      Expr store = forms_[k];
      Expr* term = termIn(store);
      forEachElement(store, [this](Expr& element) {
        for (int d = 0; d < count(element.operands); ++d)
          element.operands[d] = at(subscripts_[d], entry_);
      });
      *term = at(termsOf(term->type), entry_);
      const Expr isThis = binaryExpr(Op::Equal, truthType(), at(kinds_, entry_), number(k));
      choice = k + 1 == count(forms_) ? store
                                      : Expr{.kind = Kind::If, .operands = {isThis, store, choice}};
    }
    Expr all{.operands = {supportCall(Intrinsic::Wait, {}, {})}};
    if (kernel_.isTentative)
      all.operands.push_back({.kind = Kind::If,
                              .operands = {supportCall(Intrinsic::IsAbandoned, truthType(), {}),
                                           {.kind = Kind::Abandon}}});
    all.operands.push_back({.kind = Kind::For,
                            .operands = {assignment(entry_, number(0)),
                                         binaryExpr(Op::Less, truthType(), entry_, length_),
                                         increment(entry_), choice}});
    return all;
  }

  bool logUpdates(Expr& expr, const Action& action) const {
    if (!isUpdate(expr, action)) {
      bool hasUpdates = false;
      for (Expr& operand : expr.operands) hasUpdates = logUpdates(operand, action) || hasUpdates;
      return hasUpdates;
    }
    Expr entry;
    const Expr& term = *termOf(expr);
    if (forms_.size() > 1) {
      const auto kind = std::ranges::find(forms_, formOf(expr)) - forms_.begin();
      entry.operands.push_back(assignment(at(kinds_, length_), number(static_cast<int>(kind))));
    }
    for (int d = 0; d < count(expr.operands[0].operands); ++d)
      entry.operands.push_back(
          assignment(at(subscripts_[d], length_), expr.operands[0].operands[d]));
    Expr emptying = drain();
    emptying.operands.push_back(assignment(length_, number(0)));
    append(entry.operands,
           {assignment(at(termsOf(term.type), length_), term),
            increment(length_),
            {.kind = Kind::If,
             .operands = {binaryExpr(Op::Equal, truthType(), length_, number(room_)), emptying}}});
    expr = std::move(entry);
    return true;
  }

  bool logUpdates(Code& code) const {
    bool hasUpdates = logUpdates(code.action.body, code.action);
    for (Code& child : code.children) hasUpdates = logUpdates(child) || hasUpdates;
    if (hasUpdates && code.loop.mode == Node::Mode::Vector) code.loop.mode = Node::Mode::Serial;
    return hasUpdates;
  }

  Kernel& kernel_;
  Code& loop_;
  Code body_;
  std::vector<Expr> forms_;
  std::vector<Type> types_;
  int rank_ = 0;
  int room_ = 0;
  Expr length_;
  Expr entry_;
  /// The columns of the log, without their subscript.
  Expr kinds_;
  std::vector<Expr> subscripts_;
  std::vector<Expr> terms_;
};

} // namespace

void deferUpdates(Kernel& kernel, const Region& region) {
  forEachCode(kernel.code, [&](Code& code) {
    if (!code.loop.takesTurns || code.loop.mode != Node::Mode::Pipelined) return;
    if (region.isSerial || !Deferrer(kernel, code).run()) code.loop.mode = Node::Mode::Serial;
    kernel.needsThreads = kernel.needsThreads || code.loop.isOnThreads();
  });
}

} // namespace polyloom
