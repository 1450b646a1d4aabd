// Member functions with private members, called from loops outside their class.
#include "common.h"
#include "matrix.h"

constexpr int n = 40000;

struct Named {
  const char* name = "cells";
};

class Cells {
protected:
  std::vector<double> values_ = std::vector<double>(n, 1);
  double weights_[2] = {0.3, 0.7};
};

// Its second base does not start where it does.
class Grid : Named, Cells {
public:
  explicit Grid(double& scale) : scale_(scale) {}
  void relax(int i, double source) {
    const double old = values_[i];
    values_[i] = weights_[0] * old + weights_[1] * source * scale_;
  }
  void print() const { show(name, values_.data(), n); }

private:
  double& scale_;
};

// New code could not name the type of its member.
class Secret {
  struct Part {
    double value = 3;
  };
  std::vector<Part> parts_ = std::vector<Part>(n);

public:
  double& operator[](int i) { return parts_[i / 2].value; }
};

int main() {
  std::vector<double> a(n);
  fill(a.data(), n);
  double scale = 3;
  Grid grid(scale);
  for (int i = 0; i < n; i++) grid.relax(i, a[i]); // taken
  grid.print();
  Ring ring(9);
  for (int i = 0; i < n; i++) a[i] *= ring[i]; // taken
  show("a", a.data(), n);
  Secret secret;
  for (int i = 0; i < n; i++) a[i] += secret[i]; // left
  show("a", a.data(), n);
  for (int i = 0; i < n; i++) secret[i] += a[i]; // left
  show("secret", &secret[8], 1);
}
