/* All-gather by the MPI library. */
#include "begin.c"
  MPI_Allgather(in, n, @MPI_TYPE@, out, n, @MPI_TYPE@, group);
}
