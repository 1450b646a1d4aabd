#!/usr/bin/env bats
# The model is of the program that the user's compiler sees, whether or not that is asked.

load helpers
load reading

setup() {
  set -o pipefail
  cd "$BATS_TEST_TMPDIR" || return
}

on_x86() {
  [[ $(uname -m) == x86_64 ]] || skip 'the flags are those of x86-64'
}

# assert_target COMPILER FILE WORDS
assert_target() {
  local found
  found=$(polyextract --compiler "$1" --emit target "$2" | grep -v ^build | xargs)
  [[ $found == "$3" ]] || fail "$1: expected $3, found $found"
}

@test "the target comes from the flags" {
  on_x86
  c_program 'a[i][j] = i;' </dev/null
  fortran_program k.f90 'a(i, j) = i' </dev/null
  assert_target 'env gcc -c -o k.o' k.c 'vector-bits 128 vector-registers 16'
  assert_target 'gcc -march=haswell -fopenmp' k.c 'vector-bits 256 vector-registers 16 openmp'
  assert_target 'clang -march=skylake-avx512' k.c 'vector-bits 512 vector-registers 32'
  assert_target 'clang --target=aarch64-linux-gnu' k.c 'vector-bits 128 vector-registers 32'
  assert_target 'gfortran -mavx2 -fmax-stack-var-size=100' k.f90 \
    'vector-bits 256 vector-registers 16 largest-automatic 100'
  [[ ! -e k.o ]]
  polyextract --compiler 'gcc -mavx2' k.c | schedule | trafo >k.stream
  tile --always k.stream | grep -q 'vector-bits 256'
  tile --always --vector-bits 128 k.stream | grep -q 'vector-bits 128'
}

@test "a wrong compiler or target is refused" {
  c_program 'a[i][j] = i;' </dev/null
  run -2 polyextract --compiler "gcc '" k.c
  run -1 polyextract --compiler 'gcc -fno-such-thing' k.c
  assert_contains "$output" 'no-such-thing'
  run -1 polyextract --compiler ./missing k.c
  assert_contains "$output" './missing: error'
  polyextract k.c >k.scop
  echo 'vector-bits 200' >k.target
  run -1 tile k.scop k.target
  assert_contains "$output" 'k.target:1:13: error: expected a power of two'
}

@test "the compiler's own macros have its values" {
  c_program 'if (i >= 4) a[i][j] = a[i - R][j] / 2 + j;' <<<'#define R (__GNUC__ / 10)'
  assert_regions 1 k.c gcc
  assert_like_compiler 'gcc -O1' k.c
}

@test "a macro that only the compiler sees" {
  c_program 'a[j][i] = fabs(i);' <<'END'
double fabs(double);
#ifdef __OPTIMIZE__
static long calls;
#define fabs(x) (calls++ % 7 + fabs(x))
#endif
END
  assert_like_compiler 'gcc -O1' k.c
  fortran_program k.F90 'a(i, j) = abs(i) + a(max(i - 1, 1), j)' <<'END'
#ifdef __OPTIMIZE__
#define abs(x) a(x, max(j - 1, 1))
#endif
END
  assert_like_compiler 'gfortran -O1' k.F90
}

@test "a branch that the compiler takes keeps its threads" {
  c_program $'\n#ifdef __OPTIMIZE__\na[i][j] = i;\n#else\na[i][j] = j;\n#endif\n' </dev/null
  assert_like_compiler 'gcc -O1' k.c
  nm asked.exe | grep -q GOMP_parallel
}

@test "thread-local data in C, however it is declared" {
  local declaration
  printf '#ifdef _OPENMP\n#pragma omp threadprivate(w)\n#endif\n' >private.h
  for declaration in $'#ifdef _OPENMP\n#define TLS __thread\n#else\n#define TLS\n#endif\nTLS double w;' \
    $'#define OMP(x) _Pragma(#x)\ndouble w;\nOMP(omp threadprivate(w))' \
    $'#define S(x) _Pragma(#x)\n#define OWN(v) S(omp threadprivate(v))\ndouble w;\nOWN(w)' \
    $'double w;\n_Pragma("omp threadprivate(w)")' $'double w;\n#include "private.h"'; do
    c_program 'a[i][j] = w;' <<<"$declaration"$'\ndouble v;'
    assert_regions 0 k.c
    assert_regions 0 k.c 'gcc -fopenmp'
    sed -i 's/= w;/= v;/' k.c
    assert_regions 1 k.c
  done
}

@test "THREADPRIVATE on continuation lines and under conditionals" {
  local directive
  for directive in $'!$omp threadprivate(r, &\n!$omp& s)' $'!$omp thread&\n!$omp&private(s)' \
    $'#ifdef _OPENMP\n!$omp threadprivate(s)\n#endif'; do
    fortran_program k.F90 'a(i, j) = s' <<<$'real :: r, s, t\n'"$directive"
    assert_regions 0 k.F90
    assert_regions 0 k.F90 'gfortran -fopenmp'
    sed -i 's/= s$/= t/' k.F90
    assert_regions 1 k.F90
  done
  cat >k.f <<'END'
      subroutine k(a, n)
      common /one/ r /two/ s
c$omp threadprivate(/one/,
c$omp1 /two/)
      real a(n, n)
      do 1 j = 1, n
      do 1 i = 1, n
    1 a(i, j) = s
      end
END
  assert_regions 0 k.f
}

@test "lines that only some builds compile" {
  fortran_program k.f90 $'a(i, j) = i\n!$ a(i, j) = a(i, j) + j' </dev/null
  assert_regions 0 k.f90
  assert_regions 1 k.f90 gfortran
  assert_regions 1 k.f90 'gfortran -fopenmp'
  ONLY_ASKED=1 assert_like_compiler 'gfortran -fopenmp' k.f90
  SETUP='x = 2.5' fortran_program k.f90 'a(i, j) = x / 2' <<<'!$ integer :: x'
  assert_like_compiler 'gfortran -fopenmp' k.f90
  printf '%s\n' '      real a(99, 99)' '      do 1 j = 1, 99' '      do 1 i = 1, 99' '      a(i, j) = i' \
    'd     a(i, j) = j' '    1 continue' '      print *, a(3, 4)' '      end' >k.f
  for flag in code comments; do
    assert_regions 1 k.f "gfortran -fd-lines-as-$flag"
    ONLY_ASKED=1 assert_like_compiler "gfortran -fd-lines-as-$flag" k.f
  done
}

@test "the sign of char and the size of an enumeration" {
  c_program "a[j][i] = j < '\\xf0' ? 1 : 2; if (j <= CHAR_MAX) a[j][i] += 4;" <<<'#include <limits.h>'
  assert_regions 1 k.c 'gcc -funsigned-char'
  assert_like_compiler 'gcc -funsigned-char' k.c
  c_program 'a[j][i] = text[j] + ((char)j > 0);' <<<'char text[300];'
  polyextract --compiler 'clang --target=aarch64-linux-gnu' k.c | grep -q '^type .* unsigned 1 "char"'
  assert_like_compiler 'gcc -funsigned-char' k.c
  c_program 'e[i][j] = i + j; a[i][j] = e[i][j];' <<<'enum colour { red, green } e[300][300];'
  assert_like_compiler 'gcc -O1 -fshort-enums' k.c
}

@test "constants in single precision" {
  c_program 'a[i][j] = 0.1 * (i + j) + 0.3 / (j + 1);' </dev/null
  assert_regions 1 k.c 'gcc -fsingle-precision-constant'
  ONLY_ASKED=1 assert_like_compiler 'gcc -O1 -fsingle-precision-constant' k.c
}

@test "signed overflow wraps around under -fwrapv" {
  c_program 'int h = i * 100000000 + j; if (h > 0) a[i][j] = h; else a[i][j] = 1;' </dev/null
  ONLY_ASKED=1 assert_like_compiler 'gcc -O1 -fwrapv' k.c
  ONLY_ASKED=1 assert_like_compiler 'clang -O1 -fno-strict-overflow -fopenmp=libgomp' k.c
  fortran_program k.f90 'if (i * 100000000 + j > 0) a(i, j) = 2' </dev/null
  ONLY_ASKED=1 assert_like_compiler 'gfortran -O1 -fwrapv' k.f90
  echo 'void f(int n, float *x) { for (int i = 1; i < n - 1; i++) for (int j = 0; j < n; j++) x[i * n + j] += 1; }' >flat.c
  assert_regions 1 flat.c 'gcc -fwrapv'
}

@test "any types may alias under -fno-strict-aliasing" {
  cat >k.c <<'END'
void f(int n, float *restrict y, const int *first, const int *x) {
  for (int i = 0; i < n; i++)
    for (int k = first[i]; k < first[i + 1]; k++) y[i] += x[k];
}
END
  polyextract --compiler gcc k.c | schedule | trafo | tile --always | grep -q parallel
  polyextract --compiler 'gcc -fno-strict-aliasing' k.c | grep -q '^region .* any-alias'
  sed -i 's/restrict//' k.c
  [[ $(polyloom --always --compiler clang k.c) != *polyloom_hits* ]]
  [[ $(polyloom --always --compiler 'clang -fno-strict-aliasing' k.c) == *polyloom_hits* ]]
}

@test "headers are the compiler's" {
  mkdir quoted
  echo '#define ONE 1' >quoted/one.h
  printf '#ifndef TWO\n#define TWO 2\ntypedef double real;\n#endif\n' >two.h
  printf '#define THREE 3\nnot C\n' >three.h
  c_program 'a[i][j] = (real)ONE + TWO + THREE + FOUR(4) + creal(CMPLX(i, j)) + true;' <<'END'
#include <complex.h>
#include <limits.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include "one.h"
#if __has_include(<one.h>)
#error
#endif
#ifdef __x86_64__
#include <emmintrin.h>
#include <quadmath.h>
#endif
char path[PATH_MAX];
atomic_int calls;
END
  sed -i 's/^void kernel.*/& atomic_fetch_add(\&calls, 1);/' k.c
  local compiler='gcc -O2 -std=gnu2x -iquote quoted -include two.h -imacros three.h -DFOUR(x)=x'
  assert_regions 1 k.c "$compiler"
  [[ $(polyextract --compiler "$compiler" --emit headers k.c | grep -c '\(one\|two\|three\)\.h') == 3 ]]
  ONLY_ASKED=1 assert_like_compiler "$compiler" k.c
  c_program 'a[i][j] = creal(CMPLX(i, j)) + isinf(a[i][j]);' <<<$'#define _GNU_SOURCE\n#include <math.h>\n#include <complex.h>\n#include <omp.h>\n#ifdef __x86_64__\n#include <quadmath.h>\n#endif'
  assert_regions 1 k.c
  c_program 'a[i][j] = true;' </dev/null
  polyextract -std=c2x k.c | grep -q '^region'
}

@test "an error that only libclang sees costs only the functions that it touches" {
  c_program 'a[i][j] = i;' <<'END'
_Decimal64 odd;
int nested(int n, float x[n][n]) {
  int inner(void) { return 1; }
  for (int i = 0; i < n; i++) x[i][0] = inner();
}
void uses(int n, float x[n][n]) {
  for (int i = 0; i < n; i++) { x[i][0] = 1; odd += 1; }
}
END
  sed -i 's/main(void)/main(int argc, char *argv)/; s/^  kernel(n);/&\n  for (int i = 0; i < n; i++) a[i][0] = 2;/' k.c
  on_x86
  assert_regions 2 k.c gcc
  assert_regions 2 k.c
  assert_like_compiler gcc k.c
  echo 'int wrong = ;' >>k.c
  run -1 polyextract --compiler gcc k.c
}

@test "what cannot be followed leaves the loops alone, quietly unless they are marked" {
  on_x86
  c_program 'a[i][j] = i;' </dev/null
  for compiler in 'gcc -m32' 'g++ -std=c++98' 'gcc -x assembler-with-cpp'; do
    run -0 --separate-stderr polyextract --compiler "$compiler" k.c
    [[ $output != *'region 1'* && -z $stderr ]]
  done
  cp k.c k.txt
  assert_regions 1 k.txt 'g++ -x c'
  sed -i 's/^  for (int i/#pragma scop\n&/' k.c
  run -1 polyextract --strict --compiler 'gcc -m32' k.c
  assert_contains "$output" "k.c:5: error: cannot model this: the compiler's 'long'"
}

@test "the kinds of Fortran follow the options" {
  local flags
  cat >k.f90 <<'END'
program p
  integer, parameter :: n = 70
  real, save :: a(n, n), b(n, n)
  real(4), save :: c(n, n)
  double precision, save :: d(n, n)
  call random_init(.true., .true.)
  call random_number(a)
  call random_number(b)
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + 0.1 * a(i, k) * b(k, j)
        d(i, j) = d(i, j) + 0.3d0 * dble(a(i, k)) * (b(k, j) / real(k))
      end do
    end do
  end do
  print *, sum(c), sum(d)
end program
END
  for flags in -fdefault-real-8 '-fdefault-real-8 -fdefault-double-8 -fdefault-integer-8' \
    -freal-4-real-8 -freal-8-real-4; do
    assert_regions 1 k.f90 "gfortran $flags"
    assert_like_compiler "gfortran -O1 -ffp-contract=off $flags" k.f90
  done
}

@test "the source form, the line length and preprocessing follow the options" {
  printf '%s\n' '      real a(99, 99)' '      do 1 j = 1, 99' '      do 1 i = 1, 99' \
    "$(printf '%-72s+ j' '    1 a(i, j) = i')" '      print *, a(3, 4)' '      end' >k.f
  assert_regions 1 k.f gfortran
  assert_like_compiler gfortran k.f
  ONLY_ASKED=1 assert_like_compiler 'gfortran -ffixed-line-length-none' k.f
  sed 's/= i  /= STEP/; s/  + j//' k.f >k.src
  assert_regions 1 k.src 'gfortran -DSTEP=2 -x f77-cpp-input'
  polyextract --compiler 'gfortran -DSTEP=2 -x f77-cpp-input' k.src | grep -q 'Fortran fixed 72 preprocessed'
  fortran_program k.F 'a(i, j) = i' </dev/null
  polyextract --compiler 'gfortran -ffree-form -nocpp -ffree-line-length-200' k.F | grep -q 'Fortran free 200 bytes'
}

@test "under -fno-automatic locals are live" {
  printf '%s\n' 'subroutine k(a, n)' 'real a(n, n)' 'do j = 1, n' 'do i = 1, n' 't = i + j' \
    'a(i, j) = t * t' 'end do' 'end do' 'end' >k.f90
  polyextract --compiler gfortran k.f90 | grep -q 'array t .*\(dead-after\|local\)'
  polyextract --compiler 'gfortran -fno-automatic' k.f90 >k.scop
  grep -q 'array t .* hidden$' k.scop
}

@test "functions of the vector library keep their bits" {
  local body
  for body in 'a(j, i) = exp(a(j, i) / (i + j))' 'a(j, i) = (a(j, i) + i)**(1d0 / j)' 'a(j, i) = wave(1d0 * i * j)'; do
    fortran_program k.f90 "$body" <<'END'
contains
  pure real(8) function wave(x)
    real(8), intent(in) :: x
    wave = sin(x)
  end function
END
    assert_like_compiler 'gfortran -O3 -march=native -ffp-contract=off' k.f90
    assert_regions 1 k.f90 'gfortran -O1'
    ONLY_ASKED=1 assert_like_compiler 'gfortran -O1 -ffp-contract=off' k.f90
  done
  assert_regions 1 k.f90 'gfortran -O3 -nostdinc'
  assert_regions 1 k.f90 'gfortran -Ofast'
  fortran_program k.f90 'a(i, j) = sqrt(a(i, j))**2d0 + a(i, j)**3 * exp(1d0) + gamma(a(i, j))' </dev/null
  assert_regions 1 k.f90 'gfortran -O3'
}

@test "a nest whose functions gfortran does not vectorise gets threads, and keeps them scalar" {
  on_x86
  local flags=(-O3 -march=native -ffp-contract=off) file=$ROOT/tests/fortran/scalar_math.f90
  run -0 polyloom cc --explain gfortran "${flags[@]}" "$file" -o result
  [[ $(grep -c 'on threads' <<<"$output") -ge 2 ]]
  assert_contains "$output" "scalar_math.f90:33:19: note: left as it is: gfortran may take 'sin'"
  gfortran "${flags[@]}" "$file" -o original
  ./original >expected
  assert_prints expected ./result
}

@test "loops that are left alone keep their calls of the vector library" {
  on_x86
  local flags=(-O3 -march=native -ffp-contract=off) file=$ROOT/tests/fortran/vector_math.f90
  gfortran "${flags[@]}" "$file" -o original
  ./original >expected
  polyloom cc gfortran "${flags[@]}" "$file" -o result
  assert_prints expected ./result
  run -0 polyloom cc --explain gfortran "${flags[@]}" -c "$file"
  assert_contains "$output" 'would change which loops use the vector library'
  polyloom cc gfortran vector_math.o -o linked
  assert_prints expected ./linked
}

@test "products that the vectoriser would fuse keep their bits" {
  on_x86
  local exact='gcc -O3 -march=haswell -ffp-contract=off'
  c_program 'z[j][i] *= z[j][i];' <<<'_Complex double z[300][300];'
  assert_regions 0 k.c "$exact"
  assert_regions 0 k.c
  assert_regions 0 k.c "$exact -fno-tree-slp-vectorize"
  assert_regions 1 k.c "$exact -fno-tree-vectorize"
  assert_regions 1 k.c 'gcc -O3 -march=haswell'
  assert_regions 1 k.c 'gcc -O3 -ffp-contract=off'
  assert_regions 1 k.c 'clang -O3 -march=haswell -ffp-contract=off'
  c_program 'z[i][2 * j] = a[i][j] * i - j; z[i][2 * j + 1] = a[i][j] * j + i;' <<<'double z[300][600];'
  assert_regions 0 k.c "$exact"
  c_program 'z[i][j] = 2 * z[i][j] + z[i][j];' <<<'_Complex double z[300][300];'
  assert_regions 1 k.c "$exact"
}

@test "large Fortran arrays stay off the stack under plain -fopenmp" {
  cat >k.f90 <<'END'
subroutine work(s)
  integer, parameter :: n = 1200
  real(8), dimension(n, 0:n) :: u, v
  real(8) :: s, w(n, n), small(9), kept(9000)
  data kept /9000*1d0/
  twice(x) = 2 * x
  do j = 1, n
    do i = 1, n
      u(i, j - 1) = i; v(i, j) = j; w(i, j) = u(i, j - 1) + twice(1.0)
    end do
  end do
  small = 1
  call add(u, s); call add(v(1, 1), s); call add(w, s); call add(small, s); call add(kept, s)
end
subroutine add(x, s)
  real(8) :: x(*), s
  s = s + x(9)
end
program p
  real(8) :: big(1200, 1200), s
  big = 1
  s = 0
  call add(big, s); call work(s); call work(s)
  print *, s
end
END
  ulimit -s 4096
  assert_regions 1 k.f90
  gfortran k.f90 -o original.exe && ./original.exe >expected.out
  polyextract k.f90 | schedule | trafo | tile --always | scan -o result.f90
  gfortran -fopenmp result.f90 -o result.exe
  assert_prints expected.out ./result.exe
  make -s -f "$(polyloom --makefile)" FC=gfortran k.par
  assert_prints expected.out ./k.par
  run -0 polyextract --compiler 'gfortran -fmax-stack-var-size=65536' k.f90
  [[ $output != *$'\nedit '* ]]
}
