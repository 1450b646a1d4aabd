// expect: transform
// Arrays and structures that the nest declares, with and without initialisers.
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

struct pair { double re, im; };
static double gain = 0.5, table[4] = {1, 2, 3, 4};
static double shaped(double x, int k) { return x < 0 ? gain * x : table[k & 3] * sqrt(x); }
static void smooth(int n, double x[n + 1][n + 1], const double *y) {
#pragma scop
  for (int i = 0; i < n; i++) {
    double line[n + 2], block[2 * (n + 1)];
    const double weight[3] = {0.25, y[i], 0.25};
    int seen[2][4] = {{1, 2}, {0}};
    struct pair p;
    line[0] = line[n + 1] = 0;
    for (int j = 0; j < n; j++) line[j + 1] = x[i][j];
    for (int h = 0; h < 2; h++)
      for (int j = 0; j <= n; j++) block[h * (n + 1) + j] = line[j + h];
    for (int j = 0; j < n; j++) {
      p.re = 0, p.im = block[n + 1 + j];
      for (int k = 0; k < 3; k++) p.re += weight[k] * line[j + k];
      seen[j % 2][(int)(fabs(y[j]) * 3.9)]++;
      x[i][j] = shaped(p.re, j) + p.im + seen[0][1];
    }
  }
#pragma endscop
}
static void retune(int n, double *x) {
#pragma scop
  for (int i = 0; i < n; i++) {
    table[i % 4] = 0.5 * x[i];
    for (int j = 0; j < n; j++) x[200 + i * n + j] = shaped(x[j], i + j);
  }
#pragma endscop
}
int main(void) {
  fill();
  for (int n = 0; n < 140; n += 1 + 2 * n) {
    smooth(n, (void *)a, b), show("smooth", n);
    retune(n, a), show("retune", n);
  }
  return 0;
}
