// expect: transform
// Flat subscripts: last columns, diagonals, halos, strides, constants and reused storage.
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

#ifndef WIDTH
#define WIDTH 100
#endif
static inline int at(int k, int j, int i, int ny, int nx) { return (k * ny + j) * nx + i; }
static int least(int x, int y) {
  if (x < y) return x;
  return y;
}
static void edges(int n, double *x) {
#pragma scop
  for (int i = 0; i < n; i++) {
    x[i * n + i] += x[i * n + n - 1];
    for (int j = 0; j < n; j++) x[i * n + j] -= 0.25 * x[i * n + (n - 1 - j)];
  }
#pragma endscop
}
static void cube(int nz, int ny, int nx, double *x, const double *y) {
#pragma scop
  for (int k = 1; k < nz; k++)
    for (int j = 0; j < least(ny, k + 4); j++)
      for (int i = 0; i < nx; i++)
        x[at(k, j, i, ny, nx)] = y[at(k - 1, ny - 1, (i + 1) % nx, ny, nx)] + x[at(k - 1, j, i, ny, nx)];
#pragma endscop
}
static void strided(int n, int rs, int cs, double *x) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) x[i * rs + j * cs] += 0.5 * x[(i - 1) * rs + j * cs];
#pragma endscop
}
static void fixed(int n, double *x, double *y) {
#pragma scop
  for (int i = 1; i < 30; i++)
    for (int j = 1; j < n; j++) {
      x[i * WIDTH + j] = 0.5 * x[(i - 1) * WIDTH + j - 1];
      y[i * 100 + j] = 0.5 * y[(i - 1) * 100 + j + 1];
    }
#pragma endscop
}
static void reused(int n, int m, double *x, double *y) {
#pragma scop
  for (int q = 0; q < n * m; q++) x[q] = q;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) x[i * m + j] += y[j];
  for (int j = 0; j < m; j++)
    for (int i = 0; i <= j && i < n; i++) y[j * (j + 1) / 2 + i] += x[j * n + i];
#pragma endscop
}
int main(void) {
  fill();
  for (int n = 0; n < 140; n += 1 + 2 * n) {
    edges(n, a), show("edges", n);
    cube(9, n / 4 + 1, n, a, b), cube(4, 3, n, c, c), show("cube", n);
    strided(n, n, 1, a), strided(n, 1, n, b), strided(n, -n, 0, c + 20000), show("strided", n);
    fixed(n, a, b), show("fixed", n);
    reused(n, n + 3, a, b), show("reused", n);
  }
  return 0;
}
