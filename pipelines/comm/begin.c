#if 0
Opens a routine, and declares in, out, n, group, rank, ranks and tag whatever the case.
PF_MORE, if defined, lists further parameters. With PF_EMBEDDED the routine stands before a user's
text, so it is static and leaves the headers of the C library alone.
#endif
#include <mpi.h>
#if !PF_EMBEDDED
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#endif
#if PF_INOUT
#define PF_DATA const @TYPE@ *in, @TYPE@ *out
#else
#define PF_DATA @TYPE@ *in
#endif
#if PF_VECTOR
#define PF_SIZED PF_DATA, int n
#else
#define PF_SIZED PF_DATA
#endif
#ifdef PF_MORE
#define PF_OWN PF_SIZED, PF_MORE
#else
#define PF_OWN PF_SIZED
#endif
#if PF_GROUP
#define PF_PARAMETERS PF_OWN, MPI_Comm group
#else
#define PF_PARAMETERS PF_OWN
#endif
#if PF_EMBEDDED
#define PF_LINKAGE static inline void
#define PF_FAIL(cause) MPI_Abort(group, 1)
#else
#define PF_LINKAGE void
#define PF_FAIL(cause) fprintf(stderr, "%s: %s\n", __func__, cause), MPI_Abort(group, 1)
#endif
#define PF_COPY(to, from) for (int k = 0; k < n; k++) to[k] = from[k]

#ifdef PF_REDUCES
#include "operator.c"
#endif
PF_LINKAGE @NAME@(
    PF_PARAMETERS) {
  enum { tag = 32767 };
#if !PF_INOUT
  @TYPE@ *const out = in;
#endif
#if !PF_GROUP
  const MPI_Comm group = MPI_COMM_WORLD;
#endif
  int rank, ranks;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
#if PF_VECTOR
  if (n < 0) PF_FAIL("the length is negative");
#else
  const int n = 1;
#endif
