/* Reduction of long vectors. Segments go round a ring twice, one behind the other: first to be
   combined in the order of the ranks, and then to spread the result. */
#define PF_REDUCES
#include "begin.c"
#if PF_VECTOR
  enum { segment = 32768 / sizeof *out };
#else
  enum { segment = 1 };
#endif
  @TYPE@ theirs[segment];
  const int last = ranks - 1, before = (rank + last) % ranks, after = (rank + 1) % ranks;

#if PF_INOUT
  if (rank == 0) PF_COPY(out, in);
#endif
  for (int at = 0, length; at < n; at += length) {
    length = n - at < segment ? n - at : segment;
    if (rank > 0) {
      MPI_Recv(theirs, length, @MPI_TYPE@, before, tag, group, MPI_STATUS_IGNORE);
      pf_combine_@NAME@(theirs, in + at, out + at, length);
    }
    if (rank < last) MPI_Send(out + at, length, @MPI_TYPE@, after, tag, group);
  }
  for (int at = 0, length; at < n; at += length) {
    length = n - at < segment ? n - at : segment;
    if (rank < last)
      MPI_Recv(out + at, length, @MPI_TYPE@, before, tag, group, MPI_STATUS_IGNORE);
    if (after < last) MPI_Send(out + at, length, @MPI_TYPE@, after, tag, group);
  }
}
