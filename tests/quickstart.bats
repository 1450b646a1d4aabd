#!/usr/bin/env bats

load helpers

@test "quickstart checks the example's bits and prints a speed-up" {
  run -0 "$ROOT/pipelines/quickstart"
  assert_contains "$output" "Both programs compute the same bits."
  [[ $output =~ Speed-up:\ [0-9]+\.[0-9]x ]]
  grep -q 'omp parallel' "$POLYLOOM_BUILD/quickstart/layer.par.c"
}
