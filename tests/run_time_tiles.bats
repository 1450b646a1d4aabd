#!/usr/bin/env bats
# Tiles whose size is chosen when the program runs: --ratio on programs, and shares of threads.

load helpers
load streams

STENCIL='for (int t = 0; t < 9; t++) for (int i = 1; i < n; i++) for (int j = 1; j < n; j++)
  a[i][j] = a[i - 1][j] + 3 * a[i + 1][j] + 5 * a[i][j - 1] + 7 * a[i][j + 1];'
FACTOR='for (int i = 0; i < n; i++) {
  for (int j = 0; j < i; j++) {
    for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[k][j];
    a[i][j] ^= a[j][j];
  }
  for (int j = i; j < n; j++) for (int k = 0; k < i; k++) a[i][j] -= a[i][k] * a[k][j];
}'
GRAM='for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
  a[i][j] += b[i][k] * b[j][k];'
FORTRAN_WAVE='do j = 1, n; do i = 1, n; a(i, j) = mod(3 * a(i - 1, j) + a(i, j - 1), 997); end do; end do'

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# tiled OPTION...: k.tile, for k.scop.
tiled() {
  schedule k.scop | tile --always --vector-bits 128 "$@" --emit tile >k.tile
}

# The program that the last assertion built is right for every size.
assert_right_for_all_sizes() {
  for size in 1 2 3 7 32 1000 99999999999999999999; do
    POLYLOOM_TILE=$size assert_prints expected.out ./result.exe || return
  done
}

assert_reports_once() {
  for size in 0 -4 2x 1.5 ' ' ''; do
    POLYLOOM_TILE=$size ./result.exe 2>log | diff expected.out - || return
    [[ $(<log) == 'polyloom: POLYLOOM_TILE is not a positive integer; using the default size' ]] ||
      fail "for '$size': $(<log)" || return
  done
  ./result.exe 2>&1 | diff expected.out -
}

@test "a stencil becomes a wavefront with a version for full tiles, right for every size" {
  write_nest "$STENCIL"
  tiled --ratio 1:2
  grep -q 'loop tt pipelined size b ' k.tile
  grep -q 'loop ii size 2\*b ' k.tile
  grep -q 'full tt, ii, jj' k.tile
  assert_scans k.tile
  assert_right_for_all_sizes
}

@test "no tile is cut across a row that only orders two statements" {
  write_nest 'for (int i = 0; i < n / 2; i++) for (int j = 0; j < n; j++) {
    a[2 * i][2 * i] = j; a[i + 1][j] = i; }'
  tiled --sizes 4
  assert_scans k.tile
  tiled --ratio 1:2
  assert_scans k.tile
}

@test "a full tile tests no boundary" {
  write_nest "$FREE"
  tiled --ratio 1:2
  assert_scans k.tile
  grep -qF 'for (long i = ii; i < tile_size + ii; i++)' result.c
  grep -qF 'for (long j = jj; j < 2 * tile_size + jj; j++)' result.c
}

@test "products and factorisations keep their register blocks" {
  for nest in "$GRAM" "$FACTOR"; do
    write_nest "$nest"
    tiled --ratio 2:3:1
    grep -q 'floor((i - ii)/6)' k.tile
    grep -q 'in registers' k.tile
    assert_scans k.tile
    assert_right_for_all_sizes
  done
}

@test "a temporary is expanded by a tile of any size" {
  write_nest 'for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) {
    t = a[i - 1][j] + b[i][j];
    a[i][j] = t * t + a[i][j - 1];
  } x[0] += t;' 'unsigned t = 0;'
  tiled --ratio 1
  assert_scans k.tile
  assert_right_for_all_sizes
}

@test "the size changes the order in which the instances run" {
  cat >order.c <<'C'
#include <stdio.h>
static int clock_;
int main(void) {
  static int a[6][6];
#pragma scop
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 6; j++)
      a[i][j] = 7;
#pragma endscop
  printf("%d\n", a[1][0]);
}
C
  polyloom --strict --always --ratio 1:2 order.c | sed 's/a\[i\]\[j\] = 7/a[i][j] = clock_++/' >result.c
  build_exactly result.c result -O0 -fno-openmp
  [[ $(POLYLOOM_TILE=1 ./result) == 6 && $(POLYLOOM_TILE=2 ./result) == 4 ]]
}

@test "a size that is not a positive integer is reported once" {
  write_nest "$WAVE"
  tiled --ratio 1
  assert_scans k.tile
  assert_reports_once
}

@test "Fortran reads the size too" {
  write_fortran_nest "$FORTRAN_WAVE"
  tiled --ratio 1:2
  assert_fortran_scans k.tile
  assert_right_for_all_sizes
  assert_reports_once
}

@test "the tiles of a product shrink with the number of threads" {
  write_nest "$GRAM"
  tiled
  grep -q 'loop ii parallel size [0-9]* to [0-9]* ' k.tile
  sed -i 's/size [0-9]* to/size 1 to/' k.tile
  assert_scans k.tile
  OMP_NUM_THREADS=64 ./result.exe | diff expected.out -
  sed 's/^ *for (long jj = .*/& putchar(46);/' result.c >counting.c
  build_exactly counting.c counting
  (($(OMP_NUM_THREADS=8 ./counting | tr -cd . | wc -c) > $(OMP_NUM_THREADS=1 ./counting | tr -cd . | wc -c)))
}

@test "scan proves a tree for every size" {
  write_nest "$STENCIL"
  tiled --ratio 1:2
  edited() { sed "$1" k.tile >edited.tile && assert_refused "$2" scan k.scop edited.tile; }
  edited 's/tt pipelined/tt parallel/' 'loop tt is not parallel: it carries the'
  edited '/loop ii/s/t + i/i/' 'would reverse the'
  edited '/tile-size/d' "since the region has no tile-size"
  edited 's/size 2\*b/size 2*c/' "expected 'b'"
  edited 's/size 2\*b/size 5 to 4/' 'expected a size from 5 to'
  edited 's/ii size/ii vector size/' "expected 'size' only on a loop that is"
}

@test "a program takes one size, and no option for bare sets" {
  write_nest "$FREE"
  assert_exits 2 'only one size' tile --ratio b:c k.scop
  assert_exits 2 '--merge is only for a bare set or map' tile --ratio 1 --merge k.scop
  assert_exits 2 'neither --sizes' tile --ratio 1 --sizes 4 k.scop
}
