// Accessors that test their subscripts, and other short forms.
#include "common.h"

#include <cassert>
#include <stdexcept>
#include <vector>

constexpr int n = 200;

class Grid {
public:
  double& operator()(int i, int j) {
    assert(i >= 0 && i < side_ && "row");
    if (j < 0 || j >= side_) throw std::out_of_range("column");
    const int k = i * side_ + j;
    return cells_[k];
  }
  double twice(int i, int j) { return 2 * (*this)(i, j); }
  void print() const { show("grid", cells_.data(), cells_.size()); }

private:
  int side_ = n;
  std::vector<double> cells_ = std::vector<double>(n * n, 1);
};

void sweep(Grid& a, Grid& b, int first, int end) {
  for (int i = 0; i < n; i++) // taken
    for (int j = first; j < end; j++) {
      const double old = b.twice(i, j);
      if (a(i, j) < old + j) a(i, j) += old / 3;
    }
}

static void halve(std::vector<double>& v, int i) {
  v.at(i) += 1;
  v.at(i) /= 2;
}

void shifted(std::vector<double>& v, const std::vector<int>& index, int by, int end) {
  for (int i = 0; i < end; i++) halve(v, i + by); // taken
  std::puts("whole");
  for (int i = 0; i < n * n; i++) v[i] += v.at(index[i]); // left
}

struct Sum {
  double total = 0, weight = -1.5;
};

void shortForms(std::vector<double>& v, double scale) {
  const auto scaled = [=](double x) { return x * scale; };
  for (int i = 0; i < n * n; i++) { // taken
    Sum sum;
    sum.total += v[i] * sum.weight;
    if (const double t = scaled(sum.total); t < -9)
      v[i] = t;
    else
      v[i] -= t;
  }
}

// Another name changes what the first lambda has copied, and reads what the second loop leaves.
void renamed(std::vector<double>& v, double scale) {
  const auto stale = [=](double x) { return x * scale; };
  [&other = scale] { other = 7; }();
  for (int i = 0; i < n * n; i++) v[i] = stale(v[i]); // left
  double last = 0;
  const auto print = [&seen = last] { std::printf("%a\n", seen); };
  for (int i = 0; i < n * n; i++) { // taken
    last = v[i];
    v[i] = last + 1;
  }
  print();
}

int main() {
  Grid a, b;
  std::vector<double> v(n * n, 1);
  std::vector<int> index(n * n, 3);
  index[30000] = -1;
  for (const int by : {0, -1, 1}) {
    try {
      sweep(a, b, by, n + by);
    } catch (const std::out_of_range&) { std::puts("beyond"); }
    try {
      shifted(v, index, by, n * n);
    } catch (const std::out_of_range&) { std::puts("beyond"); }
    a.print();
    show("v", v.data(), v.size());
  }
  shortForms(v, 0.3);
  renamed(v, 0.3);
  show("v", v.data(), v.size());
}
