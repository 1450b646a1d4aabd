! Sends to one rank while receiving from another. A negative rank stands for none.
#define PF_MORE to, from
#define PF_KEEPS_OUTPUT
#include "begin.f90"
    integer :: receiver, sender

    call require(to < ranks .and. from < ranks, 'a partner is not a rank')
    receiver = merge(to, MPI_PROC_NULL, to >= 0)
    sender = merge(from, MPI_PROC_NULL, from >= 0)
#if PF_INOUT
    call MPI_Sendrecv(input, n, @MPI_TYPE@, receiver, tag, &
                      out, n, @MPI_TYPE@, sender, tag, group, MPI_STATUS_IGNORE, error)
#else
    call MPI_Sendrecv_replace(out, n, @MPI_TYPE@, receiver, tag, sender, tag, &
                              group, MPI_STATUS_IGNORE, error)
#endif
#include "end.f90"
