// Both contenders run these loops: polyloom distributes them, or by_hand.c calls them on each rank.
#include "kernels.h"

void product(int m, int n, double c[m][n], double a[m][n], double b[n][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
#pragma endscop
}

void jacobi(int steps, int m, int n, double a[m][n], double b[m][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j]);
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i - 1][j] + b[i + 1][j]);
  }
#pragma endscop
}
