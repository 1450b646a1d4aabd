! All-gather round a ring: each rank passes on the block that it received last.
#define PF_GATHERS
#include "begin.f90"
    integer :: step

    do step = 1, ranks - 1
      call MPI_Sendrecv(out(:, modulo(rank - step + 1, ranks)), n, @MPI_TYPE@, &
                        modulo(rank + 1, ranks), tag, &
                        out(:, modulo(rank - step, ranks)), n, @MPI_TYPE@, &
                        modulo(rank - 1, ranks), tag, group, MPI_STATUS_IGNORE, error)
    end do
#include "end.f90"
