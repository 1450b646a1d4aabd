// The Euclidean distance between each point of one set and each of another.
#include "../harness.h"

#include <math.h>

KERNEL void kernel(int m, int n, int dim, const double* x, const double* y, double* distance) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int d = 0; d < dim; d++) {
        const double delta = x[i * dim + d] - y[j * dim + d];
        sum += delta * delta;
      }
      distance[i * n + j] = sqrt(sum);
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 7, 131, 1500, 6000), n = pick(bench, 9, 203, 1700, 6000);
  const int dim = pick(bench, 3, 19, 96, 128);
  double *x = doubles(bench, m * dim), *y = doubles(bench, n * dim);
  double* distance = doubles(bench, m * n);
  while (repeat(bench))
    kernel(m, n, dim, x, y, distance);
}
