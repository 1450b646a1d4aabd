// All-pairs shortest paths, by Floyd and Warshall.
#include "../harness.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

KERNEL void kernel(int n, int d[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i][j] = MIN(d[i][j], d[i][k] + d[k][j]);
#pragma endscop
}

void benchmark(Bench* bench) {
  const int n = pick(bench, 12, 139, 950, 2400);
  void* d = ints(bench, n * n, 1000000);
  while (repeat(bench))
    kernel(n, d);
}
