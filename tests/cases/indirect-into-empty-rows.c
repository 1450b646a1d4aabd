// expect: transform
// Unknown subscripts go into variable-length arrays, whose rows are empty in one call.
#include <stdio.h>
#include <string.h>
static double u[30 * 30 * 30], v[30 * 30];
static int at[30];
void kernel(int n, double a[n][n][n], double b[n][n], const int *where) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][where[j]][j] += b[where[j]][where[i]];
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
    kernel(n, (void *)u, (void *)v, at); mix(u, sizeof u);
    printf("%d %016llx\n", n, hash);
  }
  return 0;
}
