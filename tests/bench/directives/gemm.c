// C = alpha A B + beta C, with rows on threads and columns in lanes.
void kernel(int m, int n, int p, double alpha, double beta, double a[restrict m][p],
            double b[restrict p][n], double c[restrict m][n]) {
#pragma omp parallel for
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      c[i][j] *= beta;
    for (int k = 0; k < p; k++)
#pragma omp simd
      for (int j = 0; j < n; j++)
        c[i][j] += alpha * a[i][k] * b[k][j];
  }
}
