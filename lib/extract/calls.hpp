#pragma once

#include "extract/front_end.hpp"

#include <map>

namespace polyloom::extract {

/// What a call does besides computing a value from its arguments.
struct Effects {
  /// Whether it changes nothing and reads no more than `reads`, so that threads may make it in any
  /// order. If not, nothing is known.
  bool isPure = false;
  /// Places that are parts of variables outside the procedures.
  std::vector<const Tree*> reads;
  /// The procedures of the user's that it runs, first the one that it names.
  std::vector<const Procedure*> procedures;
  /// The most bytes of variables that they have on the stack.
  std::int64_t stackBytes = 0;
};

/// Finds the effects of each procedure once.
class Calls {
public:
  explicit Calls(FrontEnd& frontEnd) : frontEnd(frontEnd) {}

  const Effects& effectsOf(const Tree& call);
  /// The first call in `node` that is not pure, or null.
  const Tree* unknownCallIn(const Tree& node);
  [[nodiscard]] Refusal refusalOf(const Tree& unknownCall) const;

  FrontEnd& frontEnd;

private:
  bool addEffects(const Tree& node, Effects& effects);

  std::map<const Procedure*, Effects> known_{{nullptr, {.isPure = true}}};
  int depth_ = 0;
};

/// Whether `procedure` sets nothing but its own variables, apart from what its calls do.
bool changesOnlyItsOwn(const Procedure& procedure);

} // namespace polyloom::extract
