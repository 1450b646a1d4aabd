// expect: transform
// Pointers that are null wherever the original code does not follow them.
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

struct grid { int n, ld; double *cell, **row, scale; struct grid *next; };
static void through(int steps, const struct grid *g) {
#pragma scop
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < g->n; i++)
      for (int j = 0; j < g->next->n; j++)
        g->cell[i * g->ld + j] += g->scale * g->next->row[j][i];
#pragma endscop
}
static void biased(int n, const double *bias, double *x, const int *columns) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < *columns; j++) {
      if (bias != NULL) x[i * 200 + j] += bias[j];
      x[i * 200 + j] *= bias ? bias[i] : 0.5;
    }
#pragma endscop
}
static void clears(int *count, int *x, unsigned char *bytes, struct grid *g) {
#pragma scop
  for (int i = 0; i < *count; i++) x[i] = 2;
  for (int i = 0; i < g->n; i++) bytes[i] = 0;
#pragma endscop
}
int main(void) {
  double *row[70];
  for (int q = 0; q < 70; q++) row[q] = b + 100 * (q * 3 % 70);
  fill();
  for (int n = 0; n < 70; n += 1 + 2 * n) {
    struct grid inner = {n, 0, NULL, row, 0, NULL};
    struct grid outer = {n, n + 1, a, NULL, 0.5, n > 0 ? &inner : NULL};
    through(0, NULL), through(2, &outer), outer.cell = b, through(2, &outer), show("through", n);
    biased(0, NULL, NULL, NULL), biased(n, NULL, a, &n), biased(n, b, c, &n), show("biased", n);
    int counts[80] = {0, 0, 0, n};
    clears(&counts[3], counts, (unsigned char *)&inner, &inner);
    show("clears", counts[2] + 10 * counts[3] + 100 * counts[4] + 1000 * inner.ld + inner.n);
  }
  return 0;
}
