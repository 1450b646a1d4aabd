#!/usr/bin/env bats
# Named steps.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

TWO_LOOPS='for (int i = 0; i < n; i++) x[i] = 3 * y[i]; for (int k = 0; k < n; k++) y[k] += x[k + 1];'

# assert_steps STEPS LINE...: the steps give this schedule, and it a right program.
assert_steps() {
  schedule --emit sched --step "$1" k.scop >k.sched
  diff <(sed -e 's/ *#.*//' -e '/^$/d' k.sched) <(printf '%s\n' "${@:2}")
  assert_scans k.sched
}

@test "interchange, skew and reverse" {
  write_nest "$WAVE"
  assert_steps 'interchange i j' 'S1[i, j] -> [time j, time i]'
  assert_steps 'skew i j' 'S1[i, j] -> [time i + j, space j]'
  assert_steps 'skew j i 2; interchange j i; reverse i' 'S1[i, j] -> [time 2i + j, space -i]'
}

@test "only the order after the last step must be legal" {
  write_nest "$TWO_LOOPS"
  assert_refused 'reverse the flow dependence on x from S1[i = 1] to S2[k = 0] when n = 2' \
    schedule --step 'fuse i k' k.scop
  assert_steps 'fuse i k; shift k 1 in S2' 'S1[i] -> [time i, 0]' 'S2[k] -> [time k + 1, 1]'
  assert_steps 'shift i -n; fuse i k' 'S1[i] -> [time i - n, 0]' 'S2[k] -> [time k, 1]'
}

@test "an imperfect nest is distributed before it is interchanged" {
  write_nest "$PRODUCT"
  assert_refused 'S1 is in i and not in j; distribute i first' schedule --step 'interchange i j' k.scop
  assert_steps 'distribute i; interchange i j' 'S1[i] -> [0, space i]' 'S2[i, j] -> [1, time j, space i]'
  assert_steps 'distribute i; reverse i in S1' 'S1[i] -> [0, space -i]' 'S2[i, j] -> [1, space i, time j]'
}

@test "steps start from the direction that a loop has" {
  write_nest 'for (int i = n; i > 0; i--) x[i] += y[i];'
  assert_steps 'reverse i' 'S1[i] -> [space i]'
}

@test "the driver takes steps in several options" {
  write_nest "$TWO_LOOPS"
  assert_preserved k.c --always --step 'fuse i k' --step='shift i 1 in S2' --keep kept
  grep -q 'k + 1' kept/k.sched
}

@test "a step that is mistyped or fits nowhere is refused" {
  write_nest "$TWO_LOOPS"
  while IFS='|' read -r step message; do
    assert_refused "--step:2:$message" schedule --step 'shift i 0' --step "$step" k.scop
  done <<'END'
swap i k|1: error: expected 'interchange', 'skew', 'reverse', 'shift', 'fuse' or 'distribute'
reverse j|9: error: expected the counter of a loop (i, k)
skew i i|8: error: expected another loop
shift i k|9: error: expected a number, a parameter or a counter (n)
reverse i in S3|14: error: expected a statement (S1 to S2)
reverse i k|11: error: expected 'in', ';' or the end of the step
reverse i in S2|1: error: there is no loop i for these statements
interchange i k|1: error: there is no loop i around or within a loop k
fuse k i|1: error: there is no loop k that a loop i follows directly
distribute i|1: error: there is no loop i whose body has several parts
END
  assert_exits 2 'excludes --algorithm' schedule --step 'reverse i' --algorithm pluto k.scop
}
