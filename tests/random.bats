#!/usr/bin/env bats
# A quick run of random programs, and the runner's own eyesight.

load helpers

random_run() {
  "$ROOT/tests/random/run" --keep "$BATS_TEST_TMPDIR/kept" "$@"
}

# spoil SED-SCRIPT: from here on, polyloom's results are edited by this script.
spoil() {
  local build=$BATS_TEST_TMPDIR/build
  mkdir -p "$build/bin"
  ln -s "$POLYLOOM_BUILD/tests" "$build/tests"
  printf '#!/bin/bash\n%q "$@" && sed -i %q result.c\n' "$POLYLOOM_BUILD/bin/polyloom" "$1" \
    >"$build/bin/polyloom"
  chmod +x "$build/bin/polyloom"
  POLYLOOM_BUILD=$build
}

@test "random programs keep their bits on every way through the tools, and most are transformed" {
  run -0 random_run --batch 10 1 210
  assert_contains "$output" "210 passed, 0 failed"
  [[ $output =~ all\ +210\ +([0-9]+)\.[0-9]%\ +([0-9]+) ]]
  ((BASH_REMATCH[1] >= 90 && BASH_REMATCH[2] >= 75))
}

@test "random programs in Fortran keep their bits, and most are transformed" {
  run -0 random_run --fortran --batch 5 1 34
  assert_contains "$output" "34 passed, 0 failed"
  [[ $output =~ all\ +34\ +([0-9]+)\.[0-9]%\ +([0-9]+) ]]
  ((BASH_REMATCH[1] >= 80 && BASH_REMATCH[2] >= 65))
}

@test "programs that flang once got wrong keep their bits" {
  random_run --fortran --variant 13 --compiler 6 349
  random_run --fortran --variant 20 --compiler 6 2621
  random_run --fortran --variant 17 --compiler 6 3595
  random_run --fortran --variant 20 --compiler 6 6287
}

@test "a stretch of a loop without its reducing statement reduces nothing" {
  random_run --fortran --variant 12 --compiler 0 3470
}

@test "the runner finds the one program of a batch whose loops go wrong" {
  spoil '/void kernel_2(/,/void call_2(/s/ -= / += /'
  run -1 random_run --variant 0 --compiler 0 1 3
  assert_contains "$output" "Seed 2 fails with --variant 0 --compiler 0"
  assert_contains "$output" "2 passed, 1 failed"
  [[ $(grep -c 'void kernel_' "$BATS_TEST_TMPDIR/kept/2/original.c") == 1 ]]
}

@test "the runner finds the one program of a batch that brings a new warning" {
  spoil '/void kernel_2(/s/$/ int idle;/'
  run -1 random_run --variant 0 --compiler 0 1 3
  assert_contains "$output" "unused variable"
  assert_contains "$output" "2 passed, 1 failed"
}
