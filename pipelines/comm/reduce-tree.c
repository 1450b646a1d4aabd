/* Reduction by divide and conquer: up a binomial tree to rank 0, and down again. */
#include "rounds.c"
  int bit = 1;
  for (; bit < ranks && !(rank & bit); bit *= 2)
    if (rank + bit < ranks) {
      PF_RECEIVE(theirs, rank + bit);
      PF_MERGE(mine, theirs);
    }
  if (rank > 0) {
    PF_SEND(rank - bit);
    PF_RECEIVE(mine, rank - bit);
  }
  for (bit /= 2; bit > 0; bit /= 2)
    if (rank + bit < ranks) PF_SEND(rank + bit);
  PF_FINISH
  PF_RELEASE
}
