#pragma once

#include "extract/excerpt.hpp"
#include "extract/place.hpp"
#include "symbolic/conditions.hpp"

#include <variant>

namespace polyloom::extract {

/// The value of an integer expression, provided that `needs` hold. For a type that wraps around it
/// is right only modulo the type's range, until `Evaluator::exact` has added to the needs.
struct Value {
  Polynomial polynomial;
  std::vector<Need> needs;
};

/// `result`, with the needs of two operands. Nothing if it is too large.
std::optional<Value> withNeeds(std::optional<Polynomial> result, Value a, const Value& b = {});

/// What is known at one point of a region.
struct State {
  /// A cheap expression of memory that stays as it is. It may be computed again in deeper loops.
  struct Formula {
    const Tree* value = nullptr;
    /// The number of loops around its assignment.
    int depth = 0;
  };
  /// The least and the greatest value of an integer that depends on data. No loop changes them.
  struct Limits {
    Polynomial least;
    Polynomial greatest;
  };
  /// Nothing, the value or the interval of an integer, the target of a pointer, or the formula for
  /// another number.
  using Binding = std::variant<std::monostate, Value, Place, Formula, Limits>;

  /// The counters' values for which the point may be reached.
  Cases domain = always();
  /// Whether it is reached for all of them.
  bool isSure = true;
  /// The variables that may have changed since the start of the region.
  std::map<const Variable*, Binding> bindings;
  /// The variables that count the affine loops around. Their memory is not kept up to date.
  std::vector<const Variable*> counters;

  /// Whether every run of the region gets here.
  [[nodiscard]] bool isAtStart() const { return isSure && counters.empty() && domain == always(); }
};

/// The operator that `node` applies, also if it is spelt as a function such as `mod`.
Op operatorOf(const Tree& node);

/// Runs the integer and pointer arithmetic of a region on symbols.
class Evaluator {
public:
  explicit Evaluator(Excerpt& excerpt);

  /// Nothing if the value depends on data, or has effects.
  std::optional<Value> value(const Tree& node);
  std::optional<Value> exact(const Tree& node);
  /// Of the variable that `assignment` changes.
  std::optional<Value> valueAfter(const Tree& assignment);
  /// An exact value, with its needs assumed.
  std::optional<Polynomial> assumed(const Tree& node);
  /// Has the guard ensure that `node` is not negative here. False if it cannot.
  bool assumeNonNegative(const Tree& node);
  /// `value` with the needs that make it fit `type`.
  static Value confined(Value value, const Type& type);

  /// Its needs are not yet assumed.
  Condition condition(const Tree& node);
  Condition comparison(Op op, const Value& a, const Value& b);
  /// With its needs assumed.
  Condition decided(const Tree& node);
  /// An exact condition for any test whose outcome can be found at the start of the region.
  Condition decidedEarly(const Tree& node);
  /// `node` as it can be computed at the start of the region, from the symbols `parts`.
  std::optional<Expr> earlyExpr(const Tree& node, std::vector<int>& parts);
  /// Goes on into the branch that is taken if `condition` has the value `outcome`.
  void enter(const Condition& condition, bool outcome);

  /// These throw a Refusal if the memory cannot be named.
  Place place(const Tree& node);
  Place pointer(const Tree& node);
  Place moved(Place pointer, const Tree& distance, int sign);
  /// No loop may change its subscripts.
  [[nodiscard]] std::string textOf(const Place& place) const;
  /// An Unknown symbol with the value of `node`.
  int unknown(const Tree& node);
  /// The same for a `node` that is 1 if a choice takes its first branch, and otherwise 0.
  int outcome(const Tree& node, bool isSaved);
  /// After the If `node`, whose branches ended in the states `taken` and `other`, gives a value to
  /// each variable that has one in both. `outcomeSymbol` is asked unless `choice` is exact.
  void join(const Tree& node, const Condition& choice, const State& taken, const State& other,
            const std::function<int()>& outcomeSymbol);

  /// Bounds of the integer `node`, if its operands have intervals or values.
  std::optional<State::Limits> intervalOf(const Tree& node);
  /// Those of the variable that `statement` sets, by an assignment or by `if (h == n) h = 0`.
  std::optional<State::Limits> intervalAfter(const Tree& statement);

  /// Whether assignments to it are followed, so that its value can take its place.
  [[nodiscard]] static bool isTracked(const Tree& variable);
  /// Forgets the values of the variables that `node` may change.
  void forget(const Tree& node);
  /// Where the memory that `place` lies in is known to exist, given what was read so far.
  [[nodiscard]] std::optional<Cases> whereValid(const Place& place, const Cases& domain) const;

  /// Memory that is taken to keep its value.
  struct Constant {
    Place place;
    Type type;
    /// For the parameters that this allows, it exists.
    Cases valid = always();
  };

  /// What an Unknown symbol stands for.
  struct Data {
    const Tree* node = nullptr;
    /// Whether `node` is a variable that was made to hold the value.
    bool isSaved = false;
    /// Of an `outcome`: the number of affine loops around its choice.
    int choiceDepth = -1;
  };

  Excerpt& excerpt;
  Symbols symbols;
  Assumptions assumptions{symbols};
  State state;
  /// By the number of the symbol.
  std::map<int, Data> unknowns;
  std::map<int, Constant> constants;

private:
  std::optional<Value> compute(const Tree& node);
  std::optional<Value> named(const Tree& node);
  std::optional<Value> converted(const Tree& node);
  std::optional<Value> binary(const Tree& node);
  std::optional<Value> quotient(const Tree& node);
  std::optional<Value> bitwise(const Tree& node);
  std::optional<Value> selected(const Tree& test, const Tree& a, const Tree& b);
  std::optional<Value> chosen(const Condition& choice, Value x, Value y,
                              const std::function<int()>& outcomeSymbol);
  std::optional<Value> truthOf(const Tree& node);
  std::optional<Value> intrinsic(const Tree& node);
  std::optional<Value> called(const Tree& node);
  std::optional<Value> returned(Run statements);
  /// Like `exact`, but no part becomes an Unknown.
  std::optional<Value> strictly(const Tree& node);
  Condition logical(const Tree& node);
  Condition pointerTest(const Tree& pointer);
  Polynomial subscript(const Tree& node);

  /// These make parameters, for values that are computed at the start of the region.
  std::optional<Value> variable(const Tree& node);
  std::optional<Value> loaded(const Tree& node, bool isPointerTest = false);
  std::optional<Value> extentOfRows(const Tree& rows, int dimension);
  std::optional<Value> inquired(const Tree& node);
  std::optional<Value> invariant(const Tree& node);
  std::optional<Place> steadyPlace(const Tree& node);
  std::optional<Cases> makeSafeToRead(const Place& place, Symbol& symbol);

  /// What may become an Unknown: nothing, the outcome of a choice between known values, or any part
  /// that depends on data.
  enum class Leniency : std::uint8_t { None, Choices, Data };
  Leniency leniency_ = Leniency::None;
  int callDepth_ = 0;
  /// Nested subscripts are evaluated again at every level.
  Budget budget_{300'000};
  /// Elements that are known to exist, and for which parameters.
  std::vector<std::pair<Place, Cases>> valid_;
};

} // namespace polyloom::extract
