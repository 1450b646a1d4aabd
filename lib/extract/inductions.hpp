#pragma once

#include "extract/loops.hpp"

namespace polyloom::extract {

/// The integers and pointers to which every iteration of a loop adds the same amount. Their values
/// are then functions of its counter.
///
///     for (j = 0; j < n; j++) *p++ = b[k += 2];   =>   p[j] = b[k + 2j + 2]
class Inductions {
public:
  /// Those that `body` may step. The evaluator must stand in front of the loop.
  Inductions(Evaluator& evaluator, const Tree& body);

  [[nodiscard]] bool isEmpty() const { return all_.empty(); }
  void clear() { all_.clear(); }
  /// Finds the amounts by a trial: each variable gets a mark added, `runBody` follows one
  /// iteration, and only those stay that come out as they went in plus an amount that the loop does
  /// not change. The evaluator must stand at the start of an iteration, and is left there.
  void findAmounts(const std::function<void()>& runBody);
  /// Gives them the values that they have when an iteration starts.
  void enter(const Iterations& iterations);
  /// Gives them the values that they have after `trips` iterations.
  void leave(const Polynomial& trips);

private:
  struct Induction {
    const Variable* variable;
    State::Binding start;
    Polynomial amount;
  };

  void consider(const Tree& assignment, const Tree& body);
  void bind(const Induction& induction, const Polynomial& distance);

  Evaluator& evaluator_;
  std::vector<Induction> all_;
};

} // namespace polyloom::extract
