#pragma once

#include "emit/c/variables.hpp"

#include <map>

namespace polyloom {

/// The variable that keeps the old values of `array`.
std::string journalName(const Runtime& runtime, int array);

/// Spells the statements of a kernel in C.
class Statements {
public:
  Statements(const Region& region, const CVariables& variables)
      : region_(region), variables_(variables) {}

  /// From now on the Elements with this `access` are those of the C array or scalar `name`.
  void call(int memory, const std::string& name) { names_[memory] = name; }
  /// From now on `pattern` takes the place of the `element` of this array.
  void respell(int array, const std::string& pattern) { patterns_[array] = pattern; }
  [[nodiscard]] const std::string& nameOf(int memory) const { return names_.at(memory); }

  [[nodiscard]] std::vector<std::string> lines(const Action& action) const;

  [[nodiscard]] Speller speller(const Action& action) const;
  [[nodiscard]] Phrase elementOf(const Expr& expr, const Action& action) const;

  /// Whether the statements run within a team, where each thread has its own record of errors.
  bool isInTeam = false;
  /// The labels that end the tasks around the statements; empty for one that no jump leads to yet.
  mutable std::vector<std::string> ends;
  [[nodiscard]] const std::string& endOfTask() const;

private:
  [[nodiscard]] Phrase jumpFor(const Expr& leave, const Action& action) const;
  [[nodiscard]] Phrase supportCallOf(const Expr& call, const Action& action) const;

  const Region& region_;
  const CVariables& variables_;
  std::map<int, std::string> names_;
  std::map<int, std::string> patterns_;
};

/// The name of a macro for the vector of `type` that starts at an element. With `_t`, it names the
/// type of the vector. Integers are unsigned in vectors, so that they wrap around.
std::string vectorName(const Type& type, int lanes, Runtime& runtime);

/// An action with lanes, in the vector extension of GCC and Clang.
std::string vectorStatement(const Action& action, const Kernel& kernel,
                            const Statements& statements, Runtime& runtime);

/// What a Leave assigns to for its operand `k`: the user's variable, or a stand-in for one that
/// the operand declares.
std::string keptVariable(const Expr& leave, int k, const Runtime& runtime);
/// Where a Leave goes.
std::string leaveLabel(const Region& region, const Runtime& runtime);

} // namespace polyloom
