// The assignment step of k-means: the nearest centre to each point.
#include "../harness.h"

#include <float.h>

KERNEL void kernel(int points, int centres, int dim, const float* point, const float* centre,
                   int* label) {
#pragma scop
  for (int p = 0; p < points; p++) {
    float least = FLT_MAX;
    int nearest = 0;
    for (int c = 0; c < centres; c++) {
      float distance = 0.0f;
      for (int d = 0; d < dim; d++) {
        float delta = point[p * dim + d] - centre[c * dim + d];
        distance += delta * delta;
      }
      if (distance < least) {
        least = distance;
        nearest = c;
      }
    }
    label[p] = nearest;
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int points = pick(bench, 30, 1003, 60000, 500000), centres = pick(bench, 4, 37, 128, 256);
  const int dim = pick(bench, 5, 19, 48, 64);
  float *point = floats(bench, points * dim), *centre = floats(bench, centres * dim);
  int* label = ints(bench, points, centres);
  while (repeat(bench))
    kernel(points, centres, dim, point, centre, label);
}
