/* A work array that a schedule would like to give a copy for each time step. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

__attribute__((noinline)) static void filter(int steps, int n, double *u, double *o) {
  for (int t = 0; t < steps; t++) {
    double w[n];
    for (int i = 0; i < n; i++) w[i] = u[i] * t / 3;
    for (int i = 1; i < n; i++) o[i] = o[i - 1] * .5 + o[i] * .1 + w[i];
  }
}

int main(void) {
  static double u[50000] = {1, 2}, o[50000];
  struct rusage usage;
  filter(500, 50000, u, o);
  getrusage(RUSAGE_SELF, &usage);
  printf("%a, under 30 MB: %d\n", o[9], usage.ru_maxrss < 30000);
}
