#!/usr/bin/env bats
# The support for MPI by itself, and what a distributed program keeps of its process.

load helpers
load comm/mpi

PROGRAMS=$ROOT/tests/distribute

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export OMP_NUM_THREADS=2
}

on_ranks() {
  timeout 60 mpirun --stdin none -np "$@"
}

@test "the support compiles without a warning, and runs a region written by hand" {
  local strict=(-O2 -Wall -Wextra -Werror -fopenmp -I. -I"$ROOT/lib/runtime") language
  local expected=' 0 1 0 3 0 5 2 7 4 9 6 11 8 13 10 15 12 17 14 19'
  for language in c f90; do
    if [[ $language == c ]]; then echo 'int main(void) { return 0; }'; else echo end; fi >"k.$language"
    polyextract "k.$language" | commgen --emit comm | sed -n 's/^|//p' >"messengers.$language"
  done
  mpicc "${strict[@]}" -std=c99 -pedantic "$PROGRAMS/support.c" -o in-c
  mpif90 "${strict[@]}" -std=f2018 -fcheck=all "$PROGRAMS/support.f90" messengers.f90 -o in-fortran
  [[ $(on_ranks 3 ./in-c) == "$expected" && $(on_ranks 4 ./in-fortran) == "$expected" ]]
}

# check_process FILE REGIONS [FLAG...]: that many regions are distributed, and the modes of the
# program behave as on one rank. An exit prints `signal`, in Fortran to the file `log`.
check_process() {
  local result=result.${1##*.} status
  polyloom --mpi --always --explain "${@:3}" "$PROGRAMS/$1" -o "$result" 2>report
  (($(grep -c 'note: distributed' report) == $2))
  grep -q 'runs on one rank: .*shifted' report
  build_exactly "$PROGRAMS/$1" original -frounding-math "${@:3}"
  CC=mpicc FC=mpif90 build_exactly "$result" result -frounding-math "${@:3}"
  ./original all >expected
  on_ranks 3 ./result all | diff expected -
  OMP_DISPLAY_AFFINITY=true OMP_AFFINITY_FORMAT='thread %n' on_ranks 2 --tag-output ./result alone >teams 2>&1
  grep -q ',1\].*thread 1' teams || fail 'the second rank has no threads'
  for mode in 'trap 4' 'exit 3' 'exit 0'; do
    status=0
    : >log
    on_ranks 2 ./result "${mode% *}" "${mode#* }" >printed || status=$?
    ((status == ${mode#* })) || fail "$mode gives status $status"
    grep -q signal printed log
  done
}

@test "in C, ranks keep modes, flags, errno, signals, children and exits" {
  check_process process.c 2 -Dn=20000
}

@test "so they do in Fortran" {
  check_process process.f90 1
}

@test "polyloom cc refuses a main program that it cannot give a start-up" {
  # MPI's module has no routines for these integers.
  echo end >k.f90
  run -1 polyloom cc --mpi mpif90 -fdefault-integer-8 k.f90
  assert_contains "$output" "k.f90: error: polyloom's result does not compile, and --mpi cannot do without it"
  [[ ! -e a.out ]]
}

@test "under Clang, starting the threads leaves errno alone" {
  polyloom cc --always clang-19 -O1 -Dn=20000 "$PROGRAMS/process.c" -lm -o result
  build_exactly "$PROGRAMS/process.c" original -Dn=20000
  ./result alone | diff <(./original alone) -
}

@test "a main program in either language starts the ranks for a region in the other" {
  printf '%s\n' 'void square_(int *n, float *a) {' '#pragma scop' 'for (int i = 0; i < *n; i++) a[i] *= a[i];' \
    '#pragma endscop' '}' >k.c
  printf '%s\n' 'subroutine square(n, a)' 'real a(n)' "!\$pragma scop" 'a = a * a' "!\$pragma endscop" end >k.f90
  printf '%s\n' '#include <stdio.h>' 'void square_(int *, float *); // no MPI_Init(...) here' \
    'int main(void) { float a[] = {1, 2, 3}; square_((int[]){3}, a); printf("%g\n", a[1] + a[2]); }' >m.c
  printf '%s\n' 'real :: a(3) = [1, 2, 3] ! no call mpi_init(error) here' 'call square(3, a)' \
    "print '(i0)', int(a(2) + a(3))" end >m.f90
  for file in k.c k.f90 m.c m.f90; do
    polyloom --mpi --always "$file" -o "ranks-$file"
    CC=mpicc FC=mpif90 build_exactly "ranks-$file" "$file.o" -c -fPIC
  done
  mpif90 -fopenmp m.c.o k.f90.o -o c-first
  mpif90 -fopenmp m.f90.o k.c.o -o fortran-first
  [[ $(on_ranks 2 ./c-first) == 13 && $(on_ranks 2 ./fortran-first) == 13 ]]
  # The ranks cannot find a routine in a shared library, so the first runs it alone.
  mpif90 -fopenmp -shared k.f90.o -o libk.so
  mpif90 -fopenmp m.f90.o ./libk.so -o shared
  [[ $(on_ranks 2 ./shared) == 13 ]]
}
