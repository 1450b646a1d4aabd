#!/usr/bin/env bats
# tile finds each shape from dependences and accesses, and scan writes it right or refuses it.

load helpers
load streams

setup_file() {
  gcc -O1 -c "$ROOT/tests/bench/harness.c" -o "$BATS_FILE_TMPDIR/harness.o"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# plan KERNEL [OPTION...]: the tree for a kernel of the benchmark, on a machine with 512-bit vectors.
plan() {
  polyextract "$ROOT/tests/bench/$1.c" | schedule |
    tile --cores 2 --l1 48K --l2 1M --vector-bits 512 "${@:2}" --emit tile
}

# keeps_bits KERNEL OPTION...
keeps_bits() {
  local source=$ROOT/tests/bench/$1.c
  local flags=(-iquote "${source%/*}" "$BATS_FILE_TMPDIR/harness.o")
  polyloom --strict --always "${@:2}" "$source" -o result.c
  build_exactly "$source" original "${flags[@]}"
  build_exactly result.c result "${flags[@]}"
  ./original small check >expected
  assert_prints expected ./result small check
}

# scan_edited KERNEL SED-SCRIPT
scan_edited() {
  polyextract "$ROOT/tests/bench/$1.c" >k.scop
  plan "$1" | sed -E "$2" >k.tile
  scan k.scop k.tile
}

@test "a product gets packed operands and a block that suits the registers" {
  run -0 plan classical/gemm
  assert_contains "$output" "a block of 6 x 32 in registers"
  assert_contains "$output" "vector padded"
  [[ $(grep -c '^ *pack ' <<<"$output") == 2 ]]
}

@test "convolutions and integer products get the block too" {
  for kernel in conv-layer int8-gemm attention-scores; do
    run -0 plan "applied/$kernel"
    assert_contains "$output" "in registers"
  done
}

@test "a factorisation runs in waves, with its corners cut again" {
  run -0 plan classical/cholesky
  assert_contains "$output" "loop wave"
  assert_contains "$output" "the corners, in smaller tiles"
}

@test "a stencil gets diamonds and jammed rows" {
  run -0 plan classical/jacobi-2d
  assert_contains "$output" "loop rising parallel"
  assert_contains "$output" "jam 4"
}

@test "a sweep in place gets waves and interleaved rows" {
  run -0 plan classical/gauss-seidel
  assert_contains "$output" "loop wave"
  assert_contains "$output" "jam 8"
}

@test "sums and recurrences run as lanes" {
  for kernel in fir iir-bank nbody; do
    run -0 plan "applied/$kernel"
    assert_contains "$output" "as vector lanes"
  done
}

@test "an orthogonalisation runs in panels" {
  run -0 plan classical/orthogonalise
  assert_contains "$output" "a panel of steps"
}

@test "sweeps through one matrix share strips of rows" {
  write_nest 'for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x[i] = 3 * x[i] + a[i][j];
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) y[j] = 5 * y[j] + a[i][j] * x[i];'
  schedule k.scop | tile --always --emit tile >k.tile
  grep -q 'loop strip pipelined' k.tile
  assert_scans k.tile
}

@test "more cores get more tiles in each wave" {
  assert_contains "$(plan classical/lu)" 'floor(i/192)'
  assert_contains "$(plan classical/lu --vector-bits 256 --cores 64)" 'floor(i/48)'
  assert_contains "$(plan classical/jacobi-2d --cores 64)" 'floor((2t + i)/16)'
  [[ $(plan classical/jacobi-3d) != *'loop jj parallel'* ]]
  assert_contains "$(plan classical/jacobi-3d --cores 64)" 'loop jj parallel'
  for kernel in lu jacobi-2d jacobi-3d gauss-seidel; do keeps_bits "classical/$kernel" --cores 512; done
}

@test "a producer and its consumer share strips of rows" {
  run -0 plan applied/corners
  assert_contains "$output" "the borders between the strips"
  keeps_bits applied/corners --vector-bits 256
}

@test "neighbours are shuffled in wide vectors, without reading past a row" {
  cat >rows.c <<'C'
#include <stdio.h>
#include <stdlib.h>
static void smooth(int n, float** u, float** v) {
#pragma scop
  for (int i = 1; i < 9; i++)
    for (int j = 2; j < n - 3; j++)
      v[i][j] = u[i][j - 2] - u[i][j + 3] * u[i - 1][j] + u[i + 1][j + 1] * u[i + 1][j];
#pragma endscop
}
int main(void) {
  for (int n = 0; n < 140; n++) {
    float *rows[20], sum = 0;
    for (int i = 0; i < 20; i++) rows[i] = malloc(n * sizeof(float));
    for (int k = 0; k < 20 * n; k++) rows[k / n][k % n] = 1.0f / (k + 1);
    smooth(n, rows, rows + 10);
    for (int k = 0; k < 20 * n; k++) sum = sum * 0.99f + rows[k / n][k % n];
    for (int i = 0; i < 20; i++) free(rows[i]);
    printf("%a\n", sum);
  }
}
C
  polyloom --strict --always --vector-bits 512 rows.c -o result.c
  grep -q '_from([0-9]*, left' result.c
  assert_same_output rows.c result.c "${SANITIZE[@]}"
}

@test "the shapes keep their bits on other machines" {
  for kernel in classical/{gemm-odd,cholesky,jacobi-2d} applied/nbody; do
    keeps_bits "$kernel" --l1 48K --l2 1M --vector-bits 512
    keeps_bits "$kernel" --l1 1K --l2 4K --vector-bits 128
  done
}

@test "a loop that gains nothing stays as it was" {
  cat >chain.c <<'C'
void chain(int n, double* x) {
  for (int i = 1; i < n; i++)
    x[i] = x[i] * x[i - 1] + 1;
}
C
  polyloom chain.c | cmp - chain.c
}

@test "an edited tree is refused if its buffers do not fit" {
  run -1 scan_edited classical/gemm 's/(hold [a-z_]+)\[i, j\]/\1[i]/'
  assert_contains "$output" "depends on more than the named loops"
  run -1 scan_edited classical/gemm 's/loop k \{/loop k padded {/'
  assert_contains "$output" "k.tile:"
  assert_contains "$output" "padded"
  run -1 scan_edited classical/gemm 's/loop kk \{/loop kk parallel {/'
  assert_contains "$output" "is not parallel"
}

@test "a stride of zero falls back to the original" {
  cat >strided.c <<'C'
#include <stdio.h>
static void scale(int n, double* x, int step) {
#pragma scop
  for (int i = 0; i < n; i++)
    x[i * step] = x[i * step] * 0.999 + i;
#pragma endscop
}
int main(void) {
  static double x[200000];
  for (int step = 0; step < 3; step++) {
    scale(100000, x, step);
    printf("%a %a\n", x[0], x[2]);
  }
}
C
  assert_preserved strided.c --strict --always
}

@test "the original runs if there is no scratch memory" {
  cat >refuse.c <<'C'
#include <stdio.h>
void* __real_malloc(size_t size);
void* __wrap_malloc(size_t size) {
  if (size < 20000) return __real_malloc(size);
  fputs("refused\n", stderr);
  return NULL;
}
C
  cat >product.c <<'C'
#include <stdio.h>
static double a[90][90], b[90][90], c[90][90];
int main(void) {
  for (int i = 0; i < 8100; i++)
    a[i / 90][i % 90] = b[i % 90][i / 90] = 1.0 / (i + 1);
#pragma scop
  for (int i = 0; i < 90; i++)
    for (int j = 0; j < 90; j++)
      for (int k = 0; k < 90; k++)
        c[i][j] += a[i][k] * b[k][j];
#pragma endscop
  printf("%a %a\n", c[0][0], c[89][50]);
}
C
  polyloom --strict product.c -o result.c
  build_exactly product.c original
  build_exactly result.c result refuse.c -Wl,--wrap=malloc
  ./original >expected
  OMP_NUM_THREADS=4 ./result 2>log | diff expected -
  [[ $(<log) == refused ]]
}

@test "a region stays as it was if only its set-up would gain" {
  run -0 plan applied/knapsack
  assert_contains "$output" "keep-original"
}

@test "a variable that is set under a flag is private, and the flag is tested outside the vectors" {
  local source=$ROOT/tests/cases/flags-around-temporaries.c
  run -0 polyloom --explain "$source" -o result.c
  assert_contains "$output" "iterations get copies of their own of keep, damp"
  [[ $(sed -n '/^static void by_number/,/^}/p' result.c | grep -A1 'if (holds' | grep -c 'omp simd') == 2 ]]
}

@test "a Fortran stencil goes one vector at a time, and its lines break outside the subscripts" {
  run -0 polyloom --vector-bits 512 "$ROOT/tests/bench/fortran/jacobi-2d.f90"
  [[ $output == *'do lane = 0, 7'* ]]
  run -1 grep -E '\<[uvf]\([^()]*&$' <<<"$output"
}

@test "a jammed stencil leaves its short rows to the loop over the remaining ones" {
  run -0 polyloom --vector-bits 512 "$ROOT/tests/bench/classical/jacobi-2d.c"
  [[ $output == *'j_last >= j_first + 7 && i <= i_last - 3'* && $output != *'double shared'* ]]
}

@test "a ring buffer is private to the lines that fill it anew, and only to those" {
  run -0 polyloom --explain "$ROOT/tests/cases/ring-buffers.c" -o result.c
  [[ $(grep -c 'copies of their own of .*ring' <<<"$output") == 1 ]]
  assert_contains "$output" "on threads: y"
}
