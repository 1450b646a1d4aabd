#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace polyloom {

/// An exact integer in one machine word. An even word is twice the value; an odd one points to a
/// GMP number, which is used only for values that do not fit.
class Int {
public:
  Int() = default;
  Int(std::int64_t value) { // NOLINT(google-explicit-constructor): stands in for a built-in integer
    if (__builtin_mul_overflow(value, 2, &word_)) [[unlikely]]
      word_ = boxed(value);
  }
  Int(const Int& other) : word_(other.isSmall() ? other.word_ : other.cloned()) {}
  Int(Int&& other) noexcept : word_(std::exchange(other.word_, 0)) {}
  Int& operator=(Int other) noexcept {
    std::swap(word_, other.word_);
    return *this;
  }
  ~Int() {
    if (!isSmall()) [[unlikely]]
      release();
  }

  /// Reads an optional minus sign and decimal digits.
  static std::optional<Int> parse(std::string_view text);
  static Int powerOfTwo(int exponent);
  [[nodiscard]] std::string str() const;

  /// Whether the value lies in -2^62 .. 2^62 - 1, so that `small()` may be called.
  [[nodiscard]] bool isSmall() const { return (word_ & 1) == 0; }
  [[nodiscard]] std::int64_t small() const { return word_ >> 1; }
  [[nodiscard]] double approximate() const;
  [[nodiscard]] bool isZero() const { return word_ == 0; }
  [[nodiscard]] bool isUnit() const { return word_ == 2 || word_ == -2; }
  [[nodiscard]] int sign() const {
    return isSmall() ? static_cast<int>(word_ > 0) - static_cast<int>(word_ < 0)
                     : compare(*this, 0);
  }

  friend Int operator+(const Int& a, const Int& b) {
    std::int64_t word = 0;
    if (bothSmall(a, b) && !__builtin_add_overflow(a.word_, b.word_, &word)) return raw(word);
    return slow(Operation::Add, a, b);
  }
  friend Int operator-(const Int& a, const Int& b) {
    std::int64_t word = 0;
    if (bothSmall(a, b) && !__builtin_sub_overflow(a.word_, b.word_, &word)) return raw(word);
    return slow(Operation::Subtract, a, b);
  }
  friend Int operator*(const Int& a, const Int& b) {
    std::int64_t word = 0;
    if (bothSmall(a, b) && !__builtin_mul_overflow(a.small(), b.word_, &word)) return raw(word);
    return slow(Operation::Multiply, a, b);
  }
  Int operator-() const { return Int() - *this; }
  Int& operator+=(const Int& other) { return *this = *this + other; }
  Int& operator-=(const Int& other) { return *this = *this - other; }
  Int& operator*=(const Int& other) { return *this = *this * other; }

  friend bool operator==(const Int& a, const Int& b) {
    return bothSmall(a, b) ? a.word_ == b.word_ : compare(a, b) == 0;
  }
  friend std::strong_ordering operator<=>(const Int& a, const Int& b) {
    return bothSmall(a, b) ? a.word_ <=> b.word_ : compare(a, b) <=> 0;
  }

  friend Int floorDiv(const Int& a, const Int& b);
  friend Int gcd(const Int& a, const Int& b);

private:
  enum class Operation : std::uint8_t { Add, Subtract, Multiply, FloorDivide, Gcd };
  struct Gmp;

  static bool bothSmall(const Int& a, const Int& b) { return ((a.word_ | b.word_) & 1) == 0; }
  static Int raw(std::int64_t word) {
    Int result;
    result.word_ = word;
    return result;
  }
  static std::int64_t boxed(std::int64_t value);
  static Int slow(Operation operation, const Int& a, const Int& b);
  static int compare(const Int& a, const Int& b);
  [[nodiscard]] std::int64_t cloned() const;
  void release();

  std::int64_t word_ = 0;
};

Int floorDiv(const Int& a, const Int& b);
/// Never negative; gcd(0, 0) is 0.
Int gcd(const Int& a, const Int& b);
inline Int ceilDiv(const Int& a, const Int& b) {
  return -floorDiv(-a, b);
}
/// The remainder of `floorDiv`: it has the sign of `b`.
inline Int floorMod(const Int& a, const Int& b) {
  return a - b * floorDiv(a, b);
}
inline Int abs(const Int& a) {
  return a.sign() < 0 ? -a : a;
}
inline Int lcm(const Int& a, const Int& b) {
  return a.isZero() ? a : abs(floorDiv(a, gcd(a, b)) * b);
}

} // namespace polyloom
