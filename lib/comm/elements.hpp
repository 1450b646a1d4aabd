#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// The element types and built-in operators of communication routines.
namespace polyloom {

struct ElementType {
  enum Family : std::uint8_t { Integer = 1, Real = 2, Complex = 4, Logical = 8 };

  std::string_view name;
  Family family;
  std::string_view c, cMpi, fortran, fortranMpi;
};

/// By its name or a usual other name, in any case. Null if there is none.
const ElementType* findElementType(std::string_view name);
/// What the routines of a distributed program exchange, and what they broadcast. Their C types need
/// no header.
inline constexpr ElementType byteElement{"bytes",    ElementType::Integer, "unsigned char",
                                         "MPI_BYTE", "integer(int8)",      "MPI_BYTE"};
inline constexpr ElementType longElement{"long",     ElementType::Integer, "long",
                                         "MPI_LONG", "integer(int64)",     "MPI_INTEGER8"};

/// The names of all element types, as a list for an error message.
std::string elementTypeNames();

struct BuiltinOperator {
  /// Goes into the names of routines.
  std::string_view word;
  std::string_view c, fortran, mpi;
  bool isInfix;
  /// The sum of the ElementType::Family values that it applies to.
  int families;
};

/// By its spelling in either language, in any case. Null if there is none.
const BuiltinOperator* findBuiltinOperator(std::string_view spelling);

} // namespace polyloom
