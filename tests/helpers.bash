# What the Bats suites share. A suite starts with `load helpers`.
# Functions leave their files in the test's own temporary directory.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export POLYLOOM_BUILD=${POLYLOOM_BUILD:-$ROOT/build}
export XDG_CACHE_HOME=${BATS_TEST_TMPDIR:-$BATS_RUN_TMPDIR}/caches
PATH=$POLYLOOM_BUILD/bin:$PATH
# shellcheck source=compile.bash
source "$ROOT/tests/compile.bash"

# assert_contains TEXT PART
assert_contains() {
  [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# assert_prints EXPECTED PROGRAM [ARGUMENT...]: at 1 to 4 threads, the program succeeds and prints
# what the file EXPECTED holds, which must be something.
assert_prints() {
  local threads actual=$BATS_TEST_TMPDIR/actual.out
  [[ -s $1 ]] || fail "there is no output to compare in $1" || return
  for threads in 1 2 3 4; do
    OMP_NUM_THREADS=$threads timeout 120 "${@:2}" >"$actual" ||
      fail "$2 ended with status $? on $threads threads" || return
    diff "$1" "$actual" >&2 || fail "$2 prints something else on $threads threads" || return
  done
}

# assert_same_output ORIGINAL.c RESULT.c [FLAG...]: both print the same at 1 to 4 threads.
assert_same_output() {
  local dir=$BATS_TEST_TMPDIR
  build_exactly "$1" "$dir/original.exe" "${@:3}" &&
    build_exactly "$2" "$dir/result.exe" "${@:3}" &&
    "$dir/original.exe" >"$dir/expected.out" &&
    assert_prints "$dir/expected.out" "$dir/result.exe"
}

# assert_preserved ORIGINAL.c [OPTION...]: polyloom's result with these options prints the same as
# the original. The result stays in $BATS_TEST_TMPDIR/result.c, or with the original's
# suffix.
assert_preserved() {
  polyloom "${@:2}" "$1" -o "$BATS_TEST_TMPDIR/result.${1##*.}" &&
    assert_same_output "$1" "$BATS_TEST_TMPDIR/result.${1##*.}"
}
