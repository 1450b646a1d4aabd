#include "arith/int.hpp"

#include <gmpxx.h>
#include <gtest/gtest.h>

#include <limits>
#include <vector>

namespace polyloom {
namespace {

/// Values on both sides of every limit at which a machine word might overflow.
std::vector<mpz_class> criticalValues() {
  std::vector<mpz_class> values = {0, 6, -15, 3037000499, -3037000500};
  for (const int exponent : {1, 31, 32, 61, 62, 63, 64, 130}) {
    for (const int offset : {-1, 0, 1}) {
      const mpz_class value = (mpz_class(1) << exponent) + offset;
      values.insert(values.end(), {value, -value});
    }
  }
  return values;
}

Int toInt(const mpz_class& value) {
  return Int::parse(value.get_str()).value();
}

void expectValue(const Int& actual, const mpz_class& expected) {
  EXPECT_EQ(actual.str(), expected.get_str());
  const mpz_class limit = mpz_class(1) << 62;
  EXPECT_EQ(actual.isSmall(), -limit <= expected && expected < limit) << actual.str();
  EXPECT_EQ(actual.sign(), sgn(expected));
}

template <class Check>
void forEachPair(const Check& check) {
  for (const mpz_class& a : criticalValues()) {
    for (const mpz_class& b : criticalValues()) {
      SCOPED_TRACE(a.get_str() + ", " + b.get_str());
      check(a, b);
    }
  }
}

TEST(Int, RingOperationsAgreeWithGmp) {
  forEachPair([](const mpz_class& a, const mpz_class& b) {
    expectValue(toInt(a) + toInt(b), a + b);
    expectValue(toInt(a) - toInt(b), a - b);
    expectValue(toInt(a) * toInt(b), a * b);
    expectValue(-toInt(a), -a);
  });
}

TEST(Int, DivisionsAgreeWithGmp) {
  forEachPair([](const mpz_class& a, const mpz_class& b) {
    expectValue(gcd(toInt(a), toInt(b)), gcd(a, b));
    expectValue(lcm(toInt(a), toInt(b)), lcm(a, b));
    if (b == 0) return;
    mpz_class expected;
    mpz_fdiv_q(expected.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
    expectValue(floorDiv(toInt(a), toInt(b)), expected);
    mpz_cdiv_q(expected.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
    expectValue(ceilDiv(toInt(a), toInt(b)), expected);
    mpz_fdiv_r(expected.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
    expectValue(floorMod(toInt(a), toInt(b)), expected);
  });
}

TEST(Int, OrderAgreesWithGmp) {
  forEachPair([](const mpz_class& a, const mpz_class& b) {
    EXPECT_EQ(toInt(a) < toInt(b), a < b);
    EXPECT_EQ(toInt(a) == toInt(b), a == b);
  });
}

TEST(Int, HoldsEveryMachineWord) {
  using Limits = std::numeric_limits<std::int64_t>;
  for (const std::int64_t value : {Limits::min(), Limits::min() / 2, Limits::max() / 2 + 1})
    expectValue(Int(value), mpz_class(value));
  for (const int exponent : {0, 61, 62, 63, 200})
    expectValue(Int::powerOfTwo(exponent), mpz_class(1) << exponent);
}

TEST(Int, CopiesOfLargeValuesAreIndependent) {
  Int value = Int::powerOfTwo(100);
  const Int copy = value;
  value *= value;
  expectValue(copy, mpz_class(1) << 100);
  expectValue(value, mpz_class(1) << 200);
}

TEST(Int, ParsesOnlyDecimalIntegers) {
  for (const char* text :
       {"", "-", "+1", "--1", "1.0", "0x10", " 1", "1 ", "99999999999999999999 9"})
    EXPECT_FALSE(Int::parse(text).has_value()) << text;
  EXPECT_TRUE(Int::parse("-010") == Int(-10));
}

} // namespace
} // namespace polyloom
