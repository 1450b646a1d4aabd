#pragma once

#include "extract/front_end.hpp"
#include "symbolic/polynomial.hpp"

namespace polyloom::extract {

/// One step from a piece of memory to a part of it, or to what it points to.
struct Step {
  enum class Kind : std::uint8_t {
    Member,
    /// To an element of an array.
    Subscript,
    /// To an element of what a pointer points to.
    Follow,
  };

  Kind kind = Kind::Member;
  const Variable* member = nullptr;
  Polynomial index;
  /// Of a Subscript.
  const Shape* array = nullptr;
  /// Whether the language forbids `index` to leave the array. A pointer into a row often does.
  bool isConfined = false;

  [[nodiscard]] bool isIndexed() const { return kind != Kind::Member; }
  friend bool operator==(const Step& a, const Step& b) {
    return a.kind == b.kind && a.member == b.member && a.index == b.index;
  }
};

/// A way from a variable to a piece of memory. A pointer is the place that it points to.
struct Place {
  const Variable* root = nullptr;
  std::vector<Step> steps;

  /// The number of steps before the last pointer that it follows; -1 if it follows none.
  [[nodiscard]] int lastPointer() const;
  /// Its first `length` steps.
  [[nodiscard]] Place prefix(int length) const;
  /// Whether they differ at most in their subscripts.
  [[nodiscard]] bool isInSameArray(const Place& other) const;
  [[nodiscard]] std::vector<int> symbols() const;
  /// The variable and the members, as one identifier.
  [[nodiscard]] std::string name() const;

  friend bool operator==(const Place&, const Place&) = default;
};

/// The step of the Member `node`. Throws a Refusal if that may share its bytes with another.
Step memberStep(const Tree& node);

/// The element that holds `place`: if that exists, so do all its members.
Place elementAround(const Place& place);

} // namespace polyloom::extract
