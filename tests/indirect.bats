#!/usr/bin/env bats
# Indirect subscripts through plain pointers, whose range the guard measures.

load helpers

# check LOOPS <<<CALLS: the loops run in parallel, and each call gives the original's result.
check() {
  local file=$BATS_TEST_TMPDIR/k.c
  cat >"$file" <<END
#include <stdio.h>
static int m[4000];
static void kernel(int n, int *out, int *in, int *at) {
#pragma scop
  $1
#pragma endscop
}
static void call(int n, int out, int in, int at) {
  unsigned sum = 0;
  for (int e = 0; e < 4000; e++) m[e] = e * 37 % 29;
  kernel(n, m + out, m + in, m + at);
  for (int e = 0; e < 4000; e++) sum = sum * 31 + m[e];
  printf("%u\n", sum);
}
int main(void) { $(cat) }
END
  assert_preserved "$file" --always
  grep -q 'the range of the subscripts' "$BATS_TEST_TMPDIR/result.c"
  grep -q 'pragma omp' "$BATS_TEST_TMPDIR/result.c"
}

@test "a gather runs in parallel, and falls back where it reads what it writes" {
  check 'for (int i = 0; i < n; i++) out[i] = in[at[i]] / 2;' <<<'
    call(500, 0, 1000, 2000); call(0, 0, 0, 0); call(500, 0, 0, 2000); call(500, 28, 0, 2000);
    call(500, 2001, 0, 2000);'
}

@test "a subscript is measured only where its condition holds" {
  check 'for (int i = 0; i < n; i++)
           for (int c = 0; c < n; c++)
             out[(i + 1) * n + c] = at[i] <= c ? out[i * n + c - at[i]] + in[i] : 0;' <<<'
    call(40, 0, 2000, 3000); call(40, 0, 2000, 10);'
  grep -q 'if ((\?at\[i\] <= ' "$BATS_TEST_TMPDIR/result.c"
}

@test "a subscript that runs into the row being written takes the original loops" {
  check 'for (int i = 0; i < n; i++)
           for (int c = 0; c < n; c++) out[(i + 1) * n + c] = out[i * n + c + at[i]] + in[i];' <<<'
    call(40, 0, 2000, 3000);'
}

@test "neighbours that are clamped or wrap around leave adjacent loads in the middle of a row" {
  cd "$BATS_TEST_TMPDIR"
  cat >k.c <<'END'
#include <stdio.h>
#include <stdlib.h>
static void kernel(int nx, int ny, const float *in, float *out) {
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++) {
      int p = y * nx + x, left = x == 0 ? p : p - 1, down = p + nx;
      if (y == ny - 1) down = x;
      out[p] = in[left] + 2 * in[down] + 4 * in[y * nx + (x + 1) % nx];
    }
}
int main(void) {
  for (int n = 1; n < 40; n += n / 3 + 1) {
    float *in = malloc(4 * 3 * n), *out = malloc(4 * 3 * n);
    for (int e = 0; e < 3 * n; e++) in[e] = e * e % 17;
    kernel(n, 3, in, out);
    for (int e = 0; e < 3 * n; e++) printf("%g\n", out[e]);
    free(in), free(out);
  }
}
END
  polyloom --always k.c -o result.c
  assert_same_output k.c result.c "${SANITIZE[@]}"
  assert_contains "$(grep -A6 'omp simd' result.c | tr -d ' \n')" 'in[y*nx+(x-1)]'
  assert_contains "$(grep -A6 'omp simd' result.c | tr -d ' \n')" 'in[y*nx+(x+1)]'
}

@test "an upwind subscript becomes a choice of two loads, of which only one is made" {
  cd "$BATS_TEST_TMPDIR"
  cat >k.f90 <<'END'
program upwind
  implicit none
  integer, parameter :: n = 30
  real(8) :: wind(n, n), c(n, n), f(n, n), slope
  integer :: i, j, from
  c = reshape([(mod(i * i, 17), i = 1, n * n)], [n, n])
  wind = c - 8.5d0
  wind(1, :) = -1
  wind(n, :) = 1
  !$pragma scop
  do j = 1, n
    do i = 1, n
      from = i - 1
      if (wind(i, j) < 0) from = i + 1
      slope = 0
      if (c(from, j) /= c(i, j)) slope = wind(i, j) / (c(from, j) - c(i, j))
      f(i, j) = slope + c(merge(i - 1, i + 1, wind(i, j) > 0), j)
    end do
  end do
  !$pragma endscop
  print *, f
end program
END
  polyloom --always k.f90 -o result.f90
  assert_same_output k.f90 result.f90 -O0 -fcheck=bounds
  grep -q 'omp simd' result.f90
  grep -q 'chosen = c(i + 1, j)' result.f90
  grep -q 'slope.* = wind(i, j) / factor' result.f90
}

@test "threads take turns to scatter forces and sum energies, also when their logs fill up" {
  cd "$BATS_TEST_TMPDIR"
  cat >k.f90 <<'END'
program pairs
  implicit none
  integer, parameter :: n = 300
  real(8) :: x(n), f(n), energy, push
  integer :: near(n), length(n), i, j, k
  x = [(mod(i * i, 101) + i / 1d3, i = 1, n)]
  near = [(mod(7 * i, n) + 1, i = 1, n)]
  length = 20
  length(100) = 60000
  f = 0
  energy = 0
  !$pragma scop
  do i = 1, n
    do k = 1, length(i)
      j = near(mod(i + k, n) + 1)
      if (j == i) cycle
      push = 1 / sqrt(abs(x(i) - x(j))) / (1 + x(j))
      energy = energy + push
      f(i) = f(i) + push
      f(j) = f(j) - push
    end do
  end do
  !$pragma endscop
  print '(z16)', energy, f
end program
END
  polyloom --always k.f90 -o result.f90
  assert_same_output k.f90 result.f90 -fcheck=bounds
  grep -q 'omp parallel' result.f90
}

@test "clamped neighbours are worth new loops within the user's own threads" {
  cat >"$BATS_TEST_TMPDIR/k.c" <<'END'
void smooth(int n, const float *in, float *out) {
#pragma omp parallel for
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) out[y * n + x] = in[y * n + (x > 0 ? x - 1 : 0)] + in[y * n + x];
}
END
  run -0 polyloom --explain "$BATS_TEST_TMPDIR/k.c" -o /dev/null
  assert_contains "$output" "new loops"
}

@test "a sparse product gets threads though the loop around it also updates its input" {
  cat >"$BATS_TEST_TMPDIR/k.c" <<'END'
void iterate(int steps, int n, const int *first, const int *at, double *p, double *q) {
  for (int t = 0; t < steps; t++) {
    for (int r = 0; r < n; r++)
      for (int k = first[r]; k < first[r + 1]; k++) q[r] += p[at[k]];
    for (int r = 0; r < n; r++) p[r] = q[r] / 2;
  }
}
END
  run -0 polyloom --explain "$BATS_TEST_TMPDIR/k.c" -o /dev/null
  assert_contains "$output" "k.c:3:5: note: new loops for 1 statement"
  assert_contains "$output" "the loops check some reads as they go"
}
