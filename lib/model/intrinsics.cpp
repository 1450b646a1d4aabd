#include "model/intrinsics.hpp"

#include "support/ranges.hpp"

namespace polyloom {

Intrinsic intrinsicOf(const Expr& call) {
  if (call.kind != Expr::Kind::Call) return Intrinsic::None;
  const auto isOneOf = [&call](std::initializer_list<std::string_view> names) {
    return contains(names, call.text);
  };
  if (isOneOf({"fmin", "fminf", "fminl"})) return Intrinsic::Minimum;
  if (isOneOf({"fmax", "fmaxf", "fmaxl"})) return Intrinsic::Maximum;
  if (isOneOf({"fabs", "fabsf"})) return Intrinsic::Other;
  const std::string& type = call.type.spelling;
  if (!type.starts_with("integer") && !type.starts_with("real") && type != "double precision")
    return Intrinsic::None;
  if (isOneOf({"min", "min0", "amin1", "dmin1"})) return Intrinsic::Minimum;
  if (isOneOf({"max", "max0", "amax1", "dmax1"})) return Intrinsic::Maximum;
  if (call.operands.empty() || call.operands[0].type.kind == Type::Kind::Complex)
    return Intrinsic::None;
  const bool isPlain = isOneOf({"abs", "iabs", "dabs", "real", "dble", "float", "dfloat", "sngl",
                                "iand", "ior", "ieor", "merge"}) ||
                       (call.text == "int" && call.operands[0].type.isInteger());
  return isPlain ? Intrinsic::Other : Intrinsic::None;
}

} // namespace polyloom
