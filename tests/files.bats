#!/usr/bin/env bats
# The procedures of other sources, which --with names.

load helpers

setup() {
  set -o pipefail
  cd "$BATS_TEST_TMPDIR" || return
}

# calls_left FILE OPTION...: whether a call keeps some loop of FILE out of the model.
calls_left() {
  polyextract --verbose "$@" 2>notes >/dev/null && grep -qi 'left as it is.*call' notes
}

# assert_joined COMPILER MAIN OTHER...: read with the others, MAIN has no loop that a call blocks,
# and its result prints what the original does.
assert_joined() {
  local compiler file with=() result=result.${2##*.}
  read -ra compiler <<<"$1"
  for file in "${@:3}"; do with+=(--with "$file"); done
  calls_left --compiler "$1" "$2" || grep -q 'name its source' notes || fail "$2 needs no other file" || return
  ! calls_left --compiler "$1" "${with[@]}" "$2" || fail "$(<notes)" || return
  assert_right "$@"
}

# assert_right COMPILER MAIN OTHER...: only the last of those.
assert_right() {
  local compiler file with=() result=result.${2##*.}
  read -ra compiler <<<"$1"
  for file in "${@:3}"; do with+=(--with "$file"); done
  "${compiler[@]}" "${@:3}" "$2" -o original.exe -lm && ./original.exe >expected.out &&
    polyloom --always --compiler "$1" "${with[@]}" "$2" -o "$result" &&
    "${compiler[@]}" -fopenmp "${@:3}" "$result" -o result.exe -lm &&
    assert_prints expected.out ./result.exe
}

# c_main BODY: writes main.c from the declarations on standard input and a loop over i.
c_main() {
  cat - >main.c
  cat >>main.c <<END
int printf(const char *, ...);
double a[64][64];
int main(int m, char **words) {
  m += words ? 63 : 0;
  for (int i = 0; i < m; i++) { $1 }
  double sum = 0;
  for (int i = 0; i < m * m; i++) sum = sum * 0.999 + a[i / m][i % m];
  printf("%a\n", sum);
}
END
}

@test "a C procedure is inlined without the macros, types and headers of its file" {
  c_main 'fill(a[i], i);' <<<$'#define HALF 7\nvoid fill(double *, int);'
  cat >fill.c <<'END'
#include <math.h>
#define HALF 0.5
#define LENGTH 60
typedef float real;
enum { first = 2 };
static double twice(double x) { return x + x; }
void fill(double *row, int i) {
  for (int j = first; j < LENGTH; j++) row[j] = fabs(HALF * i - j) + twice((real)j / sizeof(real));
}
END
  assert_joined 'gcc -O1' main.c fill.c
  [[ $(polyextract --emit calls main.c) == '"fill"' ]]
  assert_contains "$(polyextract --emit headers --with fill.c main.c)" fill.c
}

@test "a global is one variable in two C files, and two statics of one name are two" {
  c_main 'x = i * 0.5; for (int j = 0; j < m; j++) a[i][j] = peek(j);' \
    <<<'double x; double peek(int);'
  echo 'extern double x; double peek(int j) { return x + j; }' >peek.c
  assert_joined 'gcc -O1' main.c peek.c
  sed -i 's/^double x/static double x/' main.c
  echo 'static double x = 3; double peek(int j) { return x + j; }' >peek.c
  assert_right 'gcc -O1' main.c peek.c
  echo 'static double x = 3; double peek(int j) { return x += j; }' >peek.c
  assert_right 'gcc -O1' main.c peek.c
}

@test "the new code declares a global that only the callee does, unless its name is taken" {
  c_main 'fill(a[i], i);' <<<'void fill(double *, int);'
  cat >fill.c <<'END'
double weights[64] = {1, 2, 3, 4, 5, 6};
int length = 60;
void fill(double *row, int i) { for (int j = 0; j < length; j++) row[j] = weights[j] * i; }
END
  assert_joined 'gcc -O1' main.c fill.c
  grep -q 'extern __typeof__(double\[64\]) weights;' result.c
  for other in 'static int length = 3;' 'typedef int length;' '#define length 3'; do
    c_main 'fill(a[i], i);' <<<$'void fill(double *, int);\n'"$other"
    assert_right 'gcc -O1' main.c fill.c
  done
}

@test "a structure is one type in two files only if they lay it out alike" {
  echo 'struct view { int n; double *row; }; void fill(const struct view *, int);' >view.h
  c_main 'fill(&all, i);' <<<$'#include "view.h"\nextern double a[64][64];\nstruct view all = {64, a[0]};'
  cat >fill.c <<'END'
#include "view.h"
void fill(const struct view *v, int i) {
  for (int j = 0; j < v->n; j++) v->row[i * v->n + j] = i - j;
}
END
  assert_joined 'gcc -O1' main.c fill.c
  sed -i '1c struct view { short n, more; double *row; };' fill.c
  calls_left --with fill.c main.c
}

@test "a definition that may not be the linked one is unknown" {
  c_main 'a[i][0] = peek(i);' <<<'double peek(int);'
  echo 'double peek(int j) { return j; }' >peek.c
  run ! calls_left --with peek.c main.c
  calls_left --compiler 'gcc -fPIC' --with peek.c main.c
  calls_left --compiler 'clang-19 -fPIC' --with peek.c main.c
  calls_left --with peek.c --with-symbols 'other' main.c
  cp peek.c again.c
  calls_left --with peek.c --with again.c main.c
  for head in '__attribute__((weak)) double peek(int j)' 'inline double peek(int j)' \
    'static double peek(int j)' 'double peek(long j)'; do
    echo "$head { return j; }" >peek.c
    calls_left --with peek.c main.c
  done
}

@test "another file has its own flags and folder, and its errors name it" {
  c_main 'fill(a[i]);' <<<'void fill(double *);'
  mkdir -p lib/include
  echo '#define VALUE (START + 1)' >lib/include/value.h
  printf '%s\n' '#include <value.h>' 'void fill(double *row) { row[3] = VALUE; }' >lib/fill.c
  polyextract --compiler 'gcc -DSTART=1' --with fill.c --with-folder lib \
    --with-compiler 'gcc -Iinclude -DSTART=42' main.c >k.scop
  grep -q '42' k.scop
  grep -q 'lib/include/value.h' k.scop
  run -1 polyextract --with lib/fill.c main.c
  assert_contains "$output" 'lib/fill.c:1:10: error:'
  run -1 polyextract --with absent.c main.c
  assert_contains "$output" 'absent.c: error:'
  run -2 polyextract --with-folder lib main.c
  run -2 polyextract --with lib/fill.c main.c -o lib/fill.c
}

@test "C++ functions of another file are told apart by their types" {
  cat >main.cpp <<'END'
#include <cstdio>
namespace grid { void fill(double *, int); void fill(float *, int); }
static double a[64][64];
int main(int m, char **) {
  for (int i = 0; i < m + 63; i++) grid::fill(a[i], i);
  std::printf("%a %a\n", a[5][7], a[63][40]);
}
END
  cat >fill.cpp <<'END'
namespace grid {
constexpr double third = 1.0 / 3;
constexpr int length = 50;
void fill(float *row, int) { row[0] = 1; }
void fill(double *row, int i) { for (int j = 0; j < length; j++) row[j] = third * i + j; }
}
END
  assert_joined 'g++ -O1' main.cpp fill.cpp
}

# fortran_main BODY: writes main.f90 from the declarations on standard input and a loop over j.
fortran_main() {
  { echo 'program p' && cat; } >main.f90
  cat >>main.f90 <<END
  real(8), save :: a(64, 64)
  a = 1
  last = 64 - command_argument_count()
  do j = 1, last
    $1
  end do
  print '(2z17)', sum(a), a(7, 9)
end
END
}

@test "a Fortran procedure is inlined without the constants and kinds of its file" {
  fortran_main 'call fill(a(1, j), j)' <<<'integer, parameter :: n = 3'
  cat >fill.f <<'END'
      subroutine fill(column, j)
      integer, parameter :: dp = kind(1d0), n = 60, back = -2
      real(dp), parameter :: third = 1.0_dp / 3, more = 2 * third
      real(dp) column(n)
      do i = 1, n + back
        column(i) = more * real(i - j, dp) + 0.1_dp + epsilon(third)
      end do
      end
END
  assert_joined 'gfortran -O1' main.f90 fill.f
  [[ $(polyextract --emit calls main.f90) == '"fill"' ]]
}

@test "the macros of a Fortran procedure have the values of its own file" {
  fortran_main 'call fill(a(1, j), j)' </dev/null
  { printf '#define LENGTH 3\n#define HALF 9\n' && cat main.f90; } >main.F90
  cat >fill.F90 <<'END'
#define LENGTH 60
#define HALF 0.5d0
#define WIDE 8
subroutine fill(column, j)
  real(WIDE) column(LENGTH)
  do i = 1, LENGTH
    column(i) = HALF * real(i - j, WIDE)
  end do
end
END
  assert_joined 'gfortran -O1' main.F90 fill.F90
}

@test "Fortran finds functions without EXTERNAL, and the procedures behind a module's interfaces" {
  fortran_main 'a(1, j) = half(a(2, j)); call inner(a(3, j)); call outer(a(4, j))' <<<$'use api\nreal(8) half'
  cat >api.f90 <<'END'
module api
  interface
    module subroutine inner(x)
      real(8) x
    end subroutine
    subroutine outer(x)
      real(8) x
    end subroutine
  end interface
end module
END
  cat >parts.f90 <<'END'
submodule (api) parts
contains
  module procedure inner
    x = x + 1
  end procedure
end submodule
subroutine inner(x)
  real(8) x
  x = 7
end
subroutine outer(x)
  real(8) x
  x = x * 3
end
real(8) function half(x)
  real(8) x
  half = x / 2
end
real(8) function cotan(x)
  real(8) x
  cotan = x / 2
end
END
  gfortran -c api.f90
  assert_joined 'gfortran -O1' main.f90 api.f90 parts.f90
  [[ $(polyextract --interface api.f90 --emit calls main.f90 | xargs) == 'half inner outer' ]]
  # Without EXTERNAL, this name is an intrinsic function of gfortran.
  sed -i s/half/cotan/ main.f90
  assert_right 'gfortran -O1' main.f90 api.f90 parts.f90
}

@test "members of a COMMON block are one variable if they have the same bytes" {
  fortran_main 'x = j; call fill(a(1, j))' <<<$'real(8) w, x\ncommon /state/ w, x'
  cat >fill.f90 <<'END'
subroutine fill(column)
  real(8) column(64), x, y
  common /state/ x, y
  do i = 1, 64
    column(i) = y + i
  end do
end
END
  assert_joined 'gfortran -O1' main.f90 fill.f90
  sed -i 's/, x, y$/, x(2)/; s/ x, y$/ x/; s/= y/= x(2)/' fill.f90
  assert_right 'gfortran -O1' main.f90 fill.f90
  calls_left --with fill.f90 main.f90
}

@test "a member of a module's COMMON block is one variable with a callee's own member" {
  fortran_main 'call put(j); call get(a(1, j))' <<<'use state'
  printf '%s\n' 'module state' 'real(8) x' 'common /c/ x' 'end module' >state.f90
  printf '%s\n' 'subroutine put(j)' 'real(8) y' 'common /c/ y' 'y = j' 'end' \
    'subroutine get(v)' 'use state' 'real(8) v' 'v = x' 'end' >parts.f90
  assert_right 'gfortran -O1' main.f90 state.f90 parts.f90
}

@test "a module's variable is one under any name, and --interface hides the statements" {
  fortran_main 'step = j; call fill(a(:, j))' <<<'use state, only: fill, step => x'
  cat >state.f90 <<'END'
module state
  real(8) x
contains
  subroutine fill(column)
    real(8) column(:)
    do i = 1, size(column)
      column(i) = x + i
    end do
  end subroutine
end module
END
  assert_right 'gfortran -O1' main.f90 state.f90
  run ! calls_left --compiler gfortran --with state.f90 main.f90
  fortran_main 'call fill(a(:, j))' <<<'use state, only: fill'
  sed -i 's/real(8) x/& = 3/; s/real(8) x/real(8) :: x/' state.f90
  assert_right 'gfortran -O1' main.f90 state.f90
  grep -q 'use state, only: x' result.f90
  fortran_main 'x = j; call fill(a(:, j))' <<<'use state, only: fill'
  assert_right 'gfortran -O1' main.f90 state.f90
  calls_left --compiler gfortran --interface state.f90 main.f90
  [[ $(polyextract --interface state.f90 --emit calls main.f90) == '"fill"' ]]
}
