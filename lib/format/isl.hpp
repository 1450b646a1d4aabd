#pragma once

#include "sets/set.hpp"
#include "support/cursor.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

/// Sets and maps in isl's notation: `[n] -> { S1[i, j] : 0 <= i < n and 0 <= j <= i }`.
/// Readers throw an Error for text that they cannot take.
namespace polyloom {

/// `S1[i, j]`. The writer invents a name for a variable whose name is empty.
struct Tuple {
  std::string name;
  std::vector<std::string> variables;
};

/// Names for the dimensions of a set: the parameters, then the variables of each tuple. A set of
/// parameter values has no tuple, a plain set one, a relation two.
struct Space {
  std::vector<std::string> parameters;
  std::vector<Tuple> tuples;

  [[nodiscard]] int dims() const;
};

/// `name`, with a prime after it if isl would take it for a keyword.
std::string islName(const std::string& name);
/// A different name for each dimension, which isl accepts. Primes tell equal ones apart.
std::vector<std::string> islNames(const Space& space);

std::string writeSet(const Set& set, const Space& space);
/// Constraints joined by `and`, over variables that are called `names`.
std::string writeCondition(const Conjunction& condition, const std::vector<std::string>& names);

/// The text must have the tuples of `space`, but may call their variables what it likes.
/// The pieces are as written: they may be empty, and may overlap.
Set readSet(Cursor& in, const Space& space);
Set readSet(std::string_view text, const Space& space);

/// `numerator / denominator`, exactly. The denominator is positive.
struct Fraction {
  Quasi numerator;
  Int denominator = 1;
};

/// `a + factor · b`.
Fraction combined(const Fraction& a, const Fraction& b, const Int& factor);

/// In these, variable v is the one that the text calls `names[v]`.
Fraction readFraction(Cursor& in, const std::vector<std::string>& names);
Quasi readQuasi(Cursor& in, const std::vector<std::string>& names);
/// Without `or` and `exists`.
Conjunction readConjunction(Cursor& in, const std::vector<std::string>& names);
/// Conjunctions of which one must hold, from a formula without `exists`. An operand in braces is
/// left to `readBraces`, and stands for `v >= 0` with the variable v that it returns.
std::vector<Conjunction> readFormula(Cursor& in, const std::vector<std::string>& names,
                                     const std::function<int()>& readBraces);
/// Digits, perhaps after a minus sign, up to the next blank.
Int readInteger(Cursor& in, std::string_view what);

} // namespace polyloom
