// expect: transform
// Counting down, flat subscripts and tests that rely on unsigned arithmetic.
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

static long down(size_t n, size_t m, double *x) {
  size_t i, j = 77;
#pragma scop
  for (i = n; i-- > 0;)
    for (j = m; j > 0; j--) x[i * m + j - 1] += 0.5 * x[(i + 1) * m + j - 1];
#pragma endscop
  return (long)(i % 1000 + j);
}
static void flat(unsigned n, unsigned m, unsigned shift, double *x, const double *y) {
#pragma scop
  for (unsigned i = 1; i < n; i++)
    for (unsigned j = 0; j < m; j++) {
      x[(i - 1) * m + j + shift + 5] = y[j * n + i];
      if (j - 1 < 3) x[(i - 1) * m + j + shift + 5] += 1.0;
    }
#pragma endscop
}
static void narrow(int n, double *x, double *y) {
#pragma scop
  for (int i = 0; i < n; i++) {
    unsigned char low = i * 5;
    unsigned hash = i * 2654435761u;
    unsigned before = i - 1;
    x[low] += y[hash >> 24] + before;
    y[300 + (i & 7) + 8 * (i >> 3)] -= 0.5;
  }
  for (unsigned char k = 0; k < n / 2; k++) y[k + 1000] *= k;
  for (short k = -3; k < n; k += 2) y[k + 2000] *= k;
#pragma endscop
}
static void mixed(size_t n, int first, double *x) {
#pragma scop
  for (int i = first; (size_t)i < n; i++)
    for (int j = 0; j < (int)n; j++) x[i * n + j] += i - j;
#pragma endscop
}
int main(void) {
  fill();
  for (int n = 0; n < 140; n += 1 + 2 * n) {
    show("down", down(n, n + 1, a) + down(n, 0, b));
    flat(n, n + 2, 0, a, b), flat(n, 9, -2u, c, b), show("flat", n);
    narrow(n, a, b), narrow(n, c, c), show("narrow", n);
    mixed(n, 1, a), mixed(n, -1, b), show("mixed", n);
  }
  return 0;
}
