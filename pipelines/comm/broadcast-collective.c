/* Broadcast by the MPI library. */
#include "rooted.c"
  MPI_Bcast(out, n, @MPI_TYPE@, root, group);
}
