#!/usr/bin/env bats
# Programs of the kinds that break loop optimizers. Each test is named after its file in cases/.
# A file that starts with `// expect: transform` must be modelled; any other may be left alone.

load helpers

check_case() {
  local file=$ROOT/tests/cases/$BATS_TEST_DESCRIPTION.c options=()
  [[ $(head -n 1 "$file") != '// expect: transform' ]] || options=(--strict)
  cd "$BATS_TEST_TMPDIR" || return
  polyloom "${options[@]}" "$file" -o default.c
  polyloom "${options[@]}" --always "$file" -o always.c

  build_noting_warnings "$file" original
  ./original >expected

  build_noting_warnings default.c default
  assert_no_new_warnings original default
  assert_prints expected ./default

  build_noting_warnings "$file" original-serial -fno-openmp -fsyntax-only
  sort -u original.warnings original-serial.warnings -o original-serial.warnings
  build_noting_warnings always.c serial -fno-openmp
  assert_no_new_warnings original-serial serial
  ./serial | diff expected -

  build_exactly always.c sanitized -O0 "${SANITIZE[@]}"
  assert_prints expected ./sanitized

  CC=clang-19 build_noting_warnings "$file" original-clang -fsyntax-only
  CC=clang-19 build_noting_warnings always.c clang -O0
  assert_no_new_warnings original-clang clang
  OMP_NUM_THREADS=3 ./clang | diff expected -
}

@test "every case has a test" {
  for file in "$ROOT"/tests/cases/*.c; do
    grep -qF "\"$(basename "$file" .c)\"" "$BATS_TEST_FILENAME" || fail "no test for $file"
  done
}

@test "alias-overlapping-args" { check_case; }
@test "bound-written-inside" { check_case; }
@test "comments-ifdef-continuations" { check_case; }
@test "compound-comma-chained" { check_case; }
@test "conditions-around-loops" { check_case; }
@test "counters-read-after-loop" { check_case; }
@test "declared-inside-shadowed" { check_case; }
@test "deep-nest-window" { check_case; }
@test "downward-loops" { check_case; }
@test "early-exits" { check_case; }
@test "element-types" { check_case; }
@test "empty-region" { check_case; }
@test "flags-around-temporaries" { check_case; }
@test "flat-element-in-two-branches" { check_case; }
@test "helpers-structs-switch" { check_case; }
@test "if-else-affine" { check_case; }
@test "if-else-data-dependent" { check_case; }
@test "indirect-into-empty-rows" { check_case; }
@test "indirect-subscripts" { check_case; }
@test "large-coefficients" { check_case; }
@test "linear-subscript-past-row" { check_case; }
@test "linear-subscript-shapes" { check_case; }
@test "linear-subscript-square" { check_case; }
@test "long-bounds-beyond-int" { check_case; }
@test "macros-and-enums" { check_case; }
@test "minmax-bounds" { check_case; }
@test "names-clash-with-generated" { check_case; }
@test "no-markers" { check_case; }
@test "null-pointers-unused" { check_case; }
@test "periodic-stencil" { check_case; }
@test "pointers-stepped" { check_case; }
@test "pure-math-calls" { check_case; }
@test "reductions-float-int-max" { check_case; }
@test "region-without-loop" { check_case; }
@test "ring-buffers" { check_case; }
@test "rows-pointer-aliased" { check_case; }
@test "scalar-temporaries-live-out" { check_case; }
@test "several-regions" { check_case; }
@test "side-effect-calls" { check_case; }
@test "steps-other-than-one" { check_case; }
@test "struct-members" { check_case; }
@test "temporary-rows-between-loops" { check_case; }
@test "triangular-scatter-gather" { check_case; }
@test "truncating-div-mod" { check_case; }
@test "unsigned-bound-at-zero" { check_case; }
@test "unsigned-idioms" { check_case; }
@test "volatile-accesses" { check_case; }
@test "work-arrays-inside" { check_case; }
