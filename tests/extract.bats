#!/usr/bin/env bats
# What polyextract makes of C. That the results compute the same is the job of cases.bats.
# shellcheck disable=SC2016,SC2154 # `$0` is a subscript; Bats sets `stderr`.

load helpers
load model

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# kernel PARAMETERS BODY [BEFORE [AFTER]]: writes k.c, in which BODY is marked and starts in line 4.
kernel() {
  printf '%s\n' "${3:-}" "void kernel($1) {" '#pragma scop' "$2" '#pragma endscop' "${4:-}" '}' >k.c
}

# model PARAMETERS BODY [BEFORE [AFTER]]: leaves the section scop in `output`.
model() {
  kernel "$@"
  polyextract --strict k.c >k.scop
  schedule --algorithm identity k.scop >/dev/null
  output=$(sed -n '/^%% scop/,/^%% end/p' k.scop)
}

# refuses MESSAGE PARAMETERS BODY [BEFORE [AFTER]]
refuses() {
  kernel "${@:2}"
  run -1 polyextract --strict k.c
  has "$1"
}

@test "an imperfect nest has domains, positions and shared accesses" {
  model 'int n, int m, double s, double A[n][m], double *x' '
    for (int i = 0; i < n; i++) {
      x[i] = 0;
      for (int j = m - 1; j >= i; j -= 2) x[i] = x[i] + s * A[i][j];
    }'
  has '{ S1[i] : 0 <= i < n }' 'loop j down' 'position 0 1 0' 'S2[i, j] -> A[i, j]' \
    'access x@0 read must-write' 'array s double rank 0 hidden'
  occurs 2 'access x@'
}

@test "an integer that is only a value is no parameter" {
  model 'int n, int k, int *x' 'for (int i = 0; i < n; i++) x[i] = k * n;'
  has 'parameter n' 'array k int rank 0' '(index int n)'
  lacks 'parameter k'
}

@test "minima and maxima give one convex domain" {
  model 'int n, int w, double *x' '
    for (int i = 0; i < n; i++)
      for (int j = MAX(0, i - w); j < least(n, i + w); j++) x[i] += j;' \
    $'#define MAX(a, b) ((a) > (b) ? (a) : (b))\nstatic int least(int a, int b) { return a < b ? a : b; }'
  occurs 1 'domain [^;]*0 <= j < n[^;]*$'
}

@test "flat subscripts get their dimensions" {
  model 'int nz, int ny, int nx, double *a' '
    for (int k = 1; k < nz; k++)
      for (int j = 0; j < ny; j++)
        for (int i = 0; i < nx; i++) {
          int at = (k * ny + j) * (nx + 2) + i;
          a[at] = a[at - ny * (nx + 2)] + a[at - i + nx + 1];
        }'
  has '# a[k][j][i] = a[k - 1][j][i] + a[k][j][nx + 1]' \
    'element "a[($0 * ny + $1) * ((long)nx + 2) + $2]"'
  lacks 'array at'
}

@test "a constant row length is a stride, and another multiplier is not" {
  model 'int n, double *a, double *b' '
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++) a[100 * i + j - 101] = b[4 * i + j];'
  has '# a[i - 1][j - 1] = b[4i + j]'
}

@test "row pointers and stepped pointers become subscripts" {
  model 'int n, int m, double *a, double **b' '
    for (int i = 0; i < n; i++) {
      const double *row = b[i];
      for (int j = 0; j < m; j++) *a++ = row[j];
    }'
  has '# a[i][j] = b[i][j]' 'shared tables 1' 'address "b[$0]"'
}

@test "a bound in memory is read early only where the original reads it" {
  model 'int n, struct s *p, int *x' '
    for (int i = 0; i < n; i++)
      for (int j = 0; j < p->m; j++) x[j] += i;' 'struct s { int m; };'
  has 'text "(n >= 1 ? p->m : 0)"' 'address "(n >= 1 ? &p->m : 0)"'
}

@test "unsigned arithmetic is assumed not to wrap, unless it must" {
  model 'unsigned n, double *x' 'for (unsigned i = 0; i < n - 1; i++) if (i - 1 < 5) x[i] = 0;'
  has '{ : n >= 1 }' '# if (i - 1 < 5)'
  model 'unsigned long n, double *x' 'for (unsigned long i = 0; i <= n - 2; i++) x[i] = 0;'
  has '{ : n >= 2 }'
  refuses 'wraps around' 'unsigned n, double *x' \
    'for (unsigned i = n; i >= 0; i--) x[i] = 0;'
}

@test "only counters and temporaries that are read later are live" {
  local nest='int i, j; double t, u;'
  printf '%s\n' "double f(int n, double *x) { $nest" \
    'for (i = 0; i < n; i++) for (j = 0; j < n; j++) { t = x[j]; u = t; x[j] = u; }' \
    'i = 1; t = 2; return i + j + t + u; }' >k.c
  run -0 polyextract --emit scop k.c
  has 'exit "j"' 'array t double rank 0 hidden dead-after'
  occurs 1 'array u double rank 0 hidden$'
  lacks 'exit "i"'
}

@test "a use in a skipped branch keeps a counter live" {
  printf '%s\n' 'void g(int); void f(int n, double *x) { int i;' \
    'for (i = 0; i < n; i++) x[i] = 0;' '#ifdef DEBUG' 'g(i);' '#endif' '}' >k.c
  run -0 polyextract --emit scop k.c
  has 'exit "i"'
}

@test "unknown subscripts are bounded by their row or their type" {
  model 'int n, int *k, unsigned char *p, double A[n][8], double *x, double *y' '
    for (int i = 0; i < n; i++) A[i][k[i]] += x[p[i]] + y[k[i]];'
  has 'A[i, s1] : 0 <= s1 < a_extent' 'x[s0] : 0 <= s0 <= 255' 'y[s0] }' 'may-write uncertain'
}

@test "a condition on data around loops becomes a predicate, and its temporary local" {
  printf '%s\n' 'void f(int n, double A[n][n], double *x) { double t;' \
    'for (int i = 0; i < n; i++)' \
    '  if (x[i] != 0) { t = 1 / x[i]; for (int j = 0; j < n; j++) A[i][j] *= t; } }' >k.c
  run -0 polyextract --emit scop k.c
  has '# if (taken) { A[i][j] *= t; }' 'array t double rank 0 local scope 1'
}

@test "an inner loop that is not affine stays in one statement" {
  model 'int n, int *start, double *v, double *y' '
    for (int i = 0; i < n; i++)
      for (int j = start[i]; j < start[i + 1]; j++) y[i] += v[j];'
  has 'S1[i] : 0 <= i < n' '# for (j = start[i]; j < start[i + 1]; j++)'
}

@test "calls are pure, read globals, or touch everything" {
  local functions='double sqrt(double), other(double), gain; double own(double x) { return gain * x; }'
  model 'int n, double *x' 'for (int i = 0; i < n; i++) x[i] = sqrt(own(x[i]));' "$functions"
  has 'access gain@1 read'
  lacks everything
  model 'int n, double *x' 'for (int i = 0; i < n; i++) x[i] = other(x[i]);' "$functions"
  has 'everything@1 read may-write'
  model 'int n, double *x' 'for (int i = 0; i < n; i++) x[i] = sqrt(x[i]);' \
    'int calls; double sqrt(double x) { calls++; return x; }'
  has 'everything@1 read may-write'
}

@test "helpers that follow pointers are inlined, unless a name would change its meaning" {
  local functions='double gain;
    double dot(double *x, int n) { double s = 0; while (n--) s += gain * x[n]; return s; }
    void set(double *x, int k, double v) { x[k] = v; }'
  model 'int n, double *a, double *y' \
    'for (int i = 0; i < n; i++) { set(y, i, 1); y[i] += dot(a + i * n, n); }' "$functions"
  has '# y[i] = v' '# s += gain * a[i]['
  lacks everything
  model 'int n, double gain, double *a' 'for (int i = 0; i < n; i++) a[i] = dot(a, n);' "$functions"
  has everything
}

@test "a switch on a counter splits the domain, and structures are copied by members" {
  model 'int n, struct s *p' 'for (int i = 0; i < n; i++)
    switch (i) { case 0: case 1: p[i].x = 0; break; default: p[i] = p[i - 2]; }' \
    'struct s { float x, y; };'
  has '# p_x[i] = 0' '2 <= i < n' '# p_y[i] = p_y[i - 2]'
  refuses "a 'switch'" 'int n, int *x' \
    'for (int i = 0; i < n; i++) switch (x[i]) { case 0: x[i]++; case 1: x[i]++; }'
}

@test "named constants stay symbolic where they can, and are checked where not" {
  kernel 'real *x' 'for (int i = 0; i < N; i += STEP) x[i] = SCALE(x[i]);' 'typedef REAL real;'
  run -0 polyextract --emit scop -DN=100 -DSTEP=20 -DREAL=float '-DSCALE(v)=2*v' k.c
  has 'parameter N int' '0 <= i < N' 'check condition "STEP == 20"' \
    'check condition "_Generic(x[0], float: 1, default: 0)"' 'check expansion "SCALE(v)" "2*v"'
}

@test "sizeof stays symbolic, also in a macro" {
  model void 'for (unsigned long i = 0; i < LENGTH(a); i++) a[i] = sizeof(int);' \
    $'#define LENGTH(x) (sizeof(x) / sizeof((x)[0]))\nint a[100];'
  has '(sizeof a) / ' '# a[i] = (sizeof(int))'
}

@test "a constant of a called function is not taken for a variable of the same name" {
  model 'int n, int far, double *x' 'for (int i = 0; i < n; i++) x[shifted(i)] = far;' \
    'enum { far = 100 }; static int shifted(int i) { return i + far; }'
  has '# x[(long)shifted(i)] = far'
}

@test "a temporary goes into the update that alone reads it, with its conversion" {
  model 'int n, double *x, float *s' \
    'for (int i = 0; i < n; i++) { float t = x[i] - x[0]; if (t < *s) *s = t; }'
  has '# if ((float)(x[i] - x[0]) < s) { s = (float)(x[i] - x[0]); }'
  occurs 1 '^  statement'
  model 'int n, double *x, double *s' \
    'for (int i = 0; i < n; i++) { double t = x[i]; if (t > 0) { x[i] += 1; *s += t; } }'
  has '# t = x[i]'
}

@test "a hoisted product goes back into the inner loop, unless its operands may change or the nest has an array" {
  local loops='for (int k = 0; k < n; k++) { double t = b[0] * b[k]; for (int j = 0; j < n; j++)'
  model 'int n, double *b, double *c' "$loops c[j] += t * j; }"
  has '# c[j] += b[0] * b[k] * j'
  model 'int n, double *b' "$loops { double *p = b + j; *p += t * j; } }"
  has '# t = b[0] * b[k]'
  model 'int n, double *b, double *c' "$loops c[(int)c[j]] += t * j; }"
  has '# t = b[0] * b[k]'
  model 'int n, double *b, double *c' "$loops { double own[1] = {t}; c[j] += own[0] * t; } }"
  has '# t = b[0] * b[k]'
}

@test "an integer or a condition that no loop changes is a parameter" {
  model 'int n, int m, double s, double A[n][n]' '
    for (int i = 0; i < (n | m); i++) if (s != 0) for (int j = 0; j < n; j++) A[i][j] *= s;'
  has 'text "(n | m)"' 'text "(s != 0 ? 1 : 0)"'
  lacks taken
}

@test "a variable step needs a bound and a start that the body leaves alone, or saves them" {
  model 'int a, int b, int s, double *x' 'for (int i = a; i < b; i = i + s) { x[i] = 0; a = b; }'
  has 'loop i_trip up' 'text "a"'
  refuses 'the step of this loop' 'int b, int s, double *x' 'for (int i = 0; i < b; i += s) { x[i] = 0; b--; }'
}

@test "--dump-ir shows the variables and statements of each function" {
  kernel 'int n, double *restrict x' 'for (int i = 0; i < n; i++) { if (*x > g) break; x[i] += (float)i; }' \
    'int g;' 'asm("");'
  polyextract --dump-ir k.c | diff - <(
    cat <<'END'
procedure kernel
  variable n: int, parameter
  variable x: *double, parameter, restrict
  variable i: int
  variable g: int, aliased, shared, outlives
  for (declare i = 0; i < n; i++)
    if (x[0] > <double>(g))
      break
    x[i] += <double>(cast<float>(i))
  opaque "assembly code" ()
END
  )
  run -2 polyextract --dump-ir --emit scop k.c
}

@test "conditionals inside a region are checked" {
  model 'int n, double *x' \
    $'for (int i = 0; i < n; i++) {\n#ifdef ONE\nx[i] = 1;\n#else\nx[i] = 2;\n#endif\n}'
  has 'check preprocessor "!(defined(ONE))"' '# x[i] = 2'
}

@test "a bad statement costs only the loops around it" {
  kernel 'int n, double A[n][n]' 'for (int t = 0; t < n; t++) {
  for (int i = 0; i < n; i++) A[t][i] = 1;
  if (A[t][0] > 2) return;
}
for (int i = 0; i < n; i++) A[i][i] = 0;'
  run -0 --separate-stderr polyextract --emit scop k.c
  [[ $stderr == "k.c:6:20: warning: left as it is: a 'return'" ]]
  has 'region 1 at 5:3' 'region 2 at 8:1'
  run -1 polyextract --strict k.c -o out
  has "k.c:6:20: error: cannot model this: a 'return'"
  [[ ! -e out ]]
}

@test "each construct that is not modelled is named" {
  local loop='for (int i = 0; i < n; i++)'
  refuses 'volatile' 'int n, volatile int *x' "$loop x[i] = 0;"
  refuses 'union' 'int n, union u *x' "$loop x[i].a = 0;" 'union u { int a; float b; };'
  refuses 'bit-field' 'int n, struct s *x' "$loop x[i].a = 0;" 'struct s { int a : 3; };'
  refuses 'local to a thread' 'int n' "$loop x += i;" '_Thread_local int x;'
  refuses 'cast between pointer types' 'int n, void *x' "$loop ((int *)x)[i] = 0;"
  refuses 'static' 'int n, int *x' "$loop { static int k; x[i] = k++; }"
  refuses 'pointer in memory' 'int n, int **x' "$loop x[i] = 0;"
  refuses "'x' is read after" 'int n, int *x' "$loop *x++ = 0;" '' '*x = 1;'
  refuses 'changes its counter' 'int n' "$loop i += n / 2;"
  refuses "call of 'exit'" 'int n, int *x' "$loop exit(x[i]);" '#include <stdlib.h>'
  refuses 'rows' 'int n, int *k, int **x' "$loop if (k[i]++) x[i][0] = 0;"
  refuses "may change 'n'" 'int *x' "$loop x[x[i]] = 0;" 'int n;'
  refuses "'#define A'" 'int n, int *x' "$loop {"$'\n#define A 1\nx[i] = A; }'
  refuses 'whole statements' 'int n, int *x' "$loop {" '' 'x[i] = 0; }'
  refuses 'one function' 'int n' '} void g(void) {'
}

@test "a macro that yields a loop's body and more is not cut" {
  printf '%s\n' '#define BOTH(x) x = 1; g()' 'void g(void);' \
    'void f(int n, int *x) { for (int i = 0; i < n; i++) BOTH(x[i]); }' >k.c
  run -0 polyextract --verbose --emit scop k.c
  has 'k.c:3:25: note: left as it is: a macro yields this statement together with other code'
  occurs 0 '^region'
}

@test "without markers, nests are found, and what a macro may make parallel is left" {
  cat >k.c <<'END'
#define OMP(x)
void g(void);
void f(int n, double *x) {
  for (int i = 0; i < n; i++) x[i] = 1;
#pragma omp parallel for
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x[i] += j;
  OMP(parallel for) for (int i = 0; i < n; i++) x[i] = 2;
  while (x[0] < 9) { g(); for (int i = 0; i < n; i++) x[i] += 3; }
}
END
  run -0 --separate-stderr polyextract --strict --emit scop k.c
  [[ -z $stderr ]]
  occurs 2 '^region'
  has 'region 1 at 4:3' 'region 2 at 8:27'
  run -0 polyextract --verbose k.c -o k.scop
  has 'k.c:7:3: note: left as it is: a loop that is parallel already, with a macro' "k.c:8:22: note: left as it is: a call of 'g'"
}

@test "a region ends with its last semicolon, also after a macro's argument" {
  model 'int n, int *x' 'for (int i = 0; i < n; i++) x[i] = ID(ID(n)) /* ; */ ;' '#define ID(x) x'
  [[ $output =~ bytes\ ([0-9]+)\ to\ ([0-9]+) ]]
  [[ $(head -c "${BASH_REMATCH[2]}" k.c | tail -c "+$((BASH_REMATCH[1] + 1))") == 'for ('*'*/ ;' ]]
}

@test "line ends, a byte-order mark and other scripts change nothing" {
  kernel 'int n, double *x' $'for (int i = 0; i < n; i++) // Größe \\\n  x[0] = 0;\n\tx[i] = 1;'
  polyextract --strict --emit scop k.c | grep -v bytes >expected
  grep -q 'x\[i\] = 1' expected
  { printf '\xef\xbb\xbf' && sed 's/$/\r/' k.c; } >crlf.c
  polyextract --strict --emit scop crlf.c | grep -v bytes | diff expected -
}

@test "bad input is refused with its place" {
  : >k.c
  run -1 polyextract k.c
  has 'k.c:1:1: error: expected C source'
  kernel 'int n' 'for (int i = 0; i < n; i++) x[i] = 0;'
  run -1 polyextract k.c
  has 'k.c:4:29: error:' "'x'"
  printf 'void f(void) {\n#pragma scop\n}\n' >k.c
  run -1 polyextract k.c
  has "k.c:2:1: error: '#pragma scop' has no '#pragma endscop'"
  run -1 polyextract missing.c
  run -2 polyextract k.c k.c
}

@test "the output never replaces a header" {
  echo 'int n;' >k.h
  echo '#include "k.h"' >k.c
  run -2 polyextract k.c -o k.h
  [[ $(<k.h) == 'int n;' ]]
}

@test "an expression that exhausts libclang's stack is refused" {
  kernel 'int *x' "*x = $(head -c 1000000 /dev/zero | tr '\0' '!')1;"
  ulimit -s 4096
  run -1 polyextract k.c
  has 'k.c: error: libclang crashed: the code may be nested too deeply'
}

@test "code past the limits is left alone, and long regions are split" {
  refuses 'at most 16 deep' 'int n, int *x' "$(printf 'for (int i = 0; i < n; i++) %.0s' {1..17}) x[i]++;"
  refuses 'more than 800 deep' 'int *x' "*x = 0$(printf ' + *x%.0s' {1..900});"
  refuses 'at most 2048 statements' 'int n, int *x' \
    "for (int i = 0; i < n; i++) { $(printf 'x[1]++; %.0s' {1..2049}) }"
  refuses 'at most 30000 pairs' 'int n, int *x' \
    "for (int i = 0; i < n; i++) { $(printf 'x[1]++; %.0s' {1..200}) }"
  refuses 'too complex' 'int n, int *x, int *y' \
    "for (int i = 0; i < n; i++) x[1] = $(printf 'y[1 + %.0s' {1..40})*x$(printf ']%.0s' {1..40});"
  model 'int n, int *x' "$(printf 'for (int i = 0; i < n; i++) x[i]++;\n%.0s' {1..120})"
  occurs 3 '^region'
  occurs 120 '^  statement'
}
