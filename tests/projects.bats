#!/usr/bin/env bats
# polyloom in a user's project: polyloom.mk, `polyloom cc` and `polyloom check`.

load helpers
load streams

setup() {
  mkdir "$BATS_TEST_TMPDIR/project"
  cd "$BATS_TEST_TMPDIR/project" || return
  write_nest "$FREE"
  rm k.scop
  echo '#define FACTOR 3' >factor.h
  sed -i -e '1i #include "factor.h"' -e 's/3 \* a/FACTOR * a/' k.c
  build_exactly k.c ../original
  ../original >../expected
}

write_makefile() {
  printf '%s\n' "include $ROOT/pipelines/polyloom.mk" 'POLYLOOMFLAGS = --always --algorithm pluto' \
    'program: k.par.o ; cc -fopenmp k.par.o -o program' >Makefile
}

# remade: runs Make, and lists the files that polyloom was asked for. Then makes all files older.
remade() {
  make -j4 2>../messages | sed -n 's/^polyloom.* --update \([^ ]*\).*/\1/p' | sort | numbers
  touch --date='1 minute ago' ./*
}

assert_threaded() {
  nm "$1" | grep -q GOMP_parallel && assert_prints ../expected "$1"
}

@test "Make remakes only what follows an edit, and follows headers" {
  write_makefile
  [[ $(remade) == 'k.par.c k.qual k.sched k.scop k.tile k.trafo k.trc' ]]
  assert_threaded ./program
  polyloom --always --compiler cc k.c | diff - k.par.c
  [[ $(remade) == '' ]]
  touch factor.h
  [[ $(remade) == 'k.par.c k.qual k.sched k.scop k.tile k.trafo k.trc' ]]
  echo 'S1[i, j] -> [time j, i]' >k.sched
  [[ $(remade) == 'k.par.c k.qual k.tile k.trafo k.trc' ]]
  [[ $(numbers <k.qual) == '1 1 2 1 2' ]]
  printf '%s\n' 'region 1' ' loop mine { S1[i, j] -> [-j] }' >k.tile
  [[ $(remade) == 'k.par.c' ]]
  grep -q 'long mine' k.par.c
  assert_prints ../expected ./program
}

@test "Make never replaces or removes an edited file, and remakes one that is gone" {
  write_makefile
  echo 'S1[i, j] -> [j, i] # mine' >k.sched
  remade
  echo '// changed' >>k.c
  remade
  grep -q 'k.sched: note: kept' ../messages
  grep -q changed k.par.c
  make polyloom-clean
  [[ $(echo k.*) == 'k.c k.par.o k.sched' ]]
  grep -q mine k.sched
  touch k.c
  remade
  rm k.sched
  [[ $(remade) == 'k.par.c k.qual k.sched k.tile k.trafo k.trc' ]]
}

@test "Make stops rather than build an old source from an edited model" {
  write_makefile
  remade
  sed -i 's/^%% scop 1/&\n# mine/' k.scop
  remade
  echo '// changed' >>k.c
  run ! make
  assert_contains "$output" 'k.scop: error: it was edited, but k.c or what goes with it has changed'
}

@test "Make keeps an edited result, and stops once it is out of date" {
  write_makefile
  remade
  echo '// mine' >>k.par.c
  touch factor.h
  remade
  grep -q 'k.par.c: note: kept' ../messages
  echo '#define FACTOR 5' >factor.h
  echo '// changed' >>k.c
  run ! make
  assert_contains "$output" 'k.par.c: error: it was edited'
  make polyloom-clean
  grep -q mine k.par.c
}

@test "Make builds a program in another folder, and reads the compiler's options" {
  mkdir -p ../made '../my include'
  echo '#define UNUSED 1' >'../my include/größe.h'
  sed -i '1i #include <größe.h>' k.c
  cd ../made
  printf '%s\n' 'VPATH = ../project' 'CPPFLAGS = -isystem /usr/include -I "../my include"' 'POLYLOOMFLAGS = --always' \
    "include $(polyloom --makefile)" >Makefile
  PATH=/usr/bin:/bin make -j4 k.par k.view.html
  assert_threaded ./k.par
  grep -q '<circle' k.view.html
  make --question k.par
  touch --date='next minute' '../my include/größe.h'
  run -1 make --question k.par
  make k.par CFLAGS='-fwrapv -fno-strict-aliasing'
  assert_threaded ./k.par
}

@test "the C and Fortran examples build, agree with their originals and clean up" {
  for example in c/layer fortran/heat; do
    cp -r "$ROOT/pipelines/examples/${example%/*}" .
    make -j4 -C "${example%/*}" check
    nm "$example.par" | grep -q GOMP_parallel
    make -C "${example%/*}" clean
    diff -r "${example%/*}" "$ROOT/pipelines/examples/${example%/*}"
  done
}

@test "polyloom cc as FC finds the modules of an unedited project, under Make and CMake" {
  cp "$ROOT"/pipelines/examples/fortran/* .
  sed -i 's/n = 1000000, steps = 200/n = 10000, steps = 20/' heat.f90
  make heat FFLAGS=-O1
  ./heat >../expected
  make clean
  make heat FFLAGS=-O1 FC='polyloom cc --strict gfortran'
  assert_threaded ./heat
  make clean
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(user Fortran)' \
    'add_executable(heat heat.f90 rod.f90 kinds.f90)' >CMakeLists.txt
  for generator in Ninja 'Unix Makefiles'; do
    cmake -B "../$generator" -G "$generator" -DCMAKE_Fortran_COMPILER_LAUNCHER='polyloom;cc;--strict' \
      -DCMAKE_EXE_LINKER_FLAGS=-fopenmp
    cmake --build "../$generator"
    assert_threaded "../$generator/heat"
  done
}

@test "polyloom cc keeps large Fortran arrays off the stack" {
  printf '%s\n' 'subroutine s(n)' 'real a(3000, 3000)' 'do j = 1, n' 'do i = 1, n' 'a(i, j) = i + j' 'end do' 'end do' \
    'print *, nint(a(n, 7))' 'end' 'call s(3000)' 'end' >p.f90
  ulimit -s 8192
  run -0 polyloom cc --strict gfortran -Werror p.f90 -o program
  [[ $output == '' && $(./program | numbers) == 3007 ]]
  nm program | grep -q GOMP_parallel
}

@test "polyloom cc wakes no directive of a header, and still links parallel objects" {
  echo 'void clear(int n, int *x) { for (int i = 0; i < n; i++) x[i] = 0; }' >other.c
  polyloom cc --always gcc -c other.c
  nm other.o | grep -q GOMP_parallel
  printf '#ifdef _OPENMP\n#error woken\n#endif\n' >>factor.h
  polyloom cc --strict --always gcc k.c other.o -o program
  assert_prints ../expected ./program
}

@test "polyloom cc optimises an unedited Make project, whose dependence files stay right" {
  mkdir 'my src'
  mv k.c factor.h 'my src'
  # shellcheck disable=SC2016
  printf '%s\n' 'program: k.o ; ${CC} k.o -o program' 'k.o: my\ src/k.c ; ${CC} -O1 -MMD -c "$<"' '-include k.d' >Makefile
  mkdir ../scratch
  TMPDIR=$PWD/../scratch make CC='polyloom cc --always --sizes 8 gcc'
  assert_threaded ./program
  [[ $(tr -d '\n' <k.d) == *' my\ src/k.c'*' my\ src/factor.h' ]]
  make --question
  [[ -z $(ls -A ../scratch) ]]
}

@test "polyloom cc is a launcher for CMake" {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(user C)' 'add_executable(program k.c)' >CMakeLists.txt
  cmake -B made -G Ninja -DCMAKE_C_{COMPILER,LINKER}_LAUNCHER='polyloom;cc'
  POLYLOOMFLAGS=--always cmake --build made
  assert_threaded made/program
  assert_contains "$(cmake --build made)" 'no work to do'
}

@test "under its one-word name it builds a CMake project's shared library, also with IPO" {
  sed -i 's/int main(void)/int entry(void)/; $s/}/return 0; }/' k.c
  echo 'int entry(void); int main(void) { return entry(); }' >main.c
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(user C)' 'add_library(shared SHARED k.c)' \
    'add_library(static STATIC k.c)' 'set_property(TARGET static PROPERTY INTERPROCEDURAL_OPTIMIZATION ON)' \
    'add_executable(first main.c)' 'target_link_libraries(first shared)' \
    'add_executable(second main.c)' 'target_link_libraries(second static)' >CMakeLists.txt
  CC=polyloom-gcc cmake -B made -G Ninja
  POLYLOOMFLAGS=--always cmake --build made
  assert_contains "$(readelf --dynamic made/libshared.so)" libgomp
  [[ $(readelf --dynamic made/first) != *libgomp* ]]
  assert_prints ../expected made/first
  assert_threaded made/second
}

@test "configure gives the same answers through polyloom cc" {
  cat >configure.ac <<'END'
AC_INIT([p], [1])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
AC_LANG_WERROR
AC_DEFUN([TRY], [AC_MSG_CHECKING([for $1]); old=$CFLAGS; CFLAGS="$CFLAGS $1"
  AC_LINK_IFELSE([AC_LANG_PROGRAM()], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); CFLAGS=$old])])
TRY([-fwrapv])
TRY([-fno-strict-aliasing])
TRY([-fno-such-flag])
AC_OPENMP
AC_CHECK_FUNCS([omp_get_num_threads])
AC_SEARCH_LIBS([omp_get_max_threads], [gomp])
AC_CHECK_TYPES([_Float128, no_such_t])
AC_OUTPUT
END
  autoconf
  autoheader
  ./configure CC=gcc | sed '/config.status/d' >../plain
  mv config.h ../config.h
  ./configure CC='polyloom cc gcc' | sed '/config.status/d; s/polyloom cc //g' | diff ../plain -
  diff config.h ../config.h
  grep -q 'omp_get_max_threads... -lgomp' ../plain
}

@test "polyloom cc and check take Fortran" {
  printf '      %s\n' 'program p' 'integer a(50, 50), i, j' 'do i = 1, 50' 'do j = 1, 50' \
    "a(i, j) = 3 * i$(printf '%60s' '')+ j" 'end do' 'end do' 'print *, sum(a)' 'end' >p.f
  polyloom cc --strict --always gfortran -std=legacy -ffixed-line-length-none p.f -o program
  nm program | grep -q GOMP_parallel
  [[ $(./program | numbers) == 255000 ]]
  assert_contains "$(polyloom check --always p.f -ffixed-line-length-132 </dev/null)" 'The output is the same'
}

@test "polyloom cc follows the compiler's flags, and leaves its other jobs to it" {
  run -0 polyloom cc --always gcc -fwrapv k.c -o program
  [[ $output == '' ]]
  assert_threaded ./program
  diff <(polyloom cc gcc -E k.c) <(gcc -E k.c)
  echo 'int f(void) { return missing; }' >broken.c
  run ! polyloom cc gcc -c broken.c
  assert_contains "$output" 'broken.c:1:22: error'
  printf '#ifdef _OPENMP\n#error woken\n#endif\n' >>k.c
  polyloom cc --strict --always gcc k.c -o program
  assert_prints ../expected ./program
  assert_exits 2 'cc needs a compiler' polyloom cc --always
}

@test "polyloom check gives both programs the same input, in copies of the folder" {
  echo precious >../data
  ln -s ../data data
  sed -i -e 's/int main(void)/int main(int argc, char **argv)/' \
    -e 's/^  unsigned seed.*/& if (argc != 2 || getchar() != *argv[1] || !fopen("data", "w")) return 3;/' k.c
  run polyloom check --always k.c -DUNUSED -- x <<<x
  [[ $status == 0 && $output =~ ^The\ output\ is\ the\ same.*Speed-up:\ [0-9]+\.[0-9]{2} ]]
  [[ $(cat data) == precious && $(echo ./*) == './data ./factor.h ./k.c' ]]
  assert_refused 'both programs end with status 3' polyloom check k.c -- y <<<x
}

@test "polyloom check builds the original with OpenMP only if it uses OpenMP" {
  printf '%s\n' '#include <stdio.h>' '// #pragma omp parallel' 'int main(void) {' '#ifdef _OPENMP' 'return 3;' '#endif' \
    'puts("1"); }' >p.c
  polyloom check p.c </dev/null
  sed -i 's|puts|_Pragma("omp critical") puts|' p.c
  assert_refused 'both programs end with status 3' polyloom check p.c </dev/null
}

@test "polyloom check notices a result that differs" {
  write_nest 'for (int i = 0; i < n; i++) x[y[i] % 2] = 3 * x[y[i] % 2] + i;'
  run ! polyloom check --step 'reverse i' --assume-legal --always k.c </dev/null
  assert_contains "$output" 'the results differ'
}

@test "polyloom check times the result, also when the original has to run again" {
  printf '%s\n' '#include <stdio.h>' '#include <unistd.h>' 'int main(int argc, char **argv) {' \
    '  FILE *runs = fopen(argv[1], "a"); fseek(runs, 0, SEEK_END); const long before = ftell(runs); fputc(1, runs);' \
    '  sleep(before == 1); printf("7 %d\n", getpid()); }' >id.c
  run -0 polyloom check id.c -- "$BATS_TEST_TMPDIR/runs" </dev/null
  [[ $output =~ With\ polyloom:\ [1-9] ]]
}

@test "polyloom check passes over what varies from run to run, and over nothing else" {
  sed -i -e '1i #include <unistd.h>' -e 's/printf("%u\\n", sum);/printf("%u %d\\n", sum, getpid());/' k.c
  run -0 polyloom check --always k.c </dev/null
  assert_contains "$output" '[varies]'
  assert_contains "$output" 'The rest of the output is the same'
  sed -i 's/a\[i\]\[j\] = FACTOR[^;]*;/x[y[j] % 2] = 3 * x[y[j] % 2] + j;/' k.c
  run ! polyloom check --step 'reverse j' --assume-legal --always k.c </dev/null
  assert_contains "$output" 'the results differ'
  printf '%s\n' '#include <stdio.h>' '#include <unistd.h>' 'int main(void) { printf("id: %d\n", getpid()); }' >id.c
  run ! polyloom check id.c </dev/null
  assert_contains "$output" 'no number that the program prints is the same in each run'
}
