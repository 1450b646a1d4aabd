#!/usr/bin/env bats
# Indirect subscripts through plain pointers, whose range the guard measures.

load helpers

# check LOOPS <<<CALLS: the loops run in parallel, and each call gives the original's result.
check() {
  local file=$BATS_TEST_TMPDIR/k.c
  cat >"$file" <<END
#include <stdio.h>
static int m[4000];
static void kernel(int n, int *out, int *in, int *at) {
#pragma scop
  $1
#pragma endscop
}
static void call(int n, int out, int in, int at) {
  unsigned sum = 0;
  for (int e = 0; e < 4000; e++) m[e] = e * 37 % 29;
  kernel(n, m + out, m + in, m + at);
  for (int e = 0; e < 4000; e++) sum = sum * 31 + m[e];
  printf("%u\n", sum);
}
int main(void) { $(cat) }
END
  assert_preserved "$file" --always
  grep -q 'the range of the subscripts' "$BATS_TEST_TMPDIR/result.c"
  grep -q 'pragma omp' "$BATS_TEST_TMPDIR/result.c"
}

@test "a gather runs in parallel, and falls back where it reads what it writes" {
  check 'for (int i = 0; i < n; i++) out[i] = in[at[i]] / 2;' <<<'
    call(500, 0, 1000, 2000); call(0, 0, 0, 0); call(500, 0, 0, 2000); call(500, 28, 0, 2000);
    call(500, 2001, 0, 2000);'
}

@test "a subscript is measured only where its condition holds" {
  check 'for (int i = 0; i < n; i++)
           for (int c = 0; c < n; c++)
             out[(i + 1) * n + c] = at[i] <= c ? out[i * n + c - at[i]] + in[i] : 0;' <<<'
    call(40, 0, 2000, 3000); call(40, 0, 2000, 10);'
  grep -q 'if ((\?at\[i\] <= ' "$BATS_TEST_TMPDIR/result.c"
}

@test "a subscript that runs into the row being written takes the original loops" {
  check 'for (int i = 0; i < n; i++)
           for (int c = 0; c < n; c++) out[(i + 1) * n + c] = out[i * n + c + at[i]] + in[i];' <<<'
    call(40, 0, 2000, 3000);'
}
