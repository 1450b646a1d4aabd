#!/usr/bin/env bats
# polyloom tune. The program's last lines decide how each run ends, and how long it takes.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export CC=gcc CFLAGS=-O0 FC=gfortran FFLAGS=-O0
}

# write_program [STATEMENTS]: k.c, in which `size` is POLYLOOM_TILE or 0, and USUAL the model's b.
write_program() {
  cat >k.c <<END
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static double a[64][64], b[64][64], c[64][64];
int main(int argc, char **argv) {
  for (int e = 0; e < 4096; e++) a[e / 64][e % 64] = b[e % 64][e / 64] = e % 7;
#pragma scop
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      for (int k = 0; k < 64; k++) c[i][j] += a[i][k] * b[k][j];
#pragma endscop
  const int size = getenv("POLYLOOM_TILE") ? atoi(getenv("POLYLOOM_TILE")) : 0;
  printf("%a %s\n", c[5][9], argv[argc - 1]);
  ${1-}
}
END
  usual=$(polyextract -DUSUAL=0 k.c | schedule | tile --ratio 1:1 --emit tile | awk '$1 == "tile-size" { print $3 }')
  sed -i "s/USUAL/$usual/g" k.c
}

# tune_until PATTERN ARGUMENT...: stops the search once it has said this. Sets `output` and `status`.
tune_until() {
  : >"$BATS_FILE_TMPDIR/progress"
  polyloom tune "${@:2}" 2>"$BATS_FILE_TMPDIR/progress" 3>&- &
  while kill -0 $! 2>/dev/null && ! grep -q "$1" "$BATS_FILE_TMPDIR/progress"; do sleep 0.1; done
  kill $! 2>/dev/null || true
  status=0
  wait $! || status=$?
  output=$(<"$BATS_FILE_TMPDIR/progress")
}

@test "it saves a tiling that the pipeline takes, and touches nothing else" {
  write_program 'FILE *log = fopen("log", "a"); fprintf(log, "%d", getchar()); fclose(log);'
  echo mine >log
  run -0 polyloom tune --seconds 1 k.c -- 'two words' <log
  assert_contains "$output" 'saved k.tile'
  [[ $(<log) == mine && $(echo *) == 'k.c k.tile log' ]]
  polyloom k.c k.tile -o k.par.c
  # Noise may pick tiles so large that there are no threads.
  assert_contains "$(<k.par.c)" 'if (polyloom_safe)'
  run -1 polyloom tune k.c
  assert_contains "$output" 'k.tile exists'
}

@test "one build serves all sizes, an interrupt keeps the best, and Make takes it" {
  write_program 'if (size != USUAL / 2) usleep(300000);'
  printf '%s\n' '#!/bin/sh' "case \"\$*\" in *' -lm') echo >>'$PWD/builds' ;; esac" 'exec gcc "$@"' >counting
  chmod +x counting
  CC=$PWD/counting tune_until "b = $((usual / 2)): .* the best so far" k.c
  ((status == 130 && $(wc -l <builds) <= 4))
  assert_contains "$output" "interrupted; saved k.tile: --ratio 1:1, b = $((usual / 2))"
  grep -q "tile-size b $((usual / 2))" k.tile
  echo "include $ROOT/pipelines/polyloom.mk" >Makefile
  make k.par
  grep -q "tile($((usual / 2))," k.par.c
  build_exactly k.c original
  [[ $(./k.par x) == "$(./original x)" ]]
}

@test "a candidate that fails, differs or hangs is reported and skipped" {
  while IFS='|' read -r ending problem; do
    write_program "if (size == 0) usleep(20000); else $ending"
    tune_until skipped k.c -o k.tile
    assert_contains "$output" "--ratio 1:1, b = $usual: $problem; skipped"
    run ! grep tile-size k.tile
  done <<'END'
return 3;|ended with status 3
puts("more");|printed something else
fclose(fopen("more", "w"));|wrote other files
pause();|timed out
END
}

@test "a winner that does not beat the default in the end is dropped" {
  # The marks lie outside the copied folder. Only the first four runs with a size are fast.
  write_program "char mark[999]; int k = 0;
    do sprintf(mark, \"$BATS_FILE_TMPDIR/mark%d\", k++); while (access(mark, F_OK) == 0);
    if (size > 0) fclose(fopen(mark, \"w\"));
    usleep(size == 0 ? 100000 : k <= 4 ? 0 : 200000);"
  run -0 polyloom tune --seconds 4 k.c
  assert_contains "$output" 'saved k.tile: the default'
  run ! grep tile-size k.tile
}

@test "Fortran with a module, a large local array and a printed time" {
  printf '%s\n' 'module sizes' 'integer, parameter :: n = 1100' 'end module' >sizes.f90
  cat >k.f90 <<'END'
call run
contains
  subroutine run
    use sizes
    real(8) :: a(n, n)
    integer(8) :: clock
    a = 1
    !$pragma scop
    do j = 2, n
      do i = 2, n
        a(i, j) = 0.3d0 * a(i - 1, j) + 0.6d0 * a(i, j - 1)
      end do
    end do
    !$pragma endscop
    call system_clock(clock)
    print *, sum(a), 'at', clock
  end subroutine
end
END
  tune_until 'b = .* ms' --module sizes.f90 k.f90
  assert_contains "$output" 'words that differ between two runs of the original are not compared'
  [[ $output =~ --ratio\ 1:1,\ b\ =\ [0-9]+:\ [0-9]+\ ms && $(echo *) == 'k.f90 k.tile sizes.f90' ]]
  polyloom --strict --module sizes.f90 k.f90 k.tile | grep -q 'omp parallel'
}

@test "a tiling with pieces gets its .trc" {
  write_program
  printf '%s\n' 'S1[i, j, k] -> [0, i, j, k] if i < 9' 'S1[i, j, k] -> [1, i, j, k]' >mine.sched
  run -0 polyloom tune --seconds 1 k.c mine.sched
  polyloom k.c k.trc k.tile -o k.par.c
  build_exactly k.c original
  build_exactly k.par.c result
  [[ $(./result x) == "$(./original x)" ]]
}

@test "a program that cannot be checked is refused" {
  write_program
  sed -i '/printf/d' k.c
  run -1 polyloom tune k.c
  assert_contains "$output" 'prints nothing'
  run -2 polyloom tune --seconds soon k.c
  run -2 polyloom tune k.c -o k.c
}
