// expect: transform
// Helpers that follow pointers, copies of structures, and a switch.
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

typedef struct { int rows, ld; double *cell; } Matrix;
typedef struct { double x, y, w[2]; } Body;
static double get(const Matrix *m, int i, int j) { return m->cell[i * m->ld + j]; }
static void set(Matrix *m, int i, int j, float value) { m->cell[i * m->ld + j] = value; }
static float dot(const double *x, const double y[], short n) {
  double sum = 0;
  int k;
  for (k = 0; k < n; k++) sum += x[k] * y[k];
  return sum + k;
}
static void swap(double *x, double *y) {
  double t = *x;
  *x = *y;
  *y = t;
}
static void scale(int n, double s, double *x) {
  while (n-- > 0) *x++ *= s;
}
static int bump(int *count) { return ++*count; }
static void helped(int n, Matrix *to, const Matrix *from, double *x) {
#pragma scop
  for (int i = 0; i < to->rows; i++)
    for (int j = 0; j < n; j++) set(to, i, j, get(from, j, i) / 3 + get(to, i, j));
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      double own = dot(from->cell + i * n, from->cell, n), k = own;
      x[i * n + j] += k * dot(&from->cell[j * n], from->cell + i * n, n);
    }
    scale(n, 0.5, x + i * n);
    swap(&x[i * n], &x[i * n + n - 1]);
  }
#pragma endscop
}
static long counted(int n, double *x) {
  int calls = 0;
#pragma scop
  for (int i = 0; i < n; i++) x[i] += bump(&calls);
#pragma endscop
  return calls;
}
static void moved(int n, Body *to, const Body *from, const double *kind) {
#pragma scop
  for (int i = 0; i < n; i++) {
    Body p = from[n - 1 - i];
    const Body q = from[i];
    switch ((int)(kind[i] * 3)) {
    case -1:
    case 1: p.x += q.y; break;
    default: p.w[1] = -p.w[0]; break;
    case 2: continue;
    case 0: {
      switch (i % 3) { case 1: p.y = 0; }
      break;
    }
    }
    to[i] = p;
  }
#pragma endscop
}
int main(void) {
  fill();
  for (int n = 0; n < 140; n += 1 + 2 * n) {
    Matrix x = {n, n + 1, a}, y = {n, n, b};
    helped(n, &x, &y, c), helped(n, &x, &x, a), show("helped", n);
    show("counted", counted(n, a));
    static Body bodies[300];
    for (int q = 0; q < 300; q++) bodies[q] = (Body){a[q], b[q], {c[q], q}};
    moved(n, bodies + 150, bodies, c), moved(n, bodies + 1, bodies, b);
    for (int q = 0; q < 300; q++) a[q] = bodies[q].x + 2 * bodies[q].y + 3 * bodies[q].w[1];
    show("moved", n);
  }
  return 0;
}
