#!/usr/bin/env bats
# Updates in place, whose pivots save their values.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# write_update STATEMENT [LOOP-ON-J]: k.c and k.scop. Unlike a shortest path, each update changes
# the pivots too, so it matters on which side of them an instance runs.
write_update() {
  cat >k.c <<END
#include <stdio.h>
static unsigned d[200][200];
static void kernel(int n) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      ${2:-for (int j = 0; j < n; j++)}
        $1
#pragma endscop
}
int main(void) {
  const int sizes[] = {0, 1, 2, 63, 64, 65, 129, 200};
  for (int s = 0; s < 8; s++) {
    unsigned seed = s, sum = 0;
    for (int k = 0; k < 40000; k++) d[k / 200][k % 200] = seed = seed * 69069 + 1;
    kernel(sizes[s]);
    for (int k = 0; k < 40000; k++) sum = sum * 31 + d[k / 200][k % 200];
    printf("%u\n", sum);
  }
}
END
  polyextract --strict k.c >k.scop
  schedule k.scop | tile --always --vector-bits 256 --emit tile >k.tile
}

@test "an update in place becomes a product" {
  for update in 'd[i][j] = 3 * d[i][j] + (d[i][k] ^ 5 * d[k][j]);' \
    'if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = d[i][k] + d[k][j];'; do
    write_update "$update"
    [[ $(grep -c '^ *save ' k.tile) == 2 ]]
    grep -q 'in registers' k.tile
    assert_scans k.tile
  done
}

@test "a loop that counts down swaps the sides" {
  write_update 'd[i][j] = 3 * d[i][j] + (d[i][k] ^ 5 * d[k][j]);' 'for (int j = n - 1; j >= 0; j--)'
  assert_scans k.tile
  cat >k.tile <<'END'
region 1
  loop k { S1[k, i, j] -> [k] }
    save column = S1: d[i][k]
      loop i { S1[k, i, j] -> [i] }
        part { S1[k, i, j] : j = k }
        part { S1[k, i, j] }
          loop j vector { S1[k, i, j] -> [j] }
END
  assert_scans k.tile
}

@test "scan proves a tree with saves" {
  write_update 'd[i][j] = 3 * d[i][j] + (d[i][k] ^ 5 * d[k][j]);'
  edited() { sed "$1" k.tile >edited.tile && assert_refused "$2" scan k.scop edited.tile; }
  edited 's/save d_rows = S1: .*/full k/' 'would reverse the'
  edited 's/: i = k }/: i = k + 1 }/' 'would reverse the flow dependence on d'
  edited 's/\(save d_rows = S1: \).*/\1d[i][j]/' 'no single iteration of an inner loop writes it'
  printf 'region 1\n loop k { S1[k, i, j] -> [k] }\n  loop i { S1[k, i, j] -> [i] }\n   save r = S1: d[k][j]\n' >k.tile
  assert_refused 'cannot save d[k][j]: loop i parts its readers from its writer' scan k.scop k.tile
}

@test "an instance whose pivot does not run gets no saved value" {
  write_update 'd[i][j] = 3 * d[i][j] + (d[i][k] ^ 5 * d[k][j]);' 'for (int j = 0; j < n / 2; j++)'
  assert_scans k.tile
  printf 'region 1\n loop k { S1[k, i, j] -> [k] }\n  save c = S1: d[i][k]\n' >k.tile
  assert_refused 'the pivots of some instances do not get here' scan k.scop k.tile
}
