/* All-gather round a ring: each rank passes on the block that it received last. */
#include "begin.c"
  const int before = (rank + ranks - 1) % ranks, after = (rank + 1) % ranks;
  @TYPE@ *const mine = out + (size_t)rank * n;
  PF_COPY(mine, in);
  for (int sent = rank; sent != after;) {
    const int received = (sent + ranks - 1) % ranks;
    MPI_Sendrecv(out + (size_t)sent * n, n, @MPI_TYPE@, after, tag,
                 out + (size_t)received * n, n, @MPI_TYPE@, before, tag,
                 group, MPI_STATUS_IGNORE);
    sent = received;
  }
}
