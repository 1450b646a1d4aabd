#!/usr/bin/env bats
# Where the compiler or OpenMP would undo what the generated code is careful about.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

assert_optimised_quietly() {
  polyloom --always "$1" -o result.c
  build_noting_warnings "$1" original.o -O2 -c
  build_noting_warnings result.c result.o -O2 -c
  assert_no_new_warnings original.o result.o
}

@test "partial sums of signed integers may overflow where the whole sum does not" {
  cat >sum.c <<'C'
#include <stdio.h>
static int x[65536];
int main(int argc, char **argv) {
  int n = 65535 + argc, sum = -2000000000;
  for (int i = 0; i < n; i += 16384) x[i] = 1000000000;
#pragma scop
  for (int i = 0; i < n; i++) sum += x[i];
#pragma endscop
  printf("%d\n", sum);
  return !argv;
}
C
  polyloom --always sum.c -o result.c
  [[ $(<result.c) =~ unsigned\ int\ sum_held.*reduction\(\+:\ sum_held\) ]]
  assert_same_output sum.c result.c -O0 "${SANITIZE[@]}"
}

@test "a scalar that is held under a condition brings no warning" {
  cat >held.c <<'C'
float damp(int n, int m, float a[n][m]) {
  float s = 1;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      a[i][j] -= a[0][0];
      if ((i - 3) % 2 != 1) s = s / 4 - a[i][j];
    }
#pragma endscop
  return s;
}
C
  assert_optimised_quietly held.c
}

@test "a last value that is copied under a condition brings no warning" {
  cat >last.c <<'C'
double last(unsigned n, double *restrict a, const double *b) {
  double t = 5;
#pragma scop
  for (unsigned i = 2; i + 1 < n; i++) {
    a[i] = a[i - 1] / 2;
    if (i % 3 != 0 || (i - 3) % 2 == 1) {
      t = a[i] + b[i];
      a[i] = t;
    }
  }
#pragma endscop
  return t;
}
C
  assert_optimised_quietly last.c
  assert_contains "$(<result.c)" "double t_own = 0;"
}
