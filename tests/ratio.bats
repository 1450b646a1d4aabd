#!/usr/bin/env bats
# Tiling bare sets and maps with a constant aspect ratio.

load helpers

@test "a triangle with a cap has six polyhedra, merged or not" {
  local set='[N, M] -> { [i, j] : i + j <= N - 1 and j <= M and 0 <= i and 0 <= j }'
  run -0 tile --ratio 1:1 <<<"$set"
  ((${#lines[@]} == 6))
  run -0 tile --ratio 1:1 --merge <<<"$set"
  ((${#lines[@]} == 6))
}

@test "a function has a branch for each block that it may reach" {
  run -0 tile --ratio 1:1 --image-ratio 2 <<<'[N] -> { [i, j] -> [2N + 2i + 4j - 1] }'
  ((${#lines[@]} == 5))
  assert_contains "${lines[0]}" '[N_bl + i_bl + 2j_bl - 1, 2b + 2N_loc + 2i_loc + 4j_loc - 1]'
}

@test "a coarser image has a case for each remainder" {
  run -0 tile --ratio 1 --image-ratio 2 <<<'{ [i] -> [i + 1] }'
  ((${#lines[@]} == 3))
  assert_contains "${lines[0]}" '[floor(i_bl/2), i_loc + 1]'
  assert_contains "${lines[1]}" '[floor((i_bl - 1)/2), b + i_loc + 1]'
  assert_contains "${lines[2]}" '[floor((i_bl + 1)/2), i_loc - b + 1]'
}

@test "a large constant is split like a parameter" {
  run -0 tile --ratio 1 <<<'{ [i] : 0 <= i <= 1999 }'
  ((${#lines[@]} == 2))
  assert_contains "$output" '[b, c1999_bl, c1999_loc]'
}

@test "independent sizes must not meet in a constraint" {
  run -0 tile --ratio b:c --merge <<<'[N] -> { [i, j] : 0 <= i, j < N }'
  assert_contains "$output" '[b, c, N_b_bl, N_b_loc, N_c_bl, N_c_loc]'
  run -1 tile --ratio b:c <<<'{ [i, j] : j <= i }'
  assert_contains "$output" 'mixes indices whose tiles have different sizes'
  run -0 tile --ratio b:c --axes 'i - j, j' <<<'{ [i, j] : j <= i }'
  ((${#lines[@]} == 1))
}

@test "a byte-order mark, CRLF and comments change nothing" {
  run -0 tile --ratio 2 <<<'[n] -> { [i] : i < n }'
  local clean=$output
  run -0 tile --ratio 2 < <(printf '\xef\xbb\xbf# größe\r\n\r\n[n] ->\t{ [i] :\r\n i < n }\r\n')
  [[ $output == "$clean" ]]
}

@test "bad input and options are refused" {
  run -1 tile --ratio 1 </dev/null
  run -1 tile --ratio 1 <<<'{ [i] : i mod 2 = 0 }'
  run -1 tile --ratio 1:1 <<<'{ [i] }'
  run -1 tile --ratio 1 --axes '2i' <<<'{ [i] }'
  run -1 tile --ratio 1 <<<'{ [i, j] : 1000000i <= 999999j }'
  assert_contains "$output" 'too many pieces'
  run -2 tile --ratio 0 </dev/null
  run -2 tile --merge </dev/null
  run -2 tile --ratio 1 --sizes 4 </dev/null
}
