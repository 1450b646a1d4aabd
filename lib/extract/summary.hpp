#pragma once

#include "extract/draft.hpp"
#include "extract/summary_calls.hpp"
#include "symbolic/iterations.hpp"

namespace polyloom::extract {

/// One use of memory by a loop or by a procedure that it calls.
struct Touch {
  /// In terms of the loop's own variables.
  Place place;
  Type type;
  /// The array or scalar as the loop names it, without subscripts of its own.
  const Tree* whole = nullptr;
  int offset = 0;
  Cases domain;
  bool isSure = false;
  bool writes = false;
  /// Whether it is made through an array parameter of Fortran, and so may run on from one column
  /// of its argument into the next.
  bool mayOverrun = false;
  /// `place`, with the declared bounds of such parameters for subscripts that depend on data.
  Place reach;
  /// As the text has it, if that is in terms of a parameter whose argument no loop changes.
  Place viewed;
};

/// The order of the Touches within one iteration.
struct Effect {
  enum class Kind : std::uint8_t {
    Touch,
    Sequence,
    /// One of two parts runs.
    Choice,
    /// Its part runs any number of times.
    Loop,
    /// Its part is the body of a procedure.
    Call,
    Break,
    Continue,
    Return,
    /// The program ends, or the guard ensures that nothing gets here.
    Stop,
  };

  Kind kind = Kind::Sequence;
  int touch = -1;
  std::vector<Effect> parts;
  /// Of a Loop: the number of loops around its part, and if it is affine its counter and step.
  int level = 0;
  int counter = -1;
  Int step;
  /// Of a part of a Choice: it runs if none of these is negative. Empty if that is not known.
  std::vector<Polynomial> slacks;
};

/// What one iteration of a loop does to the memory outside it.
struct Summary {
  /// Where one of the statements of the body starts.
  struct Part {
    int firstTouch = 0;
    Polynomial workBefore;
  };

  Iterations iterations;
  const Variable* counter = nullptr;
  bool ownsCounter = false;
  std::vector<Touch> touches;
  Effect effects;
  /// Empty unless the body is a Block.
  std::vector<Part> parts;
  /// The error exits that it may take, by their numbers.
  std::set<int> exits;
  /// Roughly its number of operations, and whether that differs between iterations.
  Polynomial work;
  bool isUneven = false;
  /// The bytes of the variables that the loop's own text declares.
  std::int64_t stackBytes = 0;
};

/// Follows one iteration of the evaluator's excerpt, a loop from `expandCalls`. Code with unknown
/// effects must stand under a condition that the guard can rule out. Throws a Refusal.
Summary summarise(Evaluator& evaluator, const Expansion& expansion);

} // namespace polyloom::extract
