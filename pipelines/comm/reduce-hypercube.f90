! Reduction on a hypercube: in each round, neighbours along one dimension trade their results.
#define PF_LOCALS corners, pairs, corner, bit, other, peer
#include "rounds.f90"
    corners = 1
    do while (corners <= ranks / 2)
      corners = 2 * corners
    end do
    ! The first ranks share corners in adjacent pairs, which keeps the operands in order.
    pairs = ranks - corners
    if (rank < 2 * pairs .and. mod(rank, 2) == 1) then
      PF_SEND(rank - 1)
      PF_RECEIVE(mine, rank - 1)
    else
      corner = rank - pairs
      if (rank < 2 * pairs) then
        corner = rank / 2
        PF_RECEIVE(theirs, rank + 1)
        PF_MERGE(mine, theirs)
      end if
      do bit = 0, trailz(corners) - 1
        other = ieor(corner, 2**bit)
        peer = other + min(other, pairs)
        call MPI_Sendrecv(mine, n, @MPI_TYPE@, peer, tag, &
                          theirs, n, @MPI_TYPE@, peer, tag, group, MPI_STATUS_IGNORE, error)
        if (rank < peer) then
          PF_MERGE(mine, theirs)
        else
          PF_MERGE(theirs, mine)
        end if
      end do
      if (rank < 2 * pairs) PF_SEND(rank + 1)
    end if
    PF_FINISH
#include "end.f90"
