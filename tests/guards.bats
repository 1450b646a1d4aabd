#!/usr/bin/env bats
# The test for overlap passes where the new loops are safe, and only there.

load helpers

# branches PARAMETERS LOOPS <<<CALLS: each call of `kernel` gives the original's result. $output has
# a word for each: `new` or `old`, for the loops that ran. The calls may use `m`, an array of
# doubles, and `rows(first, distance, count)`, a table of pointers into it.
branches() {
  local dir=$BATS_TEST_TMPDIR
  cat >"$dir/k.c" <<END
#include <stdio.h>
#include <stdlib.h>
static double m[9000];
static const char* branch;
static void loops($1) {
#pragma scop
  $2
#pragma endscop
}
static double** rows(int first, int distance, int count) {
  double** table = malloc(count * sizeof *table);
  for (int r = 0; r < count; r++) table[r] = m + first + r * distance;
  return table;
}
static void fill(void) {
  branch = "new";
  for (int e = 0; e < 9000; e++) m[e] = e * 37 % 29;
}
static void show(void) {
  unsigned sum = 0;
  for (int e = 0; e < 9000; e++) sum = sum * 31 + (unsigned)(long)(m[e] * 8);
  printf("%u\n", sum);
  fprintf(stderr, "%s ", branch);
}
#define kernel(...) (fill(), loops(__VA_ARGS__), show())
int main(void) { $(cat) }
END
  polyloom --always "$dir/k.c" -o "$dir/result.c"
  sed -i 's/if (!polyloom_safe) {/& branch = "old";/' "$dir/result.c"
  assert_same_output "$dir/k.c" "$dir/result.c" 2>"$dir/log" || fail "$(<"$dir/log")"
  output=$("$dir/result.exe" 2>&1 >/dev/null)
  output=${output% }
}

@test "the test for overlap agrees with a map of the bytes" {
  gcc -O2 "$ROOT/tests/guards/apart.c" -o "$BATS_TEST_TMPDIR/apart"
  run -0 "$BATS_TEST_TMPDIR/apart"
  ((${output%%%*} >= 70))
}

@test "an input may be the output itself, but not a shifted copy of it" {
  branches 'int n, int w, double *out, double *in, double *other' '
    for (int i = 0; i < n; i++)
      for (int j = 0; j < w; j++) {
        double t = in[i * w + j] / 2;
        out[i * w + j] = t * t + other[i * w + j + 1];
      }' <<<'
    kernel(9, 40, m, m, m + 999); kernel(9, 40, m + 1, m, m + 999); kernel(9, 40, m, m + 999, m);'
  [[ $output == 'new old old' ]]
}

@test "an input that is read after the store, or in another iteration, may not be the output" {
  branches 'int n, double *out, double *in, double *copy' '
    for (int i = 0; i < n; i++) { out[i] = 2; copy[i] = in[i]; }' <<<'kernel(99, m, m, m + 99);'
  [[ $output == old ]]
  branches 'int n, double *out, double *in' '
    for (int t = 0; t < 5; t++) for (int i = 0; i < n; i++) out[i] = in[i] + t;' <<<'kernel(99, m, m);'
  [[ $output == old ]]
}

@test "a table may be both input and output" {
  branches 'int n, double **out, double **in' '
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) out[i][j] = in[i][j] + 1;' <<<'
    double **t = rows(0, 20, 21); kernel(20, t, t); kernel(20, t + 1, t);'
  [[ $output == 'new old' ]]
}

@test "neighbours in one arena lie apart though a loop has a step" {
  branches 'int n, int w, double *out, double *in' '
    for (int t = 0; t < n; t += 4)
      for (int u = 0; u < 4; u++)
        for (int j = 0; j < w; j++) out[(t + u) * w + j] = in[(t + u) * w + w - 1 - j];' <<<'
    kernel(8, 9, m + 72, m); kernel(8, 9, m, m + 72); kernel(8, 9, m + 71, m); kernel(9, 9, m + 107, m);'
  [[ $output == 'new new old old' ]]
}

@test "sections of one matrix lie apart" {
  branches 'int n, int ld, double *out, double *in' '
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) out[i * ld + j] = in[j * ld + i];' <<<'
    kernel(9, 18, m + 9, m); kernel(9, 18, m + 36, m + 9); kernel(9, 18, m + 8, m); kernel(9, 18, m + 10, m);'
  [[ $output == 'new new old old' ]]
}

@test "sections of one row may be cut into rows again" {
  branches 'int n, int heads, int k, int c, int w, double *a' '
    for (int t = 0; t < n; t++)
      for (int h = 0; h < heads; h++)
        for (int i = 0; i < k; i++) {
          a[t * w + h * k + i] += a[t * w + c + h * k + i];
          a[t * w + 2 * c + h * k + i] += t;
        }' <<<'kernel(9, 4, 5, 20, 60, m); kernel(9, 4, 5, 19, 60, m); kernel(9, 4, 5, 20, 59, m);'
  [[ $output == 'new old old' ]]
}

@test "interleaved arrays lie apart" {
  branches 'int n, double *re, double *im' '
    for (int i = 0; i < n; i++) re[2 * i] = im[2 * i + 2] + 1;' <<<'
    kernel(99, m, m + 1); kernel(99, m + 7, m); kernel(99, m + 4, m);'
  [[ $output == 'new new old' ]]
}

@test "the rows of tables may be interleaved, descend, or come in any order" {
  branches 'int n, double **out, double **in' '
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) out[i][j] = in[j][i];' <<<'
    kernel(10, rows(0, 20, 10), rows(10, 20, 10)); kernel(10, rows(360, -40, 10), rows(10, 20, 10));
    kernel(10, rows(0, 20, 10), rows(11, 20, 10)); kernel(10, rows(0, 9, 10), rows(500, 0, 10));
    double **t = rows(0, 10, 10);
    t[0] = m + 60, t[6] = m; kernel(10, t, rows(500, 0, 10));
    t[6] = m + 1; kernel(10, t, rows(500, 0, 10));'
  [[ $output == 'new new old old new old' ]]
}

@test "sparse rows run on threads, and are undone if they read what they write" {
  branches 'int n, const int *first, const int *at, double *entry, double *x, double *y' '
    for (int r = 0; r < n; r++)
      for (int k = first[r]; k < first[r + 1]; k++) y[r] += entry[k] * x[at[k]] / 64;' <<<'
    static int first[1001], at[3000];
    for (int k = 0; k < 3000; k++) first[k / 3 + 1] = k + 1, at[k] = k * 7 % 1000;
    kernel(1000, first, at, m, m + 3000, m + 4000); kernel(1000, first, at, m, m + 4000, m + 3000);
    kernel(1000, first, at, m, m + 3000, m + 3999); kernel(1000, first, at, m, m + 4000, m + 2999);
    at[2900] = -1; kernel(1000, first, at, m, m + 4000, m + 3000); kernel(0, 0, 0, 0, 0, 0);'
  [[ $output == 'new new old old old new' ]]
  grep -q 'omp parallel' "$BATS_TEST_TMPDIR/result.c"
}

@test "a read that is never made abandons nothing, and a scalar gets its first value back" {
  branches 'int n, const int *at, double **entry, double *x, double *y' '
    int total = 5;
#pragma endscop
#pragma scop
    for (int r = 0; r < n; r++) {
      double s = 0;
      int k = 0;
      for (; entry[r][k] > 3; k++) s += at[k] >= 0 ? x[at[k]] : 1;
      y[r] = s;
      total += k;
    }
#pragma endscop
    m[8999] = total;
#pragma scop' <<<'
    static int at[40] = {-1, 2};
    kernel(900, at, rows(0, 1, 900), m + 2900, m + 2000);
    at[3] = 902; kernel(900, at, rows(0, 1, 900), m + 1900, m + 2000);'
  [[ $output == 'new old' ]]
}

@test "the guard follows a subscript through scalars, and then needs no checks in the loops" {
  branches 'int n, const int *at, double *table, double *out' '
    for (int i = 0; i < n; i++) {
      int row = at[i];
      double *from = table + row * 8;
      for (int j = 0; j < 8; j++) out[i * 8 + j] = from[j];
    }' <<<'
    static int at[] = {3, 0, 9, 1};
    kernel(4, at, m, m + 80); kernel(4, at, m, m + 79);'
  [[ $output == 'new old' ]]
  run -1 grep polyloom_hits "$BATS_TEST_TMPDIR/result.c"
}

@test "of a table whose rows are used under a condition, the guard reads no more than the original" {
  export ASAN_OPTIONS=detect_leaks=0
  branches 'int n, double **mask, double **out' '
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (mask[i][j] > 27) out[i][j] = j;' <<<'
    double **mask = rows(0, 0, 20), **out = rows(100, 20, 7);
    mask[2] = mask[6] = m + 10, out[3] = out[4] = 0;
    kernel(9, mask, out); out[6] = out[2] + 1; kernel(9, mask, out); kernel(2, mask, 0);'
  [[ $output == 'new old new' ]]
  assert_same_output "$BATS_TEST_TMPDIR"/{k,result}.c "${SANITIZE[@]}"
}

@test "cells run on threads while each keeps to its room, and their sum keeps its order" {
  branches 'int n, const int *count, double *x, double *f, double *total' '
    for (int c = 0; c < n; c++)
      for (int i = c * 8; i < c * 8 + count[c]; i++)
        for (int j = 0; j < count[n - 1 - c] * 9; j++) {
          double gap = x[i] - x[j];
          if (gap > 0) *total += 1e9 / gap / (gap + 1), f[i] += gap / 3 / (gap + 2);
        }' <<<'
    static int count[200];
    for (int c = 0; c < 200; c++) count[c] = c * 5 % 9;
    kernel(200, count, m, m + 2000, m + 5000); kernel(200, count, m, m + 1000, m + 5000);
    count[150] = 9; kernel(200, count, m, m + 2000, m + 5000);'
  [[ $output == 'new old old' ]]
  grep -q polyloom_wait "$BATS_TEST_TMPDIR/result.c"
}

@test "an assertion that fails among sparse rows fails as in the original, after the same stores" {
  cd "$BATS_TEST_TMPDIR"
  cat >k.c <<'END'
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
static double y[900];
void rows(int n, const int *length, const int *at, const double *x, double *out) {
  for (int r = 0; r < n; r++) {
    assert(length[r] >= 0);
    for (int k = 0; k < length[r]; k++) out[r] += x[at[k]];
  }
}
static void show(int signal) {
  for (int r = 0; r < 900; r++) printf("%g\n", y[r] + signal);
  exit(0);
}
int main(void) {
  static int length[900], at[] = {2, 0, 1};
  const double x[] = {1, 10, 100};
  for (int r = 0; r < 900; r++) length[r] = r % 4;
  signal(SIGABRT, show);
  rows(900, length, at, x, y);
  length[300] = -1;
  rows(900, length, at, x, y);
  return 1;
}
END
  assert_preserved k.c --always
  grep -q 'polyloom_abandon(polyloom_safe' result.c
}
