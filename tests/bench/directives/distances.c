// The Euclidean distances between two sets of points, with a private sum.
#include <math.h>

void kernel(int m, int n, int dim, const double* x, const double* y, double* distance) {
  double sum;
#pragma omp parallel for private(sum) if (m > 4)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      sum = 0;
      for (int d = 0; d < dim; d++) {
        const double delta = x[i * dim + d] - y[j * dim + d];
        sum += delta * delta;
      }
      distance[i * n + j] = sqrt(sum);
    }
}
