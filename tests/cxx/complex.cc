// std::complex, with infinities and zeros of both signs among the values.
#include "common.h"

#include <cmath>
#include <complex>
#include <vector>

using Complex = std::complex<double>;
constexpr int n = 150;
const Complex unit(0, 1);

void product(const std::vector<Complex>& a, const Complex* b, std::vector<Complex>& c) {
  for (int i = 0; i < n; i++) // taken
    for (int j = 0; j < n; j++) {
      Complex sum;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * std::conj(b[k * n + j]);
      c[i * n + j] = sum / 2.0 - unit;
    }
}

void mixed(std::vector<Complex>& a, std::vector<std::complex<float>>& b, double* out, double step) {
  for (int i = 0; i < n * n; i++) { // taken
    const Complex z = {a[i].imag(), -step};
    a[i] = (1.0 - a[i]) * step + step / z + -a[i] / z;
    a[i] *= 2;
    a[i] -= std::polar(1.0, step * i) * std::exp(unit * step) + std::pow(z, 2);
    b[i] = std::complex<float>(a[i]);
    b[i].imag(b[i].real() + 1);
    out[i] = std::abs(z) + std::norm(b[i]) + std::arg(a[i]) + (a[i] == z ? 1 : 0) + real(z);
    if (out[i] > 30) a[i] = 0;
  }
}

struct Cell {
  Complex field;
  double weight;
};

Complex total(const std::vector<Cell>& cells, std::vector<Cell>& copies) {
  Complex sum = 0;
  for (std::size_t i = 0; i < cells.size(); i++) copies[i] = cells[i]; // taken
  std::printf("%a\n", copies[7].field.imag());
  for (const Cell& cell : cells) sum += cell.field * cell.weight; // taken
  return sum;
}

// The pointer leads to the parts of the same numbers.
void halves(Complex* a, const double* parts) {
  for (int i = 0; i < n * n - 1; i++) a[i + 1] += parts[2 * i]; // taken
}

// Which NaN an operation gives depends on the order of its operands, which compilers choose freely.
template <class T>
void showParts(const char* name, const T* first, int count) {
  std::vector<T> parts(first, first + count);
  for (T& part : parts) part = std::isnan(part) ? 7 : part;
  show(name, parts.data(), parts.size());
}

int main() {
  std::vector<Complex> a(n * n), b(n * n), c(n * n);
  std::vector<std::complex<float>> d(n * n);
  std::vector<double> out(n * n);
  std::vector<Cell> cells(n * n), copies(n * n);
  for (int i = 0; i < n * n; i++) {
    const double x = nextNumber();
    a[i] = {x, i % 9 == 0 ? -0.0 : x - 2};
    cells[i] = {b[i] = {i % 5 == 0 ? 0.0 : nextNumber(), x}, x};
  }
  a[3] = {INFINITY, NAN};
  product(a, b.data(), c);
  mixed(a, d, out.data(), 0.3);
  halves(b.data(), reinterpret_cast<const double*>(b.data()));
  for (const auto* z : {&a, &b, &c}) showParts("z", reinterpret_cast<const double*>(z->data()), 2 * n * n);
  showParts("d", reinterpret_cast<const float*>(d.data()), 2 * n * n);
  showParts("out", out.data(), n * n);
  std::printf("%a\n", total(cells, copies).real());
}
