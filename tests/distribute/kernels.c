// Usage: kernels NAME N STEPS [NAME N STEPS]...
// Runs the named kernels, and prints a hash of their bits. With FLAT, arrays have one subscript.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef FLAT
#define MATRIX(a) double* a
#define AT(a, i, j) a[(i) * n + (j)]
#else
#define MATRIX(a) double a[n][n]
#define AT(a, i, j) a[i][j]
#endif
#define FIFTH 0.2

static void product(int n, double alpha, MATRIX(c), MATRIX(a), MATRIX(b)) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      AT(c, i, j) *= 0.5;
      for (int k = 0; k < n; k++) AT(c, i, j) += alpha * AT(a, i, k) * AT(b, k, j);
    }
#pragma endscop
}

static void lu(int n, MATRIX(a)) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      AT(a, i, k) /= AT(a, k, k);
      for (int j = k + 1; j < n; j++) AT(a, i, j) -= AT(a, i, k) * AT(a, k, j);
    }
#pragma endscop
}

static void cholesky(int n, MATRIX(a)) {
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) AT(a, i, j) -= AT(a, i, k) * AT(a, j, k);
      AT(a, i, j) /= AT(a, j, j);
    }
    for (int k = 0; k < i; k++) AT(a, i, i) -= AT(a, i, k) * AT(a, i, k);
    AT(a, i, i) = sqrt(AT(a, i, i));
  }
#pragma endscop
}

static void paths(int n, MATRIX(d)) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (AT(d, i, k) + AT(d, k, j) < AT(d, i, j)) AT(d, i, j) = AT(d, i, k) + AT(d, k, j);
#pragma endscop
}

static void jacobi(int n, int steps, MATRIX(a), MATRIX(b)) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        AT(b, i, j) = FIFTH * (AT(a, i, j) + AT(a, i, j - 1) + AT(a, i, j + 1) + AT(a, i - 1, j) +
                               AT(a, i + 1, j));
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        AT(a, i, j) = FIFTH * (AT(b, i, j) + AT(b, i, j - 1) + AT(b, i, j + 1) + AT(b, i - 1, j) +
                               AT(b, i + 1, j));
  }
#pragma endscop
}

static void seidel(int n, int steps, MATRIX(a)) {
#pragma scop
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        AT(a, i, j) = (AT(a, i - 1, j - 1) + AT(a, i - 1, j) + AT(a, i, j - 1) + AT(a, i, j) +
                       AT(a, i, j + 1) + AT(a, i + 1, j) + AT(a, i + 1, j + 1)) / 7;
#pragma endscop
}

static void fdtd(int n, int steps, MATRIX(ex), MATRIX(ey), MATRIX(hz)) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++) AT(ey, 0, j) = t;
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++) AT(ey, i, j) -= 0.5 * (AT(hz, i, j) - AT(hz, i - 1, j));
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++) AT(ex, i, j) -= 0.5 * (AT(hz, i, j) - AT(hz, i, j - 1));
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < n - 1; j++)
        AT(hz, i, j) -= 0.7 * (AT(ex, i, j + 1) - AT(ex, i, j) + AT(ey, i + 1, j) - AT(ey, i, j));
  }
#pragma endscop
}

static void run(const char* name, int n, int steps) {
  const long size = (long)n * n;
  double* all = malloc(3 * size * sizeof *all + 1);
  void *a = all, *b = all + size, *c = all + 2 * size;
  unsigned long hash = 0;
  if (!all) exit(1);
  for (long k = 0; k < 3 * size; k++) all[k] = (k * 7919 % 1009 + 1) / 1024.0;
  for (int i = 0; i < n; i++) all[(long)i * n + i] += n;

  if (!strcmp(name, "product")) product(n, 1.25, a, b, c);
  else if (!strcmp(name, "lu")) lu(n, a);
  else if (!strcmp(name, "cholesky")) cholesky(n, a);
  else if (!strcmp(name, "paths")) paths(n, a);
  else if (!strcmp(name, "jacobi")) jacobi(n, steps, a, b);
  else if (!strcmp(name, "seidel")) seidel(n, steps, a);
  else if (!strcmp(name, "fdtd")) fdtd(n, steps, a, b, c);
  else exit(2);

  for (long k = 0; k < 3 * size; k++) {
    unsigned long bits;
    memcpy(&bits, all + k, sizeof bits);
    hash = (hash << 7 | hash >> 57) ^ bits;
  }
  printf("%s %d %d: %016lx\n", name, n, steps, hash);
  free(all);
}

int main(int argc, char** argv) {
  for (int k = 1; k + 2 < argc; k += 3) run(argv[k], atoi(argv[k + 1]), atoi(argv[k + 2]));
  return 0;
}
