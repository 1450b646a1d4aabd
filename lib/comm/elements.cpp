#include "comm/elements.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <array>
#include <map>

namespace polyloom {
namespace {

using enum ElementType::Family;

constexpr std::array<ElementType, 7> elementTypes = {{
    {"int32", Integer, "int32_t", "MPI_INT32_T", "integer(int32)", "MPI_INTEGER4"},
    {"int64", Integer, "int64_t", "MPI_INT64_T", "integer(int64)", "MPI_INTEGER8"},
    {"float", Real, "float", "MPI_FLOAT", "real", "MPI_REAL"},
    {"double", Real, "double", "MPI_DOUBLE", "double precision", "MPI_DOUBLE_PRECISION"},
    {"complex", Complex, "float _Complex", "MPI_C_FLOAT_COMPLEX", "complex", "MPI_COMPLEX"},
    {"dcomplex", Complex, "double _Complex", "MPI_C_DOUBLE_COMPLEX", "complex(kind(1d0))",
     "MPI_DOUBLE_COMPLEX"},
    {"logical", Logical, "_Bool", "MPI_C_BOOL", "logical", "MPI_LOGICAL"},
}};

constexpr std::array<BuiltinOperator, 10> builtinOperators = {{
    {"sum", "+", "+", "MPI_SUM", true, Integer | Real | Complex},
    {"product", "*", "*", "MPI_PROD", true, Integer | Real | Complex},
    {"and", "&&", ".and.", "MPI_LAND", true, Logical},
    {"or", "||", ".or.", "MPI_LOR", true, Logical},
    {"neqv", "!=", ".neqv.", "MPI_LXOR", true, Logical},
    {"max", "max", "max", "MPI_MAX", false, Integer | Real},
    {"min", "min", "min", "MPI_MIN", false, Integer | Real},
    {"iand", "iand", "iand", "MPI_BAND", false, Integer},
    {"ior", "ior", "ior", "MPI_BOR", false, Integer},
    {"ieor", "ieor", "ieor", "MPI_BXOR", false, Integer},
}};

} // namespace

const ElementType* findElementType(std::string_view name) {
  static const std::map<std::string, std::string> otherNames = {
      {"int", "int32"},     {"integer", "int32"},           {"int32_t", "int32"},
      {"int64_t", "int64"}, {"double precision", "double"}, {"float complex", "complex"},
      {"real", "float"},    {"double complex", "dcomplex"}, {"bool", "logical"}};
  std::string wanted;
  for (const char c : lowerCase(onOneLine(trimmed(name))))
    if (c != ' ' || !wanted.ends_with(' ')) wanted += c;
  if (const auto other = otherNames.find(wanted); other != otherNames.end()) wanted = other->second;
  for (const ElementType& type : elementTypes)
    if (type.name == wanted) return &type;
  return nullptr;
}

std::string elementTypeNames() {
  return alternatives(listOf(elementTypes, &ElementType::name));
}

const BuiltinOperator* findBuiltinOperator(std::string_view spelling) {
  const std::string wanted = lowerCase(spelling);
  for (const BuiltinOperator& op : builtinOperators)
    if (op.c == wanted || op.fortran == wanted) return &op;
  return nullptr;
}

} // namespace polyloom
