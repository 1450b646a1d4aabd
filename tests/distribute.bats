#!/usr/bin/env bats
# Programs that commgen distributes, and the section comm. distribute/run checks all of cases/, and
# `random/run --mpi` as many random programs as one likes.

# Fortran's directives and sed's scripts have dollar signs of their own.
# shellcheck disable=SC2016

load helpers
load streams
load comm/mpi
load distribute/metering

KERNELS=(product lu cholesky paths jacobi seidel fdtd)

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export OMP_NUM_THREADS=1
}

build_for_mpi() {
  CC=mpicc FC=mpif90 build_exactly "$@"
}

# check_kernels FILE RANKS [FLAG...]: all are distributed, and keep their bits at sizes with no
# work, with one tile and with several. The meters stay, with the program in `result`.
check_kernels() {
  local file=$ROOT/tests/distribute/$1 result=result.${1##*.} kernel ranks problems=()
  polyloom --strict --mpi --always --explain --keep . "${@:3}" "$file" -o "$result" 2>report
  (($(grep -c 'note: distributed in' report) == ${#KERNELS[@]}))
  build_exactly "$file" original "${@:3}"
  build_for_mpi "$result" result -O0 "${@:3}"
  for kernel in "${KERNELS[@]}"; do problems+=("$kernel" 1 2 "$kernel" 9 3 "$kernel" 203 35); done
  ./original "${problems[@]}" >expected
  for ranks in $2; do
    OMP_NUM_THREADS=$((ranks == 2 ? 2 : 1)) timeout 120 mpirun -np "$ranks" ./result "${problems[@]}" |
      diff expected - || fail "on $ranks ranks"
  done
}

# The example of formats/comm.md, as the stream k.stream.
write_stream() {
  write_examples
  polyextract smooth.c | schedule --algorithm identity | trafo >k.stream
}

# assert_comm_refused MESSAGE EDIT: scan refuses the example once sed has made the edit.
assert_comm_refused() {
  sed "$2" whole.comm >k.comm
  assert_refused "$1" scan k.stream k.comm
}

@test "seven kernels in C keep their bits, and send only what has to cross" {
  check_kernels kernels.c '1 2 3 4 7'
  build_meters kernels.comm
  for kernel in "${KERNELS[@]}"; do
    metered 3 ./result "$kernel" 203 35
    needed=$(./crossing "$kernel" 203 35 3)
    ((needed > 100000 && $(bytes_sent) >= needed && $(bytes_sent) <= needed * 11 / 10)) ||
      fail "$kernel sends $(bytes_sent) bytes for $needed"
  done
  # Here the first rank reads some of the other's results.
  metered 2 ./result cholesky 600 1
  (($(bytes_sent) <= $(./crossing cholesky 600 1 2) * 101 / 100))
}

@test "so do those on flat arrays" {
  check_kernels kernels.c '3 7' -DFLAT
}

@test "so do those in Fortran" {
  check_kernels kernels.f90 '1 2 3 4 7'
}

@test "awkward programs are right, also in fixed form" {
  cd "$ROOT/tests/cases"
  RANKS=3 run -0 ../distribute/run alias-overlapping-args.c scalar-temporaries-live-out.c \
    counters-read-after-loop.c names-clash-with-generated.c null-pointers-unused.c \
    implicit-names-first-in-region.f long-names-fixed-form.f names-hide-intrinsics.f90
  [[ $output != *': 0 distributed'* ]]
}

@test "other ranks hold only their own rows, and drop the pivot rows" {
  polyloom --mpi --keep . "$ROOT/tests/distribute/kernels.c" -o result.c
  build_for_mpi result.c result
  build_meters kernels.comm
  growth() {
    metered 4 ./result "$1" 200 20 >/dev/null && small=$(awk '$1 == 2 { print $5 }' counts) &&
      metered 4 ./result "$1" "$2" 20 >/dev/null && awk -v small="$small" '$1 == 2 { print $5 - small }' counts
  }
  # In KiB, against two arrays of 70,312 and one of 7,812.
  (($(growth jacobi 3000) < 50000))
  (($(growth paths 1000) < 6000))
}

@test "threads, children, exits and failures of the program end as they should" {
  polyloom --mpi --always --explain "$ROOT/tests/distribute/hosts.c" -o result.c 2>&1 | grep 'note: distributed'
  build_exactly "$ROOT/tests/distribute/hosts.c" original
  build_for_mpi result.c result
  ./original fork >expected
  timeout 60 mpirun -np 3 ./result fork | diff expected -
  run -3 timeout 60 mpirun -np 3 ./result exit
  run -134 timeout 60 mpirun -np 3 ./result abort
  run -136 timeout 60 mpirun -np 3 ./result zero
  assert_contains "$output" 'rank 2'
  run -1 timeout 60 mpirun -np 2 sh -c '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || ulimit -d 100000; exec ./result much'
  assert_contains "$output" 'polyloom: rank 1 is out of memory'
}

@test "the example reads and writes once, and cleans up" {
  cp -r "$ROOT/pipelines/examples/mpi" .
  run -0 make -s -C mpi check relax.comm CFLAGS='-O1 -ffp-contract=off'
  (($(grep -c 'The centre' <<<"$output") == 2))
  grep -q '^    send 1 .*now\[' mpi/relax.comm
  make -C mpi clean
  diff -r mpi "$ROOT/pipelines/examples/mpi"
}

@test "a main program in one file starts the ranks for a kernel in another" {
  printf '%s\r\n' '      SUBROUTINE SQUARE(N, A)' '      DIMENSION A(N)' '!$pragma scop' '      DO 1 I = 1, N' \
    '    1 A(I) = A(I)*A(I)' '!$pragma endscop' '      END' >k.f
  printf '%s\n' '!$ use omp_lib' 'real a(99)' '!$ integer team' 'a = 3' 'call square(99, a)' 'print *, int(sum(a))' end >m.f90
  polyloom cc --mpi --always mpif90 k.f m.f90 -o result
  mpicc -shared -fPIC "$ROOT/tests/distribute/meter.c" -o meter.so -ldl
  [[ $(metered 3 ./result | tr -d ' ') == 891 && $(bytes_sent) == 528 ]]
}

@test "--explain says why a region stays on one rank" {
  explains() {
    write_nest "$2" "${3-}"
    run -0 polyloom --mpi --explain k.c -o k.mpi.c
    assert_contains "$output" "runs on one rank: $1"
  }
  explains 'sending a would take as long as the work' \
    'for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] += b[i][j];'
  explains 'it has no parallel loop' 'for (int i = 1; i < n; i++) x[i] = x[i - 1] * x[i - 1];'
  explains 'the data decide which elements of x S1 uses' 'for (int i = 0; i < n; i++) x[y[i] % 90] = i;'
  explains 'some elements of y are used only under a condition' 'for (int i = 0; i < n; i++) if (x[i]) x[i] = y[i];'
  explains 'nearly every value that S' 'for (int t = 0; t < n; t++) {
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] *= b[j][i];
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[i][j] *= a[n - i][j] + a[i][j]; }'
}

@test "comm is as its page says, can be edited, and is dropped with the tree" {
  write_stream
  commgen --emit comm k.stream >whole.comm
  sed '/^routines/,$d' whole.comm | diff -B smooth.comm -
  commgen k.stream | scan | diff <(scan k.stream whole.comm) -
  sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' whole.comm >crlf.comm
  scan k.stream crlf.comm | diff <(scan k.stream whole.comm) -
  run ! grep '^%% comm' <(commgen k.stream | tile)

  write_nest 'for (int t = 0; t < 5; t++) {
    for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = 3 * b[i - 1][j] + b[i + 1][j];
    for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) b[i][j] = a[i][j] + a[n - i][j]; }'
  polyloom --mpi --always --algorithm identity --keep . k.c -o first.c
  sed -E 's/ (block|cyclic [0-9]+)/ cyclic 3/; /^ +(scatter|send|gather) /d' k.comm >mine.comm
  polyloom k.scop k.sched k.tile mine.comm -o result.c
  run ! cmp -s first.c result.c
  build_exactly k.c original
  build_for_mpi result.c result
  mpirun -np 4 ./result | diff <(./original) -
}

@test "scan refuses a comm that is wrong" {
  write_stream
  commgen --emit comm k.stream >whole.comm
  assert_comm_refused "k.comm:4:3: error: the values 'send 2 " '0,/send 2/{/send 2/d}'
  assert_comm_refused 'this set does not follow from the places' 's/S1\[t, i\] -> \[i\]/S1[t, i] -> [2i]/'
  assert_comm_refused 'k.comm:4:3: error: the stage gives no place to S1' '/place S1/d'
  assert_comm_refused 'within one step, two places share the ' \
    's/, part 1$//; s/^.*place S1.*/&\n place S2[t, i] -> [i]/; /stage 2/,/^$/d'
  assert_comm_refused 'none here holds S2[' '/stage 2/,/^$/d'
  assert_comm_refused "expected 'loop t', as in the tree" 's/within loop t/within loop u/'
  assert_comm_refused 'expected the places in a block' 's/ block / cyclic 0 /'
  assert_comm_refused "expected 'routines'" '/^routines/,$d'
}

@test "programs that cannot be given a start-up are refused" {
  printf 'int MPI_Init(int*, char***);\nint main(void) { return MPI_Init(0, 0); }\n' >k.c
  assert_refused 'k.c:1: error: this program starts MPI itself' polyloom --mpi k.c
  printf 'integer i; i = 1\nprint *, i\nend\n' >k.f90
  assert_refused 'k.f90:1: error: the first statement of the main program' polyloom --mpi k.f90
  run -2 commgen --type double < <(polyextract k.f90)
}
