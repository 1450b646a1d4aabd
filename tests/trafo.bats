#!/usr/bin/env bats
# Users' own mappings, as .sched and as .trafo with .qual.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

SKEW='1
1 1
2 1 4  1   1 -1 0 0   0 1 0 0   0 0 1 0   0 0 0 1
2 1 4  1   1  1 0 0   0 1 0 0   0 0 1 0   0 0 0 1
1
1  2 1 1  0'

LATTICE='1
1 1
2 1 4  2   1 1 -1 2   1 -1 1 2   0 0 2 0   0 0 0 2
2 1 4  1   1 1 0 -2   1 -1 1 0   0 0 1 0   0 0 0 1
1
1  2 1 1  0'

DEPENDENT='2
1 1
1 1 3  2   1 0 -1   0 2 0   0 0 2
1 1 3  1   2 0 1    0 1 0   0 0 1
2 1
2 1 4  1   0 1 0 0   1 -2 0 -1   0 0 1 0   0 0 0 1
2 1 4  1   2 1 0 1   1 0 0 0     0 0 1 0   0 0 0 1
2
1  2 1 0  1  3 2  1 0 -1
2  2 1 1  0'

# assert_converts MATRICES SCHEDULE: each gives the other, and the matrices a right program.
assert_converts() {
  echo "$1" >k.trafo
  echo "$2" >k.sched
  diff <(trafo --emit trafo k.scop k.trafo | numbers) <(numbers <k.trafo)
  diff <(trafo --emit trafo k.scop k.sched | numbers) <(numbers <k.trafo)
  diff <(trafo --emit sched k.scop k.trafo | sed -e 's/ *#.*//' -e '/^$/d') k.sched
  assert_scans k.trafo
}

# assert_mapping_runs SCHEDULE: by way of the matrices, with and without tiles.
assert_mapping_runs() {
  echo "$1" >k.sched
  trafo --emit trafo k.scop k.sched >k.trafo
  trafo --emit qual k.scop k.sched >k.qual
  assert_scans k.trafo k.qual
  tile --always --sizes 3,4 k.scop k.trafo k.qual >tiled
  assert_scans tiled
}

# assert_breach MESSAGE EDIT: trafo refuses good.trafo once sed has made the edit.
assert_breach() {
  sed "$2" good.trafo >bad.trafo
  assert_refused "bad.trafo:$1" trafo k.scop bad.trafo
}

@test "a skew converts in both directions" {
  write_nest "$WAVE"
  assert_converts "$SKEW" 'S1[i, j] -> [time i + j, space j]'
  grep -q 'omp parallel' result.c
}

@test "a matrix of determinant -2 converts, and its lattice is scanned with a stride" {
  write_nest "$WAVE"
  assert_converts "$LATTICE" 'S1[i, j] -> [time i + j - 2, space n + i - j]'
  grep -q '+= 2' result.c
}

@test "a dependent loop converts" {
  write_nest "$PRODUCT"
  assert_converts "$DEPENDENT" 'S1[i] -> [time 2i + 1, space i]
S2[i, j] -> [time 2i + j + 1, space i]'
}

@test "matrices without their identity rows are read" {
  write_nest "$WAVE"
  echo '1  1 1  2 1 2 1  1 -1 0 0  0 1 0 0  2 1 2 1  1 1 0 0  0 1 0 0  1  1 2 1 1 0' >k.trafo
  diff <(trafo --emit trafo k.scop k.trafo | numbers) <(numbers <<<"$SKEW")
}

@test "non-unimodular, fractional and singular mappings give right programs" {
  write_nest "$WAVE"
  assert_mapping_runs 'S1[i, j] -> [2i + 3j, 5i - j + n]'
  assert_mapping_runs 'S1[i, j] -> [(i + j)/2, j/3]'
  assert_mapping_runs 'S1[i, j] -> [i + j, 2i + 2j - n, 7, -i]'
}

@test "a lattice is scanned without a test for its points" {
  write_nest "$FREE"
  for rows in '3i, 4099j + 7i' '2i + 4j, 6i + 2j' '4i, 6j + i - n' '6i + 3j + n, 4j'; do
    echo "S1[i, j] -> [$rows]" >k.sched
    assert_scans k.sched
    run ! grep -E 'if \(.*floor\(' result.c
  done
}

@test "statements with different denominators interleave as fractions" {
  write_nest 'for (int i = 0; i < n; i++) x[2 * i] += y[i];
              for (int i = 0; i < n; i++) y[i] = 3 * x[i];'
  assert_mapping_runs $'S1[i] -> [i/3]\nS2[i] -> [i/2]'
  printf 'S1[i] -> [i/2]\nS2[i] -> [i/3]\n' >k.sched
  assert_refused 'would reverse the' trafo k.scop k.sched
}

@test "a mapping of too low a rank is completed in the original order" {
  write_nest "$WAVE"
  assert_mapping_runs 'S1[i, j] -> [j]'
  assert_contains "$(trafo --emit sched k.scop k.sched)" '-> [time j, time i]'
  assert_mapping_runs 'S1[i, j] -> []'
  assert_contains "$(trafo --emit sched k.scop k.sched)" '-> [time i, time j]'
}

@test "loops are classified as order, time, parallel, forward or reduction" {
  write_nest 'x[0] = 0; for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x[i] += a[i][j];
              for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) b[i][j] = b[i - 1][j] + b[i][j - 1];'
  printf '%s\n' 'S1[] -> [0]' 'S2[i, j] -> [1, i, j]' 'S3[i, j] -> [2, space i, j]' >k.sched
  [[ $(trafo --emit qual k.scop k.sched | numbers) == '3 1 1 0 2 3 0 2 4 3 3 0 3 1' ]]
  assert_scans k.sched
}

@test "the target polytopes have the lattice's stride" {
  write_nest "$WAVE"
  echo "$SKEW" >k.trafo
  [[ $(trafo --polytopes k.scop k.trafo) == '[n] -> { S1[t1, p2] : t1 - n < p2 < t1 and 1 <= p2 < n }' ]]
  echo "$LATTICE" >k.trafo
  assert_contains "$(trafo --polytopes k.scop k.trafo)" 'exists'
  echo 'S1[i, j] -> [i/2, j]' >k.sched
  assert_contains "$(trafo --polytopes k.scop k.sched)" '# t1 in units of 1/2'
}

@test "each breach of .trafo has its own message and line" {
  write_nest "$PRODUCT"
  echo "$DEPENDENT" >good.trafo
  assert_breach '1:1: error: expected the count to be 2' '1s/2/1/'
  assert_breach '1:1: error: expected the count to be 2, the number of statements, but found 3; a mapping with pieces needs its .trc' '1s/2/3/'
  assert_breach '2:1: error: unknown id 7' '2s/1/7/'
  assert_breach '5:1: error: repeated id 1' '5s/2/1/'
  assert_breach '2:3: error: expected the number after the id to be 1' '2s/1$/0/'
  assert_breach '3:1: error: expected n_vars of the inverse of S1 to be 1' '3s/1/2/'
  assert_breach '3:3: error: expected n_pars of the inverse of S1 to be 1' '3s/1 1/1 0/'
  assert_breach '3:5: error: expected n_rows of the inverse of S1 to be 3 or 1' '3s/3/2/'
  assert_breach '3:8: error: zero denominator in the inverse of S1' '3s/2/0/'
  assert_breach '4:8: error: negative denominator in the matrix of S1' '4s/3  1/3  -1/'
  assert_breach '3:1: error: wrong inverse for S1: expected 1 1 3  2   1 0 -1' '3s/-1/1/'
  assert_breach '4:1: error: the matrix of S1 is singular' '4s/2 0 1/0 0 1/'
  assert_breach '4:1: error: expected the last 2 rows of the matrix of S1' '4s/0 0 1$/0 1 1/'
  assert_breach '4:8: error: expected the matrix of S1 in lowest terms' '4s/.*/1 1 3  2  4 0 2  0 2 0  0 0 2/'
  assert_breach "4:12: error: expected an entry of the matrix of S1, but found '2.0'" '4s/2/2.0/'
  assert_breach '8:1: error: expected the count of usages to be 2' '8s/2/1/'
  assert_breach '9:1: error: expected the id of this usage to be 1' '9s/1/2/'
  assert_breach '9:8: error: expected 1 one in the usage of S1' '9s/2 1 0/2 1 1/'
  assert_breach '9:8: error: expected a usage entry of S1 from 0 to 1' '9s/2 1 0/2 1 5/'
  assert_breach '9:11: error: expected n_lincombs of S1 to be 1' '9s/0  1/0  2/'
  assert_breach '9:14: error: expected n_coef of a lincomb of S1 to be 3' '9s/3/4/'
  assert_breach '9:16: error: zero denominator in a lincomb of S1' '9s/3 2/3 0/'
  assert_breach '9:14: error: expected a lincomb of S1 to use outer loops only' '9s/2 1 0/2 0 1/'
  assert_breach '9:23: error: expected the id of this usage, but the section is cut short' '10d'
  assert_breach '10:13: error: expected nothing after the last entry' '10s/$/ 0/'
}

@test "each breach of .qual has its own message and line" {
  write_nest "$PRODUCT"
  echo "$DEPENDENT" >k.trafo
  while IFS='|' read -r text message; do
    tr ';' '\n' <<<"$text" >k.qual
    assert_refused "k.qual:$message" scan k.scop k.trafo k.qual
  done <<'END'
1;1 2 1 2|1:1: error: expected the count to be 2
2;1 2 1 2;3 2 1 2|3:1: error: unknown id 3
2;1 2 1 2;1 2 1 2|3:1: error: repeated id 1
2;1 1 1;2 2 1 2|2:3: error: expected the length of S1 to be 2
2;1 2 1 5;2 2 1 2|2:7: error: expected a quality from 0 to 4
2;1 2 0 2;2 2 1 2|2:5: error: expected a constant for quality 0
2;1 2 1 2;2 2 1|3:5: error: expected a quality, but the section is cut short
END
  assert_refused "expected a section 'trafo'" scan k.scop k.qual
}

@test "each breach of .sched has its own message and line" {
  write_nest "$PRODUCT"
  while IFS='|' read -r text message; do
    printf 'S1[i] -> [i]\n%s\n' "$text" >k.sched
    assert_refused "k.sched:$message" trafo k.scop k.sched
  done <<'END'
|3:1: error: expected a line S2[i, j] -> [...]
S3[i] -> [i]|2:1: error: expected a statement (S1 to S2)
S1[i] -> [i]|2:1: error: expected no more lines for S1, since line 1 has no condition
S2[i] -> [i]|2:3: error: expected 2 counters, as in S2[i, j]
S2[i, n] -> [i]|2:7: error: expected a new name for a counter
S2[i, j] -> [k]|2:14: error: expected a number, a parameter or a counter (n, i, j)
S2[i, j] -> [i * j]|2:19: error: expected an affine expression, but found a product
S2[i, j] -> [i / 0]|2:18: error: expected a positive divisor
S2[i, j] -> [floor(i / 2)]|2:14: error: expected an affine expression, without 'floor'
S2[i, j] -> [i j]|2:16: error: expected ',' or ']'
END
}

@test "an illegal mapping is refused with the array, the statements and a pair of iterations" {
  write_nest "$WAVE"
  echo 'S1[i, j] -> [i, -j]' >k.sched
  for tool in trafo tile scan; do
    assert_refused 'reverse the flow dependence on a from S1[i = 1, j = 1] to S1[i = 1, j = 2] when n = 3' \
      "$tool" --assume-legal k.scop k.sched
  done
}

@test "a .qual that calls a dependent loop parallel is refused, even if one statement does" {
  write_nest "$PRODUCT"
  echo "$DEPENDENT" >k.trafo
  for qualities in '1 2 2 2  2 2 2 2' '1 2 1 2  2 2 2 2' '1 2 4 2  2 2 1 2'; do
    echo "2 $qualities" >k.qual
    for tool in trafo tile scan; do
      assert_refused 'is not parallel: it carries the flow dependence on y from S' "$tool" k.scop k.trafo k.qual
    done
  done
}

@test "a .qual alone does not license a floating-point reduction" {
  printf 'double f(int n, double *x) {\ndouble s = 0;\n#pragma scop\n%s\n#pragma endscop\nreturn s; }\n' \
    'for (int i = 0; i < n; i++) s += x[i];' >k.c
  polyextract k.c >k.scop
  trafo --emit trafo k.scop >k.trafo
  echo '1  1 1 4' >k.qual
  assert_refused 'is not parallel: it carries the flow dependence on s' scan k.scop k.trafo k.qual
  scan --reassociate --strict k.scop k.trafo k.qual >result.c
  echo '1  1 1 2' >k.qual
  assert_refused 'quality 4 allows a reduction' scan --reassociate k.scop k.trafo k.qual
}

@test "the matrices of every benchmark kernel are read back unchanged" {
  for kernel in "$ROOT"/tests/bench/{applied,classical}/*.c; do
    polyextract -I "$ROOT/tests/bench" "$kernel" >k.scop
    schedule k.scop | trafo >mapped
    for name in trafo qual trc; do trafo --emit "$name" mapped >"k.$name"; done
    trafo --emit trafo k.scop k.trafo k.qual k.trc | diff - k.trafo
  done
}
