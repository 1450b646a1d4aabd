#!/usr/bin/env bats
# Line directives: what compilers and debuggers take the lines of the output for.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cat >k.c <<'END'
#include <stdio.h>
void smooth(int n, double a[n][n], double b[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      a[i][j] = b[i][j] + b[i - 1][j];

      a[i][j] *= b[i][j - 1];
    }
}
int main(void) {
  printf("%s:%d\n", __FILE__, __LINE__);
}
END
  cat >k.f90 <<'END'
subroutine smooth(n, a, b)
  integer n, i, j, unused
  real a(n, n), b(n, n)
  do j = 2, n
    do i = 2, n
      a(i, j) = b(i, j) + b(i - 1, j)
    end do
  end do
  n = 2.5
end
END
}

# lines_of_threads PROGRAM FILE: the lines of FILE that the code of the threads comes from.
lines_of_threads() {
  objdump --disassemble --line-numbers "$1" |
    sed -n "/_omp_fn.*>:/,/^\$/s/.*\/$2:\([0-9]*\).*/\1/p" | sort -nu | xargs
}

@test "the new loops have the lines of the user's statements, and no others" {
  polyloom --always k.c -o out.c
  build_exactly out.c program -O0 -g
  [[ $(lines_of_threads program k.c) == '5 7' && $(./program) == k.c:11 ]]
  polyloom --always k.f90 -o out.f90
  build_exactly out.f90 out.o -O0 -g -c
  [[ $(lines_of_threads out.o k.f90) == 6 ]]
}

@test "the other new lines keep their numbers in the output" {
  polyloom --always k.c | grep -n '<polyloom>' >directives
  (($(wc -l <directives) > 2))
  awk -F '[: ]+' '$3 != $1 + 1 { exit 1 }' directives
}

@test "Fortran compilers name the user's lines before and after a region" {
  cp k.f90 k.F90
  for source in k.f90 k.F90; do
    polyloom --always "$source" -o "out.${source#k.}"
    run -0 gfortran -Wall -pedantic -fopenmp -c "out.${source#k.}"
    [[ $(grep -o '^[^ ]*:[0-9]*:' <<<"$output" | cut -d: -f1,2 | sort -u | xargs) == "$source:2 $source:9" ]]
  done
}

@test "the source's own line directives stay in force" {
  sed -i '2i #line 100 "grammar.y"' k.c
  assert_preserved k.c --always
  [[ $(./result.exe) == grammar.y:109 ]]
}

@test "clang does not warn of a new loop that stays scalar" {
  cat >roots.c <<'END'
#include <math.h>
void roots(int n, double* x) {
  for (int i = 0; i < n; i++) x[i] = sqrt(x[i]);
}
END
  polyloom --always roots.c -o result.c
  grep -q 'omp simd' result.c
  clang-19 -O3 -fopenmp -Werror -c result.c
  clang-19 -O3 -g -fopenmp -Werror -c result.c
}

@test "--no-line-directives writes the same code without them" {
  for source in k.c k.f90; do
    polyloom --always "$source" | grep -Ev '^#(line)? [0-9]' >expected
    polyloom --always --no-line-directives "$source" | diff - expected
  done
}

@test "a Fortran result starts with the user's text, unless it is preprocessed" {
  cp "$ROOT/tests/report/relax.f90" k.f90
  cp k.f90 k.F90
  [[ $(polyloom --no-line-directives k.f90 | sed -n 1p) == 'subroutine relax('* ]]
  [[ $(polyloom --no-line-directives k.F90 | sed -n 1p) == '! Support for'* ]]
}
