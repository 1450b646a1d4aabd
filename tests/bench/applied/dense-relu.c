// A fully connected layer with bias and ReLU.
#include "../harness.h"

KERNEL void kernel(int batch, int inputs, int outputs, const float* x, const float* weight,
                   const float* bias, float* y) {
#pragma scop
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      float sum = 0.0f;
      for (int i = 0; i < inputs; i++)
        sum += x[b * inputs + i] * weight[o * inputs + i];
      sum += bias[o];
      y[b * outputs + o] = sum > 0.0f ? sum : 0.0f;
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int batch = pick(bench, 4, 37, 256, 1024), inputs = pick(bench, 20, 301, 768, 2048);
  const int outputs = pick(bench, 10, 139, 2048, 4096);
  float *x = floats(bench, batch * inputs), *weight = floats(bench, outputs * inputs);
  float *bias = floats(bench, outputs), *y = floats(bench, batch * outputs);
  while (repeat(bench))
    kernel(batch, inputs, outputs, x, weight, bias, y);
}
