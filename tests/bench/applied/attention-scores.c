// Scaled products of queries with the keys up to their own position, for each head.
#include "../harness.h"

KERNEL void kernel(int heads, int tokens, int dim, float scale, const float* query,
                   const float* key, float* score) {
#pragma scop
  for (int h = 0; h < heads; h++)
    for (int t = 0; t < tokens; t++) {
      const float* q = query + (t * heads + h) * dim;
      for (int s = 0; s <= t; s++) {
        const float* k = key + (s * heads + h) * dim;
        float dot = 0.0f;
        for (int d = 0; d < dim; d++)
          dot += q[d] * k[d];
        score[(h * tokens + t) * tokens + s] = dot * scale;
      }
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int heads = pick(bench, 2, 3, 12, 16), tokens = pick(bench, 9, 141, 1024, 2560);
  const int dim = pick(bench, 8, 24, 64, 128);
  float *query = floats(bench, tokens * heads * dim), *key = floats(bench, tokens * heads * dim);
  float* score = floats(bench, heads * tokens * tokens);
  while (repeat(bench))
    kernel(heads, tokens, dim, 0.125f, query, key, score);
}
