// What the random C++ programs need.
#pragma once

#include "../cxx/common.h"
#include "../cxx/matrix.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <stdexcept>
#include <valarray>
#if __cplusplus > 201703
#include <span>
#endif

/// The runner lets the original loops of a result call this.
inline void fellBack() {
  std::puts("fell back");
}

/// A square with a border.
template <class T>
class Slab {
public:
  explicit Slab(int side) : side_(side), cells_((side + 2) * (side + 2)) {}
  T& at(int i, int j, int shift = 1) { return cells_[(i + 1) * (side_ + 2) + j + shift]; }
  T& checked(long i, long j) {
    assert(i >= 0 && j >= 0 && j < side_);
    const long k = i * side_ + j;
    return cells_[k];
  }
  T* row(long i) { return cells_.data() + i * side_; }
  std::vector<T>& cells() { return cells_; }

private:
  int side_;
  std::vector<T> cells_;
};

/// Rows of 24 elements or more.
template <class T>
std::vector<std::vector<T>> raggedRows() {
  std::vector<std::vector<T>> rows(24, std::vector<T>(24));
  rows[7].resize(25);
  return rows;
}

/// A small value with operators.
struct Pair {
  Pair() = default;
  explicit Pair(double both) : x(both), y(both / 2) {}
  Pair(double x, double y) : x(x), y(y) {}
  Pair& operator+=(const Pair& other) {
    x += other.x;
    y += other.y;
    return *this;
  }
  Pair& operator-=(Pair other) {
    x -= other.y;
    y -= other.x;
    return *this;
  }
  double x, y;
};

inline Pair operator+(const Pair& a, const Pair& b) {
  return {a.x + b.x, a.y + b.y};
}
inline Pair operator-(Pair a, Pair b) {
  return {a.x - b.x, a.y - b.y};
}
inline Pair operator*(const Pair& a, const Pair& b) {
  return {a.x * b.y / 8, a.y / 2};
}

enum class Mode : short { plain, damped, skipped };
enum Side { lower, upper };

template <class T>
T blended(T x, T y, T weight = T(2)) {
  return T(x * weight - y);
}

/// Gives all elements their first values, or else sums their bits.
class Visitor {
public:
  explicit Visitor(bool fills) : fills_(fills) {}

  void operator()(double& x) { x = visited(x); }
  void operator()(float& x) { x = static_cast<float>(visited(x)); }
  void operator()(unsigned& x) { x = static_cast<unsigned>(visited(x)); }
  void operator()(unsigned char& x) { x = static_cast<unsigned char>(visited(x)); }
  void operator()(Pair& x) { (*this)(x.x), (*this)(x.y); }
  void operator()(std::complex<double>& z) { (*this)(reinterpret_cast<double(&)[2]>(z)); }
  template <class T>
  void operator()(Matrix<T>& matrix) {
    visitAll(matrix.data());
  }
  template <class T>
  void operator()(std::unique_ptr<T[]>& cells) {
    visitAll(cells.get());
  }
  template <class T>
  void operator()(Slab<T>& slab) {
    (*this)(slab.cells());
  }
  template <class Range>
  void operator()(Range& range) {
    for (auto& part : range) (*this)(part);
  }

  unsigned long sum = 0;

private:
  template <class T>
  void visitAll(T* first) {
    for (T* cell = first; cell != first + 576; ++cell) (*this)(*cell);
  }

  /// The sign of a NaN depends on the order of operands, which compilers choose freely.
  double visited(double x) {
    unsigned long bits = 0;
    if (fills_) return 5 + static_cast<double>((sum = sum * 69069 + 1) % 9973) / 1999;
    if (!std::isnan(x)) std::memcpy(&bits, &x, sizeof bits);
    sum = sum * 31 + bits + (bits >> 32U);
    return x;
  }

  bool fills_;
};

/// Its destructor records in which order its objects end.
struct Trace {
  ~Trace() { order = order * 3 + step; }
  unsigned long& order;
  unsigned long step;
};
