#!/usr/bin/env bats
# A link through `polyloom cc` makes an object again with the sources that its loops call.
# The dollars of Make are meant as they stand.
# shellcheck disable=SC2016

load helpers

setup() {
  mkdir "$BATS_TEST_TMPDIR"/{project,scratch}
  cd "$BATS_TEST_TMPDIR/project" || return
  export TMPDIR=$BATS_TEST_TMPDIR/scratch POLYLOOMFLAGS='--always --strict'
  cat >main.c <<'END'
int printf(const char *, ...);
void fill(double *row, int i);
static double a[64][64];
int main(int m, char **words) {
  m += words ? 63 : 0;
  for (int i = 0; i < m; i++) fill(a[i], i);
  printf("%g %g\n", a[1][1], a[63][1]);
}
END
  echo '#define STEP 2' >step.h
  write_fill 'STEP * i'
}

teardown() {
  [[ -z $(ls -A "$TMPDIR") ]] || fail "temporary files are left: $(ls -A "$TMPDIR")"
}

# write_fill VALUE [FILE]. It has no loop, so any threads are those of its caller.
write_fill() {
  printf '%s\n' '#include "step.h"' "void fill(double *row, int i) { row[1] = $1; /* a secret */ }" >"${2-fill.c}"
}

# assert_threaded PROGRAM OUTPUT, and assert_serial likewise.
assert_threaded() {
  grep -qaE 'GOMP_parallel|__kmpc_fork_call' "$1" || fail "$1 has no threads" || return
  echo "$2" >../expected
  assert_prints ../expected "./$1"
}

assert_serial() {
  ! grep -qaE 'GOMP_parallel|__kmpc_fork_call' "$1" || fail "$1 has threads" || return
  [[ $("./$1") == "$2" ]] || fail "$1 prints $("./$1")"
}

# older: makes all files older than any that is written next.
older() {
  find . -type f -exec touch --date='1 minute ago' {} +
}

@test "make -j joins the files, and an edit leaves no stale copy" {
  echo 'app: main.o fill.o ; $(CC) $^ -o $@' >Makefile
  make -s -j3 CC='polyloom cc gcc'
  assert_threaded app '2 126'
  older && cp -p main.o ../before.o
  write_fill 'STEP + i'
  make -s -j3 CC='polyloom cc gcc'
  assert_threaded app '3 65'
  cmp main.o ../before.o
  run -1 grep -aE 'secret|polyloom-recipe' app
  run -1 grep -a secret fill.o
  gcc main.o fill.o -o plain
  assert_serial plain '3 65'
}

@test "a source or header that is newer than its object, or gone, is not used" {
  polyloom cc gcc -c main.c fill.c
  for edit in "write_fill 7" "echo '#define STEP 5' >step.h" 'rm fill.c' 'sed -i s/63/9/ main.c'; do
    cp -r . ../saved && eval "$edit"
    polyloom cc gcc main.o fill.o -o app
    assert_serial app '2 126'
    cp ../saved/*.[ch] . && rm -r ../saved
  done
  polyloom cc gcc main.o fill.o -o app
  assert_threaded app '2 126'
}

@test "a second link takes the new object from the cache, unless an object has changed" {
  polyloom cc gcc -c main.c fill.c
  polyloom cc gcc main.o fill.o -o app
  mv main.c ..
  polyloom cc gcc main.o fill.o -o again
  assert_threaded again '2 126'
  write_fill 7
  polyloom cc gcc -c fill.c
  polyloom cc gcc main.o fill.o -o again
  assert_serial again '7 7'
  mv ../main.c .
  XDG_CACHE_HOME=$PWD/main.c polyloom cc gcc main.o fill.o -o again
  assert_threaded again '7 7'
}

@test "link-time optimisation, and a library that is built as libtool does" {
  polyloom cc gcc -O1 -flto -c main.c fill.c
  polyloom cc gcc -flto main.o fill.o -o app
  assert_threaded app '2 126'
  mkdir .libs
  polyloom cc gcc -MT fill.lo -MD -MP -MF fill.Tpo -c fill.c -fPIC -DPIC -o .libs/fill.o
  polyloom cc gcc -c main.c fill.c
  ar cr .libs/libfill.a .libs/fill.o && ranlib .libs/libfill.a
  polyloom cc gcc -o app main.o ./.libs/libfill.a
  assert_threaded app '2 126'
}

@test "polyloom.mk follows a source that --with names, and cc refuses that option" {
  printf '%s\n' "include $ROOT/pipelines/polyloom.mk" 'POLYLOOMFLAGS += --with fill.c' \
    'app: main.par.o fill.o ; cc -fopenmp $^ -o $@' 'fill.o: step.h' >Makefile
  make -s app
  assert_threaded app '2 126'
  older && echo '#define STEP 3' >step.h
  make -s app
  assert_threaded app '3 189'
  run -2 polyloom cc --with fill.c gcc -c main.c
}

@test "the linker's list of dependences names the objects on disk" {
  polyloom cc gcc -c main.c fill.c
  polyloom cc gcc -Wl,--dependency-file=app.d main.o fill.o -o app
  assert_threaded app '2 126'
  grep -q '^main.o:' app.d
}

@test "each object has its own folder and macros" {
  mkdir -p 'the lib/include' && mv fill.c 'the lib'
  echo '#define STEP (BASE + 1)' >'the lib/include/step.h'
  (cd 'the lib' && polyloom cc clang-19 -Iinclude -DBASE=2 -c fill.c -o three.o &&
    polyloom cc clang-19 -Iinclude -DBASE=3 -c fill.c -o four.o)
  polyloom cc clang-19 -DBASE=9 -DSTEP=9 -c main.c
  polyloom cc clang-19 main.o 'the lib/three.o' -o app
  assert_threaded app '3 189'
  polyloom cc clang-19 main.c 'the lib/four.o' -o app
  assert_threaded app '4 252'
}

@test "several sources in one command" {
  polyloom cc gcc main.c fill.c
  assert_threaded a.out '2 126'
  cp main.c main.cpp && cp fill.c fill.cpp && sed -i '1c #include <stdio.h>' main.cpp
  polyloom cc g++ main.cpp fill.cpp
  assert_threaded a.out '2 126'
}

@test "callers and callees in archives, of which only the linked member counts" {
  write_fill 'i + 100' other.c
  polyloom cc gcc -c main.c fill.c other.c
  ar rc libfirst.a fill.o && ar rc libsecond.a other.o && ar rc libmain.a main.o && ar rcT libthin.a main.o fill.o
  cp libmain.a ../before.a
  polyloom cc gcc -L. -l main -lfirst -lsecond -o app
  assert_threaded app '2 126'
  polyloom cc gcc -fuse-ld=gold -Wl,--whole-archive,libmain.a,--no-whole-archive libsecond.a libfirst.a -o app
  assert_threaded app '101 163'
  polyloom cc gcc libthin.a -o app
  assert_threaded app '2 126'
  cmp libmain.a ../before.a
  gcc -shared -fPIC other.c -o libshared.so
  polyloom cc gcc main.o ./libshared.so libfirst.a -o app
  assert_serial app '101 163'
}

@test "a definition that the linker or the loader may replace is unknown" {
  write_fill 'i + 100' other.c
  polyloom cc gcc -fPIC -c main.c fill.c other.c
  polyloom cc gcc main.o fill.o -o app
  assert_threaded app '2 126'
  polyloom cc gcc -shared main.o fill.o -o libmain.so
  gcc other.o ./libmain.so -o app
  assert_serial app '101 163'
  sed 's/void fill/void __wrap_fill/' other.c | gcc -xc -c - -o wrap.o
  polyloom cc gcc -Wl,--wrap=fill main.o fill.o wrap.o -o app
  assert_serial app '101 163'
  objcopy --weaken fill.o && gcc -c other.c
  polyloom cc gcc main.o fill.o other.o -o app
  assert_serial app '101 163'
  polyloom cc gcc -fPIC -fvisibility=hidden -c fill.c
  polyloom cc gcc -shared main.o fill.o -o libmain.so
  grep -qa GOMP_parallel libmain.so
}

@test "recursion across files and function pointers stay as they are" {
  printf '%s\n' 'void again(double *, int); static int calls;' \
    'void fill(double *row, int i) { row[1] = ++calls; if (i > 0) again(row, i - 1); }' >fill.c
  echo 'void fill(double *, int); void again(double *row, int i) { fill(row, i / 2); }' >again.c
  gcc main.c fill.c again.c -o plain
  polyloom cc gcc main.c fill.c again.c -o app
  assert_serial app "$(./plain)"
  echo 'void fill(double *, int), (*next)(double *, int) = fill; void again(double *row, int i) { next(row, i / 2); }' >again.c
  polyloom cc gcc main.c fill.c again.c -o app
  assert_serial app "$(./plain)"
}

write_fortran() {
  cat >grid.f90 <<'END'
module grid
  real(8) :: shift = 1
contains
  pure real(8) function cell(i)
    integer, intent(in) :: i
    cell = i + shift
  end function
end module
END
  cat >main.f90 <<'END'
program p
  use grid
  real(8) a(64, 64), b(64, 64)
  do j = 1, 64
    do i = 1, 64
      call fill(a(i, j), j)
      b(i, j) = cell(j)
    end do
  end do
  print '(i0, 1x, i0)', int(a(1, 64)), int(b(1, 64))
end
END
  printf '      %s\n' 'subroutine fill(x, j)' "include 'step.inc'" 'real*8 x(*)' 'x(1) = nstep * j' 'end' >fill.f
  echo '      parameter (nstep = 2)' >step.inc
}

@test "Fortran: external procedures, included files, and the statements of a module" {
  write_fortran
  for file in grid.f90 main.f90 fill.f; do polyloom cc gfortran -c $file; done
  polyloom cc gfortran grid.o main.o fill.o -o app
  assert_threaded app '128 65'
  sed -i 's/i + shift/i - shift/' grid.f90
  polyloom cc gfortran -c grid.f90
  polyloom cc gfortran grid.o main.o fill.o -o app
  assert_threaded app '128 63'
  sed -i s/2/3/ step.inc && rm -r "$XDG_CACHE_HOME"
  polyloom cc gfortran grid.o main.o fill.o -o app
  assert_serial app '128 63'
  polyloom cc gfortran grid.f90 main.f90 fill.f -o app
  assert_threaded app '192 63'
}

@test "CMake, with static libraries of C and Fortran" {
  write_fortran
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(both C Fortran)
add_library(rows STATIC fill.c)
add_executable(in_c main.c)
target_link_libraries(in_c rows)
add_library(columns STATIC grid.f90 fill.f)
add_executable(in_fortran main.f90)
target_link_libraries(in_fortran columns)
END
  POLYLOOMFLAGS='' CC=polyloom-gcc FC=polyloom-gfortran cmake -B build >/dev/null
  cmake --build build -j3 >/dev/null
  assert_threaded build/in_c '2 126'
  assert_threaded build/in_fortran '128 65'
  older && echo '#define STEP 3' >step.h
  cmake --build build -j3 >/dev/null
  assert_threaded build/in_c '3 189'
}
