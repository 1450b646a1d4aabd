// Heat flow in three dimensions with varying conductivity, on a grid with a halo.
#include "../harness.h"

#define AT(k, j, i) (((k) * (ny + 2) + (j)) * (nx + 2) + (i))

KERNEL void kernel(int steps, int nz, int ny, int nx, double dt, const double* kappa, double* u,
                   double* next) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int k = 1; k <= nz; k++)
      for (int j = 1; j <= ny; j++)
        for (int i = 1; i <= nx; i++) {
          double here = u[AT(k, j, i)], c = kappa[AT(k, j, i)];
          double flow = (c + kappa[AT(k, j, i - 1)]) * (u[AT(k, j, i - 1)] - here) +
                        (c + kappa[AT(k, j, i + 1)]) * (u[AT(k, j, i + 1)] - here) +
                        (c + kappa[AT(k, j - 1, i)]) * (u[AT(k, j - 1, i)] - here) +
                        (c + kappa[AT(k, j + 1, i)]) * (u[AT(k, j + 1, i)] - here) +
                        (c + kappa[AT(k - 1, j, i)]) * (u[AT(k - 1, j, i)] - here) +
                        (c + kappa[AT(k + 1, j, i)]) * (u[AT(k + 1, j, i)] - here);
          next[AT(k, j, i)] = here + 0.5 * dt * flow;
        }
    for (int k = 1; k <= nz; k++)
      for (int j = 1; j <= ny; j++)
        for (int i = 1; i <= nx; i++)
          u[AT(k, j, i)] = next[AT(k, j, i)];
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int steps = pick(bench, 2, 9, 50, 30), nz = pick(bench, 4, 29, 110, 280);
  const int ny = pick(bench, 5, 33, 120, 290), nx = pick(bench, 6, 45, 130, 300);
  const int cells = (nz + 2) * (ny + 2) * (nx + 2);
  double *kappa = doubles(bench, cells), *u = doubles(bench, cells), *next = doubles(bench, cells);
  for (int k = 0; k < cells; k++)
    kappa[k] = 1 + 0.5 * kappa[k];
  while (repeat(bench))
    kernel(steps, nz, ny, nx, 0.1, kappa, u, next);
}
