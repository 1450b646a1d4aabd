#pragma once

#include "c/syntax.hpp"
#include "symbolic/polynomial.hpp"

namespace polyloom::c {

/// A way from a variable to a piece of memory. A pointer is the place that it points to.
struct Place {
  struct Step {
    enum class Kind : std::uint8_t {
      Member,
      /// To an element of an array.
      Subscript,
      /// To an element of what a pointer points to.
      Follow,
    };

    Kind kind = Kind::Member;
    std::string member;
    Polynomial index;
    /// Of a Member.
    CXCursor field = clang_getNullCursor();
    /// Of a Subscript: the array's extent in this build, if it is a constant.
    std::int64_t extent = 0;
    /// Whether C forbids `index` to leave the array. A pointer into a row often does.
    bool isConfined = false;

    [[nodiscard]] bool isIndexed() const { return kind != Kind::Member; }
    friend bool operator==(const Step& a, const Step& b) {
      return a.kind == b.kind && a.member == b.member && a.index == b.index;
    }
  };

  const Variable* root = nullptr;
  std::vector<Step> steps;

  /// The number of steps before the last pointer that it follows; -1 if it follows none.
  [[nodiscard]] int lastPointer() const;
  /// Its first `length` steps.
  [[nodiscard]] Place prefix(int length) const;
  /// Whether they differ at most in their subscripts.
  [[nodiscard]] bool isInSameArray(const Place& other) const;
  [[nodiscard]] std::vector<int> symbols() const;
  /// With the text that `subscript` gives for each step's number. Empty stands for `*` or `->`.
  [[nodiscard]] std::string text(const std::function<std::string(int)>& subscript) const;
  /// The variable and the members, as one identifier.
  [[nodiscard]] std::string name() const;

  friend bool operator==(const Place&, const Place&) = default;
};

/// The element that holds `place`: if that exists, so do all its members.
Place elementAround(const Place& place);

} // namespace polyloom::c
