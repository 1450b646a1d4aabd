#!/usr/bin/env bats
# --explain: what was done, what blocked a loop, and that its advice works.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# explain PARAMETERS LINE...: leaves the report on this function, whose body starts in line 3, in
# `output`. `options` go to polyloom.
explain() {
  printf '%s\n' "${prelude-}" "void f(int n, $1) {" "${@:2}" '}' >k.c
  run -0 polyloom --explain "${options[@]}" k.c -o out.c
}

says() {
  local part
  for part; do assert_contains "$output" "$part" || return; done
}

options=()
LOOP='for (int i = 1; i < n; i++) {'

@test "each statement of each nest has its line, tiles, threads and buffers" {
  explain 'double c[n][n], double a[n][n], double b[n][n]' "$LOOP for (int j = 0; j < n; j++) {" \
    'double sum = 0;' 'for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];' 'c[i][j] = sum; } }' \
    "$LOOP a[i][0] = a[i - 1][0] * c[i][n - 1]; }"
  says 'k.c:3:1: note: new loops for 4 statements' 'the nest of loop i (line 3)' \
    'line 5: for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];' 'tiles: i by ' 'on threads: the tiles of i' \
    'held in registers: sum' 'copies of their own of sum' 'if another array overlaps a or c' \
    'the nest of loop i (line 7)' 'on one thread' 'loop i (line 7) is serial'
  [[ $output =~ packed:\ (a,\ b|b,\ a) && $output != *S[1-4]* ]]
}

@test "pipelines and sizes that are read at run time are named" {
  options=(--ratio 1:2)
  explain 'double a[n][n]' "$LOOP for (int j = 1; j < n; j++) a[i][j] = a[i - 1][j] / a[i][j - 1]; }"
  says 'tiles: i by b, j by 2b' '(as a pipeline)' 'or what POLYLOOM_TILE says'
}

@test "a serial loop around the threads is explained, and those on threads are not" {
  explain 'double *x' 'for (int t = 0; t < n; t++)' "$LOOP x[i] /= t; }"
  printf '%s\n' 'region 1' ' loop t { S1[t, i] -> [t] }' '  loop i parallel { S1[t, i] -> [i] }' >k.tile
  run -0 polyloom --explain k.c k.tile -o out.c
  says 'on threads: i' 'loop t (line 3) is serial'
  [[ $output != *'loop i (line 4)'* ]]
}

@test "a recurrence is shown by a pair of iterations" {
  explain 'double *x' "$LOOP" 'x[i] = x[i - 1] / 2; }'
  says 'kept as it was' 'loop i (line 3) is serial: line 4 reads x[i - 1] at i = 2, which line 4 wrote as x[i] at i = 1'
  explain 'double *x, double v' "$LOOP" 'x[i] = v;' 'v = v / 2 + 1; }'
  says 'to unblock it: compute v from the counter'
}

@test "a floating-point sum asks for --reassociate, which helps" {
  explain 'double *x, double *out' 'double s = 0;' "$LOOP s += x[i]; }" '*out = s;'
  says 'line 4 reduces into s in floating point' 'to unblock it: --reassociate'
  run -0 polyloom --explain --reassociate k.c -o out.c
  says 'on threads: '
  [[ $output != *serial* ]]
}

@test "a scalar that only some iterations set, and an array that is updated in place" {
  explain 'double *x, double t' "$LOOP" 'if (x[i] > 0) t = x[i];' 'x[i] = t; }'
  says 'may have written' "assign it at the top of the loop's body"
  explain 'double *x, double t' "$LOOP t = 0;" 'if (x[i] > 0) t = x[i];' 'x[i] = t; }'
  says 'on threads: '
  explain 'double *x' "$LOOP x[i] = x[i + 1] / 2; }"
  says 'line 3 overwrites x[i] at i = 2, which line 3 read as x[i + 1] at i = 1' 'new values of x to a second array'
}

@test "an indirect store can be vouched for in a .tile file" {
  explain 'double x[restrict 1000], const int *restrict at' "$LOOP x[at[i]] /= i; }"
  says 'it is not known which element x[at[i]] in line 3 is' '.tile file and give --assume-legal'
  printf '%s\n' 'region 1' ' loop i parallel { S1[i] -> [i] }' >k.tile
  run -0 polyloom --explain --assume-legal k.c k.tile -o out.c
  says 'on threads: i'
}

@test "arrays whose overlap cannot be tested ask for restrict, which helps" {
  explain 'double *x, const double *y' "$LOOP x[i] = y[(int)x[i]]; }"
  says 'may overlap' 'restrict'
  explain 'double *restrict x, const double *restrict y' "$LOOP x[i] = y[(int)x[i]]; }"
  says 'on threads: '
}

@test "a call is named, with and without markers, and const helps" {
  prelude='double g(double);'
  explain 'double *x' "$LOOP x[i] = g(x[i]); }"
  says "note: left as it is: a call of 'g'" '__attribute__((const))' 'no loop nest is taken'
  explain 'double *x' '#pragma scop' "$LOOP x[i] = g(x[i]); }" '#pragma endscop'
  says 'line 4 calls g, which may touch any memory' '__attribute__((const))'
  prelude='double g(double) __attribute__((const));'
  explain 'double *x' "$LOOP x[i] = g(x[i]); }"
  says 'on threads: '
}

@test "a construct that is not modelled has its place and a remedy" {
  explain 'double *x' "$LOOP" 'if (x[i] < 0) break;' 'x[i] = 0; }'
  says "k.c:4:15: note: left as it is: a 'break' leaves this loop early" 'to unblock it: find the last iteration first'
}

@test "Fortran is reported in Fortran's notation" {
  printf '%s\n' 'subroutine s(n, a)' 'real a(n, 2)' 'do i = 2, n' 'a(i, 1) = a(i - 1, 1) / a(i, 2)' 'end do' 'end' >k.f90
  run -0 polyloom --explain k.f90 -o out.f90
  says 'loop i (line 3) is serial: line 4 reads a(i - 1, 1) at i = 3, which line 4 wrote as a(i, 1) at i = 2'
}

@test "line ends make no difference to the report" {
  explain 'double *x' "$LOOP" 'x[i] = x[i] / 2; }'
  says 'line 4: x[i] = x[i] / 2; }'
  sed 's/$/\r/' k.c >crlf.c
  tr '\n' '\r' <k.c >cr.c
  for file in crlf.c cr.c; do
    [[ $(polyloom --explain $file -o out.c 2>&1) == "$file${output#k.c}" ]]
  done
}
