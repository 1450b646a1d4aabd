#if 0
For reductions in rounds. The result so far is in `mine`, and messages arrive in `theirs`.
PF_MERGE combines the two into `mine`, and PF_FINISH leaves that in `out`.
#endif
#define PF_REDUCES
#include "begin.c"
#if PF_VECTOR
  @TYPE@ *const spare = malloc(((size_t)n + 1) * sizeof *spare);
  if (!spare) PF_FAIL("out of memory");
#define PF_RELEASE free(spare);
#else
  @TYPE@ spare[1];
#define PF_RELEASE
#endif
  @TYPE@ *mine = out, *theirs = spare;
#if PF_INOUT
  PF_COPY(mine, in);
#endif
#define PF_SEND(to) MPI_Send(mine, n, @MPI_TYPE@, to, tag, group)
#define PF_RECEIVE(buffer, from) MPI_Recv(buffer, n, @MPI_TYPE@, from, tag, group, MPI_STATUS_IGNORE)
#if PF_SWITCH
#define PF_MERGE(left, right) pf_combine_@NAME@(left, right, theirs, n), was = mine, mine = theirs, theirs = was
#define PF_FINISH if (mine != out) PF_COPY(out, mine);
  @TYPE@ *was;
#else
#define PF_MERGE(left, right) pf_combine_@NAME@(left, right, mine, n)
#define PF_FINISH
#endif

