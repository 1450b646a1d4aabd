// Burgers' equation by finite volumes: Rusanov fluxes through the faces, then their balance.
#include "../harness.h"

#include <math.h>

static double flux(double left, double right) {
  double a = fabs(left), b = fabs(right);
  return 0.25 * (left * left + right * right) - 0.5 * (a > b ? a : b) * (right - left);
}

KERNEL void kernel(int steps, int ny, int nx, double courant, double* u, double* fx, double* fy) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx; i++)
        fx[j * nx + i] = flux(u[j * nx + i - 1], u[j * nx + i]);
    for (int j = 1; j < ny; j++)
      for (int i = 1; i < nx - 1; i++)
        fy[j * nx + i] = flux(u[(j - 1) * nx + i], u[j * nx + i]);
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx - 1; i++)
        u[j * nx + i] -=
            courant * (fx[j * nx + i + 1] - fx[j * nx + i] + fy[(j + 1) * nx + i] - fy[j * nx + i]);
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int steps = pick(bench, 3, 17, 80, 40);
  const int ny = pick(bench, 10, 143, 1200, 4000), nx = pick(bench, 12, 171, 1400, 5000);
  double *u = doubles(bench, ny * nx), *fx = doubles(bench, ny * nx), *fy = doubles(bench, ny * nx);
  while (repeat(bench))
    kernel(steps, ny, nx, 0.2, u, fx, fy);
}
