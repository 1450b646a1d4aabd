// What a benchmark kernel is run with. The harness is compiled apart from the kernels, so no
// compiler learns their sizes, or that their arrays do not overlap.
#ifndef HARNESS_H
#define HARNESS_H

#ifdef OPENBLAS
#include <cblas.h>
#endif

// A twin in Fortran, in C++ or with directives takes the place of the kernel in C.
#ifdef TWIN
#define KERNEL __attribute__((noinline, weak))
#else
#define KERNEL __attribute__((noinline))
#endif

typedef struct Bench Bench;

/// Each kernel's file defines this: it takes sizes and arrays, and calls the kernel in a `repeat`.
void benchmark(Bench* bench);

/// The value for the size that was asked for.
int pick(const Bench* bench, int tiny, int small, int usual, int large);

/// Arrays of `count` seeded random values, which the harness restores, checks and frees.
/// Real values lie in [-1, 1), and `ints` in [0, limit).
void* doubles(Bench* bench, long count);
void* floats(Bench* bench, long count);
void* ints(Bench* bench, long count, int limit);
void* bytes(Bench* bench, long count);

/// For `while (repeat(bench)) kernel(...);`. Times each pass, and gives each the values that the
/// arrays held before the first.
int repeat(Bench* bench);

#endif
