#!/usr/bin/env bats
# The examples in formats/, and the reader of the section tile.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  write_examples
}

# assert_example_runs NAME CALL OPERAND...: scan makes a right function of the operands. CALL uses
# the size n and the arrays x, y and z.
assert_example_runs() {
  scan --strict "${@:3}" -o "$1.new.c"
  for version in "$1" "$1.new"; do
    cat >"$version.main.c" <<END
#include <stdio.h>
#include "$version.c"
int main(void) {
  static double data[3][1600];
  void *x = data[0], *y = data[1], *z = data[2];
  for (int n = 1; n < 40; n += 6) {
    for (int k = 0; k < 4800; k++) data[k % 3][k / 3] = 1.0 / (k + n);
    $2;
    for (int k = 0; k < n * n + 2; k++) printf("%a\n", data[0][k]);
  }
}
END
  done
  assert_same_output "$1.main.c" "$1.new.main.c"
}

# assert_tree_refused MESSAGE EDIT: scan refuses the example tree once sed has made the edit.
assert_tree_refused() {
  sed "$2" product.tile >k.tile
  assert_refused "k.tile:$1" scan k.scop k.tile
}

@test "every section has a page" {
  for name in $(polyextract mirror.c | schedule | trafo | tile | awk '$1 == "%%" && $2 != "end" { print $2 }'); do
    grep -q '^## Example' "$ROOT/formats/$name.md"
  done
}

@test "source, scop and dep" {
  polyextract --emit source mirror.c | diff - mirror.source
  schedule --emit dep mirror.scop | diff - mirror.dep
  assert_example_runs mirror 'mirror(n, x)' mirror.source mirror.scop mirror.dep
}

@test "stream" {
  polyextract mirror.c | schedule | trafo - steps.txt >k.stream
  [[ $(trafo --emit qual k.stream | numbers) == '1 1 1 1' ]]
  grep -q 'each one passes it on' k.stream
}

@test "sched and trc" {
  assert_example_runs mirror 'mirror(n, x)' mirror.source mirror.scop mirror.sched
  assert_example_runs mirror 'mirror(n, x)' mirror.source mirror.scop opaque.sched
  trafo --emit trc mirror.scop opaque.sched | diff - opaque.trc
}

@test "trafo and qual" {
  polyextract sweep.c >k.scop
  trafo --emit trafo k.scop sweep.sched | diff - sweep.trafo
  trafo --emit qual k.scop sweep.trafo | diff - sweep.qual
  trafo --polytopes k.scop sweep.trafo | diff - sweep.polytopes
  assert_example_runs sweep 'sweep(n, x)' k.scop sweep.trafo sweep.qual
}

@test "tile" {
  polyextract product.c >k.scop
  assert_example_runs product 'product(n, x, y, z)' k.scop product.tile
  grep -q 'one block of sums' product.new.c
}

@test "a tree of the wrong form is refused with its line" {
  polyextract product.c >k.scop
  assert_tree_refused "1:8: error: expected the region's number, 1" '1s/1/2/'
  assert_tree_refused '2:23: error: expected a number of operations' '2s/20000/-1/'
  assert_tree_refused '4:16: error: expected a number of iterations from 1 to 64' '4s/2/0/'
  assert_tree_refused "4:21: error: expected 'jam' only on a serial loop" '4s/jam/parallel jam/'
  assert_tree_refused '5:5: error: expected more indentation' '5s/^  //'
  assert_tree_refused '5:12: error: expected a name that no loop around this one has' '5s/loop j/loop i/'
  assert_tree_refused '6:4: error: expected an indentation that matches' '6s/^/ /'
  assert_tree_refused '6:10: error: expected a statement of this region (S1 to S2)' '6s/S2/S3/'
  assert_tree_refused '16:1: error: expected nothing more' "\$a region 2"
}

@test "a tree that is not legal is refused with its line" {
  polyextract product.c >k.scop
  assert_tree_refused '7:5: error: loop kk is not parallel: it carries the flow dependence on c' '7s/kk/kk parallel/'
  assert_tree_refused '13:17: error: loop k would reverse the flow dependence on c' '13s/\[k\]/[-k]/'
  assert_tree_refused '6:3: error: no part holds S1[i = 3' '3s/}/: i < 3 }/'
  assert_tree_refused '8:7: error: cannot pack c[i][j]' '8s/b\[k\]/c[i]/'
  assert_tree_refused '10:11: error: a[i][k] depends on more than the named loops' '10s/k, i/k/'
  assert_tree_refused '14:19: error: loop i cannot be padded' '12s/hold.*/full i/'
}
