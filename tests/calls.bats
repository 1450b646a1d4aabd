#!/usr/bin/env bats
# What a called function reads, which function a name means, and which may run on threads.

load helpers
load reading

setup() {
  set -o pipefail
  cd "$BATS_TEST_TMPDIR" || return
}

@test "a global that a function reads gets no private copy" {
  c_program 'x = i + j; a[i][j] = f();' <<<'double x; static double f(void) { return x * x + 1; }'
  assert_regions 1 k.c
  assert_like_compiler 'gcc -O1' k.c
}

@test "a sum that a function reads is no reduction, and is not held in a register" {
  SETUP='kernel(1);' c_program 'total += room(i + j); if (j == m - 1) a[i][0] = total;' \
    <<<'int total; static int room(int x) { return total + x <= 5000 ? x : 1; }'
  assert_like_compiler 'gcc -O1' k.c
  sed -i 's/ if (j == m - 1) a\[i\]\[0\] = total;//; s/hash);/hash + total);/' k.c
  assert_like_compiler 'gcc -O1' k.c
}

@test "a sum that the function does not read stays a reduction" {
  c_program 'total += twice(i + j);' <<<'int total; static int twice(int x) { return 2 * x; }'
  polyextract k.c >k.scop
  grep -q 'total@0 read must-write direct' k.scop
  schedule k.scop | trafo | tile --always | scan | grep -q 'reduction'
}

@test "an unknown function stays on its thread, even if one tile holds all the calls" {
  cat >k.c <<'END'
#include <stdio.h>
static __thread int calls;
static int next(void) { return ++calls; }
int a[99][99];
int main(int m, char** words) {
  calls = 40;
#pragma scop
  for (int i = 0; i < 4; i += 2)
    for (int k = 0; k < i - 1; k++)
      for (int j = 8 * m; j >= k; j--) a[j][i + k] += next();
#pragma endscop
  printf("%d %d\n", calls, words != 0);
}
END
  polyloom --always --ratio 1 k.c -o result.c
  grep -q 'tile_size' result.c
  run -1 grep nowait result.c
  assert_same_output k.c result.c
}

@test "a stored dep that copies what a function reads is computed anew" {
  c_program 'x = i + j; a[i][j] = f();' <<<'double x; static double f(void) { return x * x + 1; }'
  gcc k.c -o original.exe && ./original.exe >expected.out
  schedule "$ROOT/tests/calls/copied.scop" | trafo | tile --always | scan -o result.c
  build_exactly result.c result.exe
  assert_prints expected.out ./result.exe
}

@test "a function that is named like a built-in one is the user's" {
  echo 'int expect(int x) { static int k; return x + k++ % 7; } double y1(double x) { return expect(x); }' >other.c
  c_program 'a[j][i] = expect(i);' <<<'int expect(int);'
  assert_like_compiler 'gcc -O1' k.c other.c
  c_program 'a[j][i] = y1(i);' <<<'double y1(double);'
  assert_regions 0 k.c
  c_program 'a[j][i] = __builtin_expect(i, 0) + sqrt(j);' <<<'double sqrt(double);'
  assert_regions 1 k.c
}

@test "the file's own sqrtf and fmax are called" {
  c_program 'b[i][j] = sqrtf(c[i][j] + c[i + 1][j] + 9); a[i][j] = fmax(b[i][j], j);' <<'END'
static float b[301][300], c[301][300];
static float sqrtf(float x) { return (1 + x) / 2; }
static double fmax(double x, double y) { return x - y; }
END
  assert_regions 1 k.c
  assert_like_compiler 'gcc -O2 -march=native' k.c
}

@test "a definition that the linker may replace proves nothing" {
  local head
  for head in '__attribute__((weak))' $'#pragma weak f\n' '_Pragma("weak f")' \
    $'#ifdef __AVX__\n#define W __attribute__((weak))\n#else\n#define W\n#endif\nW'; do
    c_program 'a[j][i] = f(i);' <<<"$head double f(int i) { return i; }"
    assert_regions 0 k.c
  done
  c_program 'a[j][i] = f(i);' <<<'W double f(int i) { return i; }'
  assert_regions 0 k.c 'gcc -DW="__attribute__((weak))"'
  assert_regions 1 k.c 'gcc -DW='
  assert_regions 0 k.c 'gcc -DW= -fPIC'
  assert_regions 1 k.c 'gcc -DW= -fPIC -fvisibility=hidden'
  assert_regions 1 k.c 'gcc -DW= -fPIC -fno-semantic-interposition'
  assert_regions 1 k.c 'gcc -DW=static -fPIC'
  polyextract -DW= k.c | grep -q 'check preprocessor.*__PIC__'
}

@test "an asm label or -fno-builtin makes a library function unknown" {
  c_program 'a[j][i] = exp(i);' <<<'double exp(double) __asm__("counted_exp");'
  assert_regions 0 k.c
  c_program 'a[j][i] = exp(i);' <<<'#include <math.h>'
  sed -i 's/\bj\b/q/g' k.c
  assert_regions 1 k.c 'gcc -fno-builtin-log'
  assert_regions 0 k.c 'gcc -fno-builtin-exp'
  assert_regions 0 k.c 'clang -ffreestanding'
}

@test "two names for one array overlap" {
  c_program 'b[j + 1][i] = c[j][i + 1] + i; a[i][j] = c[j][i];' <<'END'
double b[301][301];
extern double c[301][301] __attribute__((alias("b")));
END
  assert_like_compiler 'gcc -O0' k.c
}

@test "a function with a large frame runs on threads only if their stacks have room" {
  local size
  for size in 400000 '400000 + i'; do
    c_program 'a[i][j] = outer(i);' <<END
static double cell(int i) { volatile int k = 0; double w[$size]; w[i] = i; return w[i] + k; }
static double outer(int i) { if (i == 0) return 1; return cell(i); }
END
    sed -i 's/volatile //' k.c
    polyloom --always k.c >result.c
    grep -q 'has_stack([0-9]\{7\})' result.c
  done
  sed -i 's/400000 + i/400/' k.c
  assert_regions 1 k.c
}

@test "a file that may jump out of a signal handler is serial" {
  c_program 'a[i][j] = i;' <<'END'
#include <setjmp.h>
#include <signal.h>
jmp_buf back;
void leave(int number) { longjmp(back, number); }
END
  polyextract k.c | grep -q '^region .*[0-9]$'
  echo 'void arm(void) { signal(SIGALRM, leave); }' >>k.c
  polyextract k.c | grep -q '^region .* serial$'
}

@test "a Fortran function that is not reentrant as it is compiled is not called on threads" {
  fortran_program k.f90 'a(i, j) = bump(a(i, j) + i)' <<'END'
contains
  pure real(8) function bump(x)
    real(8), intent(in) :: x
    do k = 1, 2
      bump = x * x + k
      if (bump > 9) return
    end do
  end function
END
  assert_regions 1 k.f90 gfortran
  assert_regions 0 k.f90 'gfortran -fcheck=all'
  assert_regions 1 k.f90 'gfortran -fcheck=all -frecursive'
  assert_regions 1 k.f90 'gfortran -fcheck=bounds'
  assert_regions 0 k.f90 'gfortran -fno-automatic'
  assert_regions 0 k.f90 'gfortran -fmax-stack-var-size=0'
}

@test "a Fortran name is an intrinsic function only where the compiler takes it for one" {
  fortran_program k.f90 'a(i, j) = dfloat(i)' </dev/null
  assert_regions 1 k.f90 gfortran
  assert_regions 0 k.f90 'gfortran -std=f2008'
  fortran_program k.f90 'a(i, j) = max(i, j)' <<<'integer, external :: max'
  assert_regions 0 k.f90
  fortran_program k.f90 'a(i, j) = sqrt(a(i, j))' <<'END'
interface sqrt
  real(8) function counted(x)
    real(8) :: x
  end function
end interface
END
  assert_regions 0 k.f90
}
