#!/usr/bin/env bats
# Tiles of several steps for time loops with calls, swaps of buffers and occasional output.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# assert_marks_hold SOURCE EXPLANATION: just the loops that are marked so have tiles of steps.
assert_marks_hold() {
  local wanted found
  wanted=$(grep -nE '(//|!) tiled$' "$1" | cut -d: -f1)
  found=$(awk -F: '/^[^ ]/ { line = $2 } /diamonds of time/ { print line }' "$2" | sort -nu)
  [[ -n $wanted && $wanted == "$found" ]] || fail "expected tiles at: $wanted" "found: $found"
}

# check_forms SOURCE [FLAG...]
check_forms() {
  local source=$ROOT/tests/time_loops/$1 result=result.${1##*.}
  polyloom --explain "$source" -o "$result" 2>explanation
  assert_marks_hold "$source" explanation
  build_noting_warnings "$source" original -O0 "${@:2}"
  build_noting_warnings "$result" result -O0 "${@:2}"
  assert_no_new_warnings original result
  ./original >expected
  assert_prints expected ./result
}

@test "time loops in C" {
  check_forms forms.c
}

@test "time loops in C++" {
  CC=g++ check_forms forms.cpp
}

@test "time loops in Fortran" {
  check_forms forms.f90 -fcheck=all
}

@test "the steps run ahead, and the original runs only those that print" {
  cat >count.c <<'END'
#include <stdio.h>
static double first[200][200], second[200][200];
static void show(double value, int step, int every) {
  if (every < 1) return;
  if (step % every != 0) return;
  printf("%g\n", value);
}
int main(void) {
  double (*a)[200] = first, (*b)[200] = second, (*kept)[200];
  for (int t = 1; t <= 90; t++) {
    for (int i = 1; i < 199; i++)
      for (int j = 1; j < 199; j++) b[i][j] = a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1];
    kept = a, a = b, b = kept;
    show(a[5][5], t, 31);
  }
}
END
  polyloom count.c -o result.c
  sed -i 's/kept = a, a = b/printf("step %d\\n", t), &/' result.c
  build_exactly result.c result
  [[ $(./result | grep step | xargs) == 'step 1 step 30 step 31 step 62 step 89 step 90' ]]
}

@test "a loop around a nest's call stays as it is if only that nest would gain" {
  cat >keep.c <<'END'
static void smooth(int n, double a[][500], double b[][500]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = a[n - 1 - j][i] + a[j][n - 1 - i] + a[i][j];
}
void run(int n, int steps, double a[][500], double b[][500]) {
  for (int t = 0; t < steps; t++) {
    smooth(n, a, b);
    smooth(n, b, a);
  }
}
END
  run -0 polyloom --explain keep.c -o result.c
  assert_contains "$output" 'keep.c:2:3: note: new loops'
  assert_contains "$output" 'keep.c:6:3: note: kept as it was'
}

@test "lines that a procedure solves with work arrays become vector lanes" {
  for source in "$ROOT"/tests/time_loops/lines.{c,f90}; do
    polyloom --explain "$source" 2>&1 >/dev/null | grep -A 5 -E ': (call solve|smooth)\(' >explanation
    grep -q 'independent iterations, as vector lanes' explanation
    assert_preserved "$source" --always
  done
}

# check_random SUFFIX PARTS [OPTION]: the parts stand in the file, so that they can be inlined.
check_random() {
  "$POLYLOOM_BUILD/tests/random-programs" --time-loops "${@:3}" {1..30}
  tail -n +2 "original.$1" | cat "$ROOT/tests/time_loops/$2" - >"whole.$1"
  polyloom --always "whole.$1" -o "result.$1"
  (($(grep -c 'rounds[_0-9]* =' "result.$1") >= 10))
  assert_same_output "whole.$1" "result.$1" -O0
}

@test "random time loops in C keep their bits" {
  check_random c parts.h
}

@test "random time loops in Fortran keep their bits" {
  check_random f90 parts.inc --fortran
}

@test "calls in a step that tests its data are fused" {
  cat "$ROOT/tests/time_loops/parts.h" - >whole.c <<'END'
int main(int count, char* words[]) {
  const int n = 49 + count;
  const Grid grid = fill(n);
  double change = 1;
  for (int t = 0; t < 30 && change > 0.1; t++) {
    sweep(n, 0.2, grid.a, grid.b);
    sweep(n, 0.2, grid.b, grid.c);
    change = relax(n, grid.c, grid.a);
    show(n, grid.a);
  }
}
END
  run -0 polyloom --explain whole.c -o result.c
  assert_contains "$output" 'strips that go through all the sweeps'
  assert_preserved whole.c --always
}

@test "a loop of one call leaves the threads to the procedure's own region" {
  cat >batch.c <<'END'
#include <stdlib.h>
static void scale(int n, double* c, const double* a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = 1 / (2 + a[i * n + j]);
}
int main(int count, char* words[]) {
  const int n = 400, batches = atoi(words[count - 1]);
  double *a = calloc(batches * n * n, sizeof *a), *c = calloc(batches * n * n, sizeof *c);
  for (int b = 0; b < batches; b++) scale(n, c + b * n * n, a + b * n * n);
  return c[5] != 0.5;
}
END
  polyloom batch.c -o result.c
  build_exactly result.c result
  POLYLOOM_REPORT=1 run -0 ./result 1
  [[ $output =~ batch.c:3:[^$'\n']*new\ 1, ]]
  POLYLOOM_REPORT=1 run -0 ./result 3
  [[ $output =~ batch.c:9:[^$'\n']*new\ 1, ]]
}

@test "a time loop does not take the vectors from the sweep that it calls" {
  cat >k.c <<'END'
static void sweep(int n, int adapts, double (*restrict s)[n], double (*restrict t)[n]) {
  double keep = 40;
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n - 1; i++) {
      if (adapts) keep = t[j][i] / (t[j][i] + 1);
      s[j][i] = s[j][i] * keep + t[j][i + 1] - t[j - 1][i];
    }
}
void run(int n, double (*restrict s)[n], double (*restrict t)[n]) {
  for (int r = 0; r < 600; r++) sweep(n, r % 2 == 0, s, t);
}
END
  polyloom --explain k.c -o result.c 2>report
  [[ $(grep -c ': new loops' report) -le $(grep -c 'in vector lanes' report) ]] || fail "$(<report)"
  grep -q 'in vector lanes' report
}
