! Reduction by divide and conquer: up a binomial tree to rank 0, and down again.
#define PF_LOCALS bit
#include "rounds.f90"
    bit = 1
    do while (bit < ranks .and. iand(rank, bit) == 0)
      if (rank + bit < ranks) then
        PF_RECEIVE(theirs, rank + bit)
        PF_MERGE(mine, theirs)
      end if
      bit = 2 * bit
    end do
    if (rank > 0) then
      PF_SEND(rank - bit)
      PF_RECEIVE(mine, rank - bit)
    end if
    do while (bit > 1)
      bit = bit / 2
      if (rank + bit < ranks) PF_SEND(rank + bit)
    end do
    PF_FINISH
#include "end.f90"
