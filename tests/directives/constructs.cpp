// OpenMP constructs in C++, with the comments of constructs.c.
#include <complex>
#include <cstdio>
#include <vector>

struct Field {
  std::vector<double> values = std::vector<double>(1600, 1);
  int n = 40;
  double spare = 9;

  void scale() {
#pragma omp parallel for /* taken */
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) values[i * n + j] *= i + j;
  }

  void privateMember() {
#pragma omp parallel for private(spare)
    for (int i = 0; i < n; i++) {
      spare = i;
      values[i] += spare;
    }
  }
};

static void sum(const std::vector<double>& values, double& total) {
#pragma omp parallel for reduction(+ : total) /* taken */
  for (std::size_t i = 0; i < values.size(); i++) total += values[i];
}

static void copies(std::vector<double> work, std::vector<double>& out, double& t) {
#pragma omp parallel for firstprivate(work)
  for (int i = 0; i < 9; i++) {
    work[0] = i;
    out[i] += work[0] + work[1];
  }
#pragma omp parallel for private(t)
  for (int i = 0; i < 9; i++) {
    t = i;
    out[i] += t;
  }
  int k = 3;
#pragma omp parallel for
  for (k = 0; k < 9; k++) {
    const auto twice = [&] { return 2 * k; };
    out[k] += twice();
  }
  std::printf("%g %g %d\n", work[0], t, k);
}

struct Counted {
  double value = 7;
};

// A private object gets its value from its constructor.
static void constructed(std::vector<double>& out) {
  Counted counted{1};
  std::complex<double> z(3, 4);
  bool isPositive = true;
#pragma omp parallel for private(counted)
  for (int i = 0; i < 9; i++) out[i] += counted.value;
  std::printf("%g\n", out[3]);
#pragma omp parallel for private(z) reduction(&& : isPositive) /* taken */
  for (int i = 0; i < 9; i++) {
    out[i] += z.real();
    isPositive &= out[i] > 0;
  }
  std::printf("%g %d\n", out[3], static_cast<int>(isPositive));
  double t = 1;
  [[omp::directive(parallel for private(t))]] /* taken */
  for (int i = 0; i < 9; i++)
    out[i] += t = i;
  std::printf("%g\n", t);
}

template <class T>
static void sweep(std::vector<T>& to, const std::vector<T>& from) {
#pragma omp parallel for /* taken */
  for (std::size_t i = 1; i < from.size() - 1; i++) to[i] = (from[i - 1] + from[i + 1]) / 2;
}

static void steps(std::vector<double>& a, std::vector<double> b) {
  for (int t = 0; t < 4; t++) { /* taken */
    sweep(b, a);
    sweep(a, b);
  }
}

int main() {
  Field field;
  double total = 0, t = 4;
  field.scale();
  field.privateMember();
  copies(field.values, field.values, t);
  constructed(field.values);
  steps(field.values, field.values);
  sum(field.values, total);
  std::printf("%g %g\n", total, field.spare);
}
