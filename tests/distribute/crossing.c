// Usage: crossing NAME N STEPS RANKS
// Follows every value of a kernel of kernels.c in the original order, and prints the bytes that
// have to go from one rank to another. owners.h has a macro for the place of each statement, and
// one for the block length of each region.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "owners.h"

enum { A, B, C };
static long n, steps, ranks, cycle, first = 1L << 40, last = -(1L << 40), crossings;
static int rank, counts;
// For each element, the set of the ranks that have its value.
static int* holders;

static void at(double real) {
  const long place = (long)real;
  if (place < first) first = place;
  if (place > last) last = place;
  rank = cycle ? ((long)floor(real / cycle) % ranks + ranks) % ranks
               : (place - first) * ranks / (last - first + 1);
}

static void reads(int array, long i, long j) {
  int* set = &holders[(array * n + i) * n + j];
  if (counts && !(*set >> rank & 1)) crossings++, *set |= 1 << rank;
}

static void writes(int array, long i, long j) {
  if (counts) holders[(array * n + i) * n + j] = 1 << rank;
}

static void updates(int array, long i, long j) { reads(array, i, j), writes(array, i, j); }

static void cross(int to, int from, long i, long j) {
  reads(from, i, j), reads(from, i, j - 1), reads(from, i, j + 1), reads(from, i - 1, j);
  reads(from, i + 1, j), writes(to, i, j);
}

#define FOR(v, from, to) for (long v = from; v < to; v++)

static void run(const char* name) {
  if (!strcmp(name, "product")) {
    cycle = CYCLE1;
    FOR(i, 0, n) FOR(j, 0, n) {
      at(S1(i, j)), updates(C, i, j);
      FOR(k, 0, n) at(S2(i, j, k)), reads(A, i, k), reads(B, k, j), updates(C, i, j);
    }
  } else if (!strcmp(name, "lu")) {
    cycle = CYCLE2;
    FOR(k, 0, n) FOR(i, k + 1, n) {
      at(S3(k, i)), reads(A, k, k), updates(A, i, k);
      FOR(j, k + 1, n) at(S4(k, i, j)), reads(A, i, k), reads(A, k, j), updates(A, i, j);
    }
  } else if (!strcmp(name, "cholesky")) {
    cycle = CYCLE3;
    FOR(i, 0, n) {
      FOR(j, 0, i) {
        FOR(k, 0, j) at(S5(i, j, k)), reads(A, i, k), reads(A, j, k), updates(A, i, j);
        at(S6(i, j)), reads(A, j, j), updates(A, i, j);
      }
      FOR(k, 0, i) at(S7(i, k)), reads(A, i, k), updates(A, i, i);
      at(S8(i)), updates(A, i, i);
    }
  } else if (!strcmp(name, "paths")) {
    cycle = CYCLE4;
    FOR(k, 0, n) FOR(i, 0, n) FOR(j, 0, n)
      at(S9(k, i, j)), reads(A, i, k), reads(A, k, j), updates(A, i, j);
  } else if (!strcmp(name, "jacobi")) {
    cycle = CYCLE5;
    FOR(t, 0, steps) {
      FOR(i, 1, n - 1) FOR(j, 1, n - 1) at(S10(t, i, j)), cross(B, A, i, j);
      FOR(i, 1, n - 1) FOR(j, 1, n - 1) at(S11(t, i, j)), cross(A, B, i, j);
    }
  } else if (!strcmp(name, "seidel")) {
    cycle = CYCLE6;
    FOR(t, 0, steps) FOR(i, 1, n - 1) FOR(j, 1, n - 1)
      at(S12(t, i, j)), reads(A, i - 1, j - 1), reads(A, i + 1, j + 1), cross(A, A, i, j);
  } else {
    cycle = CYCLE7;
    FOR(t, 0, steps) {
      FOR(j, 0, n) at(S13(t, j)), writes(B, 0, j);
      FOR(i, 1, n) FOR(j, 0, n)
        at(S14(t, i, j)), reads(C, i, j), reads(C, i - 1, j), updates(B, i, j);
      FOR(i, 0, n) FOR(j, 1, n)
        at(S15(t, i, j)), reads(C, i, j), reads(C, i, j - 1), updates(A, i, j);
      FOR(i, 0, n - 1) FOR(j, 0, n - 1) {
        at(S16(t, i, j)), reads(A, i, j + 1), reads(A, i, j), reads(B, i + 1, j), reads(B, i, j);
        updates(C, i, j);
      }
    }
  }
}

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  n = atoi(argv[2]), steps = atoi(argv[3]), ranks = atoi(argv[4]);
  holders = calloc(3 * n * n, sizeof *holders);
  FOR(k, 0, 3 * n * n) holders[k] = 1;
  run(argv[1]); // finds the range of the places
  counts = 1;
  run(argv[1]);
  FOR(k, 0, 3 * n * n) crossings += !(holders[k] & 1);
  printf("%ld\n", 8 * crossings);
  return 0;
}
