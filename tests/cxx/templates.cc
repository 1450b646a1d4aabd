// Templates, lambdas and small value types.
#include "common.h"

#include <vector>

constexpr int n = 40000;

// The file uses two instances. The second could not compile the new code of the first.
template <class T, int Reach>
void smooth(const std::vector<T>& in, std::vector<T>& out) {
  for (int t = 0; t < 4; t++) // taken
    for (int i = Reach; i < n - Reach; i++) out[i] = out[i] + in[i - Reach] + in[i + Reach];
}

struct Tally {
  int count;
  Tally operator+(const Tally& other) const { return {count * 3 % 1000 + other.count}; }
};

template <class T>
class Square {
public:
  explicit Square(int side) : side_(side), cells_(side * side) { fill(cells_.data(), cells_.size()); }
  T& operator()(int i, int j) { return cells_[i * side_ + j]; }
  void sweep() {
    for (int i = 1; i < side_; i++) // taken
      for (int j = 0; j < side_; j++) (*this)(i, j) += (*this)(i - 1, j) / 2;
  }
  void add(const Square& other);
  void print() const { show("square", cells_.data(), cells_.size()); }

private:
  int side_;
  std::vector<T> cells_;
};

template <class U>
void Square<U>::add(const Square& other) {
  for (int k = 0; k < side_ * side_; k++) cells_[k] += other.cells_[k]; // taken
}

template <bool Doubles>
void grow(double* a) {
  for (int i = 0; i < n; i++) a[i] = Doubles ? 2 * a[i] : a[i] + 1; // taken
}

template <>
void smooth<char, 1>(const std::vector<char>& in, std::vector<char>& out) {
  for (int i = 0; i < n; i++) out[i] = in[i] ^ 1; // taken
}

void lambdas(int side, std::vector<double>& a) {
  const auto at = [&](int i, int j) -> double& { return a[i * side + j]; };
  const auto halve = [](double& x) {
    x += 1;
    x /= 2;
  };
  for (int i = 1; i < side; i++) // taken
    for (int j = 0; j < side; j++) {
      at(i, j) += at(i - 1, j);
      halve(at(i, j));
    }
  double scale = 2;
  const auto stale = [=](double x) { return x * scale; };
  scale = 3;
  for (int i = 0; i < n; i++) a[i] = stale(a[i]) + scale; // left
  const auto outer = [&](double x) { return x + scale; };
  {
    double scale = 5;
    for (int i = 0; i < n; i++) a[i] = outer(a[i]) + scale; // left
  }
}

struct Point {
  Point() : x(0), y(0) {}
  Point(double x, double y) : x(x), y(y) {}
  Point& operator+=(const Point& other) {
    x += other.x;
    y += other.y;
    return *this;
  }
  double x, y;
};

inline Point operator-(const Point& a, const Point& b) { return Point(a.x - b.x, a.y - b.y); }
inline Point operator*(Point a, double s) { return {a.x * s, a.y * s}; }
inline Point turned(const Point& a) { return {a.y, a.x}; }
inline double dot(const Point& a, const Point& b) { return a.x * b.x + a.y * b.y; }

void values(std::vector<Point>& p, const std::vector<Point>& q, double step) {
  for (std::size_t i = 0; i < p.size(); i++) { // taken
    Point sum;
    const Point d = (q[i] - p[i]) * step;
    sum += d;
    sum += d * (1 / dot(d, q[i]));
    p[i] = turned(p[i]);
    p[i] += sum;
  }
}

int main() {
  std::vector<double> a(n), b(n);
  fill(a.data(), n);
  smooth<double, 2>(a, b);
  smooth<double, 3>(b, a);
  std::vector<Tally> c(n, {7}), d(n);
  smooth<Tally, 1>(c, d);
  show("tallies", d.data(), n);
  std::vector<char> e(n, 'e'), f(n);
  smooth<char, 1>(e, f);
  show("letters", f.data(), n);
  Square<float> first(300), second(300);
  Square<long> third(300);
  first.sweep();
  third.sweep();
  second.add(first);
  second.print();
  third.print();
  grow<true>(a.data());
  grow<false>(a.data());
  lambdas(200, a);
  show("a", a.data(), n);
  std::vector<Point> p(n), q(n);
  for (Point& point : q) point = Point(nextNumber(), 3);
  values(p, q, 0.1);
  values(p, q, 0.3);
  show("points", p.data(), n);
}
