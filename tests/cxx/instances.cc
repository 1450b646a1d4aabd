// Loops in several instances of a template, in member templates and in lambdas.
#include "common.h"

#include <algorithm>
#include <array>
#include <functional>
#include <type_traits>
#include <vector>

constexpr int n = 40000;

template <class T>
void scale(std::vector<T>& a, T factor) {
  for (std::size_t i = 0; i < a.size(); i++) a[i] = a[i] * factor + 1; // taken 3
}

struct Stream {
  virtual void triad() = 0;
  virtual ~Stream() = default;
};

// No call names its members.
template <class T>
struct Arrays : Stream {
  void triad() override;
  static void halve(T* a) {
    for (int i = 0; i < n; i++) a[i] /= 2; // taken 2
  }
  template <int Shift, class U>
  void add(const U* other);
  std::vector<T> a = std::vector<T>(n, 1), b = std::vector<T>(n, 3);
};

template <class T>
void Arrays<T>::triad() {
  for (int i = 0; i < n; i++) a[i] += b[i] / 7; // taken 2
}

template <class V>
template <int By, class W>
void Arrays<V>::add(const W* other) {
  for (int i = By; i < n; i++) a[i] += other[i - By]; // taken 2
}

template struct Arrays<float>;
template struct Arrays<double>;

struct Solver {
  template <class T, typename std::enable_if<std::is_floating_point<T>::value>::type* = nullptr>
  void relax(T* a) const {
    const auto once = [=] {
      for (int i = 0; i < n; i++) a[i] = a[i] * weight + 1; // taken 2
    };
    once();
    once();
  }
  double weight = 0.3;
};

template <class Action>
void twice(Action action) {
  for (int k = 0; k < 2; k++) action(k); // left
}

void lambdas(std::vector<double>& a, std::vector<double>& b) {
  constexpr double third = 1.0 / 3;
  const int side = 200;
  int last = 0;
  double sum = 0;
  twice([&](int k) {
    for (last = 0; last < n - k; last++) a[last] += b[last] * third;
  });
  twice([&](int k) {
    for (int i = 0; i < n - k; i++) sum += a[i]; // taken
  });
  // It has no name for the addresses of the constants.
  const std::function<void(double*)> kept = [](double* c) {
    for (int i = 0; i < side; i++) // taken
      for (int j = 0; j < side; j++) c[i * side + j] *= third;
  };
  kept(b.data());
  // Its copy of `step` lasts from one call to the next.
  double step = 0;
  auto counting = [step, &a]() mutable {
    a[0] += step;
    for (int i = 1; i < n; i++) { // taken
      step = a[i];
      a[i] = step + 1;
    }
  };
  counting();
  counting();
  std::printf("%d %a %a\n", last, sum, step);
}

int main() {
  std::vector<double> a(n), b(n, 2);
  std::vector<float> c(n, 3);
  std::vector<int> d(n, 4);
  fill(a.data(), n);
  scale(a, 1.1);
  scale(c, 1.1F);
  scale(d, 3);
  Arrays<float> floats;
  Arrays<double> doubles;
  for (Stream* stream : std::array<Stream*, 2>{{&floats, &doubles}}) stream->triad();
  floats.add<1>(a.data());
  doubles.add<2>(d.data());
  Arrays<float>::halve(c.data());
  Solver().relax(floats.a.data());
  Solver().relax(doubles.a.data());
  lambdas(a, b);
  show("a", a.data(), n);
  show("b", b.data(), n);
  show("c", c.data(), n);
  show("floats", floats.a.data(), n);
  show("doubles", doubles.a.data(), n);
}
