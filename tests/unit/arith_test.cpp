#include "arith/int.hpp"
#include "arith/matrix.hpp"
#include "seeds.hpp"
#include "support/ranges.hpp"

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

/// Sparse enough to be singular at times, and at times large enough to overflow a word.
Matrix randomMatrix(Dice& dice, int rows, int columns) {
  const int largest = dice.among({1, 4, 1000000000});
  Matrix m(rows, Vector(columns));
  for (Vector& row : m)
    for (Int& entry : row) entry = dice.chance(70) ? dice.between(-largest, largest) : 0;
  return m;
}

/// By Laplace's expansion, which shares nothing with elimination.
Int determinant(const Matrix& m) {
  if (m.empty()) return 1;
  Int sum;
  for (int c = 0; c < count(m); ++c) {
    Matrix minor(m.begin() + 1, m.end());
    for (Vector& row : minor) row.erase(row.begin() + c);
    sum += (c % 2 == 0 ? m[0][c] : -m[0][c]) * determinant(minor);
  }
  return sum;
}

int firstNonZero(const Vector& row) {
  return static_cast<int>(std::ranges::find_if_not(row, &Int::isZero) - row.begin());
}

TEST(Matrix, HermiteFormIsReducedAndReachedUnimodularly) {
  forEachSeed(300, [](Dice& dice) {
    const int columns = dice.between(1, 5);
    const Matrix m = randomMatrix(dice, dice.between(1, 5), columns);
    const Hermite h = hermite(m);
    EXPECT_TRUE(product(h.transform, m) == h.form);
    EXPECT_TRUE(determinant(h.transform).isUnit());
    for (int r = 0; r < count(m); ++r) {
      const int pivot = firstNonZero(h.form[r]);
      ASSERT_EQ(pivot < columns, r < h.rank);
      if (r >= h.rank) continue;
      EXPECT_GT(h.form[r][pivot].sign(), 0);
      for (int above = 0; above < r; ++above) {
        EXPECT_LT(firstNonZero(h.form[above]), pivot);
        EXPECT_TRUE(0 <= h.form[above][pivot] && h.form[above][pivot] < h.form[r][pivot]);
      }
    }
  });
}

TEST(Matrix, KernelIsAnnihilatedAndHasFullDimension) {
  forEachSeed(300, [](Dice& dice) {
    const int columns = dice.between(1, 5);
    const Matrix m = randomMatrix(dice, dice.between(1, 4), columns);
    const Matrix basis = kernel(m, columns);
    EXPECT_EQ(count(basis), columns - rank(m));
    EXPECT_EQ(rank(basis), count(basis));
    for (const Vector& x : basis)
      for (const Vector& row : m)
        EXPECT_TRUE(std::inner_product(row.begin(), row.end(), x.begin(), Int()).isZero());
  });
}

TEST(Matrix, InverseExistsUnlessTheDeterminantIsZero) {
  forEachSeed(300, [](Dice& dice) {
    const int size = dice.between(1, 5);
    const RationalMatrix m = inLowestTerms({randomMatrix(dice, size, size), dice.between(1, 6)});
    const std::optional<RationalMatrix> inverted = inverse(m);
    ASSERT_EQ(inverted.has_value(), !determinant(m.numerators).isZero());
    if (!inverted) return;
    const RationalMatrix one{product(m.numerators, inverted->numerators),
                             m.denominator * inverted->denominator};
    EXPECT_TRUE(inLowestTerms(one) == RationalMatrix{identityMatrix(size)});
    EXPECT_TRUE(inverse(*inverted) == m);
  });
}

} // namespace
} // namespace polyloom
