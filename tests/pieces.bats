#!/usr/bin/env bats
# Piecewise mappings, from .sched through trc and tile to the program.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# assert_pieces_run SCHEDULE [OPTION...]: as it is, as matrices, and tiled.
assert_pieces_run() {
  echo "$1" >k.sched
  for name in trafo qual trc; do trafo --emit "$name" "${@:2}" k.scop k.sched >"k.$name"; done
  trafo --emit trafo "${@:2}" k.scop k.trafo k.qual k.trc | diff - k.trafo
  tile --always --emit tile "${@:2}" k.scop k.trafo k.trc >k.tile
  assert_scans "${@:2}" k.trc k.tile
  tile --always --sizes 3 "${@:2}" k.scop k.sched >tiled
  assert_scans "${@:2}" tiled
  assert_scans "${@:2}" k.sched
}

@test "a mirrored loop runs in two parallel steps" {
  write_nest "$MIRROR"
  assert_pieces_run $'S1[i] -> [time 0, space i] if i <= n\nS1[i] -> [time 1, space i]'
  [[ $(numbers <k.qual) == '2 1 2 1 2 2 2 1 2' ]]
  diff k.trc <(printf '%s\n' '1 = S1[i] if i <= n' '2 = S1[i] if i > n')
  (($(grep -c nowait result.c) == 2))
}

@test "red and black points are scanned with strides" {
  write_nest "$FREE"
  assert_pieces_run $'S1[i, j] -> [0, i, j] if (i + j) % 2 == 0\nS1[i, j] -> [1, j, i]'
  (($(grep -c '+= 2' result.c) == 2))
}

@test "no remainder is tested in a loop, whatever the residues" {
  write_nest "$FREE"
  for sched in $'S1[i, j] -> [0, i, j] if j mod 3 = 0\nS1[i, j] -> [1, i, j]' \
    $'S1[i, j] -> [i, j] if (i + j) mod 4 < 2\nS1[i, j] -> [i, j + 4]' \
    $'S1[i, j] -> [0, i, j] if i mod 2 = 0 or i mod 3 = 1\nS1[i, j] -> [1, i, j]'; do
    assert_pieces_run "$sched"
    grep -qE '\+= [346]\)' result.c
    run ! grep -E 'if \(.*floor\(' result.c
  done
}

@test "conditions may use or, != and not, and may take nothing" {
  write_nest "$FREE"
  assert_pieces_run 'S1[p, q] -> [2, q] if p < 3 or q mod 3 != 1
S1[i, j] -> [7] if i < 2
S1[i, j] -> [0, -i] if not (i = j or 2i > n)
S1[i, j] -> [1, i + j, 2j]'
  (($(wc -l <k.trc) == 3))
}

@test "pieces share a time axis with each other and with other statements" {
  write_nest "$PRODUCT"
  assert_pieces_run 'S1[i] -> [-1, i] if i mod 2 = 0
S1[i] -> [0, i, 0]
S2[i, j] -> [j, i, 1] if j < i
S2[i, j] -> [2j - i, i, 1]'
  [[ $(cut -d' ' -f1,3 k.trc | numbers) == '1 S1[i] 2 S1[i] 3 S2[i, 4 S2[i,' ]]
}

@test "an opaque condition that cannot matter is proved" {
  write_nest "$FREE"
  assert_pieces_run 'S1[i, j] -> [0, i, j] if { i * i + j * j <= n * n / 2 }
S1[i, j] -> [1, j, i] if j > 2 and not { is_square(i * j) || odd[j % 8] }
S1[i, j] -> [2, -i, j] if { (double)i / (j + 1) > 1.5e0 ? abs((int)(i - n)) & 2 : 1 }
S1[i, j] -> [3]'
  assert_contains "$(cat k.trc)" 'not { i * i + j * j <= n * n / 2 }'
}

@test "a temporary keeps its last value under an opaque condition" {
  write_nest 'for (int i = 0; i < n; i++) { y[0] = 3 * x[i]; x[i] += y[0]; }'
  assert_pieces_run $'S1[i] -> [i, 0] if { i * i % 3 }\nS1[i] -> [i, 1]\nS2[i] -> [i, 2]'
}

@test "an opaque condition is refuted with a pair, even under --assume-legal" {
  write_nest "$MIRROR"
  printf '%s\n' 'S1[i] -> [0, i] if { i * i > 2 * n * n }' 'S1[i] -> [1, i]' >k.sched
  for tool in trafo tile scan; do
    assert_refused 'the flow dependence on x from S1_2[i = 0] to S1_1[i = 2] when n = 1' "$tool" k.scop k.sched
    assert_refused 'the flow dependence on x' "$tool" --assume-legal k.scop k.sched
  done
}

@test "what is neither proved nor refuted needs --assume-legal" {
  write_nest "$MIRROR"
  sched=$'S1[i] -> [0, i] if { i * i <= n * n }\nS1[i] -> [1, i]'
  echo "$sched" >k.sched
  assert_refused '(--assume-legal accepts this)' scan k.scop k.sched
  assert_pieces_run "$sched" --assume-legal
}

@test "conditions must be pure and must cover the domain" {
  write_nest "$PRODUCT"
  while IFS='|' read -r condition message; do
    printf 'S2[i, j] -> [i, j]\nS1[i] -> [i, -1] if %s\n' "$condition" >k.sched
    assert_refused "k.sched:2:$message" trafo k.scop k.sched
  done <<'END'
i < 5|1: error: expected a line that applies to S1[i = 5] when n = 6
{ i & 1 }|1: error: expected a line that applies to S1[i = 0] when n = 1, if { i & 1 } is false
{ y[i] > 0 }|23: error: expected a pure expression, but the region changes 'y'
{ j }|23: error: expected a pure expression, but the region changes 'j'
{ i++ }|24: error: expected a pure expression, but found '++'
{ i = 1 }|25: error: expected a pure expression, but found '='
{ i; }|24: error: expected '}'
{ }|23: error: expected an operand
i * i < n|27: error: expected an affine expression
END
}

@test "a .trafo with pieces needs a .trc whose pieces are disjoint and complete" {
  write_nest "$MIRROR"
  printf '%s\n' 'S1[i] -> [0, i] if i <= n' 'S1[i] -> [1, i]' >k.sched
  trafo --emit trafo k.scop k.sched >k.trafo
  assert_refused 'k.trafo:1:1: error: expected the count to be 1, the number of statements, but found 2; a mapping with pieces needs its .trc' \
    scan k.scop k.trafo
  while IFS='|' read -r second message; do
    printf '1 = S1[i] if i <= n\n%s\n' "$second" >k.trc
    assert_refused "k.trc:$message" scan k.scop k.trafo k.trc
  done <<'END'
2 = S1[i] if i >= n|2:11: error: expected disjoint pieces, but an earlier one also has S1[i = 0] when n = 0
2 = S1[i] if i > n + 1|2:1: error: expected a piece for S1[i = 2] when n = 1
S1[i] if i > n|2:1: error: expected a line 2 = S1[i]
3 = S1[i] if i > n|2:1: error: expected a line 2 = S1[i]
|1:1: error: expected a piece for S1[i = 2] when n = 1
END
}

# draw LEAST MOST: sets `drawn`, and advances `seed`.
draw() {
  seed=$((seed * 48271 % 2147483647))
  drawn=$(($1 + seed % ($2 - $1 + 1)))
}

# draw_sum: sets `sum` to a random affine expression.
draw_sum() {
  draw -2 2
  sum=$drawn
  for variable in i j; do
    draw -1 3
    sum+=" + $drawn * $variable"
  done
  draw 0 4
  ((drawn > 0)) || sum+=' - n'
}

random_schedule() {
  local lines rows row
  draw 1 3
  for ((lines = drawn; lines > 0; lines--)); do
    rows=()
    draw 1 3
    for ((row = drawn; row > 0; row--)); do
      draw_sum
      draw 0 5
      case $drawn in
      0) rows+=("($sum) / 2") ;;
      1) rows+=("$lines") ;;
      *) rows+=("$sum") ;;
      esac
    done
    draw_sum
    draw 0 3
    local conditions=("$sum >= 4" "($sum) mod 2 = 0" "($sum) mod 3 != 1" "{ ($sum) * j % 5 > 1 }")
    echo "S1[i, j] -> [$(IFS=, && echo "${rows[*]}")] $( ((lines == 1)) || echo "if ${conditions[drawn]}")"
  done
}

@test "random mappings that are accepted give right programs" {
  seed=${POLYLOOM_TEST_SEED:-31415} accepted=0
  for nest in "$FREE" "$WAVE"; do
    write_nest "$nest"
    for ((left = 10 * ${POLYLOOM_TEST_EFFORT:-1}; left > 0; left--)); do
      random_schedule >k.sched
      if ! trafo k.scop k.sched >mapped 2>refusal; then
        [[ $nest == "$WAVE" ]] && grep -q 'dependence on a from S1' refusal || fail "$(cat k.sched refusal)"
        continue
      fi
      options=(--always)
      ((left % 3 != 1)) || options+=(--sizes 4)
      ((left % 3 == 0)) || tile "${options[@]}" <mapped >tiled
      ((left % 3 != 0)) || cp mapped tiled
      assert_scans tiled || fail "tile ${options[*]} ($((left % 3)))" "$(cat k.sched)"
      ((++accepted))
    done
  done
  ((accepted > 10))
}
