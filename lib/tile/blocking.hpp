#pragma once

#include "deps/nest.hpp"
#include "model/tree.hpp"
#include "tile/machine.hpp"

namespace polyloom {

/// A loop of a plan's tree, with all that lies around it.
struct ChosenLoop {
  int region = 0;
  Node* loop = nullptr;
  /// Outermost first.
  std::vector<const Node*> outer;
  /// The instances that reach it.
  Nest nest;
};

/// Whether it stands for a loop whose step is not known, and so serves for either sign.
bool countsTrips(const Node& loop);
/// Whether the user may know `loop` by this name.
bool isCalled(const Region& region, const Node& loop, const std::string& name, Language language);

/// The loop with this name, or the outermost that stands at this line of the source. Throws an
/// Error unless there is exactly one. Each list has one entry for each region.
ChosenLoop chooseLoop(const Program& program, const std::vector<Dependences>& dependences,
                      std::vector<Plan>& plans, const std::string& nameOrLine);

/// The answer to a question about a blocking. Code 1 is yes.
struct Answer {
  int code = 0;
  std::string text;
};

/// Multiplies a loop's step by `factor`, and puts a loop over one block in the body of the loop at
/// `level`, where the chosen loop is level 1.
///
///     for i = 1 .. m              for Ti = 1 .. m step 4
///       for j              =>       for j
///         S(i, j)                     for i = Ti .. min(Ti + 3, m)
class Blocking {
public:
  /// Level 0 means 1.
  Blocking(ChosenLoop chosen, std::int64_t factor, int level);

  /// -1 if the factor is not above 1, 0 if the nest is not perfect down to the level, and -3 if a
  /// loop down to there depends on the chosen one.
  [[nodiscard]] Answer check() const;
  /// 0 if it may reverse a dependence, and -1 if it does or cannot be applied.
  [[nodiscard]] Answer safe() const;
  /// 0 if it may help, and -1 if not.
  [[nodiscard]] Answer advice(const Dependences& dependences, const Machine& machine) const;
  /// 1 if the loop counts up, and -1 if it counts down.
  [[nodiscard]] int direction() const;

  /// `check` must say yes. `verbosity` 1 puts a note on the outer new loop, and 2 on both.
  void apply(int verbosity);

private:
  [[nodiscard]] const Region& region() const { return chosen_.nest.region(); }
  [[nodiscard]] int variable() const { return region().parameterCount() + count(chosen_.outer); }
  [[nodiscard]] std::vector<Quasi> valuesDownTo(int statement,
                                                const std::vector<Node*>& loops) const;
  [[nodiscard]] std::vector<Affine> bounds(int variable) const;
  [[nodiscard]] Answer imperfection() const;
  [[nodiscard]] Values blockStarts() const;
  [[nodiscard]] std::string subject() const;

  ChosenLoop chosen_;
  std::int64_t factor_;
  int level_;
  /// The chosen loop, and those that are perfectly nested in it.
  std::vector<Node*> chain_;
  /// The instances, as the parameters and the values of the outer loops and of `chain_`, followed
  /// by the counters.
  std::vector<Polyhedron> images_;
};

/// Swaps `chosen` with the loop `inner` that is perfectly nested in it. Throws an Error if there is
/// none. The result need not be legal.
void interchange(const ChosenLoop& chosen, const std::string& inner, Language language);

} // namespace polyloom
