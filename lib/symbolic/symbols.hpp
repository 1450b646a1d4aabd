#pragma once

#include "ir/expr.hpp"
#include "sets/set.hpp"
#include "symbolic/polynomial.hpp"

#include <climits>
#include <deque>
#include <functional>

/// Integer values and conditions while a region is being read, before it is known which of its
/// quantities are parameters. Every Quasi and every Index here is over the numbers of symbols.
namespace polyloom {

/// A union of conjunctions, which may overlap.
using Cases = std::vector<Conjunction>;

inline Cases always() {
  return Cases(1);
}

struct Alternative {
  Conjunction when;
  Quasi value;
};

struct Symbol {
  enum class Kind : std::uint8_t {
    /// Keeps its value while the region runs.
    Parameter,
    Counter,
    /// A piecewise quasi-affine function of other symbols.
    Derived,
    /// Depends on data.
    Unknown,
  };

  Kind kind = Kind::Parameter;
  Type type;
  /// The depth of the innermost loop that changes it; 0 if none does.
  int level = 0;
  /// What to call it.
  std::string name;

  /// Of a Parameter: a primary expression for its value at the start of the region.
  std::string text;
  /// The symbols whose texts are part of this one's.
  std::vector<int> parts;
  /// What must hold for `text` to be safe to evaluate, as conditions in the source language.
  std::vector<std::string> preconditions;
  /// Whether `text` is a name that has this value all through the region.
  bool isPlain = false;
  /// Whether `text` reads what the region changes, so that it has this value only at the start.
  bool changes = false;
  /// The value of a named constant.
  std::optional<Int> hint;
  /// Whether every build gives it that value.
  bool isFixed = false;
  /// Whether the model relies on `hint`.
  bool isPinned = false;

  /// Of a Derived.
  Expr expr;
  std::vector<Alternative> pieces;
  /// If it is the least (-1) or the greatest (1) of `choices`.
  int extremum = 0;
  std::vector<Polynomial> choices;

  /// Bounds of a Counter or an Unknown, as far as they are known.
  std::optional<Polynomial> least;
  std::optional<Polynomial> greatest;
};

/// The Expr for each Unknown.
using Unknowns = std::map<int, Expr>;

/// What source text for values may use at the place of a region.
struct Vocabulary {
  Language language = Language::C;
  /// Whether the name of an intrinsic function means something else there.
  std::function<bool(const std::string&)> hides;
  /// Where that place is.
  int offset = 0;

  /// `name`. Throws a Refusal if it is hidden.
  [[nodiscard]] std::string intrinsic(const std::string& name) const;
};

Int leastOf(const Type& type);
Int greatestOf(const Type& type);
Expr indexExpr(Affine value, Type type);
std::vector<int> symbolsIn(const Cases& cases);

class Symbols {
public:
  static constexpr int unknownLevel = INT_MAX;

  explicit Symbols(Vocabulary vocabulary)
      : vocabulary(std::move(vocabulary)), wide(wideType(this->vocabulary.language)),
        truth(truthType(this->vocabulary.language)) {}

  [[nodiscard]] const Symbol& operator[](int symbol) const { return table_[symbol]; }
  Symbol& operator[](int symbol) { return table_[symbol]; }
  [[nodiscard]] int size() const { return static_cast<int>(table_.size()); }
  [[nodiscard]] int levelOf(const Polynomial& value) const;
  [[nodiscard]] bool isKnown(const Polynomial& value) const {
    return levelOf(value) != unknownLevel;
  }
  /// Whether `test` holds for a symbol of `value`, or for one that such a symbol is computed from.
  [[nodiscard]] bool anyPart(const Polynomial& value, const std::function<bool(int)>& test) const;

  /// Equal parameters, and equal derived symbols, are one symbol.
  int add(Symbol symbol);
  /// A parameter that `text` computes from `operands`.
  Polynomial computed(std::string name, std::string text, const std::vector<Polynomial>& operands);
  /// `value` with its named constants as numbers, on which the model then relies.
  Polynomial pinned(Polynomial value);
  /// `value` with numbers for the constants that are pinned already.
  [[nodiscard]] Polynomial withPins(Polynomial value) const;

  /// These give nothing if the result is not piecewise quasi-affine, or has too many pieces.
  /// `op` is Divide or Remainder, which truncate, or ShiftRight or BitAnd for the quotient and the
  /// remainder of a division that floors.
  std::optional<Polynomial> divided(Op op, const Polynomial& a, const Int& divisor);
  /// `a % modulus`, where 0 <= a < `turns` · modulus.
  std::optional<Polynomial> wrapped(const Polynomial& a, const Polynomial& modulus, int turns);
  std::optional<Polynomial> selected(Expr test, const Cases& holds, const Polynomial& a,
                                     const Cases& fails, const Polynomial& b);
  /// The least (`side` -1) or greatest (1).
  std::optional<Polynomial> extremum(int side, const Polynomial& a, const Polynomial& b);

  /// The pieces of `value` that meet `within`. Unknowns stay as variables. A product of parameters
  /// becomes a parameter, and a named constant that multiplies a counter is pinned.
  std::optional<std::vector<Alternative>> piecesOf(const Polynomial& value,
                                                   const Cases& within = always());
  /// `value` without the derived symbols that are affine all over `within`.
  Polynomial resolved(Polynomial value, const Cases& within);
  std::optional<Cases> whereNonNegative(const Polynomial& value);
  std::optional<Cases> whereZero(const Polynomial& value);
  bool provesNonNegative(const Polynomial& value, const Cases& within);
  /// The least value of `value`, if it is bounded by a constant.
  std::optional<Int> leastOver(const Polynomial& value, const Cases& domain);

  /// With the knowledge that unsigned parameters are not negative.
  [[nodiscard]] Polyhedron polyhedron(const Conjunction& condition) const;
  [[nodiscard]] Cases intersection(const Cases& a, const Cases& b) const;
  /// Over the symbols `dimensions`, in this order. Others are projected out or, if pinned, fixed.
  [[nodiscard]] Set toSet(const Cases& cases, const std::vector<int>& dimensions) const;
  /// Values for `Quasi::composed`: the place of each symbol among `dimensions`, or its pinned
  /// value.
  [[nodiscard]] std::vector<Quasi> renumbering(const std::vector<int>& dimensions) const;
  /// The values of the parameters for which `cases` has a point, if affine constraints say it.
  [[nodiscard]] std::optional<Cases> onParameters(const Cases& cases) const;
  [[nodiscard]] bool isSubset(const Cases& a, const Cases& b) const;

  /// Computes `value` in 64 bits.
  [[nodiscard]] Expr expr(const Polynomial& value, const Unknowns& unknowns = {}) const;

  const Vocabulary vocabulary;
  const Type wide;
  const Type truth;

private:
  std::optional<Polynomial> derived(Expr expr, std::vector<Alternative> pieces);
  std::optional<Polynomial> linearised(const Polynomial& value);
  Polynomial product(const Monomial& factors);

  std::deque<Symbol> table_;
};

} // namespace polyloom
