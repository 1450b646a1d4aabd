#!/usr/bin/env bats
# The benchmark's kernels keep their bits, and its runner tells right from wrong.

load helpers

setup_file() {
  gcc -O1 -c "$ROOT/tests/bench/harness.c" -o "$BATS_FILE_TMPDIR/harness.o"
}

check_kernel() {
  local dir=$BATS_TEST_TMPDIR flags=(-iquote "${1%/*}" "$BATS_FILE_TMPDIR/harness.o") size
  polyloom --strict --always "$1" -o "$dir/result.c" &&
    build_exactly "$1" "$dir/original" "${flags[@]}" &&
    build_exactly "$dir/result.c" "$dir/result" "${flags[@]}" || return
  for size in tiny small; do
    "$dir/original" "$size" check >"$dir/expected" &&
      assert_prints "$dir/expected" "$dir/result" "$size" check || return
  done
}

# kernel_in_c TWIN: the path of the kernel whose place it takes.
kernel_in_c() {
  find "$ROOT"/tests/bench/{classical,applied} -name "${1%.*}.c"
}

check_group() {
  local kernel failures=()
  for kernel in "$ROOT/tests/bench/$1"/*.c; do
    check_kernel "$kernel" || failures+=("${kernel##*/}")
  done
  ((${#failures[@]} == 0)) || fail "failed: ${failures[*]}"
}

# Runs the benchmark in a build directory of its own, whose polyloom is the program $1.
bench_with() {
  mkdir -p "$BATS_TEST_TMPDIR/build/bin"
  printf '#!/bin/bash\nexec %q "$@"\n' "$1" >"$BATS_TEST_TMPDIR/build/bin/polyloom"
  chmod +x "$BATS_TEST_TMPDIR/build/bin/polyloom"
  POLYLOOM_BUILD=$BATS_TEST_TMPDIR/build "$ROOT/tests/bench/run" --no-build --size tiny "${@:2}"
}

@test "the classical kernels keep their bits" {
  check_group classical
}

@test "the applied kernels keep their bits" {
  check_group applied
}

@test "the Fortran kernels compute the bits of those in C" {
  local dir=$BATS_TEST_TMPDIR kernel name
  cd "$dir"
  for kernel in "$ROOT"/tests/bench/fortran/*; do
    name=${kernel##*/}
    polyloom --strict --always "$kernel" -o "$name"
    build_exactly "$(kernel_in_c "$name")" caller.o -DTWIN -c
    build_exactly caller.o original "$BATS_FILE_TMPDIR/harness.o"
    build_exactly "$name" result -O0 -fcheck=all caller.o "$BATS_FILE_TMPDIR/harness.o"
    ./original small check >expected
    assert_prints expected ./result small check
  done
}

@test "the kernels in C++ and with directives get new loops, and compute the bits of those in C" {
  local kernel name compiler
  cd "$BATS_TEST_TMPDIR"
  for kernel in "$ROOT"/tests/bench/cxx/*.cc "$ROOT"/tests/bench/directives/*.c; do
    name=${kernel##*/} compiler=(gcc -fopenmp)
    [[ $name != *.cc ]] || compiler=(g++ -std=c++20 -I "${kernel%/*}")
    polyloom --compiler "${compiler[*]@Q}" "$kernel" -o "$name"
    grep -q polyloom_safe "$name" || fail "$kernel gets no new loops"
    build_exactly "$(kernel_in_c "$name")" caller.o -O0 -DTWIN -c
    build_exactly caller.o original "$BATS_FILE_TMPDIR/harness.o"
    CC=${compiler[0]} build_exactly "$name" result "${compiler[@]:1}" -O0 caller.o "$BATS_FILE_TMPDIR/harness.o"
    ./original small check >expected
    assert_prints expected ./result small check
  done
}

@test "the runner prints a time for each contender, and the ratios" {
  run -0 bench_with "$(command -v polyloom)" --only gcc,polly,openblas,polyloom gemm-nt
  [[ ${lines[2]} =~ ^gemm-nt(\ +[0-9.]+\ [um]s){4}(\ +[0-9.]+){3}$ ]]
  [[ ${lines[3]} =~ ^geometric\ mean,\ classical(\ +[0-9.]+){3}$ ]]
}

@test "the runner does not time a result with other bits" {
  cat >"$BATS_TEST_TMPDIR/reorder" <<'SCRIPT'
#!/bin/sh
sed 's/int k = 0; k < p; k++/int k = p - 1; k >= 0; k--/' "$2" >"$4"
SCRIPT
  chmod +x "$BATS_TEST_TMPDIR/reorder"
  run -1 bench_with "$BATS_TEST_TMPDIR/reorder" --only polyloom gemm-nt
  [[ ${lines[2]} =~ ^gemm-nt\ +wrong ]]
}

@test "the runner refuses an unknown kernel" {
  run -2 "$ROOT/tests/bench/run" --no-build no-such-kernel
  assert_contains "$output" "there is no kernel no-such-kernel"
}
