// The standard library's containers.
#include "common.h"

#include <algorithm>
#include <array>
#include <memory>
#include <valarray>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
using View = std::span<const double>;
#else
using View = const std::vector<double>&;
#endif

using Vector = std::vector<double>;
using Rows = std::vector<Vector>;

struct Body {
  std::array<double, 3> place;
  double mass;
};

void product(const Rows& a, const Rows& b, Rows& c) {
  const std::size_t n = a.size();
  for (std::size_t i = 0; i < n; ++i) // taken
    for (std::size_t j = 0; j < b[0].size(); ++j)
      for (std::size_t k = 0; k < n; ++k) c[i][j] += a[i][k] * b[k][j];
}

void smooth(int steps, Vector& u, Vector& v) {
  for (int t = 0; t < steps; t++) { // taken
    for (std::size_t i = 1; i + 1 < u.size(); i++) v[i] = (u[i - 1] + u[i] + u[i + 1]) / 3;
    for (std::size_t i = 1; i + 1 < u.size(); i++) u[i] = v[i] + 1.0 / v.size();
  }
}

void mixed(View in, std::valarray<float>& out, const std::unique_ptr<int[]>& marks) {
  for (unsigned i = 0; i < in.size(); i++) { // taken
    out[i] = in[i] * in.front() - in.back();
    marks[i] = int(in.data()[i] * 100);
  }
}

void square(std::array<std::array<double, 200>, 180>& a) {
  for (std::size_t i = 1; i < a.size(); i++) // taken
    for (std::size_t j = 0; j < a[0].size(); j++) a[i][j] += a[i - 1][j] * 0.5;
}

void ranges(Vector& u, std::vector<Body>& bodies, std::vector<unsigned char>& bytes) {
  for (double& x : u) x = x * x / 9; // taken
  std::puts("squared");
  for (auto& body : bodies) // taken
    for (auto& x : body.place) x *= body.mass;
  std::puts("moved");
  for (auto& byte : bytes) byte = byte * 3 + 1; // taken
  std::puts("counted");
  long sum = 0;
  for (const int byte : bytes) sum += byte; // taken
  std::printf("%ld\n", sum);
}

void iterators(Vector& u, const Vector& v) {
  auto from = v.cbegin();
  for (auto to = u.begin() + 1; to != u.end(); ++to) *to += *from++; // taken
}

void ragged(Rows& rows, int width) {
  for (auto& row : rows) // taken
    for (int j = 1; j < width; j++) row[j] += row[j - 1];
  std::puts("summed");
  for (auto& row : rows)
    for (auto& x : row) x /= 3;
}

void copies(const std::vector<Body>& from, std::vector<Body>& to) {
  for (std::size_t i = 0; i < from.size(); i++) { // taken
    Body body = from[i];
    body.mass += body.place[1];
    to[i] = body;
  }
}

Rows rowsOf(int n) {
  Rows rows(n, Vector(n));
  for (Vector& row : rows) fill(row.data(), n);
  return rows;
}

using Rows = std::vector<std::vector<double>>;

void rowLengths(Rows& a, const Rows& b, Rows& few) {
  for (std::size_t i = 0; i < a.size(); i++) // taken
    for (std::size_t j = 0; j < a[i].size(); j++) {
      a[i][j] = std::clamp(a[i][j] + b[i][0], 2.0, 9.0) + std::max({a[i][j], 1.0, b[i][0]});
      if (b[i][0] < 0) few[i][j] += 1;
    }
  show("rows", a[299].data(), a[299].size());
  for (auto& row : a) // taken
    for (auto& x : row) x = x / 3 + 1;
  show("rows", a[299].data(), a[299].size());
}

void evenAndRagged() {
  Rows a(300, std::vector<double>(300, 2)), b(300, {1.5}), few(1, std::vector<double>(300));
  b[0][0] = -1;
  rowLengths(a, b, few);
  a[299].resize(400, 3);
  rowLengths(a, b, few);
  show("few", few[0].data(), 300);
}

int main() {
  evenAndRagged();
  const int n = 50000;
  Rows a = rowsOf(110), b = rowsOf(110), c = rowsOf(110);
  product(a, b, c);
  product(a, c, c);
  ragged(c, 100);
  for (const Vector& row : c) show("row", row.data(), row.size());
  Vector u(n), v(n), none;
  fill(u.data(), n);
  smooth(20, u, v);
  smooth(2, u, u);
  smooth(2, none, none);
  std::valarray<float> out(n);
  const std::unique_ptr<int[]> marks(new int[n]);
  mixed(u, out, marks);
  show("out", &out[0], n);
  show("marks", marks.get(), n);
  static std::array<std::array<double, 200>, 180> table;
  fill(table[0].data(), 200);
  square(table);
  show("table", &table, 1);
  std::vector<Body> bodies(n), others(n);
  for (Body& body : bodies) body = {{{nextNumber(), nextNumber(), nextNumber()}}, nextNumber()};
  std::vector<unsigned char> bytes(20 * n);
  fill(bytes.data(), bytes.size());
  ranges(u, bodies, bytes);
  iterators(u, v);
  iterators(u, u);
  copies(bodies, others);
  show("u", u.data(), n);
  show("bodies", others.data(), n);
}
