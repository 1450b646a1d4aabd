#!/usr/bin/env bats
# Asynchronous code: loops whose iterations wait for their neighbour, and for nothing else.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# One team of threads runs all of FILE, and no loop lies around it.
assert_has_no_barrier() {
  [[ $(grep -c nowait "$1") == 1 ]] && grep -q 'monotonic: dynamic' "$1" &&
    [[ $(sed -n '/The new loops run/,/omp parallel/p' "$1" | grep -cE '^ *(for \(|do )') == 0 ]]
}

@test "--async synchronises along dependences, with and without tile" {
  write_nest "$WAVE"
  for algorithm in feautrier lamport pluto; do
    schedule --algorithm $algorithm --async --emit sched k.scop >k.sched
    assert_scans k.sched
    assert_has_no_barrier result.c
    tile --always --emit tile k.scop k.sched >k.tile
    assert_scans k.tile
    assert_has_no_barrier result.c
  done
}

@test "--sync has a parallel loop in each time step" {
  write_nest "$WAVE"
  schedule --algorithm feautrier --sync --emit sched k.scop >k.sched
  assert_scans k.sched
  grep -q 'omp parallel' result.c
  run ! assert_has_no_barrier result.c
}

@test "--async works for Fortran" {
  write_fortran_nest 'do j = 1, n; do i = 1, n; a(i, j) = mod(3 * a(i - 1, j) + a(i, j - 1), 997); end do; end do'
  schedule --algorithm feautrier --async --emit sched k.scop >k.sched
  assert_fortran_scans k.sched
  assert_has_no_barrier result.f90
  FC=flang-new-19 assert_same_output k.f90 result.f90 -O0
}

@test "a pipeline is right with more stages and threads than it has slots" {
  cat >long.c <<'C'
#include <stdio.h>
static unsigned a[1500][1520];
int main(void) {
  for (int j = 0; j < 1520; j++) a[0][j] = j * j + 1;
#pragma scop
  for (int i = 3; i < 1500; i += 3)
    for (int j = i; j < i + 20; j++)
      a[i][j] = 3 * a[i - 3][j] + a[i][j - 1] + a[i - 3][j - 1] + 1;
#pragma endscop
  printf("%u %u\n", a[1497][1500], a[1497][1516]);
}
C
  polyextract --strict long.c >k.scop
  printf 'region 1\n loop i pipelined { S1[i, j] -> [i] }\n  loop j { S1[i, j] -> [j] }\n' >k.tile
  scan k.scop k.tile -o result.c
  assert_same_output long.c result.c
  OMP_NUM_THREADS=300 ./result.exe | diff expected.out -
}

@test "a pipeline that would reverse a dependence is refused" {
  write_nest 'for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) a[i][j] = a[i - 1][j + 1] + a[i][j - 1];'
  printf 'region 1\n loop i pipelined { S1[i, j] -> [i] }\n' >k.tile
  assert_refused 'k.tile:2:2: error: loop i is pipelined, but no loop comes right below it' scan k.scop k.tile
  echo '  loop j { S1[i, j] -> [j] }' >>k.tile
  assert_refused 'the pipeline of i and j would reverse the flow dependence on a from S1[i = 1, j = 2] to S1[i = 2, j = 1]' \
    scan k.scop k.tile
}

@test "a space loop that cannot be a pipeline runs in order" {
  write_nest 'for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) a[i][j] = a[i - 1][j + 1] + a[i][j - 1];'
  echo 'S1[i, j] -> [space i, time j]' >k.sched
  assert_scans k.sched
  run ! grep -q 'omp parallel' result.c
}

@test "tiles that share a sum are no pipeline" {
  write_nest 'for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) {
    a[i][j] = 3 * a[i - 1][j] + a[i][j - 1];
    x[0] += a[i][j]; }'
  schedule --algorithm identity k.scop | tile --always --sizes 4 --emit tile >k.tile
  assert_scans k.tile
  [[ $(<k.tile) != *pipelined* ]]
}

@test "loops that share threads form a box, also around a loop of one iteration" {
  write_nest 'for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < j; k++)
    if (i + j == n) a[i][k] += 7;'
  echo 'S1[i, j, k] -> [space i, space j, space k]' >k.sched
  assert_scans k.sched
  grep -A2 'collapse(2)' result.c | grep 'for (long k' >inner
  run ! grep -w i inner
}
