/* Sends to one rank while receiving from another. A negative rank stands for none. */
#define PF_MORE int to, int from
#include "begin.c"
  if (to >= ranks || from >= ranks) PF_FAIL("a partner is not a rank");
  if (to < 0) to = MPI_PROC_NULL;
  if (from < 0) from = MPI_PROC_NULL;
#if PF_INOUT
  MPI_Sendrecv(in, n, @MPI_TYPE@, to, tag,
               out, n, @MPI_TYPE@, from, tag, group, MPI_STATUS_IGNORE);
#else
  MPI_Sendrecv_replace(out, n, @MPI_TYPE@, to, tag, from, tag, group, MPI_STATUS_IGNORE);
#endif
}
