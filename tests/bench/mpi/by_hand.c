// MPI around the kernels as one would write it: blocks of rows, with the first rank's in place.
#include "kernels.h"

#include <mpi.h>
#include <stdlib.h>
#include <sys/mman.h>

/// The stencil runs this many steps between exchanges, on a halo of two rows for each.
/// That lets the kernel keep its tiles in time.
enum { stepsPerExchange = 24, halo = 2 * stepsPerExchange + 1 };

static int rank, ranks;
static MPI_Datatype row;

static void begin(int n) {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Type_contiguous(n, MPI_DOUBLE, &row);
  MPI_Type_commit(&row);
}

/// The first row of a rank's block, moved by `shift` within the array.
static int firstRow(int n, int owner, int shift) {
  const long first = (long)n * owner / ranks + shift;
  return first < 0 ? 0 : first > n ? n : (int)first;
}

static double* allocate(int rows, int n) {
  const size_t bytes = (sizeof(double) * rows * n / 4096 + 1) * 4096;
  double* memory = aligned_alloc(4096, bytes);
  if (!memory) MPI_Abort(MPI_COMM_WORLD, 1);
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

/// Returns this rank's rows, with `margin` more on each side.
static double* scatter(double* all, int n, int margin) {
  if (rank > 0) {
    const int rows = firstRow(n, rank + 1, margin) - firstRow(n, rank, -margin);
    double* own = allocate(rows, n);
    MPI_Recv(own, rows, row, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return own;
  }
  for (int to = 1; to < ranks; to++) {
    const int first = firstRow(n, to, -margin);
    MPI_Send(all + (long)first * n, firstRow(n, to + 1, margin) - first, row, to, 0,
             MPI_COMM_WORLD);
  }
  return all;
}

static void gather(double* own, int n, int margin) {
  if (rank > 0) {
    const int first = firstRow(n, rank, 0);
    MPI_Send(own + (long)(first - firstRow(n, rank, -margin)) * n, firstRow(n, rank + 1, 0) - first,
             row, 0, 0, MPI_COMM_WORLD);
    free(own);
    return;
  }
  for (int from = 1; from < ranks; from++) {
    const int first = firstRow(n, from, 0);
    MPI_Recv(own + (long)first * n, firstRow(n, from + 1, 0) - first, row, from, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
  }
}

void productByHand(int n, double* c, double* a, double* b) {
  begin(n);
  c = scatter(c, n, 0);
  a = scatter(a, n, 0);
  if (rank > 0) b = allocate(n, n);
  MPI_Bcast(b, n, row, 0, MPI_COMM_WORLD);
  product(firstRow(n, rank + 1, 0) - firstRow(n, rank, 0), n, (void*)c, (void*)a, (void*)b);
  gather(c, n, 0);
  if (rank > 0) free(a), free(b);
  MPI_Type_free(&row);
}

void jacobiByHand(int steps, int n, double* a, double* b) {
  begin(n);
  if (n / ranks < halo) MPI_Abort(MPI_COMM_WORLD, 2);
  const int rows = firstRow(n, rank + 1, halo) - firstRow(n, rank, -halo);
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  a = scatter(a, n, halo);
  b = scatter(b, n, halo);
  double* const end = a + (long)(rows - halo) * n;
  for (int left = steps; left > 0; left -= stepsPerExchange) {
    jacobi(left < stepsPerExchange ? left : stepsPerExchange, rows, n, (void*)a, (void*)b);
    if (left <= stepsPerExchange) break;
    MPI_Sendrecv(a + halo * n, halo, row, above, 0, end, halo, row, below, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(end - halo * n, halo, row, below, 0, a, halo, row, above, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
  gather(a, n, halo);
  gather(b, n, halo);
  MPI_Type_free(&row);
}
