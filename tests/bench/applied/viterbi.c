// The forward pass of Viterbi decoding, with logarithms of probabilities and back pointers.
#include "../harness.h"

#include <float.h>

KERNEL void kernel(int steps, int states, const float* transition, const float* emission,
                   const int* seen, float* score, int* from) {
#pragma scop
  for (int t = 1; t < steps; t++)
    for (int s = 0; s < states; s++) {
      float best = -FLT_MAX;
      int previous = 0;
      for (int r = 0; r < states; r++) {
        float candidate = score[(t - 1) * states + r] + transition[r * states + s];
        if (candidate > best) {
          best = candidate;
          previous = r;
        }
      }
      score[t * states + s] = best + emission[seen[t] * states + s];
      from[t * states + s] = previous;
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int steps = pick(bench, 8, 31, 1200, 500), states = pick(bench, 8, 139, 400, 2000);
  const int symbols = 20;
  float *transition = floats(bench, states * states), *emission = floats(bench, symbols * states);
  float* score = floats(bench, steps * states);
  int *seen = ints(bench, steps, symbols), *from = ints(bench, steps * states, states);
  while (repeat(bench))
    kernel(steps, states, transition, emission, seen, score, from);
}
