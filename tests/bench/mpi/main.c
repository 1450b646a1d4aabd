// Usage: main product|jacobi N STEPS RUNS
// Prints the least time of the runs, from the arrays on the first rank to the result there, and a
// hash of that result. With BY_HAND it starts MPI itself.
#include "kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef BY_HAND
#include <mpi.h>
#endif

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static double timeOf(int isProduct, int n, int steps, double* all) {
  void *a = all, *b = all + (long)n * n, *c = all + 2L * n * n;
#ifdef BY_HAND
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = now();
  isProduct ? productByHand(n, a, b, c) : jacobiByHand(steps, n, a, b);
#else
  const double start = now();
  isProduct ? product(n, n, a, b, c) : jacobi(steps, n, n, a, b);
#endif
  return now() - start;
}

int main(int argc, char** argv) {
  int rank = 0;
  if (argc != 5) return 2;
#ifdef BY_HAND
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
  const int n = atoi(argv[2]);
  const long size = rank == 0 ? 3L * n * n : 0;
  double* all = malloc(3L * n * n * sizeof *all);
  double least = 1e9;
  unsigned long hash = 0;
  if (!all) return 1;
  for (int run = atoi(argv[4]); run > 0; run--) {
    for (long k = 0; k < size; k++)
      all[k] = (k * 7919 % 1009 + 1) / 1000.0;
    const double time = timeOf(strcmp(argv[1], "product") == 0, n, atoi(argv[3]), all);
    if (time < least) least = time;
  }
  for (long k = 0; k < size; k++) {
    unsigned long bits;
    memcpy(&bits, all + k, sizeof bits);
    hash = (hash << 7 | hash >> 57) ^ bits;
  }
  if (rank == 0) printf("%.3f %016lx\n", least, hash);
#ifdef BY_HAND
  MPI_Finalize();
#endif
  return 0;
}
