#include "ir/type.hpp"

namespace polyloom {

Type wideType(Language language) {
  return {Type::Kind::Signed, 8, language == Language::Fortran ? "integer(8)" : "long"};
}

Type truthType(Language language) {
  if (language == Language::Fortran) return {Type::Kind::Bool, 4, "logical"};
  return {Type::Kind::Signed, 4, "int"};
}

} // namespace polyloom
