// Motion search: the sum of absolute differences of every block at every displacement.
#include "../harness.h"

#include <stdint.h>
#include <stdlib.h>

#define BLOCK 8

KERNEL void kernel(int rows, int columns, int range, int pitch, const uint8_t* frame,
                   const uint8_t* previous, int* cost) {
#pragma scop
  for (int by = 0; by < rows; by++)
    for (int bx = 0; bx < columns; bx++)
      for (int dy = 0; dy < range; dy++)
        for (int dx = 0; dx < range; dx++) {
          int sum = 0;
          for (int y = by * BLOCK; y < (by + 1) * BLOCK; y++)
            for (int x = bx * BLOCK; x < (bx + 1) * BLOCK; x++)
              sum += abs(frame[y * pitch + x] - previous[(y + dy) * pitch + x + dx]);
          cost[((by * columns + bx) * range + dy) * range + dx] = sum;
        }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int rows = pick(bench, 2, 7, 90, 270), columns = pick(bench, 2, 11, 160, 480);
  const int range = pick(bench, 3, 19, 24, 24), pitch = columns * BLOCK + range;
  uint8_t* frame = bytes(bench, rows * BLOCK * pitch);
  uint8_t* previous = bytes(bench, (rows * BLOCK + range) * pitch);
  int* cost = ints(bench, rows * columns * range * range, 100);
  while (repeat(bench))
    kernel(rows, columns, range, pitch, frame, previous, cost);
}
