// Gradient steps on |A x - b|. The product with A' runs by columns, so that it needs no reduction.
void kernel(int steps, int m, int n, double rate, double a[m][n], double b[m], double r[m],
            double x[n]) {
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 0; i < m; i++) {
      r[i] = b[i];
      for (int j = 0; j < n; j++)
        r[i] -= a[i][j] * x[j];
    }
#pragma omp parallel for
    for (int j = 0; j < n; j++)
      for (int i = 0; i < m; i++)
        x[j] += rate * r[i] * a[i][j];
  }
}
