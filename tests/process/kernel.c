/* What the hosts in this folder call. kernel.f90 does the same. */
void divide(int n, const double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i * n + j] = a[j * n + i] / 3;
}

/* Its register blocks have padding unless n is a multiple of their sides. */
void quotients(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] / (b[k * n + j] - a[i * n + k]);
}

void improve(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        if (a[i * n + k] + b[k * n + j] < c[i * n + j]) c[i * n + j] = a[i * n + k] + b[k * n + j];
}
