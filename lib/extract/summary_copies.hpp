#pragma once

#include "extract/as_written.hpp"
#include "extract/summary.hpp"
#include "extract/summary_bounds.hpp"

namespace polyloom::extract {

/// The variables of which all iterations of a summarised loop write the same elements. They keep
/// the loop off threads, unless each thread can have its own.
class Copies {
public:
  Copies(Evaluator& evaluator, Corners& corners, const Summary& summary, const Expansion& expansion,
         const LoopText& text, const Tree& loop);

  [[nodiscard]] bool has(const Variable* variable) const { return copied_.contains(variable); }

  std::vector<AsWritten::Copy> all;
  /// Those that stay shared, each with the cause.
  std::vector<std::pair<const Variable*, Refusal>> failures;
  /// Statements in the place of the calls that use a copied variable by its own name.
  std::vector<Edit> edits;
  /// The stores to the variables themselves, from which the guard must keep pointers away.
  std::vector<Reference> stores;
  /// For each copy of what a pointer points to, the first subscript and the number of elements.
  std::vector<Polynomial> ranges;
  /// The bytes that the copies take on the stack, and those that have to be filled.
  Polynomial stackBytes;
  Polynomial filledBytes;

private:
  bool moves(const Touch& touch);
  void add(const Touch& write);
  void addVariable(const Touch& write);
  void addTarget(const Touch& write);
  void checkCovered(const Variable* variable, bool keepsLast, bool isTarget);
  void makePrivate(const Variable* variable);
  [[nodiscard]] bool isDeadAfter(const Variable* variable) const;
  Reference& addStore(const Touch& write);
  Polynomial bytesOf(const Variable* variable);

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  Symbols& symbols_;
  Corners& corners_;
  const Summary& summary_;
  const Expansion& expansion_;
  const LoopText& text_;
  const Tree& loop_;
  std::set<const Variable*> copied_;
  std::set<const Tree*> speltCalls_;
};

} // namespace polyloom::extract
