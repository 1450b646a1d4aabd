// What the programs of generate.cpp need.
#pragma once

#include "common.h"
#include "matrix.h"

#include <algorithm>
#include <array>
#include <valarray>

// A square with a border.
template <class T>
class Slab {
public:
  explicit Slab(int side) : side_(side), cells_((side + 2) * (side + 2)) {}
  T& at(int i, int j) { return cells_[(i + 1) * (side_ + 2) + j + 1]; }
  T* row(long i) { return cells_.data() + i * side_; }

private:
  int side_;
  std::vector<T> cells_;
};

template <class Action>
void each(Action action) {
  for (int i = 0; i < 24; i++)
    for (int j = 0; j < 24; j++) action(i, j);
}

// The sign of a NaN depends on the order of operands, which compilers choose freely.
struct Checksum {
  void add(double number) {
    unsigned long bits = 0;
    if (number == number) std::memcpy(&bits, &number, sizeof bits);
    value = value * 31 + bits + (bits >> 32U);
  }
  unsigned long value = 0;
};
