// Each column is copied to a work array, and handed to a procedure with a nest of recurrences.
#include <stdio.h>

static void smooth(int n, double* line, double* work) {
  for (int pass = 0; pass < 4; pass++) {
    work[0] = line[0];
    for (int i = 1; i < n; i++) work[i] = 0.7 * line[i] + 0.3 * work[i - 1];
    line[n - 1] = work[n - 1];
    for (int i = n - 2; i >= 0; i--) line[i] = 0.7 * work[i] + 0.3 * line[i + 1];
  }
}

static double smooth_columns(int ny, int nx, double* field) {
  double line[100], work[100];
  for (int x = 0; x < nx; x++) {
    for (int y = 0; y < ny; y++) line[y] = field[y * nx + x];
    smooth(ny, line, work);
    for (int y = 0; y < ny; y++) field[y * nx + x] = line[y];
  }
  return line[0] + work[ny - 1];
}

int main(void) {
  static double field[100 * 300];
  const int heights[] = {1, 2, 3, 100};
  for (int run = 0; run < 4; run++) {
    for (int k = 0; k < 100 * 300; k++) field[k] = k % 17;
    double sum = smooth_columns(heights[run], 299, field);
    for (int k = 0; k < 100 * 300; k++) sum = sum * 0.999 + field[k];
    printf("%a\n", sum);
  }
  return 0;
}
