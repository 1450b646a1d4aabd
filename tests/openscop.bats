#!/usr/bin/env bats
# Reading and writing OpenScop.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  write_examples
}

# write_scop STATEMENT...: k.osl, with the parameter n. In a statement, `;` ends a line.
write_scop() {
  printf '%s;' '<OpenScop>;C;CONTEXT;0 3 0 0 0 1;1;<strings> n </strings>' "$#" "$@" '</OpenScop>' | tr ';' '\n' >k.osl
}

# trace STREAM N: what the statements S1 and S2 of the generated function are called with.
trace() {
  scan --strict "$1" -o loops.c || return
  cat >trace.c <<END
#include <stdio.h>
#define S1(i) printf("a%d ", i)
#define S2(i, j) printf("b%d,%d ", i, j)
#include "loops.c"
int main(void) { scop1($2); }
END
  build_exactly trace.c trace.exe -O0 && timeout 10 ./trace.exe | numbers
}

# assert_alone_same STREAM: the function that scan makes of it can take the place of k.c's region.
assert_alone_same() {
  scan --strict "$1" -o loops.c || return
  sed -e '/^#pragma scop/,/^#pragma endscop/c scop1(n);' -e '/^static void kernel/i #include "loops.c"' k.c >alone.c
  assert_same_output k.c alone.c
}

SEGMENT='DOMAIN;2 4 1 0 0 1;1 1 0 0;1 -1 1 -1'
TRIANGLE='DOMAIN;3 5 2 0 0 1;1 0 1 0 0;1 1 -1 0 0;1 -1 0 1 -1'

@test "the example is a program, and a schedule for its source" {
  polyextract --emit sched mirror.c mirror.osl >k.sched
  assert_contains "$(<k.sched)" 'S1[i] -> [0, i] if '
  assert_contains "$(polyextract mirror.c mirror.osl | scan)" 'omp parallel'
  assert_contains "$(polyextract mirror.osl | schedule | scan)" 'omp parallel'
}

@test "instances run in the order of their scatterings" {
  write_scop "2;$SEGMENT;SCATTERING;1 5 1 1 0 1;0 -1 -2 2 -2;0" "2;$TRIANGLE;SCATTERING;1 6 1 2 0 1;0 -1 1 1 0 0;0"
  polyextract k.osl >k.scop
  [[ $(trace k.scop 3) == 'a2 b0,0 b1,0 a1 b1,1 b2,0 b2,1 a0 b2,2' ]]
  # Statements that list no write have unknown effects, so no stage may reorder them.
  schedule k.scop | tile --always >k.tiled
  [[ $(trace k.tiled 3) == "$(trace k.scop 3)" ]]
}

@test "unions overlap, locals make strides, and a scattering may be a relation or missing" {
  write_scop '1;DOMAIN;2;3 5 1 0 1 1;0 1 -3 0 0;1 1 0 0 0;1 -1 0 1 0;2 4 1 0 0 1;1 1 0 -2;1 -1 0 4;0' "1;$TRIANGLE;0"
  polyextract k.osl >k.scop
  [[ $(trace k.scop 2) == 'a0 b0,0 b1,0 b1,1 a2 a3 a4' ]]
  write_scop "2;$SEGMENT;SCATTERING;2 5 1 1 0 1;1 1 0 0 0;1 -1 1 0 0;0"
  polyextract k.osl >k.scop
  [[ $(trace k.scop 3) == 'a0 a1 a2 a1 a2 a2' ]]
}

@test "a body keeps its literals and members, and loses its comments" {
  write_scop "1;$SEGMENT;1;<body>;1;i;printf(\"i#%d \", 2*i + p.i) // i;</body>"
  sed -i 's/p\.i)/&;/' k.osl
  polyextract k.osl | scan >loops.c
  printf '#include <stdio.h>\nstruct { int i; } p = {10};\n#include "loops.c"\nint main(void) { scop1(2); }\n' >main.c
  build_exactly main.c main.exe
  [[ $(./main.exe) == 'i#10 i#12 ' ]]
}

@test "what is written is the same program, also after every stage" {
  write_nest "$PRODUCT for (int i = n; i > 0; i -= 3) for (int j = 1; j < n; j++) if (j != 5) b[i][j] += b[i + 3][j - 1] + y[x[j] % 7];"
  polyextract --openscop k.c >k.osl
  polyextract --openscop k.osl | diff - k.osl
  polyextract k.osl >alone.scop
  assert_alone_same alone.scop
  schedule alone.scop | tile --always --sizes 5 >alone.tiled
  assert_alone_same alone.tiled
  polyextract --openscop alone.tiled >tiled.osl
  grep -q '<coordinates>' tiled.osl
  grep -q '<loop>' tiled.osl
  polyextract tiled.osl >again.scop
  assert_alone_same again.scop
}

@test "schedules, pieces and tiles go out and come back" {
  for nest in "$WAVE" "$MIRROR" "$PRODUCT"; do
    write_nest "$nest"
    schedule k.scop | polyextract --openscop | polyextract --emit sched k.c - >k.sched
    assert_scans k.sched
    schedule k.scop | tile --always --sizes 4 | polyextract --openscop | polyextract k.scop - >k.tiled
    assert_scans k.tiled
    grep -q 'omp parallel' result.c
  done
}

@test "tiles that are sized at run time go out at one size" {
  write_nest 'for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
    a[i][j] += b[i][k] * b[j][k];'
  for options in '' '--ratio 1:2'; do
    # shellcheck disable=SC2086
    schedule k.scop | tile --always --l2 2K $options >sized
    grep -q ' size ' sized
    polyextract --openscop sized | polyextract k.scop - >k.tiled
    assert_scans k.tiled
    grep -q 'omp parallel' result.c
  done
}

@test "tiles may be further iterators of the domain" {
  write_nest "$WAVE"
  write_scop '2;DOMAIN;4 7 4 0 0 1;1 -4 0 1 0 0 0;1 4 0 -1 0 0 3;1 0 -8 0 1 0 0;1 0 8 0 -1 0 7
    SCATTERING;2 9 2 4 0 1;0 -1 0 1 1 0 0 0 0;0 0 -1 0 1 0 0 0 0;1;<body>;4;fk0 fk1 i j;S;</body>'
  polyextract k.c k.osl >k.tiled
  assert_contains "$(<k.tiled)" 'S1[i, j] -> [floor(i/4) + floor(j/8)]'
  assert_scans k.tiled
  grep -q 'omp parallel' result.c
}

@test "a scattering is proved, and must fit the source" {
  write_nest "$MIRROR"
  write_scop "2;$SEGMENT;SCATTERING;1 5 1 1 0 1;0 -1 -1 0 0;0"
  polyextract k.c k.osl >k.stream
  assert_refused 'would reverse' scan k.stream
  assert_refused 'would reverse' polyextract --openscop k.stream
  write_scop "2;$SEGMENT;SCATTERING;1 5 1 1 0 1;1 -1 1 0 0;0"
  assert_refused 'k.osl:13:1: error: expected dimension 1 to be a function' polyextract k.c k.osl
  write_scop "1;$SEGMENT;0" "1;$SEGMENT;0"
  assert_refused 'expected 1 statement, as in the model of k.c, but found 2' polyextract k.c k.osl
}

@test "an order that needs copies is not written" {
  write_nest 'for (int i = 0; i < n; i++) { t = x[i] * 3; y[i] = t; }' 'unsigned t;'
  printf '%s\n' 'S1[i] -> [0, i]' 'S2[i] -> [1, i]' >k.sched
  assert_scans k.sched
  assert_refused 'start from polyextract --no-temporaries' polyextract --openscop k.scop k.sched
  polyextract --no-temporaries k.c | schedule | polyextract --openscop >k.osl
  [[ $(<k.osl) != *'<loop>'* ]]
}

@test "what the region declares gets subscripts, and unknown calls touch everything" {
  write_nest 'for (int i = 0; i < n; i++) { unsigned t = x[i] * 3; y[i] = t; x[i] = t; }'
  polyextract --openscop k.c >k.osl
  grep -qF 'y[i] = t[i];' k.osl
  grep -qF 't is a new unsigned int variable with 1 subscript' k.osl
  write_nest 'for (int i = 0; i < n; i++) { y[i] = 1; puts(""); }'
  (($(polyextract --openscop k.c | grep -c MAY_WRITE) >= 2))
}

@test "Fortran is written in its own words, and read beside its source" {
  write_fortran_nest '  do j = 1, n
    do i = 1, n
      a(i, j) = mod(a(i - 1, j) + a(i, j - 1) + n, 997)
    end do
  end do'
  schedule k.scop | polyextract --openscop >k.osl
  grep -qF 'a(i, j) = mod(a(i - 1, j) + a(i, j - 1) + ' k.osl
  assert_refused 'name the source file too' polyextract k.osl
  polyextract k.f90 k.osl >k.stream
  assert_fortran_scans k.stream
}

@test "bad files are refused with their line" {
  while IFS='|' read -r edit message; do
    sed "$edit" mirror.osl >k.osl
    assert_refused "k.osl:$message" polyextract k.osl
  done <<'END'
s/^2 4 1 0 0 1/2 5 1 0 0 1/|13:1: error: expected 4 columns
s/^2 4 1 0 0 1/2 5 1 0 0 2/|13:1: error: expected 1 parameter, as in the context
s/^   1  -1  2  0/   1  -1  2/|16:12: error: expected a constant
s/^   1  -1  2  0/   1   0  2  0/|12:1: error: expected a lower and an upper bound
s/^1  # statements/5000/|10:1: error: expected a number of statements from 0 to 2048
/<.body>/d|37:7: error: expected '</body>' further on
$d|42:1: error: expected an extension or '</OpenScop>'
END
  assert_exits 2 'expected one OpenScop file' polyextract mirror.osl k.osl
}

@test "CRLF, a byte-order mark, Clan's report and unknown extensions change nothing" {
  sed '$i <future>\n1 2 <x>\n</future>' mirror.osl >clean.osl
  { printf '\xef\xbb\xbf[Clan] Info: parsing file #1 (k.c)\n' && sed 's/  */\t/g; s/$/ \r\n/' clean.osl; } >k.osl
  diff <(polyextract --emit sched mirror.c k.osl) <(polyextract --emit sched mirror.c mirror.osl)
  assert_contains "$(polyextract k.osl | schedule | polyextract --openscop)" '<future>'
}
