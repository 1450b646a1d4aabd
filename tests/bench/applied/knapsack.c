// The 0-1 knapsack table. Which entries a row reads depends on the data.
#include "../harness.h"

KERNEL void kernel(int items, int capacity, const int* weight, const int* value, int* best) {
#pragma scop
  for (int c = 0; c <= capacity; c++)
    best[c] = 0;
  for (int i = 0; i < items; i++)
    for (int c = 0; c <= capacity; c++) {
      int most = best[i * (capacity + 1) + c];
      if (weight[i] <= c) {
        int taken = best[i * (capacity + 1) + c - weight[i]] + value[i];
        if (taken > most) most = taken;
      }
      best[(i + 1) * (capacity + 1) + c] = most;
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int items = pick(bench, 10, 67, 1000, 2000),
            capacity = pick(bench, 40, 3001, 100000, 150000);
  int *weight = ints(bench, items, 8 * capacity / items), *value = ints(bench, items, 1000);
  int* best = ints(bench, (items + 1) * (capacity + 1), 100);
  while (repeat(bench))
    kernel(items, capacity, weight, value, best);
}
