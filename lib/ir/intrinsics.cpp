#include "ir/intrinsics.hpp"

#include "support/text.hpp"

#include <span>

namespace polyloom {
namespace {

struct IntrinsicRow {
  Intrinsic intrinsic;
  /// Each has a blank on either side.
  std::string_view names;
  /// Whether each name may also end in `f` or `l`.
  bool hasSuffixes = false;
};

constexpr IntrinsicRow libraryOfC[] = {
    {Intrinsic::Minimum, " fmin ", true},
    {Intrinsic::Maximum, " fmax ", true},
    {Intrinsic::Absolute, " fabs ", true},
    {Intrinsic::Absolute, " abs labs llabs imaxabs "},
    {Intrinsic::SquareRoot, " sqrt ", true},
    {Intrinsic::Power, " pow ", true},
    {Intrinsic::Exact,
     " ceil copysign fdim floor fma fmod ilogb ldexp llrint llround logb lrint lround nearbyint"
     " nextafter remainder rint round scalbln scalbn trunc cimag conj cproj creal signbit ",
     true},
    {Intrinsic::Exact, " isnan isinf isfinite isnormal isgreater isgreaterequal"
                       " isless islessequal islessgreater isunordered "},
    {Intrinsic::Other,
     " acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 hypot j0"
     " j1 jn log log10 log1p log2 sin sinh tan tanh tgamma y0 y1 yn cabs cacos cacosh carg casin"
     " casinh catan catanh ccos ccosh cexp clog cpow csin csinh csqrt ctan ctanh ",
     true},
};

/// These exist only after `__builtin_`.
constexpr IntrinsicRow builtinsOfC[] = {
    {Intrinsic::Exact, " inf huge_val ", true},
    {Intrinsic::Exact,
     " isinf_sign expect complex popcount popcountl popcountll clz clzl clzll ctz ctzl ctzll parity"
     " bswap16 bswap32 bswap64 "},
};

/// These stand after `::std::`, and take or give a `std::complex`.
constexpr IntrinsicRow complexOfCxx[] = {
    {Intrinsic::Exact,
     " real imag conj norm proj complex<float> complex<double> complex<long double> "},
    {Intrinsic::Other, " abs arg polar exp log log10 pow sqrt sin cos tan sinh cosh tanh asin acos "
                       "atan asinh acosh atanh "},
};

constexpr IntrinsicRow intrinsicsOfFortran[] = {
    {Intrinsic::Minimum, " min min0 amin1 dmin1 "},
    {Intrinsic::Maximum, " max max0 amax1 dmax1 "},
    {Intrinsic::Absolute, " abs iabs dabs "},
    {Intrinsic::SquareRoot, " sqrt dsqrt "},
    {Intrinsic::Merge, " merge "},
    {Intrinsic::Remainder, " mod "},
    {Intrinsic::Modulo, " modulo "},
    {Intrinsic::BitAnd, " iand "},
    {Intrinsic::BitOr, " ior "},
    {Intrinsic::BitXor, " ieor "},
    {Intrinsic::ToReal, " real dble float dfloat sngl "},
    {Intrinsic::ToInteger, " int "},
    {Intrinsic::OtherConversion, " nint cmplx floor ceiling aint anint logical "},
    {Intrinsic::Exact, " aimag conjg dim sign dsign "},
};

Intrinsic lookUp(std::span<const IntrinsicRow> rows, std::string_view name) {
  const bool hasSuffix = name.ends_with('f') || name.ends_with('l');
  for (const IntrinsicRow& row : rows) {
    if (isListed(row.names, name) ||
        (row.hasSuffixes && hasSuffix && isListed(row.names, name.substr(0, name.size() - 1))))
      return row.intrinsic;
  }
  return Intrinsic::None;
}

} // namespace

Intrinsic intrinsicNamed(Language language, std::string_view name) {
  if (language == Language::Fortran) {
    const Intrinsic listed = lookUp(intrinsicsOfFortran, name);
    return listed == Intrinsic::None ? Intrinsic::Other : listed;
  }
  constexpr std::string_view library = "::std::";
  if (name.starts_with(library)) return lookUp(complexOfCxx, name.substr(library.size()));
  constexpr std::string_view builtin = "__builtin_";
  if (!name.starts_with(builtin)) return lookUp(libraryOfC, name);
  name.remove_prefix(builtin.size());
  const Intrinsic listed = lookUp(libraryOfC, name);
  return listed == Intrinsic::None ? lookUp(builtinsOfC, name) : listed;
}

} // namespace polyloom
