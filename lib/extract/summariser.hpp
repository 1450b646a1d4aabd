#pragma once

#include "extract/inductions.hpp"
#include "extract/summary_views.hpp"

namespace polyloom::extract {

/// Makes a Summary. `summary.cpp` has its statements and uses of memory, and `summary_flow.cpp` its
/// choices and loops.
class Summariser {
public:
  Summariser(Evaluator& evaluator, const Expansion& expansion)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), symbols_(evaluator.symbols),
        state_(evaluator.state), expansion_(expansion), corners_(evaluator),
        views_(evaluator, corners_) {}

  Summary run();

private:
  Effect recorded(const std::function<void()>& work);
  void jump(Effect::Kind kind);
  void statement(const Tree& node);
  void branchOf(const Tree& node, int k);
  void masked(const Tree& node);
  void call(const Tree& body);
  void declaration(const Tree& node);
  void associate(const Tree& node);
  void giveName(const Variable* variable);
  int dataSymbol(const Type& type);
  [[nodiscard]] bool dependsOnData(const Cases& cases) const;
  void assignment(const Tree& node);
  State::Binding targetAfter(const Tree& node);
  void expression(const Tree& node);
  void store(const Tree& node);
  void address(const Tree& node);
  void use(const Tree& node, bool writes);
  void useSection(const Tree& node, const Tree& part, bool writes);
  void addWork(int operations);
  void requireContiguity();

  static bool hasUnknownEffects(const Tree& branch);
  bool rulesOut(const Tree& test, const Condition& condition, int k);
  void choice(const Tree& test, const std::function<void(int)>& branch);
  void join(const State& before, const std::vector<State>& ends, bool mayJump);
  static bool isSameBinding(const State::Binding& a, const State::Binding& b);
  CountedLoop headOf(const Tree& node);
  Iterations iterationsIn(const Tree& node, CountedLoop loop);
  void nameInvariants(const Tree& node);
  void loop(const Tree& node);
  void affineLoop(const Tree& node, const CountedLoop& head, const Iterations& iterations,
                  Inductions& inductions, const State& outside);
  void afterAnyIteration(const Tree& node, const State& outside, const CountedLoop& head,
                         bool mayJump);
  void tryOut(const std::function<void()>& work);
  void irregularLoop(const Tree& node);
  Polynomial likelyTrips(const std::optional<Polynomial>& length, const Int& step);

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  Symbols& symbols_;
  State& state_;
  const Expansion& expansion_;
  Corners corners_;
  Views views_;
  Summary result_;
  /// Where the next effects go.
  std::vector<Effect>* effects_ = nullptr;
  /// The symbols for values that depend on data.
  std::set<int> data_;
  std::set<const Variable*> declared_;
  /// How often the current point is reached in one iteration, roughly.
  Polynomial weight_{Int(1)};
  int calls_ = 0;
  int trials_ = 0;
};

} // namespace polyloom::extract
