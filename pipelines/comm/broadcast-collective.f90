! Broadcast by the MPI library.
#define PF_MORE root
#define PF_NO_TAG
#include "begin.f90"
    call require(root >= 0 .and. root < ranks, 'the root is not a rank')
    call MPI_Bcast(out, n, @MPI_TYPE@, root, group, error)
#include "end.f90"
