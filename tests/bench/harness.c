// Usage: KERNEL tiny|small|default|large [check]
//
// Prints a hash of all the bits of the results, a weighted sum of them for comparisons that allow
// rounding, and the best time in seconds. With `check` it runs once and prints no time.
#include "harness.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_ARRAYS = 16, SIZES = 4, LEAST_PASSES = 3 };
/// Short kernels are repeated for this many seconds; long ones end early after LONGEST.
static const double SHORTEST = 0.15, LONGEST = 3.0;

typedef enum { DOUBLE, FLOAT, INT, BYTE } Type;

typedef struct {
  Type type;
  long count;
  size_t size;
  void* data;
  /// The values before the first pass. Null after it, if the kernel left them alone.
  void* initial;
} Array;

struct Bench {
  int size, checksOnly, passes, arrayCount;
  Array arrays[MAX_ARRAYS];
  uint64_t seed, hash;
  double sum, firstStart, start, best;
};

static void quit(const char* message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void* allocate(size_t size) {
  void* data = malloc(size);
  if (!data) quit("out of memory");
  return data;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/// In [0, 1).
static double uniform(Bench* bench) {
  bench->seed = bench->seed * 6364136223846793005u + 1442695040888963407u;
  return (double)(int64_t)(bench->seed >> 11) * 0x1p-53;
}

static void* addArray(Bench* bench, Type type, long count, size_t elementSize) {
  if (bench->arrayCount == MAX_ARRAYS) quit("too many arrays");
  const size_t size = (size_t)count * elementSize;
  void* data = allocate(size);
  bench->arrays[bench->arrayCount++] = (Array){type, count, size, data, NULL};
  return data;
}

int pick(const Bench* bench, int tiny, int small, int usual, int large) {
  return (int[SIZES]){tiny, small, usual, large}[bench->size];
}

void* doubles(Bench* bench, long count) {
  double* data = addArray(bench, DOUBLE, count, sizeof *data);
  for (long k = 0; k < count; k++)
    data[k] = 2 * uniform(bench) - 1;
  return data;
}

void* floats(Bench* bench, long count) {
  float* data = addArray(bench, FLOAT, count, sizeof *data);
  for (long k = 0; k < count; k++)
    data[k] = (float)(2 * uniform(bench) - 1);
  return data;
}

void* ints(Bench* bench, long count, int limit) {
  int* data = addArray(bench, INT, count, sizeof *data);
  for (long k = 0; k < count; k++)
    data[k] = (int)(limit * uniform(bench));
  return data;
}

void* bytes(Bench* bench, long count) {
  unsigned char* data = addArray(bench, BYTE, count, sizeof *data);
  for (long k = 0; k < count; k++)
    data[k] = (unsigned char)(256 * uniform(bench));
  return data;
}

/// Exact for every type.
static double element(const Array* array, long k) {
  switch (array->type) {
  case DOUBLE: return ((const double*)array->data)[k];
  case FLOAT: return ((const float*)array->data)[k];
  case INT: return ((const int*)array->data)[k];
  default: return ((const unsigned char*)array->data)[k];
  }
}

static void digest(Bench* bench, const Array* array) {
  for (long k = 0; k < array->count; k++) {
    const double value = element(array, k);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bench->hash = (bench->hash ^ bits) * 0x9e3779b97f4a7c15u;
    bench->hash ^= bench->hash >> 32;
    bench->sum += fabs(value) * (double)(1 + k % 7);
  }
}

static void save(Bench* bench) {
  for (Array* array = bench->arrays; array < bench->arrays + bench->arrayCount; array++)
    array->initial = memcpy(allocate(array->size), array->data, array->size);
  bench->firstStart = now();
}

static void digestChanged(Bench* bench) {
  for (Array* array = bench->arrays; array < bench->arrays + bench->arrayCount; array++) {
    if (memcmp(array->data, array->initial, array->size) != 0) {
      digest(bench, array);
    } else {
      free(array->initial);
      array->initial = NULL;
    }
  }
}

static void restore(Bench* bench) {
  for (Array* array = bench->arrays; array < bench->arrays + bench->arrayCount; array++)
    if (array->initial) memcpy(array->data, array->initial, array->size);
}

int repeat(Bench* bench) {
  const double end = now();
  if (bench->passes == 0) {
    save(bench);
  } else {
    bench->best = fmin(bench->best, end - bench->start);
    if (bench->passes == 1) digestChanged(bench);
    const double enough = bench->passes < LEAST_PASSES ? LONGEST : SHORTEST;
    if (bench->checksOnly || end - bench->firstStart > enough) return 0;
    restore(bench);
  }
  bench->passes++;
  bench->start = now();
  return 1;
}

int main(int argc, char** argv) {
  static const char* const names[SIZES] = {"tiny", "small", "default", "large"};
  Bench bench = {.best = INFINITY, .checksOnly = argc == 3 && strcmp(argv[2], "check") == 0};
  while (argc > 1 && bench.size < SIZES && strcmp(argv[1], names[bench.size]) != 0)
    bench.size++;
  if (argc != 2 + bench.checksOnly || bench.size == SIZES)
    quit("usage: KERNEL tiny|small|default|large [check]");

  benchmark(&bench);
  // Infinities and NaNs would make wrong results equal to right ones.
  if (!isfinite(bench.sum) || bench.sum == 0) quit("the results are not finite, or there are none");
  printf("%016llx %.17g", (unsigned long long)bench.hash, bench.sum);
  if (!bench.checksOnly) printf(" %.9f", bench.best);
  printf("\n");

  for (int k = 0; k < bench.arrayCount; k++) {
    free(bench.arrays[k].data);
    free(bench.arrays[k].initial);
  }
  return 0;
}
