#!/usr/bin/env bats
# The user's own OpenMP directives: obeyed, ignored, or either.

load helpers
load model

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$ROOT"/tests/directives/* .
}

# assert_as_marked FILE COMPILER: the regions under -fopenmp are those that the comments name.
assert_as_marked() {
  awk 'match($0, /(\/\* |! )(taken|serial)( \*\/)?$/) { print NR, /serial/ ? "serial" : "taken" }' "$1" >marked
  polyextract --compiler "$2 -fopenmp" --emit scop "$1" |
    awk '/^region / { print $4 + 0, / serial/ ? "serial" : "taken" }' | diff marked -
}

# assert_like FILE COMPILER [FLAG]: with and without asking, the result prints what the original does.
assert_like() {
  local suffix=${1##*.} asked
  "${@:2}" "$1" -o original.exe
  ./original.exe >expected.out
  for asked in "--compiler=${*:2}" --verbose; do
    polyextract "$asked" "$1" 2>/dev/null | schedule | tile --always | scan -o "result.$suffix"
    "${@:2}" "result.$suffix" -o result.exe
    assert_prints expected.out ./result.exe
  done
}

# verdicts COMPILER FILE: for each region, whether it gets new loops or is kept.
verdicts() {
  polyextract --compiler "$1" "$2" | schedule | tile | scan --explain 2>&1 >/dev/null |
    sed -n 's/.*note: \(new\|kept\) .*/\1/p' | paste -sd' '
}

@test "C: constructs are taken over under -fopenmp, and keep their meaning" {
  assert_as_marked constructs.c gcc
  assert_like constructs.c gcc -fopenmp
}

@test "Fortran: constructs are taken over under -fopenmp, and keep their meaning" {
  assert_as_marked constructs.f90 gfortran
  assert_like constructs.f90 gfortran -fopenmp
}

@test "C++: directives on loops over containers, and clauses on what is no plain variable" {
  assert_as_marked constructs.cpp g++
  assert_like constructs.cpp g++ -fopenmp
  assert_like constructs.cpp g++
}

@test "without -fopenmp directives are comments, which block and promise nothing" {
  for pair in 'constructs.c gcc' 'constructs.f90 gfortran'; do
    read -r file compiler <<<"$pair"
    assert_like "$file" "$compiler"
    run -0 polyextract --compiler "$compiler" --verbose --emit scop "$file"
    for word in 'parallel already' serial promised any-order threads\ \"; do lacks "$word"; done
  done
}

@test "OpenACC and pragmas from macros block only where the compiler may obey them" {
  cat >k.c <<'END'
#define PRAGMA(text) _Pragma(#text)
void f(int n, double a[n][n]) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] *= 2;
}
void g(int n, double a[n][n]) {
  PRAGMA(omp parallel for)
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] *= 2;
}
END
  for row in ':4 8' '-fopenacc:8' '-fopenmp:4 7' '-fopenmp -fopenacc:7'; do
    polyextract --compiler "gcc ${row%:*}" --emit scop k.c >model
    [[ $(awk '/^region / { print $4 + 0 }' model | paste -sd' ') == "${row#*:}" ]] || fail "$row" "$(<model)"
  done
}

@test "the author's loop stays unless the plan has more than threads" {
  cat >k.c <<'END'
int pick(int) __attribute__((const));
void only_threads(int n, double a[n][n], double b[n][n]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = 2 * b[i][j];
}
void register_block(int n, double a[n][n], double b[n][n], double c[n][n]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
    c[i][j] += a[i][k] * b[k][j];
}
void fusion(int n, double a[n][n], double b[n][n]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = 2 * b[i][j];
#pragma omp parallel for
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[i][j] += a[i][j];
}
void would_lose_threads(int n, double a[n][n], double b[n][n], int* found) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = 2 * b[i][j];
#pragma omp parallel for
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) if (a[i][j] < 0) *found = 1;
}
END
  [[ $(verdicts 'gcc -fopenmp' k.c) == 'kept new new kept' ]] || fail "$(verdicts 'gcc -fopenmp' k.c)"
  [[ $(verdicts gcc k.c) == 'new new new new' ]]
}

@test "a promise counts only under -fopenmp, and a reduction frees its own variable alone" {
  cat >k.c <<'END'
double a[900], b[900][900];
double f(int n, const int* index) {
  double named = 0, other = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[index[i]] += i;
  __asm__("");
#pragma omp parallel for reduction(+ : named)
  for (int i = 0; i < n; i++) named += a[i];
  __asm__("");
  for (int i = 0; i < n; i++) other += a[i];
  return named + other;
}
END
  threads() {
    polyextract "$@" k.c | schedule | tile --always | scan --explain 2>&1 >/dev/null |
      sed -n 's/^ *on \(threads\|one\).*/\1/p' | paste -sd' '
  }
  [[ $(threads --compiler 'gcc -fopenmp') == 'threads threads one' ]]
  [[ $(threads --compiler gcc) == 'one one one' ]]
  [[ $(threads) == 'one one one' ]]
}

@test "updates under conditions and logical reductions get threads" {
  cat >k.c <<'END'
double a[900];
int f(int n, double* result) {
  double sum = 0;
  int found = 0, all = 1;
#pragma omp parallel for reduction(+ : sum) reduction(&& : all)
  for (int i = 0; i < n; i++) {
    if (a[i] > 0) sum += a[i], a[i] = 0;
    all = all && a[i] < 9;
  }
  __asm__("");
  for (int i = 0; i < n; i++) if (a[i] < 0) found++, a[i] = 1;
  return *result = sum, found + all;
}
END
  run -0 polyloom --always --explain --compiler 'gcc -fopenmp' k.c -o result.c
  [[ $(grep -c 'note: new loops' <<<"$output") == 2 && $output != *'is serial'* ]] || fail "$output"
}

@test "polyloom.mk leaves dormant directives asleep" {
  cat >k.c <<'END'
#include <stdio.h>
double a[900][900];
int main(void) {
#pragma omp parallel num_threads(2)
  puts("here");
  for (int i = 0; i < 900; i++) for (int j = 0; j < 900; j++) a[i][j] = i * j;
}
END
  make -s -f "$(polyloom --makefile)" k.par
  nm k.par.o | grep -q GOMP_parallel
  [[ $(./k.par) == here ]]
  make -s -B -f "$(polyloom --makefile)" CFLAGS=-fopenmp k.par
  [[ $(./k.par) == $'here\nhere' ]]
}

@test "num_threads and if decide the size of the team" {
  cat >k.c <<'END'
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
int omp_get_num_threads(void) __attribute__((const));
static int team[64][64];
int main(int count, char** words) {
  const int threads = atoi(words[1]), usual = omp_get_max_threads();
#pragma omp parallel for num_threads(threads) if (count == 2)
  for (int i = 0; i < 64; i++) for (int j = 0; j < 64; j++) team[i][j] = omp_get_num_threads();
  printf("%d %d\n", team[5][5], omp_get_max_threads() == usual);
}
END
  polyextract --compiler 'gcc -fopenmp' k.c | schedule | tile --always | scan -o result.c
  grep -q set_threads result.c
  gcc -fopenmp result.c -o result.exe
  [[ $(OMP_NUM_THREADS=2 ./result.exe 3) == '3 1' && $(./result.exe 3 serial) == '1 1' ]]
}

@test "fixed form: continued directives, in any case, with labelled loops" {
  cat >k.f <<'TEXT'
      PROGRAM K
      REAL*8 A(50,50), T, S
      T = 3
      S = 0
      PRINT *, T
C$OMP PARALLEL DO
*$omp+PRIVATE(I, J,
c a comment
!$OMP1  T) REDUCTION(+:S)
      DO 10 J = 1, 50
      DO 10 I = 1, 50
      T = I + J
      A(I,J) = T
      S = S + T
   10 CONTINUE
C$OMP END PARALLEL DO
      PRINT *, T, S, A(3,4)
      END
TEXT
  run -0 polyextract --compiler 'gfortran -fopenmp' --emit scop k.f
  has 'region 1 at 6:1' 'threads promised' any-order
  assert_like k.f gfortran -fopenmp
  assert_like k.f gfortran
}
