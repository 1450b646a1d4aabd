/* Broadcast down a binomial tree. */
#include "rooted.c"
  const int place = (rank - root + ranks) % ranks;
  int bit = 1;
  while (bit < ranks && !(place & bit)) bit *= 2;
  if (place > 0)
    MPI_Recv(out, n, @MPI_TYPE@, (rank - bit + ranks) % ranks, tag, group,
             MPI_STATUS_IGNORE);
  for (bit /= 2; bit > 0; bit /= 2)
    if (place + bit < ranks) MPI_Send(out, n, @MPI_TYPE@, (rank + bit) % ranks, tag, group);
}
