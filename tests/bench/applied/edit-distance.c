// The table of edit distances between the prefixes of two sequences.
#include "../harness.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

KERNEL void kernel(int m, int n, const char* a, const char* b, int* d) {
#pragma scop
  for (int j = 0; j <= n; j++)
    d[j] = j;
  for (int i = 1; i <= m; i++) {
    d[i * (n + 1)] = i;
    for (int j = 1; j <= n; j++) {
      int replace = d[(i - 1) * (n + 1) + j - 1] + (a[i - 1] != b[j - 1]);
      int gap = MIN(d[(i - 1) * (n + 1) + j], d[i * (n + 1) + j - 1]) + 1;
      d[i * (n + 1) + j] = MIN(replace, gap);
    }
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 18, 411, 8500, 14000), n = pick(bench, 20, 533, 9000, 15000);
  char *a = bytes(bench, m), *b = bytes(bench, n);
  for (int i = 0; i < m; i++)
    a[i] = "ACGT"[a[i] & 3];
  for (int j = 0; j < n; j++)
    b[j] = "ACGT"[b[j] & 3];
  int* d = ints(bench, (m + 1) * (n + 1), 100);
  while (repeat(bench))
    kernel(m, n, a, b, d);
}
