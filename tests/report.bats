#!/usr/bin/env bats
# POLYLOOM_REPORT makes a program say what ran. The programs are in report/.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$ROOT"/tests/report/* .
  gcc -c host.c
}

# assert_reports C-COMPILER FORTRAN-COMPILER [FLAG...]
assert_reports() {
  polyloom cc "$1" -O2 -Wall -Werror -c smooth.c
  polyloom cc "$2" -O2 "${@:3}" host.o smooth.o relax.f90 -o program
  ./program >expected 2>errors
  POLYLOOM_REPORT=0 ./program 2>>errors
  [[ ! -s errors ]]
  POLYLOOM_REPORT=1 ./program >actual 2>report
  cmp expected actual
  sort -c -s -k2,2nr report
  sed -E 's/ [0-9]+\.[0-9]{6} s,//; s/failed: [0-9]+d0 \* n \* n .*/failed: work/' report | sort | diff - <(
    echo 'relax.f90:7: calls 201, new 200, original 1; failed: work'
    echo 'smooth.c:2: calls 3, new 2, original 1; failed: no overlap in out, in'
  )
}

@test "regions in C and Fortran share one report, with their calls and the test that failed" {
  assert_reports gcc gfortran
}

@test "so they do under Clang and Flang, and through the preprocessor" {
  assert_reports clang-19 flang-new-19 -cpp
}

@test "C++ prints the report alone, and keeps a file's name as text" {
  { echo 'extern "C"' && cat smooth.c; } >'100%s "odd".cpp'
  gfortran -c relax.f90
  polyloom cc g++ -O2 -Wall -Werror host.o relax.o '100%s "odd".cpp' -o program
  POLYLOOM_REPORT=1 ./program 2>report
  [[ $(<report) == '100%s "odd".cpp:3: '*' s, calls 3, new 2, original 1; failed: no overlap in out, in' ]]
}
