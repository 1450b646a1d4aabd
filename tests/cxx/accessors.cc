// The user's own accessor classes, from a header.
#include "common.h"
#include "matrix.h"

void product(const Matrix<double>& a, const Matrix<double>& b, Matrix<double>& c) {
  for (std::size_t i = 0; i < c.rows(); i++) // taken
    for (std::size_t j = 0; j < c.columns(); j++)
      for (std::size_t k = 0; k < a.columns(); k++) c(i, j) += a(i, k) * b(k, j);
}

void laplace(const Field& u, Field* v) {
  for (int j = 0; j < u.size(); j++) // taken
    for (int i = 0; i < u.size(); i++)
      v->at(i, j) = (u.at(i - 1, j) + u.at(i + 1, j) + u.at(i, j - 1) + u.at(i, j + 1)) / u.step();
}

void paint(Image<300>& image) {
  for (int y = 1; y < 300; y++) // taken
    for (int x = 0; x < 300; x++) image[y][x] = image[y - 1][x] + x * y;
}

void transpose(int n, View to, const View& from) {
  for (int i = 0; i < n; i++) // taken
    for (int j = 0; j < n; j++) to(i, j) = from(j, i) + 1;
}

void turn(Ring& ring) {
  for (int k = 0; k < 100000; k++) ring[k] += k; // left
}

void narrow(Table& table, int* widths) {
  for (int i = 0; i < 200; i++) // taken
    for (int j = 0; j < 200; j++) {
      table(i, j) = i + j;
      widths[0] = 200 - i / 2;
    }
}

static void weigh(const double corners[4], double out[][2]) {
  for (int k = 0; k < 4; k++) out[k / 2][k % 2] = corners[k] / 3;
}

// An array is passed as a pointer.
static void calls(double* a) {
  for (int i = 0; i < 40000; i++) { // taken
    const double corners[4] = {a[i], 1, a[i] + 1, 2};
    double weights[2][2];
    weigh(corners, weights);
    a[i] = weights[0][0] + weights[1][0];
  }
  show("calls", a, 40000);
}

int main() {
  calls(std::vector<double>(40000, 2).data());
  Matrix<double> a(90, 120), b(120, 101), c(90, 101), none(0, 0);
  fill(a.data(), 90 * 120);
  fill(b.data(), 120 * 101);
  product(a, b, c);
  product(none, none, none);
  show("product", c.data(), 90 * 101);
  Field u(250, 0.3), v(250, 0.7);
  fill(&u.at(-1, -1), 252 * 252);
  laplace(u, &v);
  laplace(v, &v);
  show("field", &v.at(-1, -1), 252 * 252);
  static Image<300> image;
  paint(image);
  show("image", &image, 1);
  transpose(240, {&u.at(0, 0), 252}, {&v.at(0, 0), 250});
  show("transposed", &u.at(-1, -1), 252 * 252);
  Ring ring(77);
  turn(ring);
  show("ring", &ring[0], 77);
  Table table;
  narrow(table, &table.width());
  show("table", &table(0, 0), 50000);
}
