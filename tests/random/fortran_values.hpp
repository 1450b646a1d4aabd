#pragma once

#include "kernel.hpp"

#include <functional>
#include <optional>

namespace polyloom::random {

/// Fortran's types, in the order in which arithmetic widens them.
enum class Sort : std::uint8_t { Logical, Byte, Short, Int, Long, Float, Double, Complex };

/// For a C type. One that wraps around becomes a byte, whose sums and products cannot overflow.
Sort sortOf(const Text& type);

struct Typed {
  Text text;
  Sort sort = Sort::Int;
};

/// Turns an expression of a kernel's plain text into Fortran.
class FortranValues {
public:
  /// Spells a name with its subscripts, which are in C's order.
  using Namer = std::function<Typed(const Text&, const Texts&)>;

  FortranValues(Text text, Namer namer) : text_(std::move(text)), namer_(std::move(namer)) {}

  /// As a number, as a truth value, or as what is assigned to.
  Typed number() { return numeric(conditional()); }
  Text condition() { return truth(conditional()); }
  Text place() { return primary().text; }

private:
  bool accept(const Text& token);
  Text word();
  Typed conditional();
  Typed binary(int level);
  Typed unary();
  Typed primary();
  Typed call(const Text& function);

  static Text truth(const Typed& value);
  static Typed numeric(const Typed& value);
  static Typed combined(const Typed& left, const Text& op, const Typed& right);
  /// A function whose first two arguments must be of one type.
  static Typed balanced(const Text& function, const Typed& x, const Typed& y,
                        const Text& rest = "");

  Text text_;
  Namer namer_;
  std::size_t at_ = 0;
};

} // namespace polyloom::random
