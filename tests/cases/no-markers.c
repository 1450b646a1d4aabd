// expect: any
// A file without markers: macros around statements, OpenMP, jumps and a global counter.
#include <math.h>
#include <stddef.h>
#include <stdio.h>
static double a[40000], b[40000], c[40000];
static void fill(void) {
  unsigned seed = 1;
  for (int q = 0; q < 120000; q++) {
    seed = seed * 1664525u + 1013904223u;
    (q % 3 == 0 ? a : q % 3 == 1 ? b : c)[q / 3] = (seed >> 8) % 2001 / 1000.0 - 1.0;
  }
}
static void show(const char *what, long more) {
  double sum = 0;
  for (int q = 0; q < 40000; q++) sum += (a[q] + 3 * b[q] + 7 * c[q]) * (q % 97 + 1);
  printf("%s %a %ld\n", what, sum, more);
  fill();
}

#define TWICE(x) x += 1; x *= 0.5
#define EACH(i, n) for (i = 0; i < (n); i++)
#define SWAP(x, y) do { double t = x; x = y; y = t; } while (0)
#define ID(x) x
int g;
static long mixture(int n, double *x, double *y) {
  int i = 0, j = 0, tries = 0;
  for (i = 0; i < n; i++) TWICE(x[i]);
  EACH(i, n) EACH(j, n) SWAP(x[i * n + j], y[j * n + i]);
  if (n > 3)
    for (i = 0; i < n; i++) y[i] = y[i] + ID(n);
  else
    for (i = 0; i < n; i++) y[i] = ID(ID(1));
#pragma omp parallel for private(j)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) x[i * n + j] += 1;
  i = j = 0;
#pragma GCC ivdep
  for (int k = 0; k < n; k++) x[k] += 2;
again:
  for (g = 0; g < n; g++) x[g] += g;
  switch (n % 3) {
  case 0:
    for (i = 0; i < n; i++) y[i] *= 2;
    break;
  default:
    for (int len = 1; len < n; len *= 2) {
      if (x[len] > 1e9) return -1;
      for (j = 0; j + len < n; j++) y[j] += y[j + len];
    }
  }
  if (tries++ == 0) goto again;
  return g + 100 * i + 10000 * j;
}
int main(void) {
  fill();
  for (int n = 0; n < 140; n += 1 + 2 * n) show("mixture", mixture(n, a, b) + mixture(n + 1, c, c));
  return 0;
}
