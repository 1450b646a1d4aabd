#!/usr/bin/env bats
# The new loops leave the process as the original ones do. The programs are in process/.

load helpers

PROGRAMS=$ROOT/tests/process

# The host with each kernel: as it is (plain-c, plain-f90), and through polyloom cc (c, f90, clang).
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local flags=(-O2 -march=native -ffp-contract=off)
  gcc -O1 -frounding-math -c "$PROGRAMS/host.c"
  gcc "${flags[@]}" "$PROGRAMS/kernel.c" host.o -lm -o plain-c
  gfortran "${flags[@]}" "$PROGRAMS/kernel.f90" host.o -o plain-f90
  polyloom cc --strict gcc "${flags[@]}" "$PROGRAMS/kernel.c" host.o -lm -o c
  polyloom cc --strict gfortran "${flags[@]}" "$PROGRAMS/kernel.f90" host.o -o f90
  polyloom cc --strict clang-19 "${flags[@]}" "$PROGRAMS/kernel.c" host.o -lm -o clang
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# assert_host_agrees STATE [PROGRAM...]: and the new loops did start their threads.
assert_host_agrees() {
  local program
  for program in c f90 "${@:2}"; do
    "$BATS_FILE_TMPDIR/plain-${program/clang/c}" "$1" >expected 2>/dev/null
    assert_prints expected "$BATS_FILE_TMPDIR/$program" "$1" 2>threads || fail "$(<threads)" || return
    assert_contains "$(<threads)" '4 threads' || return
  done
}

# assert_cc_agrees COMPILER ARGUMENT...
assert_cc_agrees() {
  "$@" -o plain && polyloom cc "$@" -o new && ./plain >expected && assert_prints expected ./new
}

@test "threads take the rounding mode and flush-to-zero of each call" { assert_host_agrees modes; }
@test "the caller gets the exception flags of all threads" { assert_host_agrees flags; }
@test "padding raises no exception, and hides none" { assert_host_agrees padding; }
@test "a trap comes where the original has it" { assert_host_agrees traps; }
@test "a conditional update stores only where the original does" { assert_host_agrees read-only clang; }
@test "the child of a fork runs the new loops" { assert_host_agrees forks; }

@test "so does a child that is forked after the program's own threads, and before any of ours" {
  cat >p.f90 <<'END'
program p
  interface
    integer function fork() bind(c)
    end function
    subroutine reap(status) bind(c, name='wait')
      integer :: status
    end subroutine
  end interface
  real(8), save :: a(900, 900)
  !$omp parallel num_threads(3)
  call flush(6)
  !$omp end parallel
  if (fork() /= 0) then
    call reap(k)
    stop
  end if
  do i = 1, 900
    do j = 1, 900
      a(i, j) = i * j
    end do
  end do
  print '(i0)', nint(a(5, 7))
end program
END
  polyloom cc --strict gfortran -fopenmp p.f90
  assert_contains "$(nm a.out)" _is_child
  [[ $(OMP_NUM_THREADS=3 timeout 20 ./a.out) == 35 ]]
}

@test "a signal that the program blocks stays pending" { assert_host_agrees signals; }

@test "a program goes on where there is no room for threads" {
  "$BATS_FILE_TMPDIR/plain-c" modes >expected
  for program in c f90; do
    (ulimit -s 4000000 -v 1000000 && assert_prints expected "$BATS_FILE_TMPDIR/$program" modes)
  done
}

@test "a library with new loops can be unloaded" {
  gcc "$PROGRAMS/plug-in-host.c" -o host
  printf '0.333333, still loaded: 0\n%.0s' 1 2 3 >expected
  polyloom cc gcc -O2 -fPIC -shared "$PROGRAMS/kernel.c" -o c.so
  polyloom cc gfortran -O2 -fPIC -shared "$PROGRAMS/kernel.f90" -Wl,-z,text -o f90.so
  for library in c.so f90.so; do
    nm -D "$library" | grep -q GOMP_parallel
    OMP_WAIT_POLICY=active assert_prints expected ./host "./$library"
  done
}

@test "errno is that of the last call in the original order" {
  assert_cc_agrees gcc -O2 -march=native -ffp-contract=off "$PROGRAMS/errno.c" -lm
  assert_contains "$(<expected)" $'2\n33 34\n'
  assert_contains "$(polyloom "$PROGRAMS/errno.c" --vector-bits 256)" 'polyloom_sqrt256(d, '
}

@test "minima and maxima keep their NaN and zeros on threads and in vectors" {
  assert_preserved "$PROGRAMS/folds.c" --always
  (($(grep -c 'omp for' result.c) == 7 && $(grep -c 'omp simd.*unusual' result.c) == 7))
  assert_same_output "$PROGRAMS/folds.c" result.c -O2 -march=native
  polyextract "$PROGRAMS/folds.c" | schedule | tile | "$POLYLOOM_BUILD/tests/check-passes"
  assert_preserved "$PROGRAMS/folds.f90" --always --strict
  (($(grep -c 'omp simd.*unusual' result.f90) >= 2 && $(grep -c 'omp do' result.f90) >= 2))
  assert_same_output "$PROGRAMS/folds.f90" result.f90 -O2 -march=native -std=f2008
  FC=flang-new-19 assert_same_output "$PROGRAMS/folds.f90" result.f90 -O0
}

@test "the program's stubs and macros capture nothing" {
  for stubs in -DMACROS -DSTATIC -DGLOBAL; do
    assert_cc_agrees gcc -O0 "$stubs" "$PROGRAMS/stubs.c"
    polyloom "$stubs" "$PROGRAMS/stubs.c" -o result.c
    CC=clang-19 assert_same_output "$PROGRAMS/stubs.c" result.c "$stubs" -U_OPENMP -DPOLYLOOM_OPENMP
    assert_same_output "$PROGRAMS/stubs.c" result.c "$stubs" -O2
  done
  assert_cc_agrees gfortran -O2 "$PROGRAMS/stubs.F90"
  assert_contains "$(<expected)" '9.0000000'
  nm new | grep -q GOMP_parallel
}

@test "threads have their own buffers whatever gfortran makes static" {
  polyloom --strict "$PROGRAMS/stubs.F90" -o result.F90
  for flag in -fno-automatic -fmax-stack-var-size=64; do
    assert_same_output "$PROGRAMS/stubs.F90" result.F90 -w -O2 "$flag"
  done
}

@test "scratch does not grow with the time steps" {
  assert_cc_agrees gcc -O2 "$PROGRAMS/scratch.c"
  assert_contains "$(<expected)" 'under 30 MB: 1'
  # Nor does it under a tree that asks for it.
  cat >scratch.tile <<'END'
region 1
  part { S1[t, i] }
    loop t parallel { S1[t, i] -> [t] }
  part { S2[t, i] }
END
  polyloom "$PROGRAMS/scratch.c" scratch.tile -o result.c
  grep -q 'must not outgrow' result.c
  assert_same_output "$PROGRAMS/scratch.c" result.c
}

@test "each file of the run-time support compiles alone, without a warning" {
  for file in "$ROOT"/lib/runtime/*.c; do
    [[ $file != */mpi* ]] || continue
    for openmp in -fopenmp -fno-openmp; do
      gcc -std=c99 -Wall -Wextra -Werror -Wno-unknown-pragmas "$openmp" -c "$file"
    done
    for target in x86_64-linux-gnu aarch64-linux-gnu riscv64-linux-gnu arm64-apple-macos12; do
      clang-19 --target="$target" -Wall -Wextra -Werror -Wno-unused-function -fopenmp -S "$file"
    done
  done
  for file in "$ROOT"/lib/runtime/*.f90; do
    [[ $file != */mpi* ]] || continue
    gfortran -std=f2008 -Wall -Wextra -Werror -fopenmp -c "$file"
  done
}
