# For the suites of the filters and their formats. Their tests run in their own directory.

# write_examples: each block of formats/*.md whose fence names a file becomes that file.
write_examples() {
  awk '/^```/ { file = $2; next } file != "" { print > file }' "$ROOT"/formats/*.md
}

# write_nest STATEMENTS [DECLARATION]: k.c, a program that runs this region at several sizes n and prints all of
# the unsigned arrays a, b (rank 2) and x, y (rank 1); and its stream k.scop.
write_nest() {
  cat >k.c <<END
#include <stdio.h>
#include <stdlib.h>
static unsigned a[40][40], b[40][40], x[90], y[90];
static const char odd[8] = {0, 1, 0, 1, 0, 1, 0, 1};
static int is_square(long v) { long r = 0; while (r * r < v) r++; return r * r == v; }
static void kernel(int n) {${2-}
#pragma scop
$1
#pragma endscop
}
int main(void) {
  unsigned seed = odd[is_square(4)];
  for (int k = 0; k < 1600; k++) a[k / 40][k % 40] = seed *= 69069, b[k % 40][k / 40] = ++seed;
  for (int k = 0; k < 90; k++) x[k] = seed *= 69069, y[k] = ++seed;
  for (int n = 0; n < 38; n += 1 + n / 3) {
    unsigned sum = 0;
    kernel(n);
    for (int k = 0; k < 1600; k++) sum = (sum * 31 + a[k / 40][k % 40]) * 31 + b[k / 40][k % 40];
    for (int k = 0; k < 90; k++) sum = (sum * 31 + x[k]) * 31 + y[k];
    printf("%u\n", sum);
  }
}
END
  polyextract --strict k.c >k.scop
}

# Nests for write_nest.
# shellcheck disable=SC2034
{
  WAVE='for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) a[i][j] = 3 * a[i - 1][j] + a[i][j - 1];'
  FREE='for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = 3 * a[i][j] + b[j][i];'
  MIRROR='for (int i = 0; i <= 2 * n; i++) x[i] = 3 * x[2 * n - i] + 1;'
  PRODUCT='for (int i = 0; i < n; i++) { y[i] = 1; for (int j = 0; j < n; j++) y[i] = 3 * y[i] + a[i][j] * x[j]; }'
}

# assert_scans ARGUMENT...: scan makes a right program, result.c, of k.scop and these arguments.
assert_scans() {
  scan --strict k.scop "$@" -o result.c && assert_same_output k.c result.c
}

# assert_exits STATUS MESSAGE COMMAND...: with no output, and MESSAGE in its first diagnostic.
assert_exits() {
  local actual=0
  "${@:3}" >refused.out 2>refused.err || actual=$?
  ((actual == $1)) || fail "${*:3}: expected status $1, not $actual" "$(cat refused.err)" || return
  [[ ! -s refused.out ]] || fail "${*:3}: wrote output though it failed" || return
  assert_contains "$(head -n 1 refused.err)" "$2"
}

# assert_refused MESSAGE COMMAND...
assert_refused() {
  assert_exits 1 "$@"
}

# numbers: standard input with single blanks between its words.
numbers() {
  xargs
}

# write_fortran_nest STATEMENTS: like write_nest, as k.f90. The arrays are integers below 1000, the
# variable `s` takes the steps 1 to 3 and -1 to -3 in turn, and the counters i and j are printed.
write_fortran_nest() {
  cat >k.f90 <<END
program main
  implicit none
  integer :: a(0:39, 0:39), b(0:39, 0:39), x(0:89), y(0:89), k, size, total
  common /calls/ total
  a = reshape([(mod(k * k, 997), k = 1, 1600)], shape(a)); b = transpose(a)
  x = [(mod(k**3, 991), k = 1, 90)]; y = x(89:0:-1); total = 0
  do size = 0, 37
    call kernel(size + 0, (1 + mod(size, 3)) * (-1)**(size / 3), a, b, x, y)
    print *, sum(a * b / 9), sum(a(:, 1::2)), sum(b(::2, :)), sum(x * y), total
  end do
end program
subroutine tally(i, j, k)
  integer :: i, j, k, total
  common /calls/ total
  total = total + i * j
  k = k + 1
end subroutine
logical function is_square(v)
  integer :: v
  is_square = nint(sqrt(real(v)))**2 == v
end function
subroutine kernel(n, s, a, b, x, y)
  implicit none
  integer :: n, s, a(0:39, 0:39), b(0:39, 0:39), x(0:89), y(0:89), i, j, m
  logical, external :: is_square
  i = 0; j = 0; m = n
  !\$pragma scop
$1
  !\$pragma endscop
  print *, i, j, m
end subroutine
END
  polyextract --strict k.f90 >k.scop
}

# assert_fortran_scans ARGUMENT...: like assert_scans, for k.f90.
assert_fortran_scans() {
  scan --strict k.scop "$@" -o result.f90 && grep -q 'end block' result.f90 &&
    assert_same_output k.f90 result.f90 -O0 -fcheck=all
}
