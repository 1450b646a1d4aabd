#!/usr/bin/env bats
# Seeded slips in every kind of input. A tool must refuse each with a message and a line, or else accept
# it; and whatever decision is accepted must give a right program.
# POLYLOOM_TEST_EFFORT multiplies the number of mutants, and POLYLOOM_TEST_SEED chooses others.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  write_nest 'int i;
    for (i = n - 1; i >= 0; i -= 2) {
      unsigned t = 0;
      for (int j = 0; j <= i; j++) t += x[j] > 5 ? a[i][j] : -x[j];
      if (t & 1) y[i] = t;
    }
    for (i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) b[i][j] += a[i][k] * a[k][j];'
  cat >k.sched <<'END'
S1[i] -> [0, i, 0]
S2[i, j] -> [0, space i, 1, j/2]
S3[i] -> [0, i, 2] if { i * i % 3 == 1 }
S3[i] -> [0, i, 3]
S4[i, j, k] -> [1, time k, i + j, 2j] if i mod 2 = 0 and j < n - 3
S4[i, j, k] -> [2, i, j, k]
END
  for name in trafo qual trc; do trafo --emit "$name" k.scop k.sched >"k.$name"; done
  mkdir mutants
}

# mutate FILE COUNT [PATTERN]
mutate() {
  (cd mutants && awk -f "$ROOT/tests/mutate.awk" -v seed="${POLYLOOM_TEST_SEED:-2718}" -v suffix="${1##*.}" \
    -v files=$(($2 * ${POLYLOOM_TEST_EFFORT:-1})) -v lines="${3:-.}" "../$1")
}

# survives MUTANT COMMAND...: true if the command succeeds, and false if it refuses properly.
# Anything else, also a sanitizer's report, goes into the file `faults`.
survives() {
  local status=0
  (ulimit -t 20 && exec "${@:2}") >out 2>err || status=$?
  ((status != 0)) || return 0
  if ((status == 1)) && [[ ! -s out ]] && ! grep -qaE 'internal fault|Sanitizer|runtime error' err &&
    grep -qaE '^[^:]+:[0-9]+(:[0-9]+)?: error: ' err; then
    echo "$1" >>refused
  else
    { echo "${*:2}: status $status" && cat err && diff "k.${1##*.}" "$1"; } >>faults || true
  fi
  return 1
}

assert_no_faults() {
  [[ ! -e faults ]] || fail "$(cat faults)"
  [[ -s refused ]] || fail 'no mutant was refused'
}

# check_decisions OPERAND...: each mutant goes through scan with these; a few that pass are run.
check_decisions() {
  local mutant left=$((4 * ${POLYLOOM_TEST_EFFORT:-1}))
  for mutant in mutants/*; do
    survives "$mutant" scan k.scop "$@" "$mutant" || continue
    grep -qsx "$(cksum <out)" seen && continue
    cksum <out >>seen
    ((left-- > 0)) || continue
    cp out result.c
    assert_same_output k.c result.c || fail "$(diff "k.${mutant##*.}" "$mutant")"
  done
  assert_no_faults
}

# check_reader FILE COUNT COMMAND...: the command takes each mutant of FILE as its last word.
check_reader() {
  local mutant
  [[ $1 -ef k.${1##*.} ]] || cp "$1" "k.${1##*.}"
  rm -f mutants/* refused
  mutate "k.${1##*.}" "$2"
  for mutant in mutants/*; do survives "$mutant" "${@:3}" "$mutant" || true; done
  assert_no_faults
}

# check_front_end OPERAND...: each mutant that polyextract accepts with these goes on to scan.
check_front_end() {
  local mutant
  for mutant in mutants/*; do
    survives "$mutant" polyextract "$@" "$mutant" || continue
    mv out stream
    survives "$mutant" tile --always stream || continue
    mv out stream
    survives "$mutant" scan stream || true
  done
  assert_no_faults
}

@test "slips in C" {
  sed -e '/#include/d' -e '/^int main/,$d' -i k.c
  mutate k.c 30 'for|\['
  check_front_end
}

@test "slips in Fortran" {
  for file in legacy.f modern.f90; do
    cp "$ROOT/tests/fortran/$file" "k.${file#*.}"
    rm -f mutants/*
    mutate "k.${file#*.}" 15
    check_front_end
  done
}

@test "slips in OpenScop, alone and beside its source" {
  printf '%s\n' 'S1[i] -> [0, i]' 'S2[i, j] -> [0, i, 1]' 'S3[i] -> [0, i, 2]' 'S4[i, j, k] -> [1, k] if i < 5' \
    'S4[i, j, k] -> [2]' >plain.sched
  tile --always --sizes 4 k.scop plain.sched | polyextract --openscop | sed 's/ *#.*//' >k.osl
  mutate k.osl 40
  check_front_end
  check_front_end k.scop
}

@test "slips in source, headers and dep" {
  for name in source dep; do
    schedule --emit $name k.scop >"k.$name"
  done
  check_reader k.source 10 scan k.scop
  printf '"%s"\n' a.h 'b c/\xc3\xb6.h' >k.headers
  check_reader k.headers 10 scan k.scop
  # It is tied to scop by a checksum, so an edited one is computed anew.
  scan k.scop >expected.c
  rm mutants/*
  mutate k.dep 20
  for mutant in mutants/*; do scan k.scop "$mutant" | cmp - expected.c; done
}

@test "slips in comm" {
  write_nest 'for (int t = 0; t < n; t++) {
    for (int i = 1; i < n; i++) y[i] = x[i - 1] + x[i + 1];
    for (int i = 1; i < n; i++) x[i] = y[i];
  }'
  commgen --always k.scop >k.ranks
  commgen --always --emit comm k.scop >k.comm
  check_reader k.comm 30 scan k.ranks
}

@test "slips in requests, records, tables and templates" {
  write_examples
  check_reader spread.requests 30 commgen --type double
  check_reader spread.records 20 commgen --type double --operator f --from-record
  echo 'y = running{x}' >request
  check_reader running.table 20 commgen --type double --templates . request --table
  cp running.c k.c
  rm mutants/*
  mutate k.c 20
  for mutant in mutants/*; do
    cp "$mutant" running.c
    survives "$mutant" commgen --type double --templates . --table running.table request || true
  done
  assert_no_faults
}

@test "slips in a set to tile" {
  echo '[N, M] -> { [i, j] : 0 <= i < N and 2j <= M - 3i and j >= 0; [i, j] : i = N and 0 <= j <= 7 }' >k.set
  check_reader k.set 30 tile --ratio 1:2
}

@test "slips in steps" {
  write_nest "$WAVE"
  echo 'skew j i 2; interchange j i; reverse i; shift j 1 in S1' >k.steps
  mutate k.steps 30
  for mutant in mutants/*; do survives "$mutant" schedule k.scop --step "$(<"$mutant")" || true; done
  assert_no_faults
}

@test "polyview takes slips in the decisions" {
  check_reader k.sched 20 polyview k.scop
}

@test "slips in scop" {
  mutate k.scop 250 '^(type|region|file|  )'
  for mutant in mutants/*; do
    survives "$mutant" schedule "$mutant" || continue
    mv out scheduled
    survives "$mutant" tile --always scheduled || continue
    mv out tiled
    survives "$mutant" scan tiled || true
  done
  assert_no_faults
}

@test "slips in sched" {
  mutate k.sched 120
  for mutant in mutants/*; do survives "$mutant" tile --always k.scop "$mutant" || true; done
  check_decisions
}

@test "slips in trafo" {
  mutate k.trafo 80
  check_decisions k.qual k.trc
}

@test "slips in qual" {
  mutate k.qual 40
  check_decisions k.trafo k.trc
}

@test "slips in trc" {
  mutate k.trc 60
  check_decisions k.trafo k.qual
}

@test "slips in tile" {
  schedule k.scop | tile --always --vector-bits 256 --l1 32K --l2 512K --emit tile >k.tile
  mutate k.tile 150
  check_decisions
}

@test "a stream that is cut inside a section is refused by every tool" {
  tile k.scop k.sched >k.whole
  tools=(schedule trafo tile scan)
  size=$(wc -c <k.whole)
  for ((k = 0; k < 60; k++)); do
    head -c $((k * size / 60)) k.whole >cut.whole
    [[ $(tail -n 1 cut.whole) != '%% end' ]] || continue
    if survives cut.whole "${tools[k % 4]}" cut.whole; then fail "accepted $((k * size / 60)) bytes"; fi
  done
  assert_no_faults
}
