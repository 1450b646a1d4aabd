// C++ that is close to C. A loop that must be taken, or left, says so at the end of its line.
#include "common.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

using real = float;

namespace grid {
constexpr int side = 150;
constexpr real rate = 0.125F;
int rows = 140;
double table[side][side];
enum class Edge { Open, Closed };
enum { radius = 2 };

inline double weight(double x) { return x * 0.5; }
inline float weight(float x) { return x * 0.25F; }
double weight(int x) {
  if (x > 9) return 1;
  return x + 0.5;
}
} // namespace grid

namespace {
int rows = 7;

void bump(double& cell, const double& by) {
  cell += by;
  cell *= 0.5;
}
} // namespace

void qualified(int rows) {
  for (int i = grid::radius; i < grid::rows; ++i) // taken
    for (auto j = 0; j < grid::side - rows; ++j)
      grid::table[i][j] = grid::table[i - grid::radius][j] * grid::rate + ::rows;
}

void overloads(int n, const real* __restrict in, real* out, double* wide) {
  using namespace std;
  for (int i = 0; i < n; i++) { // taken
    const bool isLarge = in[i] > 10;
    out[i] = sqrt(in[i]) + std::abs(in[i] - 9) + std::pow(in[i], 2) + grid::weight(in[i]);
    wide[i] = std::exp(i % 3) + ::fabs(double(in[i])) + grid::weight(i % 12) + abs(i - 40) +
              std::signbit(9 - in[i]) + std::isnan(in[i]) + static_cast<int>(in[i]) + isLarge +
              std::ldexp(in[i], 2) + std::lround(in[i]);
  }
}

void clamped(int n, int m, const double* in, double* out) {
  for (int i = 0; i < n; i++) // taken
    for (int j = 0; j < std::min(m, i + 30); j++)
      out[i * m + j] = std::max(in[std::max(i - 1, 0) * m + j], std::min(in[i * m + j], 9.5));
}

// The references may name elements of the array, and in one call they do.
void references(const int& n, double (&a)[grid::side][grid::side], const double& scale) {
  for (int i = 0; i < n; i++) { // taken
    auto& row = a[i];
    for (int j = 0; j < n; j++) {
      double& cell = row[j];
      bump(cell, scale);
    }
  }
}

void shrinking(const int& n, int* counts) {
  for (int i = 0; i < n; i++) counts[i] = i + 3; // taken
}

class Plate {
public:
  explicit Plate(int side) : side_(side), old_(new double[side * side]), new_(new double[side * side]()) {
    fill(old_, side * side);
  }
  Plate(const Plate&) = delete;
  ~Plate() {
    delete[] old_;
    delete[] new_;
  }
  void relax(int steps);
  void print() const { show("plate", old_, side_ * side_); }

private:
  int at(int i, int j) const { return i * side_ + j; }

  static constexpr double quarter = 0.25;
  int side_;
  double* old_;
  double* new_;
};

void Plate::relax(int steps) {
  for (int t = 0; t < steps; t++) { // taken
    for (int i = 1; i < side_ - 1; i++)
      for (int j = 1; j < this->side_ - 1; j++)
        new_[at(i, j)] = quarter * (old_[at(i - 1, j)] + old_[at(i + 1, j)] + old_[at(i, j - 1)] + old_[at(i, j + 1)]);
    for (int i = 1; i < side_ - 1; i++)
      for (int j = 1; j < side_ - 1; j++) old_[at(i, j)] = new_[at(i, j)];
  }
}

extern "C" void product(int n, const double* a, const double* b, double* c) {
  for (int i = 0; i < n; i++) // taken
    for (int j = 0; j < n; j++) {
      double sum{};
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main() {
  constexpr int n = grid::side;
  constexpr int all = n * n;
  static real in[all], out[all];
  static double wide[all], other[all];
  static int counts[all];
  fill(grid::table[0], n);
  fill(grid::table[1], n);
  fill(in, all);
  qualified(3);
  overloads(all, in, out, wide);
  show("out", out, all);
  clamped(n, n, wide, other);
  show("clamped", other, all);
  references(n, grid::table, 1.5);
  references(n, grid::table, grid::table[70][3]);
  show("table", &grid::table, 1);
  counts[20] = all;
  shrinking(counts[20], counts);
  show("counts", counts, all);
  Plate plate(n);
  plate.relax(20);
  plate.print();
  static double result[all];
  product(n, wide, other, result);
  show("product", result, all);
}
