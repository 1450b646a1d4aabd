! Reduction of long vectors. Segments go round a ring twice, one behind the other: first to be
! combined in the order of the ranks, and then to spread the result.
#define PF_REDUCES
#include "begin.f90"
    integer, parameter :: segment = 8 * 32768 / storage_size(out)
    @TYPE@, target :: spare(min(n, segment))
    @TYPE@, pointer, contiguous :: mine(:), theirs(:)
    integer :: last, before, after, lap, at, length

    last = ranks - 1
    before = mod(rank + last, ranks)
    after = mod(rank + 1, ranks)
    do lap = 1, 2
      at = 0
      do while (at < n)
        length = min(n - at, segment)
        mine => out(at + 1:at + length)
        theirs => spare(1:length)
        if (lap == 1 .and. rank > 0) then
          call MPI_Recv(theirs, length, @MPI_TYPE@, before, tag, group, &
                        MPI_STATUS_IGNORE, error)
          call combine(theirs, mine, mine)
        else if (lap == 2 .and. rank < last) then
          call MPI_Recv(mine, length, @MPI_TYPE@, before, tag, group, &
                        MPI_STATUS_IGNORE, error)
        end if
        if (merge(rank, after, lap == 1) < last) &
          call MPI_Send(mine, length, @MPI_TYPE@, after, tag, group, error)
        at = at + length
      end do
    end do
#include "end.f90"
