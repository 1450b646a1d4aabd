#!/usr/bin/env bats
# The passes after the proof: an interpreter runs the code before and after each, and compares
# every store.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# check_passes SOURCE TILE-OPTION...: adds to `changes` how often each pass was put to the test.
check_passes() {
  polyextract -I "$ROOT/tests/random" "$1" 2>/dev/null | schedule | tile --always "${@:2}" |
    "$POLYLOOM_BUILD/tests/check-passes" >>changes
}

# assert_tested PASS...
assert_tested() {
  local pass
  for pass; do grep -qE "^$pass [1-9]" changes || fail "the pass $pass changed no code that ran" || return; done
}

@test "each pass keeps the stores of random programs in C" {
  local options seed=${POLYLOOM_SEED:-1}
  for options in '--l1 1K --l2 2K --vector-bits 128' '--l1 2K --l2 8K --vector-bits 512' '--ratio 1:2'; do
    # shellcheck disable=SC2046,SC2086
    "$POLYLOOM_BUILD/tests/random-programs" --plain $(seq "$seed" $((seed + 39))) && check_passes original.c $options
    seed=$((seed + 40))
  done
  assert_tested loops zero jam down vectors teams bounds homes
}

@test "each pass keeps the stores of random programs in Fortran" {
  local seed=${POLYLOOM_SEED:-1}
  # shellcheck disable=SC2046
  "$POLYLOOM_BUILD/tests/random-programs" --plain --fortran $(seq "$seed" $((seed + 39)))
  check_passes original.f90 --l1 1K --l2 4K --vector-bits 256
  assert_tested loops zero jam vectors teams bounds
}

@test "each pass keeps the stores of the benchmark's kernels" {
  local kernel
  for kernel in "$ROOT"/tests/bench/classical/{cholesky,gauss-seidel,jacobi-2d,matvec,shortest-paths}.c \
    "$ROOT"/tests/bench/applied/{corners,edit-distance,nbody,summed-area,wave}.c; do
    check_passes "$kernel" --vector-bits 512
  done
  assert_tested loops zero jam carry vectors teams bounds homes
}

@test "scan dumps the code after a pass" {
  cat >k.c <<'END'
void k(int n, double a[restrict n][n], double b[restrict n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < n; j++) b[i][j] = a[i - 1][j] + a[i + 1][j];
}
END
  polyextract k.c | schedule | tile --vector-bits 256 >k.stream
  run -0 scan --dump-after loops k.stream
  assert_contains "$output" 'b[i][j] = a[i - 1][j] + a[i + 1][j];'
  [[ $output != *'b[i + 1][j]'* ]]
  run -0 scan --dump-after jam k.stream
  assert_contains "$output" 'b[i + 1][j] = '
  run -0 scan --dump-after vectors k.stream
  assert_contains "$output" 'cover j = j_first to j_last - 3 (vector, 4 lanes)'
  run -2 scan --dump-after unknown k.stream
  assert_contains "$output" "--dump-after takes 'loops', "
}

@test "--explain claims no threads where a pass has taken them away" {
  cat >k.c <<'END'
void k(int n, int a[restrict n][n], int s[restrict n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) s[j] += a[i][j];
}
END
  printf 'region 1\n  loop i parallel { S1[i, j] -> [i] }\n' >k.tile
  run -0 polyloom --explain k.c k.tile
  assert_contains "$output" 'on one thread'
  [[ $output != *'on threads'* && $output != *'pragma omp for'* ]]
}
