// Enumerations, default arguments and structured bindings.
#include "common.h"

#include <array>
#include <tuple>
#include <utility>
#include <vector>

constexpr int n = 40000;

enum Side { left, right };
namespace grid {
enum class Cell : unsigned char { fluid, wall, inlet };
}
using grid::Cell;

bool isSolid(Cell cell) { return cell == Cell::wall; }

void enumerations(std::vector<Cell>& kinds, double* a, Side side, Cell skipped) {
  for (int i = 0; i < n; i++) kinds[i] = a[i] > 9 ? Cell::wall : static_cast<Cell>(i % 3); // taken
  show("kinds", kinds.data(), n);
  for (int i = 1; i < n; i++) { // taken
    const Cell kind = kinds[i - side];
    switch (kind) {
    case Cell::inlet: a[i] += static_cast<int>(kind); break;
    default: a[i] /= isSolid(kind) || skipped == Cell::fluid ? 3 : 5;
    }
    if (skipped != Cell::wall && side == right) a[i] += side;
  }
}

constexpr double usual = 0.3;
int calls = 0;
inline double damped(double x, double by = usual, int power = 2) { return x * by + power; }
double counted(double x, int call = calls++) { return x + call; }
double global = 2;
inline double shifted(double x, double by = global) { return x + by; }

struct Line {
  double& operator()(int i, int shift = 0) { return cells[i + shift]; }
  double* cells;
};

void defaults(double* a, Line line) {
  const double usual = 7, global = 9;
  for (int i = 0; i < n; i++) a[i] = damped(a[i]) + damped(usual, line(i)) + shifted(global); // taken
  show("a", a, n);
  for (int i = 0; i < n; i++) a[i] = counted(a[i]);
}

struct Point {
  double x, y;
};

void bindings(std::vector<Point>& points, std::vector<std::pair<int, double>>& pairs,
              std::vector<std::array<float, 3>>& triples) {
  for (auto& [x, y] : points) x += y / 3; // taken
  show("points", points.data(), n);
  for (int i = 0; i < n; i++) { // taken
    auto [x, y] = points[i];
    const auto& [index, weight] = pairs[i];
    auto& [first, second, third] = triples[i];
    x += index;
    points[i] = {y, x};
    second = weight * x + first;
    third = points[i].x - y + second;
  }
  show("triples", triples.data(), n);
  // These names refer to what the loop changes.
  auto [limit, step] = std::tie(pairs[9].first, points[9].y);
  for (int i = 0; i < limit; i++) points[i].y += step; // taken
  std::vector<std::tuple<int, double>> tuples(n, {1, 2});
  for (auto [k, value] : tuples) points[k].x += value; // left
}

int main() {
  std::vector<double> a(n), b(n, 3);
  std::vector<Cell> kinds(n);
  fill(a.data(), n);
  enumerations(kinds, a.data(), right, Cell::inlet);
  enumerations(kinds, a.data(), left, Cell::fluid);
  defaults(a.data(), {b.data()});
  show("a", a.data(), n);
  std::vector<Point> points(n);
  for (Point& point : points) point = {nextNumber(), nextNumber()};
  std::vector<std::pair<int, double>> pairs(n, {n, 0.7});
  std::vector<std::array<float, 3>> triples(n, {1, 2, 3});
  bindings(points, pairs, triples);
  show("points", points.data(), n);
}
