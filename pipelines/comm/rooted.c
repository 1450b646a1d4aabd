#define PF_MORE int root
#include "begin.c"
  if (root < 0 || root >= ranks) PF_FAIL("the root is not a rank");
#if PF_INOUT
  if (rank == root) PF_COPY(out, in);
#endif
