// What C++ does behind the text: exceptions, destructors, hidden references, and names that only
// look like the library's.
#include "common.h"

#include <stdexcept>
#include <vector>

constexpr int n = 40000;
double a[n], b[n];

struct Noisy {
  int value;
  ~Noisy() {
    if (value % 9000 == 0) std::printf("gone %d\n", value);
  }
};

namespace own {
template <class T>
struct vector {
  T& operator[](int k) {
    calls++;
    return cells[k / 2];
  }
  T cells[n];
  int calls;
};
double min(double x, double y) { return x + y; }
double sqrt(double x) { return x - 1; }
} // namespace own

struct Base {
  virtual ~Base() = default;
  virtual double weight(int k) const { return k; }
};
struct Derived : Base {
  double weight(int k) const override { return -k; }
};

double checked(int k) {
  if (k == n - 5) throw std::range_error("far");
  return k;
}

void throwing(std::vector<double>& v) {
  try {
    for (int i = 0; i < n + 9; i++) v.at(i) = i;
  } catch (const std::out_of_range&) { std::puts("beyond"); }
  try {
    for (int i = 0; i < n; i++) a[i] = checked(i); // left
  } catch (const std::range_error&) { show("a", a, n); }
}

// Only the handler reads the counter.
void handled() {
  int i = 0;
  try {
    for (i = 0; i < n; i++) b[i] = a[i] / 3; // taken
    checked(n - 5);
    i = -1;
  } catch (...) { std::printf("stopped at %d\n", i); }
}

void destructors() {
  for (int i = 0; i < n; i++) { // left
    const Noisy noisy{i};
    a[i] += noisy.value;
  }
}

void lookalikes(own::vector<double>& v, std::vector<bool>& flags, const Base& base) {
  for (int i = 0; i < n; i++) a[i] = own::min(a[i], own::sqrt(b[i])); // taken
  std::puts("named");
  for (int i = 0; i < n; i++) v[i] += a[i];         // left
  for (int i = 0; i < n; i++) flags[i] = a[i] > 99; // left
  for (int i = 0; i < n; i++) b[i] += base.weight(i); // left
}

void hidden() {
  int last = 0;
  const auto report = [&] { std::printf("last %d\n", last); };
  for (last = 0; last < n; last++) b[last] += 1; // taken
  report();
  int limit = n;
  int& alias = limit;
  for (int i = 0; i < limit; i++) {
    a[i] += 2;
    alias = n / 2;
  }
  static float bits[n];
  for (int i = 0; i < n; i++) (unsigned&)bits[i] = 0x3f800000U + i; // left
  show("bits", bits, n);
}

double first(const double* cells) { return cells[0]; }

void temporaries() {
  for (int i = 0; i < n; i++) {
    const double& old = first(a + i);
    a[i] = 0;
    b[i] += old;
  }
}

#if __cplusplus >= 201703L
constexpr int triangle(int k) {
  int terms[n] = {};
  for (int i = 0; i < k; i++) terms[i] = i; // left
  return terms[k - 1];
}
static_assert(triangle(5) == 4);

void heads() {
  int i = 0;
  for (i = 0; i < n; i++) a[i] += b[i]; // taken
  if (const int seen = i; seen > 0)
    for (int k = 0; k < seen; k++) b[k] *= a[k]; // taken
}
#else
void heads() {}
#endif

int main() {
  std::vector<double> v(n);
  throwing(v);
  handled();
  destructors();
  static own::vector<double> mine;
  std::vector<bool> flags(n);
  lookalikes(mine, flags, Derived());
  std::printf("%d %d\n", mine.calls, int(flags[500]));
  hidden();
  temporaries();
  heads();
  show("a", a, n);
  show("b", b, n);
}
