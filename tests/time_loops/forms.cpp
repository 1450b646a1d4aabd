// Time loops in C++. The marks are those of forms.c.
#include <cstdio>
#include <utility>
#include <vector>

using Field = std::vector<double>;
constexpr int size = 200;

static void show(const Field& a) {
  double sum = 0;
  for (const double x : a) sum = sum * 0.999 + x;
  std::printf("%a\n", sum);
}

static void sweep(int n, const Field& from, const Field& source, Field& to) {
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      to[i * n + j] = 0.3 * (from[i * n + j - 1] + from[(i - 1) * n + j] + from[(i + 1) * n + j]) +
                      0.01 * source[j];
}

static void references(int n, int steps, Field& a, Field& b, const Field& source) {
  for (int t = 1; t <= steps; ++t) { // tiled
    sweep(n, a, source, b);
    std::swap(a, b);
    if (t % 25 == 0) show(a);
  }
}

static void pointers(int n, int steps, double* a, double* b) {
  int t = 0;
  do { // tiled
#pragma omp parallel for
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        b[i * n + j] = 0.5 * (a[(i - 1) * n + j - 1] + a[(i + 1) * n + j + 1]);
    std::swap(a, b);
  } while (++t < steps);
}

struct Matrix {
  int columns;
  Field values;
  double& operator()(int i, int j) { return values[i * columns + j]; }
};

static void records(int steps, Matrix& a, Matrix& b) {
  for (int t = 0; t < steps; ++t) { // tiled
    for (int i = 1; i < size - 1; ++i)
      for (int j = 1; j < size - 1; ++j) b(i, j) = 0.5 * (a(i - 1, j - 1) + a(i + 1, j + 1));
    std::swap(a, b);
  }
}

class Solver {
public:
  Solver(const Field& start, int n) : n_(n), now_(start), next_(start) {}

  void run(int steps) {
    for (int t = 0; t < steps; ++t) step(); // tiled
    show(now_);
  }

private:
  void step() {
    const double weight = dt_ * 4;
    for (int i = 1; i < n_ - 1; ++i)
      for (int j = 1; j < n_ - 1; ++j)
        next_[i * n_ + j] = weight * (now_[(i - 1) * n_ + j - 1] + now_[(i + 1) * n_ + j + 1]);
    now_.swap(next_);
  }

  int n_;
  double dt_ = 0.12;
  Field now_, next_;
};

int main() {
  for (const int steps : {0, 1, 6, 61}) {
    Field a(size * size), b(a), c(a);
    for (int k = 0; k < size * size; ++k) a[k] = k % 17 * 0.1, b[k] = k % 13, c[k] = k % 7;
    references(size, steps, a, b, c);
    references(size, steps, a, b, a);
    pointers(size, steps, a.data(), b.data());
    Matrix first{size, a}, second{size, b};
    records(steps, first, second);
    show(first.values);
    Solver(b, size).run(steps);
    show(a);
    show(b);
  }
}
