#!/usr/bin/env bats
# The driver, and the installed tools.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  write_nest "$WAVE"
}

@test "the driver writes what the pipeline writes" {
  polyextract k.c | schedule | trafo | tile | scan >piped.c
  polyloom k.c | diff - piped.c
  polyloom -o out.c k.c
  diff out.c piped.c
  assert_same_output k.c out.c
}

@test "each option reaches its tool, in each spelling" {
  mkdir 'my include'
  echo '#define FIRST 1' >'my include/first.h'
  sed -i -e '1i #include "first.h"' -e 's/i = 1; i < n/i = FIRST; i < n - LAST/' k.c
  polyextract -I 'my include' -D 'LAST=(1 + 1)' -std=c11 k.c | schedule --algorithm feautrier --async |
    trafo | tile --sizes 5,7 --always | scan >piped.c
  polyloom -I 'my include' -D 'LAST=(1 + 1)' -std=c11 --algorithm feautrier --async --sizes 5,7 --always k.c |
    diff - piped.c
  polyloom k.c '-Imy include' '-DLAST=(1 + 1)' -std=c11 --algorithm=feautrier --async --sizes=5,7 --always |
    diff - piped.c
}

@test "names with blanks, quotes, dollars or a leading dash are only names" {
  name=$'-a "b\' $(touch c) *.c'
  cp -- k.c "$name"
  polyloom --keep "$name.d" -o "$name.out" -- "$name"
  [[ -s $name.out && -s $name.d/${name%.c}.sched && ! -e c ]]
}

@test "--keep leaves files that give the same program again" {
  polyloom --keep work/deep k.c -o out.c
  [[ $(cd work/deep && echo k.*[^e] k.tile) == 'k.qual k.sched k.scop k.trafo k.trc k.tile' ]]
  scan work/deep/k.{scop,tile} | diff - out.c
  tile work/deep/k.{scop,trafo,qual} | scan | diff - out.c
  polyloom k.c work/deep/k.sched | diff - out.c
  polyloom work/deep/k.scop | diff - out.c
  polyloom k.c work/deep/k.tile | diff - out.c
}

@test "the user's own mapping is used, checked and not overwritten" {
  echo 'S1[i, j] -> [j, i] # mine' >k.sched
  polyloom --keep . k.c k.sched -o out.c
  assert_contains "$(trafo --emit sched k.scop k.trafo)" '[time j, time i]'
  grep -q mine k.sched
  echo 'S1[i, j] -> [-j, i]' >k.sched
  assert_refused 'would reverse' polyloom k.c k.sched
  assert_exits 2 'has no effect beside k.sched' polyloom --algorithm identity k.c k.sched
}

@test "--explain reports each region on standard error only" {
  polyloom --always --explain k.c >explained.c 2>report
  polyloom --always k.c | diff - explained.c
  grep -q '^k.c:[0-9:]* note: new loops for 1 statement' report
  grep -q 'on threads: ' report
}

@test "a failure in any stage gives one message and leaves the output as it was" {
  echo precious >out.c
  echo 'int f( {' >broken.c
  echo 'S1[i] -> [i]' >k.sched
  assert_refused 'broken.c:1:' polyloom broken.c -o out.c
  assert_refused 'absent.c: error: cannot read' polyloom absent.c -o out.c
  assert_refused 'k.sched:1:3: error' polyloom k.c k.sched -o out.c
  (($(wc -l <refused.err) == 1))
  assert_exits 2 '--sizes takes numbers' polyloom --sizes 0 k.c -o out.c
  assert_exits 2 '--algorithm takes' polyloom --algorithm best k.c -o out.c
  [[ $(cat out.c) == precious ]]
}

@test "the output may not be an input, under any name" {
  cp k.c copy.c
  ln -s k.c link.c
  assert_exits 2 'would overwrite an input' polyloom k.c -o ./k.c
  assert_exits 2 'would overwrite an input' polyloom k.c -o link.c
  diff k.c copy.c
}

@test "a wrong command line exits with 2" {
  assert_exits 2 'expected a source file' polyloom
  assert_exits 2 "unrecognised option '--fast'" polyloom --fast k.c
  assert_exits 2 "unrecognised option '--always=1'" polyloom --always=1 k.c
  assert_exits 2 "option '-o' needs a value" polyloom k.c -o
  assert_exits 2 'expected one source file' polyloom k.c k.c
}

@test "the driver has every option of the filters that shapes the whole program" {
  for option in $(for tool in schedule tile scan; do "$tool" --help | sed '/^  --ratio/,/^  --merge/d; /--block/,$d'; done | grep -oE '^  --[a-z0-9-]+'); do
    [[ $option == --emit ]] || assert_contains "$(polyloom --help)" "$option"
  done
}

@test "--keep replaces its own files, and never an edited one" {
  polyloom --keep work k.c >first.c
  echo '# mine' >>work/k.sched
  polyloom --keep work --sizes 7 k.c >second.c 2>messages
  grep -q mine work/k.sched
  grep -q '/7)' work/k.tile
  [[ $(cat messages) == 'work/k.sched: warning: not replaced, since it was edited'* ]]
}

@test "the output may not be a header, for the driver or any stage" {
  echo '#define FIRST 1' | tee first.h >copy.h
  sed -i '1i #include "first.h"' k.c
  assert_exits 2 'would overwrite an input' polyloom k.c -o first.h
  polyextract k.c | schedule >k.scop
  [[ $(schedule --emit headers k.scop) == '"./first.h"' ]]
  assert_exits 2 'would overwrite an input' polyloom k.scop -o "$PWD/first.h"
  assert_exits 2 'would overwrite an input' trafo k.scop -o first.h
  diff first.h copy.h
  echo 'parameter (n = 9)' >size.inc
  printf '%s\n' "include 'size.inc'" 'real a(n)' 'do i = 1, n' 'a(i) = 0' 'end do' 'end' >k.f90
  assert_exits 2 'would overwrite an input' polyloom k.f90 -o size.inc
}

@test "the output may not be a header of the system, nor a file of --keep" {
  mkdir system
  echo '#define FIRST 1' >system/first.h
  sed -i '1i #include <first.h>' k.c
  assert_exits 2 'would overwrite an input' polyloom --compiler 'gcc -isystem system' k.c -o system/first.h
  assert_exits 2 'would overwrite an input' polyloom cc gcc -isystem system -c k.c -o system/first.h
  grep -q FIRST system/first.h
  echo '# mine' >k.sched
  assert_exits 2 'would overwrite a file of --keep' polyloom -I system --keep . k.c -o k.sched
  [[ $(<k.sched) == '# mine' ]]
}

@test "a .tile with the scheduler's pieces needs no .trc" {
  write_nest "$MIRROR"
  polyloom --always --keep work k.c -o out.c
  grep -q 'S1_2\[' work/k.tile
  polyloom k.c work/k.tile | diff - out.c
  polyloom work/k.scop work/k.tile | diff - out.c
}
