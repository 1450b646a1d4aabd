// expect: transform
// Row pointers, pointers and subscripts that step along, and while loops.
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

static void axpy(int n, double s, const double *x, double *y) {
#pragma scop
  while (n--) *y++ += s * *x++;
#pragma endscop
}
static void walk(int n, int m, double *out, const double *in) {
#pragma scop
  for (int i = 0; i < n; i++, in += m)
    for (int j = 0; j < m; j++) *out++ = 0.5 * in[j] + in[m - 1 - j];
#pragma endscop
}
static long packed(int n, int m, int incx, double *x, const double *y) {
  int i, j, at = 3, ix = 0;
#pragma scop
  for (i = n - 1; i >= 0; i -= 2) {
    j = 0;
    while (j < m) {
      x[at++] = y[ix] + j;
      j++;
    }
    ix += incx;
  }
#pragma endscop
  return at * 1000L + ix;
}
static void rows(int n, const int *pick, double (*x)[150], double *y) {
#pragma scop
  for (int i = 0; i < n; i++) {
    const double *from = x[pick[i]];
    double *to = &y[i * n], *last = to + n - 1;
    for (int j = 0; j != n; ++j) to[j] += from[j];
    *last *= 0.5;
  }
#pragma endscop
}
int main(void) {
  int pick[70];
  for (int q = 0; q < 70; q++) pick[q] = q * 37 % 70;
  fill();
  for (int n = 0; n < 70; n += 1 + 2 * n) {
    axpy(n, 0.25, a, b), axpy(n, 0.5, a, a + 1), show("axpy", n);
    walk(n, n + 3, a, b), walk(n, 5, c + 2, c), show("walk", n);
    show("packed", packed(n, n - 2, 3, a, b) + packed(n, 4, 0, c, c));
    rows(n, pick, (double (*)[150])a, b), rows(n, pick, (double (*)[150])c, c), show("rows", n);
  }
  return 0;
}
