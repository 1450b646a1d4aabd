#!/usr/bin/env bats
# Blocking one loop by hand.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# assert_answer ANSWER QUESTION LOOP FACTOR LEVEL [OPTION...]: the output starts with ANSWER.
assert_answer() {
  run tile "--$2" --block "$3" --factor "$4" --level "$5" "${@:6}" k.scop
  [[ $output == "$1"* ]] || fail "expected: $1" "found: $output" || return
  [[ ${1%%:*} == 1 && $status == 0 || ${1%%:*} != 1 && $status == 1 ]]
}

@test "a nest around an unknown call is safe at level 0, and comes out in the classical form" {
  printf '%s\n' 'void F(int, int, int);' 'void f(int m, int n, int k) {' '#pragma scop' \
    'for (int i = 1; i <= m; i++)' 'for (int j = 1; j <= n; j++)' 'F(i, j, k);' '#pragma endscop' '}' >k.c
  polyextract k.c >k.scop
  assert_answer '1: blocking i by 4 at level 1 is proved' safe 4 4 0
  assert_answer '0: blocking i by 4 at level 2 may be safe, but it is not known what the call in S1' safe i 4 2
  assert_answer '0: blocking i by 4 at level 2 may help' advice i 4 2
  assert_refused '(--assume-legal accepts this)' tile --block i --factor 4 --level 2 --apply k.scop
  tile --block i --factor 4 --level 2 --apply --assume-legal k.scop | scan --assume-legal >result.c
  diff <(grep 'for (long' result.c | sed 's/^ *//') - <<'END'
for (long Ti = 1; Ti <= m; Ti += 4)
for (long j = 1; j <= n; j++)
for (long i = Ti; i <= polyloom_min(m, Ti + 3); i++)
END
}

@test "--check tests the factor, then the nest, then the bounds" {
  write_nest 'for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = j; k <= i; k++) a[i][j] += b[k][j];
    for (int p = 0; p < n; p++) { x[p] = 0; for (int q = 0; q < p; q++) x[p] += y[q]; }
    for (int u = 0; u < 4; u++) for (int v = u; v < n; v += 4) x[v] += u;
    for (int r = 0; r < n; r++) for (int s = 0; s < x[r] % 8; s++) y[s] += r;'
  assert_answer '1: blocking i by 4 at level 2 can be applied' check i 4 2
  assert_answer '-1: the factor 1 is not above 1' check p 1 2
  assert_answer '-1: the factor -2 is not above 1' check i -2 0
  assert_answer '0: the nest is not perfect down to level 2' check p 4 2
  assert_answer '0: the nest is not perfect down to level 4' check i 4 4
  assert_answer '-3: a bound or the step of loop k depends on i' check i 4 3
  assert_answer '-3: a bound or the step of loop v depends on u' check u 2 2
  assert_answer '-3: a bound or the step of the loop at line 11 depends on r' check r 4 2
  assert_refused 'it cannot be applied: a bound' tile --block i --factor 4 --level 3 --apply k.scop
}

@test "--safe gives the dependence that a blocking reverses, or what is unknown" {
  write_nest 'for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = 3 * a[i - 1][j + 1];
    for (int p = 0; p < n; p++) for (int q = 0; q < n; q++) x[b[p][q] % 8] = p;'
  assert_answer '-1: blocking i by 2 at level 2 would reverse the flow dependence on a from S1[i = 1, j = 1] to S1[i = 2, j = 0]' safe i 2 2
  assert_refused 'would reverse' tile --block i --factor 2 --level 2 --apply --assume-legal k.scop
  assert_answer '0: blocking p by 2 at level 2 may be safe, but it is not known which elements of x' safe p 2 2
}

@test "a dependence that never stays within a block does not forbid it" {
  write_nest 'for (int i = 4; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = 3 * a[i - 4][j + 1];'
  assert_answer '1:' safe i 4 2
  assert_answer '-1:' safe i 5 2
}

@test "--advice follows strides, reuse and the caches" {
  write_nest 'for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[j][i] += b[j][i];
    for (int p = 0; p < n; p++) for (int k = 0; k < n; k++) for (int q = 0; q < n; q++) a[p][q] += x[k] * b[k][q];
    for (int u = 0; u < n; u++) for (int v = 0; v < n; v++) a[u][v] = b[v][u];
    for (int r = 0; r < n; r++) for (int s = 0; s < n; s++) a[r][s] = b[r][s];
    for (int w = 0; w < n; w++) for (int y0 = 0; y0 < n; y0++) for (int z = 0; z < n; z++) a[y0][z] += x[w] * b[w][z];'
  caches=(--l1 4K --l2 512K)
  assert_answer '0: blocking i by 64 at level 2 may help' advice i 64 2 "${caches[@]}"
  assert_contains "$output" 'a compiler at -O3 may do better'
  assert_answer '1: blocking u by 32 at level 2 is recommended' advice u 32 2 "${caches[@]}"
  sed -i 's/kernel(int n)/kernel(int n, unsigned a[][40])/; s/kernel(n)/kernel(n, a)/' k.c
  polyextract k.c >k.scop
  assert_answer '1: blocking i by 64 at level 2 is recommended: the innermost loop then runs along rows' advice i 64 2 "${caches[@]}"
  assert_answer '0: blocking p by 8 at level 2 may help' advice p 8 2 "${caches[@]}"
  assert_contains "$output" 'share b[k][q], but a compiler can then no longer jam'
  assert_answer '1: blocking w by 8 at level 2 is recommended: the iterations of a block share a[y0][z]' advice w 8 2 "${caches[@]}"
  assert_answer '0: blocking p by 8 at level 2 may help' advice p 8 2 --l1 4K --l2 64M
  assert_answer '0: blocking u by 16 at level 2 may help' advice u 16 2 "${caches[@]}"
  assert_answer '-1: blocking p by 500 at level 2 is not recommended' advice p 500 2 "${caches[@]}"
  assert_answer '-1: blocking r by 16 at level 2 is not recommended' advice r 16 2 "${caches[@]}"
  assert_answer '-1: blocking i by 64 at level 1 is not recommended: the iterations keep their order' advice i 64 1
}

@test "blocks are right for each step, also when they are empty or partial" {
  for step in 1 2 3; do
    for head in "i = 2; i < n; i += $step" "i = n; i >= 2; i -= $step"; do
      write_nest "int i; for ($head) for (int j = 1; j < n; j++) a[i][j] = 3 * a[i][j - 1] + a[i - 1][j];
        x[0] += i;"
      tile --block i --factor 4 --level 2 --apply k.scop >blocked
      assert_scans blocked
      grep -qE "Ti [+-]= $((4 * step))\)" result.c
    done
  done
}

@test "blockings compose with each other, with an interchange and with a schedule" {
  write_nest "$WAVE"
  tile --block i --factor 4 --level 2 --apply k.scop | tile --block j --factor 3 --level 2 --apply >twice
  [[ $(awk '$1 == "loop" && /{/ { print $2 }' twice | numbers) == 'Ti Tj i j' ]]
  assert_scans twice
  tile --interchange Ti,Tj twice | tile --block Ti --factor 2 --apply >thrice
  [[ $(awk '$1 == "loop" && /{/ { print $2 }' thrice | numbers) == 'Tj TTi Ti i j' ]]
  assert_scans thrice
  assert_refused 'perfectly nested in loop j' tile --interchange j,Ti twice
  write_nest "$FREE"
  schedule --step 'interchange i j' k.scop | tile --block j --factor 8 --level 2 --apply >parallel
  grep -q 'loop Tj parallel' parallel
  assert_scans parallel
}

@test "--verbose sets the comments, and other regions stay as they are" {
  write_nest "$FREE"$'\n#pragma endscop\nx[0]++;\n#pragma scop\nfor (int k = 0; k < n; k++) y[k]++;'
  for verbosity in 0 1 2; do
    tile --block i --factor 4 --apply --verbose "$verbosity" k.scop | scan >result.c
    (($(grep -cE 'blocking i|one block of i' result.c) == verbosity))
    run ! grep 'long k\b' result.c
  done
}

@test "a wrong choice of loop or options is refused" {
  write_nest $'for (int i = 0; i < n; i++) x[i]++;\nfor (int i = n; i > 0; i--) y[i]++;'
  assert_refused 'it fits those at lines 8, 9' tile --block i --factor 2 --check k.scop
  assert_refused "(i at line 8, i at line 9), but found 'j'" tile --block j --factor 2 --check k.scop
  assert_refused 'has the sign -' tile --block 9 --factor 2 --step-sign + --check k.scop
  assert_answer '1:' check 9 2 0 --step-sign -
  assert_exits 2 '--block needs --factor' tile --block 8 --check k.scop
  assert_exits 2 'and one of' tile --block 8 --factor 2 --check --safe k.scop
  assert_exits 2 'need --block' tile --factor 2 k.scop
  assert_exits 2 '--level takes' tile --block 8 --factor 2 --level -1 --check k.scop
}

@test "in C, a step that is not known is counted in trips" {
  for head in 'i = 2; i < n; i += s' 'i = n; i >= 2; i -= s' 'i = n; i > 1; i += -s'; do
    write_nest "int i; for ($head) for (int j = 1; j < n; j++) a[i][j] = 3 * a[i][j - 1] + i; x[0] += i;" \
      'int s = 1 + n % 3;'
    assert_answer '1:' safe i 4 2 --step-sign -
    tile --block i --factor 4 --level 2 --apply k.scop >blocked
    assert_scans blocked
    grep -q 'Ti_trip += 4' result.c
  done
}

@test "Fortran: a nest around a CALL comes out in the classical form" {
  printf '      %s\n' 'SUBROUTINE S(m, n, k)' 'DO i = 1, m' 'DO j = 1, n' 'CALL F(i, j, k)' ENDDO ENDDO END |
    sed -e "2i!\$pragma scop" -e "6a!\$pragma endscop" >k.f
  polyextract --strict k.f >k.scop
  assert_answer '1: blocking i by 4 at level 1 is proved' safe I 4 0
  assert_answer '0: blocking i by 4 at level 2 may be safe, but it is not known what the call in S1' safe 3 4 2
  tile --block i --factor 4 --level 2 --apply --assume-legal k.scop | scan --assume-legal >result.f
  diff <(sed '/^      END$/q' result.f | grep -E '^ *(do|call) ' | grep -v polyloom | sed 's/^ *//') - <<'END'
do ti = 1, m_, 4
do j = 1, n_
do i = ti, min(m_, ti + 3)
call F(int(i), int(j), k)
END
}

@test "Fortran: a bound that the body may change is saved" {
  for body in 'm = m - 1' 'call tally(i, j, m)'; do
    for head in '1, m' 'm, 5 - m, s'; do
      write_fortran_nest "do i = $head; do j = 1, n; $body; end do; end do"
      tile --block i --factor 4 --level 2 --apply --assume-legal k.scop >blocked
      assert_fortran_scans --assume-legal blocked
    done
  done
}

@test "Fortran: blocks are right for each step, known or not, and counters keep their last values" {
  for head in '2, n' '2, n, 2' '2, n, 3' 'n, 2, -1' 'n, 2, -2' 'n, 2, -3' '19, n, s'; do
    write_fortran_nest "do i = $head; do j = 1, n; a(i, j) = mod(3 * a(i, j - 1) + i, 997); end do; end do"
    tile --block i --factor 4 --level 2 --apply k.scop >blocked
    assert_fortran_scans blocked
  done
  assert_answer '1:' safe i 4 2 --step-sign -
}

@test "Fortran: each code of each question" {
  write_fortran_nest 'do i = 1, n; do j = 0, n; a(j, i) = a(j + 1, i - 1); end do; end do
    do j = 1, n; do i = 1, j; b(i, j) = 0; end do; end do
    do i = 1, n; x(i) = 0; do j = 1, n; y(j) = i; end do; end do
    do i = 1, n; do j = 1, n; x(mod(a(i, j), 9)) = i; end do; end do
    do i = 1, n; do j = 1, n; a(i, j) = b(j, i); end do; end do'
  assert_answer '1:' check 28 4 2
  assert_answer '-1:' check 28 1 2
  assert_answer '-3:' check 29 4 2
  assert_answer '0:' check 30 4 2
  assert_answer '-1: blocking i by 4 at level 2 would reverse the flow dependence on a' safe 28 4 2
  assert_answer '0:' safe 31 4 2
  assert_answer '1:' safe 32 4 2
  assert_answer '1:' advice 32 32 2 --l1 4K
  assert_answer '0:' advice 32 8 2 --l1 4K
  assert_answer '-1:' advice 32 32 1 --l1 4K
}
