/* Reduction on a hypercube: in each round, neighbours along one dimension trade their results. */
#include "rounds.c"
  int corners = 1;
  while (corners <= ranks / 2) corners *= 2;
  /* The first ranks share corners in adjacent pairs, which keeps the operands in order. */
  const int pairs = ranks - corners, paired = rank < 2 * pairs;
  if (paired && rank % 2 == 1) {
    PF_SEND(rank - 1);
    PF_RECEIVE(mine, rank - 1);
  } else {
    const int corner = paired ? rank / 2 : rank - pairs;
    if (paired) {
      PF_RECEIVE(theirs, rank + 1);
      PF_MERGE(mine, theirs);
    }
    for (int bit = 1; bit < corners; bit *= 2) {
      const int other = corner ^ bit, peer = other < pairs ? 2 * other : other + pairs;
      MPI_Sendrecv(mine, n, @MPI_TYPE@, peer, tag,
                   theirs, n, @MPI_TYPE@, peer, tag, group, MPI_STATUS_IGNORE);
      if (rank < peer)
        PF_MERGE(mine, theirs);
      else
        PF_MERGE(theirs, mine);
    }
    if (paired) PF_SEND(rank + 1);
  }
  PF_FINISH
  PF_RELEASE
}
