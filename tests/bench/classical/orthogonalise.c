// The modified Gram-Schmidt process on the columns of a matrix, in place.
#include "../harness.h"

#include <math.h>

KERNEL void kernel(int m, int n, double a[m][n], double r[n][n]) {
#pragma scop
  for (int c = 0; c < n; c++) {
    double squared = 0;
    for (int i = 0; i < m; i++)
      squared += a[i][c] * a[i][c];
    r[c][c] = sqrt(squared);
    for (int i = 0; i < m; i++)
      a[i][c] /= r[c][c];
    for (int j = c + 1; j < n; j++) {
      double dot = 0;
      for (int i = 0; i < m; i++)
        dot += a[i][c] * a[i][j];
      for (int i = 0; i < m; i++)
        a[i][j] -= dot * a[i][c];
      r[c][j] = dot;
    }
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 12, 143, 700, 2000), n = pick(bench, 9, 101, 600, 1500);
  void *a = doubles(bench, m * n), *r = doubles(bench, n * n);
  while (repeat(bench))
    kernel(m, n, a, r);
}
