/* Reduction by the MPI library. */
#if PF_MYOP
#define PF_REDUCES
#define PF_CALLBACK
#endif
#include "begin.c"
#if PF_INOUT
#define PF_SOURCE in
#else
#define PF_SOURCE MPI_IN_PLACE
#endif
#if PF_MYOP
  MPI_Op op;
  MPI_Op_create(pf_apply_@NAME@, 0, &op);
  MPI_Allreduce(PF_SOURCE, out, n, @MPI_TYPE@, op, group);
  MPI_Op_free(&op);
#else
  MPI_Allreduce(PF_SOURCE, out, n, @MPI_TYPE@, @MPI_OP@, group);
#endif
}
