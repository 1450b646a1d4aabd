#include "arith/int.hpp"

#include <gmpxx.h>

#include <bit>
#include <numeric>

namespace polyloom {

/// The way between a word and the GMP number that it stands for.
struct Int::Gmp {
  static mpz_class* pointer(const Int& a) { return std::bit_cast<mpz_class*>(a.word_ - 1); }
  static std::int64_t word(mpz_class value) {
    return std::bit_cast<std::int64_t>(new mpz_class(std::move(value))) + 1;
  }
  static mpz_class from(const Int& a) { return a.isSmall() ? mpz_class(a.small()) : *pointer(a); }
  static Int to(mpz_class value) {
    return value.fits_slong_p() ? Int(value.get_si()) : raw(word(std::move(value)));
  }
};

std::int64_t Int::boxed(std::int64_t value) {
  return Gmp::word(mpz_class(value));
}

std::int64_t Int::cloned() const {
  return Gmp::word(*Gmp::pointer(*this));
}

void Int::release() {
  delete Gmp::pointer(*this);
  word_ = 0;
}

Int Int::slow(Operation operation, const Int& a, const Int& b) {
  const mpz_class x = Gmp::from(a);
  const mpz_class y = Gmp::from(b);
  mpz_class result;
  switch (operation) {
  case Operation::Add: result = x + y; break;
  case Operation::Subtract: result = x - y; break;
  case Operation::Multiply: result = x * y; break;
  case Operation::FloorDivide: mpz_fdiv_q(result.get_mpz_t(), x.get_mpz_t(), y.get_mpz_t()); break;
  case Operation::Gcd: mpz_gcd(result.get_mpz_t(), x.get_mpz_t(), y.get_mpz_t()); break;
  }
  return Gmp::to(std::move(result));
}

int Int::compare(const Int& a, const Int& b) {
  const int order = cmp(Gmp::from(a), Gmp::from(b));
  return static_cast<int>(order > 0) - static_cast<int>(order < 0);
}

std::optional<Int> Int::parse(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos)
    return std::nullopt;
  return Gmp::to(mpz_class(std::string(text), 10));
}

Int Int::powerOfTwo(int exponent) {
  return Gmp::to(mpz_class(1) << exponent);
}

std::string Int::str() const {
  return isSmall() ? std::to_string(small()) : Gmp::pointer(*this)->get_str();
}

double Int::approximate() const {
  return isSmall() ? static_cast<double>(small()) : Gmp::pointer(*this)->get_d();
}

Int floorDiv(const Int& a, const Int& b) {
  if (!Int::bothSmall(a, b)) return Int::slow(Int::Operation::FloorDivide, a, b);
  const std::int64_t x = a.small();
  const std::int64_t y = b.small();
  const bool roundedUp = x % y != 0 && (x < 0) != (y < 0);
  return x / y - (roundedUp ? 1 : 0);
}

Int gcd(const Int& a, const Int& b) {
  if (!Int::bothSmall(a, b)) return Int::slow(Int::Operation::Gcd, a, b);
  return std::gcd(a.small(), b.small());
}

} // namespace polyloom
