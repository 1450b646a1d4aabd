#pragma once

#include "emit/fortran/variables.hpp"
#include "emit/lines.hpp"

#include <map>

namespace polyloom {

/// How a Fortran variable of this type is declared.
std::string fortranType(const Type& type);
/// Zero, or false.
std::string fortranZero(const Type& type);

/// Spells the statements of a kernel in Fortran.
class FortranStatements {
public:
  /// Where the elements of a buffer are.
  struct Place {
    std::string name;
    /// If there is one, `name` has a single dimension, in which the buffer starts here.
    std::string start;
    /// With `start`: from one element to the next in each dimension.
    std::vector<Int> strides;
    /// If there is one, a further and slowest subscript.
    std::string copy;
  };

  FortranStatements(const Region& region, const SourceForm& form, const FortranVariables& variables)
      : region_(region), form_(form), variables_(variables) {}

  /// From now on the Elements with this `access` lie in `place`.
  void put(int memory, Place place) { places_[memory] = std::move(place); }
  [[nodiscard]] const std::string& nameOf(int memory) const { return places_.at(memory).name; }

  void write(const Action& action, Lines& lines);
  /// The body of `action`, which is a truth value.
  [[nodiscard]] std::string condition(const Action& action);
  /// Source text, laid out so that it still fits once its macros are expanded.
  [[nodiscard]] std::string copied(const std::string& text) const;
  /// An integer as a value of `type`.
  [[nodiscard]] Phrase integer(const Quasi& value, const Type& type) const;

  /// The statements that end the new code, for a Leave.
  std::vector<std::string> leaving;

private:
  void statement(const Expr& expr, Lines& lines) const;
  void assign(const Expr& target, const Expr& value, Lines& lines) const;

  [[nodiscard]] Phrase spelt(const Expr& expr) const;
  [[nodiscard]] Phrase truth(const Expr& expr) const;
  [[nodiscard]] Phrase numeric(const Expr& expr) const;
  [[nodiscard]] Phrase unary(const Expr& expr) const;
  [[nodiscard]] Phrase binary(const Expr& expr) const;
  [[nodiscard]] Phrase logical(const Expr& expr) const;
  [[nodiscard]] Phrase selection(const Expr& expr) const;
  [[nodiscard]] Phrase supportCallOf(const Expr& call) const;
  [[nodiscard]] Phrase unbounded(const Expr& expr) const;
  [[nodiscard]] Phrase converted(const std::string& value, const Type& type) const;
  [[nodiscard]] Phrase constantOf(const Expr& expr) const;
  [[nodiscard]] Phrase subscript(const Expr& expr) const;
  [[nodiscard]] Phrase wideSubscript(const Expr& expr) const;
  [[nodiscard]] std::string elementOf(const Expr& expr) const;
  [[nodiscard]] std::string offsetIn(const Place& place, const Expr& expr) const;

  const Region& region_;
  const SourceForm& form_;
  const FortranVariables& variables_;
  std::map<int, Place> places_;
  const Action* action_ = nullptr;
};

} // namespace polyloom
