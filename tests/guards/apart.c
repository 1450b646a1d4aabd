/* Compares the guard's test for overlap with a map of the bytes, on random boxes and tables. */
#include "../../lib/runtime/memory.c"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES = 1 << 14, MOST_ROWS = 9, TRIALS = 100000 };

/* For each byte, how often each of the two arrays holds it. */
static unsigned char uses[2][BYTES];
static char memory[BYTES];

struct array {
  int size, rank, rows;
  double box[2][4];
  char* row[MOST_ROWS];
};

static int draw(int choices) {
  return rand() % choices;
}

static void choose(struct array* array, int pitch, int distance) {
  array->size = 1 + draw(4);
  array->rank = draw(3);
  array->rows = draw(2) ? 1 : 1 + draw(MOST_ROWS);
  for (int d = 0; d < 2; d++) {
    const int stride = d == 0 ? (draw(4) ? pitch : 1 + draw(40)) : array->size * (1 + draw(2));
    const int first = draw(5) - 2;
    const double dimension[] = {draw(6) ? stride : -stride, first, first + draw(5), 1 + !draw(4)};
    memcpy(array->box[d], dimension, sizeof dimension);
  }
  char* at = memory + BYTES / 2 + draw(120);
  const int step = draw(4) ? distance : draw(400) - 200;
  for (int r = 0; r < array->rows; r++, at += draw(8) ? step : draw(600) - 300) array->row[r] = at;
}

static void mark(const struct array* array, int d, long at, unsigned char* counts) {
  if (d == array->rank) {
    for (int k = 0; k < array->size; k++) counts[at + k] += counts[at + k] < 2;
    return;
  }
  const double* box = array->box[d];
  for (long k = (long)box[1]; k <= (long)box[2]; k += (long)box[3])
    mark(array, d + 1, at + k * (long)box[0], counts);
}

/* The first array is written, and the second is read. */
static int passes(const struct array* arrays) {
  struct polyloom_shape shapes[2];
  struct polyloom_spans list = {0, 0, 0, 0, 0};
  for (int a = 0; a < 2; a++) {
    const struct array* array = &arrays[a];
    polyloom_describe(&list, &shapes[a], array->size, a, a == 0 ? 3 : 1, a == 0, array->rank,
                      array->box[0]);
    polyloom_note_rows(&list, 0, array->rows - 1, array->row[polyloom_row]);
  }
  return polyloom_apart(&list, shapes, 2, 0x1p60);
}

int main(void) {
  int apart = 0, passed = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    struct array arrays[2];
    const int pitch = 8 + draw(40), distance = draw(500) - 250;
    for (int a = 0; a < 2; a++) choose(&arrays[a], pitch, distance);
    const int pass = passes(arrays);
    if (!pass && trial % 16 != 0) continue;
    memset(uses, 0, sizeof uses);
    for (int a = 0; a < 2; a++)
      for (int r = 0; r < arrays[a].rows; r++)
        mark(&arrays[a], 0, arrays[a].row[r] - memory, uses[a]);
    int clashes = 0;
    for (int k = 0; k < BYTES; k++) clashes |= (uses[0][k] > 1) | (uses[0][k] * uses[1][k]);
    if (pass && clashes) return printf("trial %d passes despite an overlap\n", trial), 1;
    if (trial % 16 == 0) apart += !clashes, passed += pass;
  }
  printf("%d%% of the safe cases pass\n", 100 * passed / apart);
  return 0;
}
