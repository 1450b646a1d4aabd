! Broadcast down a binomial tree.
#define PF_MORE root
#include "begin.f90"
    integer :: place, bit

    call require(root >= 0 .and. root < ranks, 'the root is not a rank')
    place = modulo(rank - root, ranks)
    bit = 1
    do while (bit < ranks .and. iand(place, bit) == 0)
      bit = 2 * bit
    end do
    if (place > 0) call MPI_Recv(out, n, @MPI_TYPE@, modulo(rank - bit, ranks), tag, &
                                 group, MPI_STATUS_IGNORE, error)
    do while (bit > 1)
      bit = bit / 2
      if (place + bit < ranks) &
        call MPI_Send(out, n, @MPI_TYPE@, mod(rank + bit, ranks), tag, group, error)
    end do
#include "end.f90"
