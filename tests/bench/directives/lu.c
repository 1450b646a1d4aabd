// Gaussian elimination without pivoting, with counters that are declared at the top.
void kernel(int n, double a[n][n]) {
  int i, j, k;
  for (k = 0; k < n; k++)
#pragma omp parallel for default(none) shared(a, n, k) private(j)
    for (i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}
