#!/usr/bin/env bats
# A quick run of random programs, and the runner's own eyesight.

load helpers

random_run() {
  "$ROOT/tests/random/run" --keep "$BATS_TEST_TMPDIR/kept" "$@"
}

# spoil SED-SCRIPT: from here on, gcc edits polyloom's results with this script before it reads them.
spoil() {
  mkdir "$BATS_TEST_TMPDIR/bin"
  cat >"$BATS_TEST_TMPDIR/bin/gcc" <<END
#!/bin/bash
for word; do [[ \$word != *.c ]] || ! grep -qs polyloom_safe -- "\$word" || sed -i ${1@Q} "\$word"; done
exec $(command -v gcc) "\$@"
END
  chmod +x "$BATS_TEST_TMPDIR/bin/gcc"
  PATH=$BATS_TEST_TMPDIR/bin:$PATH
}

@test "random programs keep their bits on every way through the tools, and most are transformed" {
  run -0 random_run --batch 10 1 210
  assert_contains "$output" "210 passed, 0 failed"
  [[ $output =~ all\ +210\ +([0-9]+)\.[0-9]%\ +([0-9]+) ]]
  ((BASH_REMATCH[1] >= 80 && BASH_REMATCH[2] >= 75))
}

@test "random programs in Fortran keep their bits, and most are transformed" {
  run -0 random_run --fortran --batch 5 1 80
  assert_contains "$output" "80 passed, 0 failed"
  [[ $output =~ all\ +80\ +([0-9]+)\.[0-9]%\ +([0-9]+) ]]
  ((BASH_REMATCH[1] >= 70 && BASH_REMATCH[2] >= 65))
}

@test "random loops under directives keep their results, with OpenMP on and off" {
  random_run --directives --batch 5 1 30
  random_run --directives --fortran --batch 5 1 25
}

@test "random loops with bounds and subscripts from data keep their bits where arrays overlap" {
  random_run --data --batch 10 1 60
  random_run --data --fortran --batch 5 1 20
}

@test "random programs in C++ print the same, and most are transformed" {
  run -0 random_run --cxx --batch 8 1 31
  assert_contains "$output" "31 passed, 0 failed"
  [[ $output =~ all\ +31\ +([0-9]+)\.[0-9]%\ +([0-9]+) ]]
  ((BASH_REMATCH[1] >= 70 && BASH_REMATCH[2] >= 50))
}

@test "random array statements print the same" {
  run -0 random_run --arrays --batch 4 1 15
  [[ $output =~ all\ +15\ +([0-9]+)\.[0-9]%\ +([0-9]+) ]]
  ((BASH_REMATCH[1] >= 70 && BASH_REMATCH[2] >= 50))
}

@test "random projects keep their bits across files, also after an edit" {
  for language in '' --cxx --fortran; do
    run -0 random_run --files ${language:+"$language"} --batch 4 4 11
    [[ $output =~ ([0-9]+)\ regions ]]
    ((BASH_REMATCH[1] >= 16))
  done
}

@test "a name that only a clause uses keeps its meaning, and flang gets no BLOCK within a team" {
  random_run --directives --fortran --variant 11 --compiler 11 93
  random_run --directives --fortran --variant 1 --compiler 6 177
}

@test "programs that flang once got wrong keep their bits" {
  random_run --plain --fortran --variant 13 --compiler 6 349
  random_run --plain --fortran --variant 20 --compiler 6 2621
  random_run --plain --fortran --variant 17 --compiler 6 3595
  random_run --plain --fortran --variant 20 --compiler 6 6287
}

@test "a stretch of a loop without its reducing statement reduces nothing" {
  random_run --plain --fortran --variant 12 --compiler 0 3470
}

@test "under flang, the original loops leave a counter of a module at its last value" {
  random_run --fortran --variant 8 --compiler 6 2686
}

@test "a loop is not jammed around one that is parallel only when skewed" {
  random_run --variant 2 --compiler 12 2149
}

@test "exception flags outlast a team of one thread under LLVM's OpenMP" {
  random_run --variant 10 --compiler 14 1053
}

@test "the runner finds the one program of a batch whose loops go wrong" {
  spoil '/void kernel_2(/,/void call_2(/s/ -= / += /'
  run -1 random_run --plain --variant 0 --compiler 0 1 3
  assert_contains "$output" "Seed 2 fails with --variant 0 --compiler 0"
  assert_contains "$output" "2 passed, 1 failed"
  [[ $(grep -c 'void kernel_' "$BATS_TEST_TMPDIR/kept/2/original.c") == 1 ]]
}

@test "the runner finds the one program of a batch that brings a new warning" {
  spoil '/void kernel_2(/s/$/ int idle;/'
  run -1 random_run --plain --variant 0 --compiler 0 1 3
  assert_contains "$output" "unused variable"
  assert_contains "$output" "2 passed, 1 failed"
}

@test "the plan of last resort packs no array that a loop declares" {
  "$ROOT/tests/random/run" --arrays --variant 10 --compiler 1 --keep "$BATS_TEST_TMPDIR" 30643
}

@test "tile sizes are read at run time under -fno-automatic" {
  "$ROOT/tests/random/run" --fortran --variant 18 --compiler 13 --keep "$BATS_TEST_TMPDIR" 40201 40203
}
