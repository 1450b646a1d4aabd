// A = L L' in place, column by column.
#include "../harness.h"

#include <math.h>

KERNEL void kernel(int n, double a[n][n]) {
#pragma scop
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++)
      a[j][j] -= a[j][k] * a[j][k];
    a[j][j] = sqrt(a[j][j]);
    for (int i = j + 1; i < n; i++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int n = pick(bench, 12, 171, 1300, 3200);
  double(*a)[n] = doubles(bench, n * n);
  for (int i = 0; i < n; i++)
    a[i][i] += n + 1;
  while (repeat(bench))
    kernel(n, a);
}
