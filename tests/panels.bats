#!/usr/bin/env bats
# Eliminations that exchange rows or stop early get panels, and keep their bits.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# check_eliminations SUFFIX COMPILER NUMBER: so many loops of the program get panels with a block in
# registers.
check_eliminations() {
  local source=$ROOT/tests/panels/eliminations.$1
  polyloom --always --explain --compiler "$2 -O1" "$source" -o "result.$1" 2>report
  [[ $(grep -c 'the nest of loop panel' report) == "$3" ]] || fail "$(<report)"
  [[ $(grep -c 'held in registers: a' report) == "$3" ]]
  polyloom --explain --compiler "$2 -O1" "$source" 2>&1 >/dev/null | grep -B1 'nest of loop panel' >usual
  [[ $(grep -c 'new loops' usual) == "$3" ]] || fail "$(<usual)"
  build_noting_warnings "$source" original
  ./original >expected
  build_noting_warnings "result.$1" result
  assert_no_new_warnings original result
  assert_prints expected ./result
  build_exactly "result.$1" sanitized -O0 "${SANITIZE[@]}"
  ./sanitized | diff expected -
}

@test "eliminations in C" {
  check_eliminations c gcc 4
}

@test "eliminations in Fortran" {
  check_eliminations f90 gfortran 2
}
