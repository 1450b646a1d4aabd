void smooth(int n, double* out, const double* in) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < n; j++) out[j * n + i] = 0.5 * (in[j * n + i - 1] + in[j * n + i + 1]);
}
