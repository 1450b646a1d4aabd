// expect: transform
// One flat subscript lies before its row in one branch, and may lie within it in the other.
#include <stdio.h>
#include <string.h>
static double u[40 * 40], v[40 * 40];
void kernel(int n, double *a, const double *b) {
#pragma scop
  for (int i = 2; i < n; i++)
    for (int j = -2; j < n; j++)
      if (a[i * n + j + 2] > 0) {
        if (j < 0) a[i * n + j + 2] = b[i * n + j];
        a[i * n + j] = 1;
        if (j < 0) a[i * n + j + 2] += a[i * n + j];
      } else {
        a[i * n + j + 2] = -b[i * n + j] / 2;
      }
#pragma endscop
}

static unsigned long long hash = 14695981039346656037ULL;
static void mix(const void *p, size_t bytes) {
  for (size_t q = 0; q < bytes; q++) hash = (hash ^ ((const unsigned char *)p)[q]) * 1099511628211ULL;
}
static void fill(void *p, size_t bytes, unsigned seed) { /* doubles in [-1, 1) */
  for (size_t q = 0; q < bytes; q += sizeof(double)) {
    double v = ((seed = seed * 1664525u + 1013904223u) >> 8) % 20011 / 10005.5 - 1.0;
    memcpy((char *)p + q, &v, sizeof v);
  }
}
int main(void) {
  static const int sizes[] = {0, 1, 2, 7, 30};
  for (int z = 0; z < 5; z++) {
    int n = sizes[z];
    fill(u, sizeof u, 1 + n); fill(v, sizeof v, 2 + n);
    kernel(n, u, v); mix(u, sizeof u);
    printf("%d %016llx\n", n, hash);
  }
  return 0;
}
