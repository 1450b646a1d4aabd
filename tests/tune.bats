#!/usr/bin/env bats
# polyloom tune.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export CC=gcc CFLAGS=-O0
  cat >k.c <<'END'
#include <stdio.h>
static double a[64][64], b[64][64], c[64][64];
int main(int argc, char **argv) {
  for (int e = 0; e < 4096; e++) a[e / 64][e % 64] = b[e % 64][e / 64] = e % 7;
#pragma scop
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      for (int k = 0; k < 64; k++) c[i][j] += a[i][k] * b[k][j];
#pragma endscop
  FILE *log = fopen("log", "w");
  fclose(log);
  printf("%a %s\n", c[5][9], argv[argc - 1]);
}
END
}

@test "it saves a tiling that the pipeline takes, and touches nothing else" {
  echo mine >log
  run -0 polyloom tune --seconds 2 k.c -- 'two words'
  assert_contains "$output" 'saved k.tile'
  [[ $(<log) == mine ]]
  polyloom k.c k.tile -o k.par.c
  build_exactly k.c original
  build_exactly k.par.c result
  [[ $(./result x) == "$(./original x)" ]]
  run -1 polyloom tune k.c
  assert_contains "$output" 'k.tile exists'
}

@test "a candidate that prints something else is never saved" {
  # Each program prints its own name.
  run -1 polyloom tune k.c
  assert_contains "$output" 'the default: printed something else; skipped'
  [[ ! -e k.tile ]]
}

@test "a program that cannot be checked is refused" {
  sed -i '/printf/d' k.c
  run -1 polyloom tune k.c
  assert_contains "$output" 'prints nothing'
  run -2 polyloom tune --seconds soon k.c
  run -2 polyloom tune k.c -o k.c
}
