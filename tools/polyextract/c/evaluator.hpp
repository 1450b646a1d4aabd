#pragma once

#include "c/excerpt.hpp"
#include "c/place.hpp"
#include "symbolic/conditions.hpp"

#include <variant>

namespace polyloom::c {

/// The value of an integer expression, provided that `needs` hold. For an unsigned type it is right
/// only modulo the type's range, until `Evaluator::exact` has added to the needs.
struct Value {
  Polynomial polynomial;
  std::vector<Need> needs;
};

/// What is known at one point of a region.
struct Scope {
  /// Nothing, the value of an integer, or the target of a pointer.
  using Binding = std::variant<std::monostate, Value, Place>;

  /// The counters' values for which the point may be reached.
  Cases domain = always();
  /// Whether it is reached for all of them.
  bool isSure = true;
  /// The variables that may have changed since the start of the region.
  std::map<const Variable*, Binding> bindings;
  /// The variables that count the affine loops around. Their memory is not kept up to date.
  std::vector<const Variable*> counters;
};

/// Throws a Refusal for a member that may share its bytes with another.
Place::Step memberStep(const Node& node);

/// Runs the integer and pointer arithmetic of a region on symbols.
class Evaluator {
public:
  explicit Evaluator(Excerpt& excerpt) : excerpt(excerpt) {}

  /// Nothing if the value depends on data, or has effects.
  std::optional<Value> value(const Node& node);
  std::optional<Value> exact(const Node& node);
  /// Of the variable that `assignment`, an Assign or a Declare, changes.
  std::optional<Value> valueAfter(const Node& assignment);
  /// An exact value, with its needs assumed.
  std::optional<Polynomial> assumed(const Node& node);
  static Value confined(Value value, const Type& type);

  /// Its needs are not yet assumed.
  Condition condition(const Node& node);
  Condition comparison(const std::string& op, const Value& a, const Value& b);
  /// With its needs assumed.
  Condition decided(const Node& node);
  /// Goes on into the branch that is taken if `condition` has the value `outcome`.
  void enter(const Condition& condition, bool outcome);

  /// These throw a Refusal if the memory cannot be named.
  Place place(const Node& node);
  Place pointer(const Node& node);
  Place moved(Place pointer, const Node& distance, int sign);
  /// No loop may change its subscripts.
  [[nodiscard]] std::string textOf(const Place& place) const;
  /// A new Unknown symbol with the value of `node`.
  int unknown(const Node& node);

  /// Whether assignments to it are followed, so that its value can take its place.
  [[nodiscard]] static bool isTracked(const Node& variable);
  /// Forgets the values of the variables that `node` may change.
  void forget(const Node& node);
  /// Where the memory that `place` lies in is known to exist, given what was read so far.
  [[nodiscard]] std::optional<Cases> whereValid(const Place& place, const Cases& domain) const;

  /// Memory that is taken to keep its value.
  struct Constant {
    Place place;
    Type type;
    /// For the parameters that this allows, it exists.
    Cases valid = always();
  };

  Excerpt& excerpt;
  Symbols symbols;
  Assumptions assumptions{symbols};
  Scope scope;
  /// By the number of the symbol.
  std::map<int, const Node*> unknownNodes;
  std::map<int, Constant> constants;
  /// Parameters that no options can change.
  std::set<int> fixedConstants;

private:
  std::optional<Value> compute(const Node& node, const Type& type);
  std::optional<Value> named(const Node& node, const Type& type);
  std::optional<Value> variable(const Node& node, const Type& type);
  std::optional<Value> loaded(const Node& node, const Type& type, const std::string& test = "");
  std::optional<Value> converted(const Node& node, const Type& type);
  std::optional<Value> binary(const Node& node, const Type& type);
  std::optional<Value> quotient(const Node& node, const Type& type);
  std::optional<Value> bitwise(const Node& node);
  std::optional<Value> selected(const Node& test, const Node& a, const Node& b);
  std::optional<Value> truthOf(const Node& node);
  std::optional<Value> called(const Node& node);
  std::optional<Value> returned(std::span<const Node> statements);
  std::optional<Value> strictly(const Node& node);
  Condition logical(const Node& node);
  Condition pointerTest(const Node& pointer);
  Polynomial subscript(const Node& node);

  /// Whether a part that depends on data becomes an Unknown.
  bool isLenient_ = false;
  int callDepth_ = 0;
  /// Nested subscripts are evaluated again at every level.
  Budget budget_{300'000};
  /// Elements that are known to exist, and for which parameters.
  std::vector<std::pair<Place, Cases>> valid_;
};

} // namespace polyloom::c
