#!/usr/bin/env bats
# Loops that go on threads with their bodies as written, from summaries of what these touch.

load helpers

setup() {
  set -o pipefail
  export OMP_WAIT_POLICY=passive
  cd "$BATS_TEST_TMPDIR" || return
}

# assert_written COUNT FILE [OPTION...]: so many loops keep their bodies, and the result prints what
# the original does. The report stays in `notes`.
assert_written() {
  local compiler=gcc result=result.${2##*.}
  [[ $2 != *.f* ]] || compiler=gfortran
  [[ $2 != *.cpp ]] || compiler=g++
  polyloom --always --explain "${@:3}" "$2" -o "$result" 2>notes
  [[ $1 == some || $(grep -c 'with its body as written' notes) == "$1" ]] || fail "$(<notes)" || return
  "$compiler" -w -O1 "$2" -o original -lm && ./original >expected || return
  "$compiler" -w -O1 -fopenmp "$result" -o new -lm && assert_prints expected ./new
}

# assert_fails_alike ARGUMENT...: both programs end with the same status and words.
assert_fails_alike() {
  local threads status=0 own
  (exec -a program ./original "$@") >expected 2>&1 || status=$?
  ((status != 0)) || fail "the original does not fail" || return
  for threads in 1 2 4 4 7; do
    own=0
    (OMP_NUM_THREADS=$threads exec timeout 60 bash -c 'exec -a program ./new "$@"' - "$@") \
      >actual 2>&1 || own=$?
    ((own == status)) && diff expected actual || return
  done
}

@test "lines are solved on threads, with private copies of the scratch in a COMMON block" {
  assert_written 2 "$ROOT/tests/summaries/lines.f"
  grep -q 'copies of their own of .*blocks' notes
}

@test "the original runs if a size would let an iteration read the scratch of another" {
  sed 's/nread = n$/nread = n + 1/' "$ROOT/tests/summaries/lines.f" >k.f
  assert_written 2 k.f
}

@test "scratch that does not fit the threads' stacks keeps the original" {
  cat >k.c <<'END'
#include <stdio.h>
static double a[40][8], work[100000];
static void spread(double* w, double x, int n) {
  for (int i = 0; i < n; i++)
    if ((w[i] = x + i) < 0) return;
}
static void sweep(int n, int trace) {
  for (int k = 0; k < 40; k++) {
    if (trace) puts("row");
    for (int i = 0; i < n; i++) work[i] = k + i;
    spread(work, k, n);
    a[k][0] = work[n - 1];
  }
}
int main(int count, char** words) {
  sweep(100000, count > 1);
  printf("%g %g %d\n", a[17][0], work[5], !words);
}
END
  assert_written 1 k.c
  OMP_STACKSIZE=200K assert_prints expected ./new
}

@test "planes are prepared on threads and solved in turn, though a procedure names their scratch" {
  assert_written 1 "$ROOT/tests/summaries/planes.f" --compiler gfortran
  grep -q 'take turns' notes
  grep -q 'copies of their own of .*factor' notes
}

@test "a Fortran sum keeps its bits in a loop that has no array" {
  cat >k.f90 <<'END'
subroutine part(k, x)
  real(8) x
  x = k
  do while (x > 0.3d0)
    x = x / 3
  end do
end
program p
  real(8) x, total
  total = 0.1d0
  do k = 1, 300
    call part(k, x)
    total = total + x
  end do
  print '(z16)', total
end
END
  assert_preserved k.f90 --always
  grep -q 'terms' result.f90
}

@test "scratch behind a pointer gets copies, and sums and maxima keep their bits" {
  cat >k.c <<'END'
#include <stdio.h>
#include <stdlib.h>
static double cell(double* work, int n, int k) {
  for (int i = -1; i < n; i++) work[i] = 1.0 / (i + k + 2);
  int i = n;
  while (i > 0 && work[n - 1] * i > 0.3) i--;
  return work[0] * i - work[-1];
}
static void survey(double* const work, int n, double* out, int trace) {
  double sum = 0.1, most = -1;
  int low = 0;
  for (int k = 0; k < 300; k++) {
    if (trace) puts("cell");
    const double x = cell(work, n, k);
    out[k] = x;
    if (k % 7 == 3) continue;
    sum += x;
    if (x > most) most = x;
    for (int i = 0; i < n; i++) low += work[i] < x;
  }
  printf("%a %a %d %a\n", sum, most, low, work[5]);
}
int main(int count, char** words) {
  double* all = calloc(999, sizeof *all);
  survey(all + 1, 50, all + 500, !words);
  survey(all + 1, 50, all + 40, count > 1);
}
END
  assert_written 1 k.c
}

@test "the first iteration that fails ends a program in C, wherever its exit stands" {
  assert_written 1 "$ROOT/tests/summaries/exits.c"
  for kind in 1 2 3 4; do assert_fails_alike "$kind"; done
}

@test "the same in C++, and if the called function has a loop on threads too" {
  sed 's|sum += x.i.;|sum += x[i] / 3 / 5 / 7 * 105;|' "$ROOT/tests/summaries/exits.c" >k.cpp
  assert_written 2 k.cpp
  for kind in 1 2 3 4; do assert_fails_alike "$kind"; done
}

@test "the first iteration that stops ends a program in Fortran" {
  assert_written 1 "$ROOT/tests/summaries/exits.f90"
  for kind in 1 2 3; do assert_fails_alike "$kind"; done
}

@test "recursion, a static variable, a pointer to a function and a missing source keep the order" {
  for callee in 'double f(double* x, int n) { return n ? x[n] + f(x, n - 1) : 0; }' \
    'double f(double* x, int n) { static double last; return last += x[n]; }' \
    'double (*g)(double*); double f(double* x, int n) { return g(x + n); }' 'double f(double*, int);'; do
    printf '%s\ndouble a[99][99], b[99];\nvoid k(void) { for (int i = 0; i < 99; i++) b[i] = f(a[i], i); }\n' \
      "$callee" >k.c
    polyloom --always --explain k.c -o result.c 2>notes
    grep -q 'left as it is' notes
    cmp k.c result.c
  done
}

@test "a mapping that reverses the loop gets no new code" {
  polyextract "$ROOT/tests/summaries/exits.c" | schedule | trafo | tile --always >k.plan
  grep -q as-written k.plan
  sed -i -E 's/(parallel \{ S1.* -> \[)/\1-/' k.plan
  scan k.plan 2>&1 >/dev/null | grep -q 'in its own order'
}

@test "random loops with scratch arrays and calls compute the same" {
  for suffix in c f90; do
    "$POLYLOOM_BUILD/tests/random-summaries" "$suffix" 1 70 >"k.$suffix"
    assert_written some "k.$suffix"
    (($(grep -c 'with its body as written' notes) >= 8))
  done
}

@test "an inner counter that is read after the loop gets its last value" {
  cat >k.f90 <<'END'
program last_counter
  implicit none
  real(8) :: a(400, 300)
  integer :: i, j
  a = 1
  do j = 1, 300
    do i = 1, 400
      call step(a(i, j), i * j)
    end do
  end do
  print *, i, sum(a)
contains
  subroutine step(x, n)
    real(8) :: x
    integer :: n, k
    do k = 1, 9
      if (x > n) return
      x = 1.5d0 * x
    end do
  end subroutine
end program
END
  assert_preserved k.f90 --always
  grep -q 'lastprivate(i)' result.f90
}
