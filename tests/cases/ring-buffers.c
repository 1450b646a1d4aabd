// expect: transform
// Each line passes through one ring buffer. It is private to the line only if the line fills it
// before it reads it.
#include <stdio.h>
#include <stdlib.h>
static float A[90][120], B[90][120];

static void refilled(int h, int w, int taps, float *ring) {
#pragma scop
  for (int y = 0; y < h; y++) {
    int head = taps - 1;
    for (int k = 0; k < taps - 1; k++) ring[k] = A[y][k];
    for (int x = 0; x < w; x++) {
      ring[head++] = A[y][x + taps - 1];
      if (head == taps) head = 0;
      float sum = 0;
      for (int k = 0; k < taps; k++) sum += (k + 1) * ring[(head + k) % taps];
      B[y][x] = sum;
    }
  }
#pragma endscop
}

static void left_over(int h, int w, int taps, float *ring) {
#pragma scop
  for (int y = 0; y < h; y++) {
    int head = 0;
    for (int x = 0; x < w; x++) {
      B[y][x] += ring[head];
      ring[head] = A[y][x];
      head = (head + 1) % taps;
    }
  }
#pragma endscop
}

static void steps_past_the_end(int h, int w, int taps, float *ring) {
#pragma scop
  for (int y = 0; y < h; y++) {
    int head = 0;
    for (int k = 0; k < taps; k++) ring[k] = 0;
    for (int x = 0; x < w; x++) {
      B[y][x] += ring[head];
      ring[head] = A[y][x];
      head += 2;
      if (head == taps) head = 0;
    }
  }
#pragma endscop
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 9, 90};
  float *ring = calloc(200, sizeof *ring);
  unsigned seed = 1;
  for (int k = 0; k < 90 * 120; k++) A[k / 120][k % 120] = (seed = seed * 69069 + 1) >> 24;
  for (int z = 0; z < 5; z++)
    for (int taps = 1; taps < 20; taps += 3) {
      refilled(sizes[z], sizes[4 - z / 2], taps, ring);
      left_over(sizes[z], sizes[z], taps, ring);
      steps_past_the_end(sizes[z], sizes[z], taps, ring);
      double sum = 0;
      for (int k = 0; k < 90 * 120; k++) sum = sum * 0.999 + B[k / 120][k % 120] + ring[k % 200];
      printf("%a\n", sum);
    }
  free(ring);
  return 0;
}
