// expect: transform
// Conditions on data around loops, continue, and inner loops that are not affine.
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

static long pivots(int n, double *x, const double *y) {
  int j = -5, count = 0;
#pragma scop
  for (int i = 0; i < n; i++) {
    if (y[i] < -0.8) continue;
    if (x[i * n] > 0) {
      double scale = x[i * n];
      for (j = 0; j < i; j++) x[i * n + j] /= scale + 1;
      if (y[i] > 0.5)
        for (int k = 1; k < n; k++) x[i * n + k] += j;
      else
        count++;
    } else {
      for (int k = 0; k < n; k += 2) x[i * n + k] = -x[i * n + k];
    }
  }
#pragma endscop
  return j * 1000L + count;
}
static void escape(int n, double *x, const double *y) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double z = y[i] * y[j];
      int k;
      for (k = 0; k < 20; k++) {
        if (k == 3) continue;
        z = z * z + y[j];
        if (fabs(z) > 2) break;
      }
      do z *= 0.5; while (fabs(z) > 0.1);
      if (j > 0 && x[i * n + j - 1] > 4) z += 1;
      x[i * n + j] = k + z + (j + 1 < n ? x[i * n + j + 1] : 0);
    }
#pragma endscop
}
static long remainder_loop(int n, double *x) {
  int i, k = 9;
#pragma scop
  for (int t = 0; t < 3; t++) {
    for (i = t; i + 3 < n; i += 4) x[i] += x[i + 3];
    x[200 + t] = i;
    for (; i < n; i++) x[i] *= 0.5;
    for (k = 0; k < n && k < 5; k++) {}
  }
#pragma endscop
  return i * 100L + k;
}
int main(void) {
  fill();
  for (int n = 0; n < 140; n += 1 + 2 * n) {
    show("pivots", pivots(n, a, b));
    escape(n, a, b), show("escape", n);
    show("remainder", remainder_loop(n, a));
  }
  return 0;
}
