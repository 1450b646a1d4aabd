#!/usr/bin/env bats
# `polyloom cc`: a command does what it does under the plain compiler, but for our threads.
# The dollars of Fortran's directives are meant as they stand.
# shellcheck disable=SC2016

load helpers
load streams

setup() {
  mkdir "$BATS_TEST_TMPDIR"/{project,scratch}
  cd "$BATS_TEST_TMPDIR/project" || return
  export TMPDIR=$BATS_TEST_TMPDIR/scratch POLYLOOMFLAGS=--always
}

teardown() {
  [[ -z $(ls -A "$TMPDIR") ]] || fail "temporary files are left: $(ls -A "$TMPDIR")"
}

# c_kernel NAME: a function that gets threads, and returns 99.
c_kernel() {
  echo "static int $1_data[100]; int $1(int n) { for (int i = 0; i < n; i++) $1_data[i] = i; return $1_data[n - 1]; }"
}

write_c() {
  printf '%s\n' '#include <stdio.h>' "$(c_kernel fill)" 'int main(void) { printf("%d\n", fill(100)); }' >k.c
}

# fortran_kernel NAME: a subroutine that gets threads, in both source forms.
fortran_kernel() {
  printf '      %s\n' "subroutine $1(n, a)" 'integer n, i, a(n)' 'do i = 1, n' 'a(i) = i' 'end do' 'end'
}

has_threads() {
  nm "$1" | grep -qE 'GOMP_parallel|__kmpc_fork_call' || fail "$1 has no threads"
}

# assert_as_plain COMMAND...: it says the same through polyloom cc, and builds an a.out with threads
# that prints the same.
assert_as_plain() {
  "$@" 2>../plain.messages && ./a.out >../expected && rm a.out &&
    polyloom cc --strict "$@" 2>../messages && diff ../plain.messages ../messages &&
    has_threads a.out && assert_prints ../expected ./a.out
}

# assert_same_files COMMAND...: it makes files of the same names, and the same .d and .mod files.
assert_same_files() {
  rm -rf ../before ../plain && cp -r . ../before && "$@" && cp -r . ../plain &&
    find . -mindepth 1 -delete && cp -r ../before/. . && polyloom cc --strict "$@" &&
    diff <(cd ../plain && find . | sort) <(find . | sort) &&
    find . \( -name '*.d' -o -name '*.mod' \) -print0 | xargs -0 -I @ cmp @ ../plain/@
}

@test "wrappers, response files, -x and Clang" {
  write_c
  assert_as_plain env -u NOTHING NAME=value nice -n 1 gcc k.c
  assert_as_plain clang-19 -O1 -march=native -Wall -Werror k.c
  sed 's/fill(100)/fill(SIZE)/' k.c >'my text'
  printf '%s\n' "'-DSIZE=(50 + 1)' @inner" >outer
  printf '%s\n' '-x c "my text" -x none -lm' >inner
  assert_as_plain gcc @outer
  chmod +x k.c
  assert_as_plain gcc ./k.c
}

@test "ccache caches the result" {
  write_c
  export CCACHE_DIR=$BATS_TEST_TMPDIR/cache CCACHE_TEMPDIR=$BATS_TEST_TMPDIR/cache/tmp
  polyloom cc ccache gcc -g -c k.c
  mv k.o first.o
  ccache --zero-stats
  polyloom cc ccache gcc -g -c k.c
  has_threads k.o
  cmp k.o first.o
  [[ $(ccache --print-stats | awk '/_cache_hit/ { hits += $2 } $1 == "cache_miss" { misses = $2 } END { print hits, misses }') == '2 0' ]]
}

@test "each source finds its own folder's headers, and files keep their names" {
  mkdir one 'tw o' shared
  echo '#include "config.h"' >shared/common.h
  echo '#define COMMON "shared"' >shared/config.h
  echo 'static const char *above = __FILE__;' >above.h
  for folder in one 'tw o' .; do
    name=${folder//[ .]/_}
    echo '#error hides the header beside common.h' >"$folder/common_part.h"
    echo "static const char *own = \"$folder \" __FILE__;" >"$folder/own.h"
    printf '%s\n' '#include <stdio.h>' '#include <common.h>' '#include "own.h"' "$(c_kernel "fill$name")" \
      "void say$name(void) { printf(\"%s %s %s %d\\n\", own, __FILE__, __BASE_FILE__, __LINE__); }" >"$folder/k.c"
  done
  mkdir parts && touch parts/common_part.h && echo '#include "common_part.h"' >>shared/common.h
  printf '%s\n' '#include "../above.h"' 'const char *name(void) { return above; }' >>one/k.c
  echo 'void sayone(void), saytw_o(void), say_(void); const char *name(void); int puts(const char *);
    int main(void) { sayone(); saytw_o(); say_(); puts(name()); }' >main.c
  for compiler in gcc clang-19 'gcc -ffile-prefix-map=one=elsewhere'; do
    # shellcheck disable=SC2086
    assert_as_plain $compiler -g -I shared -I parts main.c one/k.c 'tw o/k.c' k.c
    (($(nm a.out | grep -c 'fill.*omp') >= 3))
    run ! grep -aF "$TMPDIR" a.out
  done
}

@test "outputs, dependence files and auxiliary files keep their names" {
  write_c
  mkdir sub && c_kernel other >sub/other.c
  assert_same_files gcc -c -MMD -MP k.c sub/other.c
  has_threads other.o
  assert_same_files gcc -S -Wp,-MD,sub/own.d k.c
  grep -q GOMP_parallel k.s
  assert_contains "$(polyloom cc gcc -S k.c -o - | grep -c '^main:')" 1
  assert_same_files gcc -g -gsplit-dwarf -save-temps -MD k.c sub/other.c -o sub/program
  for compiler in gcc clang-19; do
    assert_same_files "$compiler" --coverage k.c sub/other.c -o "$compiler"
    has_threads "$compiler"
    "./$compiler"
    [[ -s $compiler-k.gcda && -s $compiler-other.gcda ]]
  done
}

@test "a profile of the result is of use under -Werror" {
  write_c
  polyloom cc gcc -O1 -fprofile-generate k.c
  ./a.out
  run -0 polyloom cc --strict gcc -O1 -Werror -fprofile-use k.c
  [[ $output == '' && $(./a.out) == 99 ]]
}

@test "only a link with our threads gets the OpenMP library" {
  c_kernel fill >k.c
  echo 'int fill(int); int main(void) { return fill(100) - 99; }' >main.c
  echo 'char omp_get_max_threads(void); int main(void) { return omp_get_max_threads(); }' >probe.c
  run ! polyloom cc gcc probe.c
  assert_contains "$output" 'undefined reference'
  for flags in -O1 -flto; do
    polyloom cc gcc "$flags" -fPIC -c k.c
    gcc-ar rc libk.a k.o && gcc-ar rcT libthin.a k.o
    for library in k.o -lk libthin.a; do
      polyloom cc gcc "$flags" main.c -L . "$library"
      has_threads a.out && ./a.out
    done
  done
  polyloom cc gcc -fPIC -c k.c
  polyloom cc g++ -shared -nodefaultlibs -Wl,--no-undefined k.o -lc -o libk.so
  polyloom cc clang-19 -c k.c
  polyloom cc gcc main.c k.o
  has_threads a.out && ./a.out
}

@test "a compiler without an OpenMP library gets no threads" {
  write_c
  printf '%s\n' '#!/bin/sh' 'case " $* " in *" -fopenmp -shared "* | *" -lgomp "*) exit 1 ;; esac' 'exec gcc "$@"' >bare
  chmod +x bare
  run -0 polyloom cc --strict ./bare k.c
  assert_contains "$output" 'has no OpenMP library'
  [[ $(./a.out) == 99 && $(nm a.out) != *GOMP* ]]
}

@test "-o never replaces a source" {
  write_c
  fortran_kernel fill >k.f
  cp k.c k.f ..
  ln k.c link
  assert_refused 'is the same as output file' polyloom cc gcc k.c -o ./k.c
  assert_refused 'is the same as output file' polyloom cc clang-19 k.c -o link
  assert_refused 'is the same as output file' polyloom cc gfortran -c k.f -o k.f
  cmp k.c ../k.c && cmp k.f ../k.f
}

@test "messages and the status are the compiler's own" {
  write_c
  echo 'static int unused;' >>k.c
  echo 'int f( {' >broken.c
  echo 'int f(int x) { int nested(void) { return x; } for (int i = 0; i < 9; i++) x += nested(); return x; }' >gnu.c
  { fortran_kernel fill && printf '      %s\n' 'integer unused' 'end'; } >k.f
  while read -ra command; do
    run "${command[@]}"
    expected="$status $output"
    run polyloom cc "${command[@]}"
    [[ "$status $output" == "$expected" ]] || fail "${command[*]}: $status $output"
  done <<'END'
gcc -Wall -c k.c
gcc -Wall -Werror -c k.c
gcc -c broken.c k.c
gcc -c gnu.c
gcc -c absent.c
gcc -fno-such-flag k.c
gcc -v
gfortran -Wall -Werror -c k.f
gfortran -Werror -c k.f
END
  run -127 polyloom cc no-such-compiler k.c
  [[ $(polyloom cc gcc -x c - <k.c && ./a.out) == 99 ]]
}

@test "only markers, --explain and --strict name what is passed over" {
  write_c
  # That is more than polyextract reads.
  printf '%17000000s\n' '' >>k.c
  echo >x.S
  run -0 polyloom cc gcc -c k.c x.S
  [[ $output == '' ]]
  run -0 polyloom cc --explain gcc -c k.c x.S
  assert_contains "$output" 'k.c: warning: polyloom failed, so it is compiled as it is'
  assert_contains "$output" 'x.S: note: compiled as it is'
  run -1 polyloom cc --strict gcc -c k.c
  assert_contains "$output" 'which --strict forbids'
  [[ ! -e k.o ]]
  sed -i '1i #pragma scop' k.c
  assert_contains "$(polyloom cc gcc -c k.c 2>&1)" 'compiled as it is'
}

@test "line ends, a byte-order mark and another character set change nothing" {
  write_c
  sed -i 's/"%d/"\xf6 %d/; s/$/\r/' k.c
  assert_as_plain gcc -P -finput-charset=latin1 k.c
  { printf '%s\n' $'\xef\xbb\xbfk = 1 ! gr\xc3\xb6\xc3\x9fe' '!$ k = 2' 'print *, k' 'end' && fortran_kernel fill; } |
    sed 's/$/\r/' >k.f90
  assert_as_plain gfortran -flto k.f90
}

@test "a result that does not compile gives way to the original" {
  write_c
  printf '%s\n' '#!/bin/sh' 'case "$*" in *cpp-output*) rm -f k.o; echo "error: no" >&2; exit 1 ;; esac' 'exec gcc "$@"' >picky
  chmod +x picky
  run -0 polyloom cc ./picky -c k.c
  assert_contains "$output" "k.c: warning: polyloom's result does not compile"
  [[ $(nm k.o) == *fill* && $(nm k.o) != *GOMP* ]]
}

@test "a signal ends the compiler too, and leaves no temporary file" {
  write_c
  printf '%s\n' '#!/bin/sh' 'case "$*" in *cpp-output*) echo $$ >started; exec sleep 100 ;; esac' 'exec gcc "$@"' >slow
  chmod +x slow
  polyloom cc ./slow -c k.c 3>&- &
  until [[ -s started ]]; do kill -0 $! && sleep 0.05; done
  kill $!
  wait $! || status=$?
  ((status == 143))
  [[ ! -d /proc/$(<started) ]]
}

@test "dormant directives of C and C++ stay asleep" {
  cat >count.h <<'END'
#define TEAM _Pragma("omp parallel num_threads(3)")
static inline void in_header(int *count) {
	#  pragma \
  omp parallel num_threads(3)
  __atomic_add_fetch(count, 1, __ATOMIC_SEQ_CST);
}
END
  cat >k.c <<END
// #pragma omp parallel
#include <stdio.h>
#include "count.h"
#if defined _OPENMP || defined _REENTRANT
#error woken
#endif
$(c_kernel fill)
int other(void), third(void);
int main(void) {
  int count = 0;
  in_header(&count);
  TEAM __atomic_add_fetch(&count, 10, __ATOMIC_SEQ_CST);
#pragma omp no such directive
  printf("%d %d %d %d\n", count, fill(100), other(), third());
}
END
  printf '%s\n' '#include "count.h"' 'int other(void) { int n = 0; in_header(&n); return n; }' >other.c
  sed 's/int other/extern "C" int third/' other.c >third.cpp
  assert_as_plain gcc k.c other.c third.cpp
  [[ $(./a.out) == '11 99 1 1' ]]
  assert_as_plain clang-19 k.c other.c third.cpp
  polyloom cc gcc -c k.c other.c
  assert_as_plain g++ k.o other.o third.cpp -lgomp
}

@test "the directives that the user's flags wake stay awake" {
  cat >k.c <<END
#include <stdio.h>
$(c_kernel fill)
#pragma omp declare simd notinbranch
float twice(float x) { return 2 * x; }
float x[1000];
int main(void) {
  int count = 0;
  float sum = 0;
  for (int i = 0; i < 1000; i++) sscanf(i % 3 ? "0.1" : "1000.7", "%f", &x[i]);
#pragma omp parallel num_threads(3)
  __atomic_add_fetch(&count, 1, __ATOMIC_SEQ_CST);
#pragma omp parallel for simd num_threads(3) reduction(+ : sum) schedule(static)
  for (volatile float *p = x; p < x + 1000; p++) sum += *(float *)p;
  printf("%d %d %a\n", count, fill(100), sum);
}
END
  assert_as_plain gcc -O2 -fopenmp-simd k.c
  assert_contains "$(nm a.out)" _ZGVbN4v_twice
  assert_as_plain gcc -fopenacc k.c
  sed -i 's/%a/%.0f/; s/sum);$/sum \/ 100);/' k.c
  assert_as_plain gcc -fopenmp k.c
  [[ $(./a.out) == '3 99 '* ]]
}

@test "directives in the form of attributes stay asleep" {
  cat >k.cpp <<'END'
#include <cstdio>
double a[900][900];
int main() {
  [[omp::directive(parallel num_threads(3))]] { std::puts("once"); }
  [[using omp:
    sequence(directive(parallel num_threads(3)))]] { std::puts(R"x([[omp::directive(")]]
#pragma omp text)x"); }
  for (int i = 0; i < 900; i++)
    for (int j = 0; j < 900; j++) a[j][i] = i * j;
  std::printf("%g\n", a[5][7]);
}
END
  for compiler in g++ clang++-19; do
    run -0 polyloom cc "$compiler" -std=c++17 -Wall -Werror -Wno-attributes k.cpp
    [[ -z $output && $(./a.out) == $'once\n[[omp::directive(")]]\n#pragma omp text\n35' ]]
    nm a.out | grep -q 'GOMP_parallel\|kmpc_fork'
  done
}

@test "dormant directives of Fortran stay asleep, in both forms and in included files" {
  mkdir src include
  printf '%s\n' '!$    k = k + 1' "      include 'deeper.inc'" >src/beside.inc
  printf '%s\n' '!$omp parallel' '      call say(k)' '!$OMP END PARALLEL' >include/deeper.inc
  printf '%s\n' '#ifdef _OPENMP' '      k = k + 20' '#endif' '!$    k = k + 40' >src/macros.h
  { fortran_kernel fill && printf '      %s\n' 'subroutine say(k)' 'print *, k' 'end'; } >routines
  { printf '%s\n' '! about !$omp' 'k = 0' $'\t!$ k = k + 2' "include 'beside.inc'" 'end' && cat routines; } >src/k.f90
  { printf '%s\n' '      k = 0' 'c$    k = k + 2' '*$   &  + 4' 'C$OMP NO SUCH' 'c$omp& DIRECTIVE' '#include "macros.h"' \
    "      INCLUDE 'beside.inc'" '      end' && cat routines; } >src/k.F
  for compiler in gfortran flang-new-19; do
    for source in src/k.f90 src/k.F; do
      assert_as_plain "$compiler" -I include "$source"
      [[ $(./a.out | numbers) == 0 ]]
    done
  done
  assert_as_plain gfortran -fopenacc -I include src/k.f90
  cat - routines >simd.f90 <<'END'
real a(9)
k = 0
!$ k = 1
!$omp parallel do simd num_threads(3) &
! a comment
!$omp shared(a) &
!$omp & reduction(+: k) safelen(4)
do i = 1, 9
  call say(k)
end do
!$omp end parallel do simd
end
END
  assert_as_plain gfortran -fopenmp-simd simd.f90
}

@test "Fortran keeps its storage, its messages' places and its modules" {
  mkdir src modules
  cat >src/k.F90 <<END
module m
contains
  subroutine visit
    integer large(4000000)
    large(2) = 7
    call show(large)
  end subroutine
end module
subroutine show(large)
  integer large(*)
  print *, large(2), __FILE__, __LINE__
end
$(fortran_kernel fill)
use m
call visit
if (command_argument_count() > 0) read (*, *) k
end
END
  ulimit -s 8192
  for flags in -Werror -Ofast -fcheck=all -fmax-stack-var-size=100000; do
    assert_as_plain gfortran -g "$flags" -J modules src/k.F90
  done
  assert_contains "$(./a.out read 2>&1 </dev/null)" 'At line 21 of file src/k.F90'
  run ! grep -aF "$TMPDIR" a.out
  rm modules/m.mod
  assert_same_files gfortran -c -MD -J modules src/k.F90
}

@test "a module's source is the one that gave its .mod file" {
  mkdir new old build
  POLYLOOMFLAGS='--always --sizes 8'
  printf '%s\n' 'module sizes' 'integer, parameter :: step = 2' 'end module' >new/sizes.f90
  sed 's/= 2/= 0/' new/sizes.f90 >old/sizes.f90
  printf '%s\n' 'use sizes' 'integer, save :: a(400) = 1' 'do i = 1, 300' 'a(i + step) = a(i) + 1' 'end do' \
    'do i = 1, 400' 'a(i) = a(i) * step' 'end do' 'print *, sum(a)' 'end' | tee old/k.f90 >new/k.f90
  for compiler in gfortran flang-new-19; do
    cd "$BATS_TEST_TMPDIR/project/new"
    "$compiler" -c sizes.f90
    assert_as_plain "$compiler" k.f90
    rm sizes.mod
    cd ../build
    "$compiler" -c ../new/sizes.f90
    assert_as_plain "$compiler" ../old/k.f90
    rm sizes.mod
  done
}

@test "under --mpi, a program that starts MPI itself in any file is refused" {
  c_kernel fill >k.c
  printf '%s\n' '#include <mpi.h>' 'int main(void) { MPI_Init(0, 0); MPI_Finalize(); }' >main.c
  cp main.c main.cpp
  printf '%s\n' 'call mpi_init(k)' 'end' >main.f90
  polyloom cc --mpi mpicc -c k.c
  mpicc -c main.c -o plain.o
  while read -ra command; do
    run -1 polyloom cc "${command[@]}"
    assert_contains "$output" 'this program starts MPI itself'
    [[ ! -e a.out ]]
  done <<'END'
--mpi mpicc k.c main.c
--mpi mpicxx k.o main.cpp
--mpi mpif90 k.o main.f90
mpicc k.o plain.o
END
}
