#include "model/library.hpp"

namespace polyloom {

bool isListed(std::string_view list, const std::string& name) {
  return list.find(" " + name + " ") != std::string_view::npos;
}

std::string withoutPrefix(const std::string& name, std::string_view prefix) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

bool isMathFunction(const std::string& spelt) {
  constexpr std::string_view floating =
      " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2"
      " expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp llrint llround log"
      " log10 log1p log2 logb lrint lround nearbyint nextafter pow remainder rint round scalbln"
      " scalbn sin sinh sqrt tan tanh tgamma trunc y0 y1 yn cabs cacos cacosh carg casin casinh"
      " catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin csinh csqrt ctan ctanh"
      " inf huge_val signbit ";
  constexpr std::string_view others =
      " abs labs llabs imaxabs isnan isinf isinf_sign isfinite isnormal isgreater isgreaterequal"
      " isless islessequal islessgreater isunordered expect popcount popcountl popcountll clz clzl"
      " clzll ctz ctzl ctzll parity bswap16 bswap32 bswap64 ";
  const std::string name = withoutPrefix(spelt, "__builtin_");
  return isListed(floating, name) || isListed(others, name) ||
         ((name.ends_with('f') || name.ends_with('l')) &&
          isListed(floating, name.substr(0, name.size() - 1)));
}

} // namespace polyloom
