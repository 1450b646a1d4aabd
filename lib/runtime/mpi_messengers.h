/* The two routines that carry the data of a distributed region. commgen makes them from its
   templates, and they stand at the top of a generated file. This header serves only to compile the
   support for MPI by itself. */
#include <mpi.h>

void polyloom_mpi_exchange(const unsigned char* in, unsigned char* out, int n, int to, int from);
void polyloom_mpi_broadcast(long* in, int n, int root);
