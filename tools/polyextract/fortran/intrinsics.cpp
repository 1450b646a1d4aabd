#include "fortran/intrinsics.hpp"

#include "fortran/types.hpp"
#include "support/text.hpp"

#include <cstdlib>

namespace polyloom::fortran {
namespace {

enum class Result : std::uint8_t {
  /// The type of the first argument, or of arithmetic on all.
  First,
  Promoted,
  /// The real type with the first argument's kind, if that is complex.
  Magnitude,
  /// Likewise, but otherwise default real.
  RealPart,
  Integer,
  Single,
  Double,
  Complex,
  DoubleComplex,
  Logical,
};

struct Family {
  std::string_view names;
  Result result;
  int fewest;
  int most;
  /// The place of its `kind` argument, which comes on top of the others.
  int kindAt = -1;
  bool isInquiry = false;
};

constexpr Family families[] = {
    {"sqrt exp log log10 sin cos tan asin acos sinh cosh tanh asinh acosh atanh erf erfc "
     "erfc_scaled gamma log_gamma conjg not fraction spacing rrspacing bessel_j0 bessel_j1 "
     "bessel_y0 bessel_y1 "
     "alog alog10 dsqrt dexp dlog dlog10 dsin dcos dtan dasin dacos datan dsinh dcosh dtanh derf "
     "derfc dint dnint csqrt cexp clog csin ccos zsqrt zexp zlog cdsqrt cdexp dconjg",
     Result::First, 1, 1},
    {"atan", Result::First, 1, 2},
    {"aint anint", Result::First, 1, 1, 1},
    {"sign isign dsign atan2 datan2 hypot ishft shiftl shiftr shifta ibset ibclr scale nearest "
     "set_exponent",
     Result::First, 2, 2},
    {"ishftc", Result::First, 2, 3},
    {"ibits merge", Result::First, 3, 3},
    {"mod modulo amod dmod dim idim ddim iand ior ieor", Result::Promoted, 2, 2},
    {"max min max0 min0 amax1 amin1 dmax1 dmin1", Result::Promoted, 2, ir::deepestSyntax},
    {"abs iabs dabs cabs zabs cdabs aimag dimag", Result::Magnitude, 1, 1},
    {"real", Result::RealPart, 1, 1, 1},
    {"int nint floor ceiling", Result::Integer, 1, 1, 1},
    {"ifix idint idnint exponent popcnt poppar leadz trailz", Result::Integer, 1, 1},
    {"float sngl", Result::Single, 1, 1},
    {"dble dfloat dreal", Result::Double, 1, 1},
    {"dprod", Result::Double, 2, 2},
    {"cmplx", Result::Complex, 1, 2, 2},
    {"dcmplx", Result::DoubleComplex, 1, 2},
    {"btest", Result::Logical, 2, 2},
    {"isnan", Result::Logical, 1, 1},
    {"logical", Result::Logical, 1, 1, 1},
    {"epsilon huge tiny bit_size", Result::First, 1, 1, -1, true},
    {"kind digits precision range radix maxexponent minexponent", Result::Integer, 1, 1, -1, true},
    {"present allocated associated", Result::Logical, 1, 1, -1, true}};

const Family* familyOf(const std::string& name) {
  static const std::map<std::string, const Family*> table = [] {
    std::map<std::string, const Family*> all;
    for (const Family& family : families)
      for (const std::string& member : namesIn(family.names)) all[member] = &family;
    return all;
  }();
  const auto found = table.find(name);
  return found == table.end() ? nullptr : found->second;
}

Type resultOf(Result result, const Term& call, const std::vector<Type>& types, const Kinds& kinds) {
  using Base = Type::Kind;
  Type type = types[0];
  const bool takesPart = result == Result::Magnitude || result == Result::RealPart;
  if (takesPart && type.kind == Base::Complex) return typeOfKind(Base::Real, kindOf(type), 0);
  switch (result) {
  case Result::Promoted:
    for (const Type& other : types) type = promoted(type, other);
    return type;
  case Result::RealPart:
  case Result::Single: return defaultType(Base::Real, kinds, call.offset);
  case Result::Integer: return defaultType(Base::Signed, kinds, call.offset);
  case Result::Double: return doubleType(Base::Real, kinds, call.offset);
  case Result::Complex: return defaultType(Base::Complex, kinds, call.offset);
  case Result::DoubleComplex: return doubleType(Base::Complex, kinds, call.offset);
  case Result::Logical: return defaultType(Base::Bool, kinds, call.offset);
  default: return type;
  }
}

} // namespace

bool isElementalIntrinsic(const std::string& name) {
  return familyOf(name) != nullptr && !familyOf(name)->isInquiry;
}

bool isFixedInquiry(const std::string& name) {
  return familyOf(name) != nullptr && familyOf(name)->isInquiry;
}

int kindArgument(const std::string& name, const std::vector<Term>& arguments) {
  const int place = familyOf(name)->kindAt;
  const int last = count(arguments) - 1;
  return place > 0 && last > 0 && (last == place || arguments[last].keyword == "kind") ? last : -1;
}

Type checkIntrinsic(const Term& call, const std::vector<Type>& types,
                    const std::optional<Int>& kind, const Kinds& kinds) {
  const Family& family = *familyOf(call.text);
  const int given = count(call.operands) - static_cast<int>(kind.has_value());
  if (given > family.most && family.isInquiry)
    throw Refusal{call.offset, "a call of " + shown(call.text) + " with several arguments"};
  if (given < family.fewest || given > family.most)
    throw Fault{call.offset, shown(call.text) + " cannot take " + counted(given, "argument")};
  for (int k = 0; k < given; ++k) {
    if (!call[k].keyword.empty())
      throw Refusal{call[k].offset, "the argument keyword " + shown(call[k].keyword)};
    if (!isNumber(types[k]) && !family.isInquiry && call.text != "merge" && call.text != "logical")
      throw Refusal{call[k].offset, "a call of " + shown(call.text) + " with no number"};
  }
  if (!kind) return resultOf(family.result, call, types, kinds);
  const Type::Kind base = resultOf(family.result, call, types, kinds).kind;
  // The compiler does not replace a kind that is an argument, so no declaration has this type.
  if (replacedKind(base, *kind, kinds) != *kind)
    throw Refusal{call.offset, "a conversion to a kind that the compiler's options replace",
                  Reason::CompilerOptions};
  return typeOfKind(base, *kind, call.offset);
}

bool isIntrinsic(const std::string& name, const Options& options) {
  constexpr std::string_view extensions =
      " derf derfc zsqrt zexp zlog cdsqrt cdexp dconjg zabs cdabs dimag dfloat dreal dcmplx isnan ";
  constexpr std::string_view since2008 =
      " asinh acosh atanh erf erfc erfc_scaled gamma log_gamma bessel_j0 bessel_j1 bessel_y0"
      " bessel_y1 hypot shiftl shiftr shifta popcnt poppar leadz trailz ";
  if (familyOf(name) == nullptr || !options.standard) return familyOf(name) != nullptr;
  return !isListed(extensions, name) && (*options.standard >= 2008 || !isListed(since2008, name));
}

bool mayBeIntrinsicFunction(const std::string& name) {
  constexpr std::string_view ofStandard =
      " achar acosd acospi adjustl adjustr all amax0 amin0 any asind asinpi atan2d atan2pi atand"
      " atanpi bessel_jn bessel_yn bge bgt ble blt char command_argument_count cosd coshape"
      " cospi count cshift dot_product dshiftl dshiftr eoshift extends_type_of failed_images"
      " findloc get_team iachar iall iany ichar image_index image_status index iparity"
      " is_contiguous is_iostat_end is_iostat_eor lbound lcobound len len_trim lge lgt lle llt"
      " maskl maskr matmul max1 maxloc maxval merge_bits min1 minloc minval new_line norm2 null"
      " num_images out_of_range pack parity product rank reduce repeat reshape same_type_as scan"
      " selected_char_kind selected_int_kind selected_logical_kind selected_real_kind shape sind"
      " sinpi size spread stopped_images storage_size sum tand tanpi team_number this_image"
      " transfer transpose trim ubound ucobound unpack verify ";
  constexpr std::string_view ofCompilers =
      " access algama and besj0 besj1 besjn besy0 besy1 besyn ccotan cdcos cdlog cdsin complex"
      " cotan cotand dacosd dacosh dasind dasinh datan2d datand datanh dbesj0 dbesj1 dbesjn"
      " dbesy0 dbesy1 dbesyn dcosd dcotan dcotand dgamma dlgama dsind dtand fnum getgid getpid"
      " getuid iargc ierrno imag imagpart int2 int8 irand isatty lgamma lnblnk loc long lshift"
      " malloc mclock mclock8 or ran rand realpart rshift secnds short sizeof time time8 xor"
      " zcos zcotan zsin ";
  // Many of gfortran's subroutines are functions too.
  return familyOf(name) != nullptr || isListed(ofStandard, name) || isListed(ofCompilers, name) ||
         isIntrinsicSubroutine(name);
}

bool isIntrinsicSubroutine(const std::string& name) {
  return name.starts_with("atomic_") || name.starts_with("co_") ||
         isListed(" abort alarm backtrace chdir chmod cpu_time ctime date_and_time dtime etime "
                  "event_query"
                  " execute_command_line exit fdate fget fgetc flush fput fputc free fseek fstat "
                  "ftell gerror"
                  " get_command get_command_argument get_environment_variable getarg getcwd getenv "
                  "getlog gmtime"
                  " hostnm idate itime kill link lstat ltime move_alloc mvbits perror putenv "
                  "random_init random_number"
                  " random_seed rename second signal sleep split srand stat symlnk system "
                  "system_clock tokenize ttynam umask"
                  " unlink ",
                  name);
}

bool hasVectorForm(const std::string& name) {
  return isListed(" exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh"
                  " erf erfc hypot alog alog10 dexp dlog dlog10 dsin dcos dtan dasin dacos datan"
                  " datan2 dsinh dcosh dtanh derf derfc ",
                  name);
}

bool mayCallPow(const Term& exponent) {
  if (exponent.op == Op::Parentheses) return mayCallPow(exponent[0]);
  if (!exponent.is(Term::Kind::Literal)) return true;
  std::string digits = exponent.text.substr(0, exponent.text.find('_'));
  if (Int::parse(digits)) return false;
  std::ranges::replace(digits, 'd', 'e');
  const double value = std::strtod(digits.c_str(), nullptr);
  return value != 1 && value != 2;
}

} // namespace polyloom::fortran
