// expect: transform
// Variables are set before a nest, and again in each iteration only if a flag is on. The flag is a
// number, a member behind a pointer that may be null, or changed by the nest itself.
#include <stdio.h>
struct options { int adaptive; };
static double A[210][210], B[210][210];

static void by_number(int n, int adaptive, double base) {
  double keep = base, damp = 1 / (base + 1);
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (adaptive) {
        keep = 2 + B[i][j] * B[i][j];
        damp = 1 / (keep + 1);
      }
      A[i][j] = (A[i][j] * keep + B[i - 1][j]) * damp;
    }
#pragma endscop
}

static double by_member(int n, const struct options *options, double limit) {
  double weight = 0.5, shift = 0.25;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (options->adaptive) weight = B[i][j];
      if (limit != 0) shift = weight * limit;
      A[i][j] = A[i][j] * weight + shift;
    }
#pragma endscop
  return weight + shift;
}

static void by_changing_flag(int n, int refresh) {
  double weight = 0.75;
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      if (refresh) weight = B[i][j];
      A[i][j] *= weight;
    }
    refresh = A[i][0] > 0.5;
  }
#pragma endscop
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 67, 210};
  for (int z = 0; z < 5; z++)
    for (int flags = 0; flags < 4; flags++) {
      const int n = sizes[z];
      const struct options options = {flags & 1};
      unsigned seed = 1 + n;
      for (int k = 0; k < 210 * 210; k++) {
        A[k / 210][k % 210] = (seed = seed * 69069 + 1) % 1000 / 999.0;
        B[k / 210][k % 210] = (seed = seed * 69069 + 1) % 1000 / 999.0;
      }
      by_number(n, flags & 1, 40);
      double sum = by_member(n, n > 0 ? &options : NULL, flags & 2);
      by_changing_flag(n, flags & 1);
      for (int k = 0; k < 210 * 210; k++) sum = sum * 0.999 + A[k / 210][k % 210];
      printf("%d %a\n", n, sum);
    }
  return 0;
}
