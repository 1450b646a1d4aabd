// One layer of a neural network, written as it usually is: flat arrays that may overlap, sizes
// known only at run time, and a scalar for the sum.
//
// Prints a hash of every bit of the result, and on standard error the layer's best time in seconds.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void layer(int batch, int inputs, int outputs, const float* x, const float* weight,
           const float* bias, float* y) {
#pragma scop
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      float sum = bias[o];
      for (int i = 0; i < inputs; i++)
        sum += x[b * inputs + i] * weight[o * inputs + i];
      y[b * outputs + o] = sum > 0.0f ? sum : 0.0f;
    }
#pragma endscop
}

static float* randomArray(int count) {
  float* values = malloc(count * sizeof *values);
  if (!values) {
    perror("layer");
    exit(1);
  }
  for (int k = 0; k < count; k++)
    values[k] = (float)rand() / (float)RAND_MAX - 0.5f;
  return values;
}

static double now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

int main(void) {
  const int batch = 500, inputs = 800, outputs = 1000;
  float *x = randomArray(batch * inputs), *weight = randomArray(outputs * inputs);
  float *bias = randomArray(outputs), *y = randomArray(batch * outputs);

  double best = 0;
  for (int pass = 0; pass < 3; pass++) {
    const double start = now();
    layer(batch, inputs, outputs, x, weight, bias, y);
    const double seconds = now() - start;
    if (pass == 0 || seconds < best) best = seconds;
  }

  uint64_t hash = 0;
  for (size_t k = 0; k < batch * outputs * sizeof *y; k++)
    hash = (hash ^ ((const unsigned char*)y)[k]) * 1099511628211u;
  printf("%016llx\n", (unsigned long long)hash);
  fprintf(stderr, "%.6f\n", best);
  free(x);
  free(weight);
  free(bias);
  free(y);
  return 0;
}
