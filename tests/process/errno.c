/* errno ends as the last failing call in the original order leaves it, or else stays as it was. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { n = 400 };
static double a[n][n], b[n][n], c[n][n];

__attribute__((noinline)) static void logarithms(void) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[j][i] = log(a[j][i]);
}

/* Its loop keeps it from being inlined. */
static double smoothed(double x) {
  double y = log(x);
  while (y > 2) y /= 2;
  return y;
}

__attribute__((noinline)) static void calls(void) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[j][i] = smoothed(a[j][i]);
}

__attribute__((noinline)) static void roots(int size) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < size; j++) c[i][j] = sqrt(a[i - 1][j] + a[i][j] - a[i + 1][j]);
}

static void reset(double value) {
  for (int k = 0; k < n * n; k++) a[k / n][k % n] = value, b[k / n][k % n] = 2;
  errno = ENOENT;
}

int main(void) {
  reset(1), logarithms(), printf("%d\n", errno);
  for (int k = 1; k < n - 1; k += 99) {
    reset(1), a[k][k + 1] = -1, a[k + 1][k] = 0, logarithms(), printf("%d ", errno);
    reset(1), a[k][k + 1] = 0, a[k + 1][k] = -1, logarithms(), printf("%d\n", errno);
    reset(1), a[k][k + 1] = -1, a[k + 1][k] = 0, calls(), printf("%d ", errno);
    reset(1), a[k][k + 1] = 0, a[k + 1][k] = -1, calls(), printf("%d\n", errno);
  }
  reset(3), roots(n), printf("%d\n", errno);
  reset(3), a[n - 2][5] = 9, roots(n), printf("%d\n", errno);
  printf("%g %g\n", b[1][1], c[1][1]);
}
