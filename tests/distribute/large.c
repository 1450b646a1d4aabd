// Each rank needs an array of more than 2^31 bytes, and as many elements.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const long n = (1L << 31) + 1000003;
  unsigned char* x = malloc(n);
  unsigned long sums[2] = {0, 0};
  if (!x) return 1;
  for (long j = 0; j < n; j++) x[j] = j ^ j >> 23;
#pragma scop
  for (int i = 0; i < 2; i++)
    for (long j = 0; j < n; j++) sums[i] += x[j] * (j + i);
#pragma endscop
  printf("%lu %lu\n", sums[0], sums[1]);
  return 0;
}
