#!/usr/bin/env bats
# The mappings that the schedulers find for each kind of loop nest.

load helpers

# mapping_of [OPTION...] <<<LOOPS: $output is the mapping, which trafo has proved, on one line.
mapping_of() {
  local file=$BATS_TEST_TMPDIR/kernel.c
  {
    echo 'void kernel(int n, int m, double a[n][n], double b[n][n], double c[n][n],'
    echo '            double x[], double y[], int w[n][n], long total[1]) {'
    echo '#pragma scop'
    cat
    echo '#pragma endscop'
    echo '}'
  } >"$file"
  polyextract --strict "$file" >"$file.scop"
  schedule --emit sched "$@" "$file.scop" >"$file.sched" 2>"$BATS_TEST_TMPDIR/messages"
  trafo "$file.scop" "$file.sched" >/dev/null
  output=$(sed -E 's/ *#.*//; /^$/d; s/\[[^]]*\] -> //' "$file.sched" | paste -sd ' ')
}

assert_mapping() {
  [[ $output == "$*" ]] || fail "expected: $*" "   found: $output"
}

jacobi() {
  echo 'for (int t = 0; t < m; t++) {
          for (int i = 1; i < n - 1; i++) y[i] = x[i - 1] + x[i + 1];
          for (int i = 1; i < n - 1; i++) x[i] = y[i];
        }'
}

seidel() {
  echo 'for (int i = 1; i < n; i++)
          for (int j = 1; j < n - 1; j++) a[i][j] = a[i][j - 1] + a[i - 1][j + 1];'
}

@test "a matrix product is one band with its initialisation, unit stride innermost" {
  mapping_of <<<'
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        c[i][j] = 0;
        for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
      }'
  assert_mapping 'S1[i, 0, j, 0] S2[i, k, j, 1]'
}

@test "two products are not fused" {
  mapping_of <<<'
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) b[i][j] += a[i][k] * w[k][j];
      for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) c[i][j] += b[i][k] * w[k][j];
    }'
  assert_mapping 'S1[0, i, k, j] S2[1, i, k, j]'
}

@test "a scalar accumulator and a work array block nothing" {
  mapping_of --async <<<'
    double sum;
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        sum = 0;
        for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
        x[j] = sum;
      }
      for (int j = 0; j < n; j++) a[i][j] = x[j];
    }'
  assert_contains "$output" 'S2[space i, 0, space j, 1, time k]'
}

@test "a factorisation is one band without skewing" {
  mapping_of <<<'
    for (int k = 0; k < n; k++)
      for (int i = k + 1; i < n; i++) {
        a[i][k] /= a[k][k];
        for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
      }'
  assert_mapping 'S1[k, i, k, 0] S2[k, i, j, 1]'
}

@test "a stencil is skewed, with time first" {
  mapping_of < <(jacobi)
  assert_mapping 'S1[t, 2t + i, 0] S2[t, 2t + i + 1, 1]'
}

@test "a boundary condition and a point source stay in the band of their stencil" {
  mapping_of <<<'
    for (int t = 0; t < n; t++) {
      for (int i = 1; i < n - 1; i++) y[i] = x[i - 1] + x[i + 1];
      y[m] += a[0][t];
      for (int i = 1; i < n - 1; i++) x[i] = y[i];
      x[n - 1] = x[n - 2];
    }'
  assert_mapping 'S1[t, 2t + i, 0] S2[t, m + 2t, 1] S3[t, 2t + i + 1, 2] S4[t, n + 2t - 1, 3]'
}

@test "a factorisation through a scalar, with a diagonal case, is one band" {
  mapping_of <<<'
    for (int i = 0; i < n; i++)
      for (int j = 0; j <= i; j++) {
        double s = a[i][j];
        for (int k = 0; k < j; k++) s -= b[i][k] * b[j][k];
        if (i == j) b[i][i] = s; else b[i][j] = s / b[j][j];
      }'
  assert_contains "$output" 'S2[i, j, k, 1]'
}

@test "a sweep is not turned across its rows to join its boundary" {
  mapping_of <<<'
    for (int j = 0; j < n; j++) b[0][j] = b[1][j];
    for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = b[0][j] + b[i][j];'
  assert_contains "$output" 'S2[1, i, j]'
}

@test "the skew allows for the step of the time loop" {
  mapping_of < <(jacobi | sed 's/t++/t += 2/')
  assert_mapping 'S1[t, t + i, 0] S2[t, t + i + 1, 1]'
}

@test "the window of a convolution is not skewed" {
  mapping_of <<<'
    for (int i = 0; i < n - 2; i++)
      for (int p = 0; p < 3; p++) for (int q = 0; q < 3; q++) x[i] += a[p][i + q] * b[p][q];'
  assert_mapping 'S1[i, p, q]'
}

@test "sweeps with recurrences are fused on their parallel loop" {
  mapping_of <<<'
    for (int i = 0; i < n; i++) {
      double s = 0;
      for (int j = 0; j < n; j++) { s = 0.5 * s + a[i][j]; b[i][j] = s; }
    }
    for (int i = 0; i < n; i++)
      for (int j = n - 2; j >= 0; j--) b[i][j] += b[i][j + 1];'
  assert_mapping 'S1[i, 0] S2[i, 1, j, 0] S3[i, 1, j, 1] S4[i, 2, -j]'
}

@test "fusion never costs a parallel loop" {
  mapping_of <<<'
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) { x[i] += a[i][j]; y[j] += a[i][j]; }'
  assert_mapping 'S1[0, i, j] S2[1, j, i]'
  mapping_of <<<'
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[i][j] = 2 * a[i][j];
    for (int i = 0; i < n; i++) for (int j = 1; j < n; j++) c[i][j] = b[i][j] - b[i][j - 1];'
  assert_mapping 'S1[i, 0, j] S2[i, 1, j]'
}

@test "a sum is reordered for its strides only if that is exact or allowed" {
  local loops='for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)'
  mapping_of <<<"$loops total[0] += w[i][j];"
  assert_mapping 'S1[i, j]'
  mapping_of <<<"$loops x[0] += a[i][j];"
  assert_mapping 'S1[j, i]'
  mapping_of --reassociate <<<"$loops x[0] += a[i][j];"
  assert_mapping 'reassociate S1[i, j]'
}

@test "--sync gives a wavefront and --async a pipeline" {
  mapping_of --sync < <(seidel)
  assert_mapping 'S1[time 2i + j, space i + j]'
  mapping_of --async < <(seidel)
  assert_mapping 'S1[space i + j, time i]'
}

@test "feautrier finds the least latency and a forward allocation" {
  mapping_of --algorithm feautrier < <(seidel)
  assert_mapping 'S1[time 2i + j, space i]'
  mapping_of --algorithm feautrier --async < <(jacobi)
  assert_mapping 'S1[space 2t + i, time 2t, 0] S2[space 2t + i + 1, time 2t + 1, 1]'
}

@test "feautrier uses two time loops where one cannot do" {
  mapping_of --algorithm feautrier <<<'
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x[0] += a[i][j];'
  assert_mapping 'S1[time i, time j]'
}

@test "lamport finds a hyperplane, or says which dependence is not uniform" {
  mapping_of --algorithm lamport < <(seidel)
  assert_mapping 'S1[time 2i + j, space i]'
  [[ ! -s $BATS_TEST_TMPDIR/messages ]]
  mapping_of --algorithm lamport <<<'for (int i = 1; i < n; i++) x[2 * i] = x[i];'
  assert_mapping 'S1[time i]'
  assert_contains "$(<"$BATS_TEST_TMPDIR/messages")" \
    "the dependence on 'x' from S1 to S1 is not uniform: its distance along i is not constant"
}

@test "a mirrored update becomes two parallel steps" {
  local algorithm
  for algorithm in pluto feautrier lamport; do
    mapping_of --algorithm "$algorithm" --sync <<<'
      for (int i = 0; i <= 2 * n; i++) x[i] = x[2 * n - i] + 1;'
    assert_mapping 'S1[0, space i] if i <= n S1[1, space i] if i > n'
  done
}

@test "a periodic stencil is folded into one band, at any kind of size" {
  local size
  for size in n 1000; do
    mapping_of <<<"
      for (int t = 0; t < m; t++) {
        x[0] = x[$size];
        x[$size + 1] = x[1];
        for (int i = 1; i <= $size; i++) y[i] = x[i - 1] + x[i + 1];
        for (int i = 1; i <= $size; i++) x[i] = y[i];
      }"
    assert_contains "$output" 'S3[t, 2t + i, 2] if'
    assert_contains "$output" '2t - i'
  done
}

@test "the borders of a wrapping loop are peeled, and the interior has plain subscripts" {
  mapping_of <<<'for (int i = 0; i < n; i++) y[i] = x[(i + 1) % n] + (i == 0 ? x[n - 1] : x[i - 1]);'
  assert_contains "$output" 'S1[i] if 1 <= i <= n - 2'
  run -0 polyloom --always "$BATS_TEST_TMPDIR/kernel.c"
  assert_contains "$output" 'y[i] = x[i + 1] + x[i - 1];'
}

@test "a periodic plane gives the same bits when folded and peeled" {
  cat >"$BATS_TEST_TMPDIR/torus.c" <<'END'
#include <stdio.h>
static double a[40][40], b[40][40];
static void kernel(int steps, int n, int m) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        b[i][j] = 0.3 * a[(i + n - 1) % n][j] + 0.2 * a[(i + 1) % n][j] +
                  0.1 * a[i][j > 0 ? j - 1 : m - 1] + 0.4 * a[i][(j + 1) % m];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) a[i][j] = b[i][j] + 1;
  }
#pragma endscop
}
int main(void) {
  static const int sizes[] = {0, 1, 2, 3, 4, 17, 40};
  for (int k = 0; k < 49; k++) {
    double sum = 0;
    for (int e = 0; e < 1600; e++) a[e / 40][e % 40] = e * e % 23;
    kernel(9, sizes[k / 7], sizes[k % 7]);
    for (int e = 0; e < 1600; e++) sum = 0.999 * sum + a[e / 40][e % 40];
    printf("%a\n", sum);
  }
}
END
  assert_preserved "$BATS_TEST_TMPDIR/torus.c" --always --keep "$BATS_TEST_TMPDIR"
  assert_contains "$(<"$BATS_TEST_TMPDIR/torus.sched")" 'n + 2t - i'
  assert_preserved "$BATS_TEST_TMPDIR/torus.c" --always --sizes 3
}

@test "a cycle that is too large keeps its outer loop, and is still scheduled inside" {
  local s
  mapping_of < <(
    echo 'for (int t = 0; t < m; t++) {'
    for s in {1..60}; do
      echo "for (int j = 1; j < n; j++) for (int i = 1; i < n; i++) a[i][j] = b[i - 1][j] + $s;"
      echo "for (int j = 1; j < n; j++) for (int i = 1; i < n; i++) b[i][j] = a[i][j - 1];"
    done
    echo '}'
  )
  assert_contains "$(<"$BATS_TEST_TMPDIR/messages")" 'some loops stay as in the source'
  assert_contains "$output" 'S1[t, 0, i, '
}

@test "options that contradict each other are wrong usage" {
  run -2 schedule --sync --async </dev/null
  run -2 schedule --algorithm identity --sync </dev/null
  run -2 schedule --algorithm best </dev/null
  assert_contains "$output" "not 'best'"
}
