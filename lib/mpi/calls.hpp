#pragma once

#include "lower/outline.hpp"
#include "mpi/outlined.hpp"

namespace polyloom {

/// Builds a statement of a Caller.
class CallBuilder {
public:
  explicit CallBuilder(std::string name) {
    action_.body = {.kind = Expr::Kind::Call, .text = std::move(name)};
  }

  /// A routine or a list.
  CallBuilder& name(const std::string& name) { return word("name", name); }
  /// An integer in the program's language.
  CallBuilder& text(const std::string& text) { return word("integer", text); }
  CallBuilder& number(std::int64_t value) { return text(std::to_string(value)); }
  CallBuilder& value(const Quasi& value) { return limit("lower", {{value}}); }
  /// Throws Unscannable if a limit is missing.
  CallBuilder& range(const Limit& lower, const Limit& upper) {
    return limit("lower", lower).limit("upper", upper);
  }

  [[nodiscard]] const Action& action() const { return action_; }
  [[nodiscard]] Code code() const { return {.kind = Code::Kind::Statement, .action = action_}; }

private:
  CallBuilder& word(const std::string& role, const std::string& text);
  CallBuilder& limit(const std::string& role, const Limit& limit);

  Action action_;
};

/// The arguments of a statement that a CallBuilder made. Its integers come last, in one list
/// between `open` and `close`.
std::string argumentsOf(const Action& call, const Variables& variables, const std::string& open,
                        const std::string& close);

/// Loops that go through `elements`, whose dimensions after the first `known` are subscripts.
/// For each run along the last they make `call`, with the other subscripts and the run's ends.
///
///     { [i, j] : exists q : 8q <= i <= 8q + 1 and i <= j < n }
///       =>   for q: for i in 8q .. 8q + 1: call(i, i, n - 1)
///
/// Existential variables become loops, so the set is exact and needs no tests. Runs may overlap.
Outline runsOf(const Polyhedron& elements, int known, CallBuilder call);

} // namespace polyloom
