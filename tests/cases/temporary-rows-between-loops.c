// expect: transform
// Local arrays pass values from one loop to the next. Some can be computed where they are read. The
// operands of the others change in between, also through a second name for the same memory.
#include <stdio.h>
enum { N = 150 };
static double A[N][N], B[N][N];

static void differences(int n, double (*from)[N], double (*to)[N]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    double slope[N];
    for (int j = 0; j < n; j++) slope[j] = 0;
    for (int j = 1; j < n - 1; j++) slope[j] = from[i][j + 1] - from[i][j - 1];
    for (int j = 0; j < n; j++) to[i][j] -= slope[j] / 4;
  }
#pragma endscop
}

static void exchange(int n) {
#pragma scop
  for (int i = 0; i < n; i++) {
    float saved[N];
    for (int j = 0; j < n; j++) saved[j] = (float)(A[i][j] / 3);
    for (int j = 0; j < n; j++) A[i][j] = B[i][j];
    for (int j = 0; j < n; j++) B[i][j] = saved[n - 1 - j];
  }
#pragma endscop
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 3, 67, N};
  for (int z = 0; z < 6; z++) {
    unsigned seed = 1;
    for (int k = 0; k < N * N; k++) {
      A[k / N][k % N] = (seed = seed * 69069 + 1) % 1000 / 999.0;
      B[k / N][k % N] = (seed = seed * 69069 + 1) % 1000 / 999.0;
    }
    differences(sizes[z], A, B);
    differences(sizes[z], A, A);
    exchange(sizes[z]);
    double sum = 0;
    for (int k = 0; k < N * N; k++) sum = sum * 0.999 + A[k / N][k % N] + 2 * B[k / N][k % N];
    printf("%d %a\n", sizes[z], sum);
  }
  return 0;
}
