// C += A' B, with one team for all the outer products.
void kernel(int m, int n, int p, double a[p][m], double b[p][n], double c[m][n]) {
#pragma omp parallel
  for (int k = 0; k < p; k++)
#pragma omp for schedule(static)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[k][i] * b[k][j];
}
