// The acoustic wave equation in a varying medium: fourth order in space, leapfrog in time.
#include "../harness.h"

#define AT(z, x) ((z) * nx + (x))
#define LAPLACIAN(p, z, x)                                                                         \
  (-5.0f * p[AT(z, x)] +                                                                           \
   1.3333334f * (p[AT(z, x - 1)] + p[AT(z, x + 1)] + p[AT(z - 1, x)] + p[AT(z + 1, x)]) -          \
   0.0833333f * (p[AT(z, x - 2)] + p[AT(z, x + 2)] + p[AT(z - 2, x)] + p[AT(z + 2, x)]))

KERNEL void kernel(int steps, int nz, int nx, const float* speed, float* p, float* q) {
#pragma scop
  for (int t = 0; t < steps; t += 2) {
    for (int z = 2; z < nz - 2; z++)
      for (int x = 2; x < nx - 2; x++)
        q[AT(z, x)] = 2.0f * p[AT(z, x)] - q[AT(z, x)] + speed[AT(z, x)] * LAPLACIAN(p, z, x);
    for (int z = 2; z < nz - 2; z++)
      for (int x = 2; x < nx - 2; x++)
        p[AT(z, x)] = 2.0f * q[AT(z, x)] - p[AT(z, x)] + speed[AT(z, x)] * LAPLACIAN(q, z, x);
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int steps = pick(bench, 4, 30, 160, 100);
  const int nz = pick(bench, 12, 143, 1500, 5000), nx = pick(bench, 16, 211, 2000, 6000);
  float *speed = floats(bench, nz * nx), *p = floats(bench, nz * nx), *q = floats(bench, nz * nx);
  for (int k = 0; k < nz * nx; k++)
    speed[k] = 0.15f + 0.05f * speed[k];
  while (repeat(bench))
    kernel(steps, nz, nx, speed, p, q);
}
