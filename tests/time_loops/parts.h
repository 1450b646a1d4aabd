// What the random time loops of tests/random/time_loops.cpp call.
#include <stdio.h>
#include <string.h>

typedef struct {
  double *a, *b, *c;
} Grid;

#define TRY(kernel)                                                                                \
  for (int run = 0; run < 6; run++)                                                                \
  kernel(run == 0 ? 3 : 9 + 7 * run, run * run * 2 + run % 2, 13 - run, run % 3)

static int calls;

static inline Grid fill(int n) {
  static double all[3][50 * 50];
  for (int k = 0; k < 3 * n * n; k++) all[k % 3][k / 3] = k % 17 * 0.125;
  return (Grid){all[0], all[1], all[2]};
}

static inline void show(int n, const double* a) {
  double sum = calls;
  for (int k = 0; k < n * n; k++) sum = sum * 0.999 + a[k];
  printf("%a\n", sum);
}

static inline void report(int n, const double* a, int step, int every) {
  if (step % (2 * every) != 0) return;
  show(n, a);
}

static inline void sweep(int n, double weight, const double* from, double* to) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      to[i * n + j] = weight * (from[i * n + j - 1] + from[i * n + j + 1] + from[(i - 1) * n + j] +
                                from[(i + 1) * n + j]);
}

static inline double relax(int n, const double* from, double* to) {
  double change = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      to[i * n + j] =
          0.3 * (from[i * n + j + 1] + from[(i - 1) * n + j] + from[(i + 1) * n + j - 1]);
      change += to[i * n + j] * 0.01;
    }
  return change;
}

static inline void mix(int n, const double* from, const double* old, double* to) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      to[i * n + j] = 0.4 * (from[i * n + j - 1] + from[(i - 1) * n + j]) - 0.1 * old[i * n + j];
}

static inline void copy_edges(int n, double* a) {
  for (int i = 1; i < n - 1; i++) a[i * n + n - 1] = a[i * n + n - 2];
}

static inline void wrap_edges(int n, double* a) {
  for (int j = 0; j < n; j++) a[j] = a[(n - 2) * n + j];
}

static inline void pulse(int n, double* a, int step) {
  a[n / 2 * n + n / 3] += step * 0.01;
}

static inline void exchange(double** a, double** b) {
  double* kept = *a;
  *a = *b;
  *b = kept;
}
