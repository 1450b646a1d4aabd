#!/usr/bin/env bats
# What all the filters share: the command line and the stream.

load helpers
load streams

FILTERS=(schedule trafo tile scan)

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  write_nest "$PRODUCT"
  schedule k.scop | trafo | tile --always >whole
}

sections() {
  awk '$1 == "%%" && $2 != "end" { print $2 }' | numbers
}

@test "each tool has help, a version, and a manual page with all its options" {
  for tool in "${FILTERS[@]}" polyloom; do
    [[ $("$tool" --version) =~ ^$tool\ .*[0-9]+\.[0-9]+\.[0-9]+$ ]]
    "$tool" --help >help
    assert_contains "$(cat help)" "Usage: $tool"
    while read -r option; do
      assert_contains "$(sed 's/\\-/-/g' "$ROOT/man/$tool.1")" "$option"
    done < <(grep -oE '^ +--[a-z0-9-]+' help)
  done
}

@test "a wrong command line exits with 2" {
  for tool in "${FILTERS[@]}"; do
    assert_exits 2 "$tool: error: unrecognised option '--stri'" "$tool" --stri whole
    assert_exits 2 'would overwrite an input' "$tool" whole -o whole
    assert_exits 2 'would overwrite an input' "$tool" whole -o k.c
    # shellcheck disable=SC2094
    assert_exits 2 'would overwrite an input' "$tool" -o whole <whole
  done
  assert_exits 2 "--emit takes 'source'" schedule --emit plan whole
  for option in --sizes={0,1x,'8,',-1} --l1={0,12,2G} --l2=big --vector-bits={64,384} --vector-registers=2; do
    assert_exits 2 "${option%%=*} takes" tile "$option" whole
  done
}

@test "tile's options describe another machine" {
  tile --emit tile --always --vector-bits 128 --vector-registers 16 --l1 32K --l2 1m k.scop >small
  tile --emit tile --always --vector-bits 128 --l1 32768 --l2 1048576 k.scop | diff - small
  assert_contains "$(tile --emit tile --always --sizes 5,7 whole)" '/5)'
}

@test "-o writes the whole file or nothing, and keeps its mode" {
  echo precious >out
  chmod 640 out
  assert_refused 'cut short' scan -o out < <(head -n 30 whole)
  [[ $(cat out) == precious ]]
  scan whole -o out
  scan whole | diff - out
  [[ $(stat -c %a out) == 640 ]]
  assert_refused 'absent/out: error: cannot write' scan whole -o absent/out
  assert_refused 'cannot write: No space' scan whole -o /dev/full
  [[ -z $(find . -name '.polyloom*') ]]
}

@test "a tool replaces its sections, drops the derived ones and copies the others" {
  printf '%%%% notes 3\nanything\n%%%% end\n' >>whole
  [[ $(sections <whole) == 'source scop dep sched trafo qual trc tile notes' ]]
  [[ $(schedule whole | sections) == 'source scop dep sched notes' ]]
  [[ $(trafo whole | sections) == 'source scop dep sched trafo qual trc notes' ]]
  tile --always whole | diff - whole
  assert_contains "$(scan whole 2>&1 >/dev/null)" "warning: section 'notes' is unknown"
}

@test "a bare section overrides the stream's and what was derived from it" {
  printf '%s\n' 'S1[i] -> [0, -i]' 'S2[i, j] -> [1, j, i]' >mine.SCHED
  diff <(scan whole mine.SCHED) <(scan mine.SCHED k.scop)
  assert_scans mine.SCHED
  cp mine.SCHED other.sched
  assert_refused "section 'sched' is already given by mine.SCHED" scan whole mine.SCHED other.sched
}

@test "any stage may be left out" {
  assert_scans
  for stage in schedule trafo 'tile --always'; do
    $stage k.scop >partial
    assert_scans partial
  done
}

@test "dep is computed anew if it is missing or either it or scop was edited" {
  printf '%s\n' 'S1[i] -> [i]' 'S2[i, j] -> [i, 1, -j]' >k.sched
  sed '/^  memory/d' k.scop >forged
  assert_refused 'would reverse' scan forged k.sched
  sed '/^%% dep/,$d' k.scop | schedule --emit dep | diff - <(schedule --emit dep k.scop)
  sed '/domain/s/0 <= j < n/j = 0/' k.scop >edited
  trafo edited k.sched >/dev/null
}

@test "an edited source is refused" {
  sed '/^|/s/3 \* y/4 * y/' whole >edited
  assert_refused 'edit k.c itself and run polyextract again' scan edited
}

@test "a scop whose body and accesses disagree is refused" {
  while IFS='|' read -r edit message; do
    sed "$edit" k.scop >edited
    assert_refused "$message" schedule edited
  done <<'END'
/access y/s/ must-write//|is not marked as a write
/access x/s/ read//|is not marked as a read
/access x/s/x\[j\]/x[i]/|has another subscript 1
/domain/s/0 <= j < n/j >= 0/|expected a lower and an upper bound for every counter
s/position 0 1 0/position 0 0 0/|expected S2 to have a position after S1
END
}

@test "no line of the program can pass for a header" {
  printf '/*\n%%%% end\n%%%% sched 1\r\n\xff\t \n*/ // no line end' >>k.c
  polyloom k.c | tail -n 5 | cmp - <(tail -n 5 k.c)
}

@test "CRLF, a byte-order mark, tabs, blank lines and comments change nothing" {
  scan whole >expected.c
  for name in sched trafo qual trc tile; do
    tile --always --emit "$name" whole >"clean.$name"
    { printf '\xef\xbb\xbf# gr\xc3\xb6\xc3\x9fer\r\n\r\n' && sed -e 's/^\( *\)/\1\1\1\1/' -e 's/        /\t/g' -e 's/$/ \r\n/' "clean.$name"; } >"k.$name"
  done
  diff <(scan k.scop k.sched) <(scan k.scop clean.sched)
  diff <(scan k.scop k.{trafo,qual,trc}) <(scan k.scop clean.{trafo,qual,trc})
  scan k.scop k.trc k.tile | diff - expected.c
  { printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' whole; } | scan | diff - expected.c
}

@test "input that is not a stream is refused with its line" {
  : >empty
  mkdir folder
  iconv -t UTF-16 whole >wide
  cat k.scop k.scop >twice
  sed 's/^%% scop 1/%% scop 2/' whole >newer
  for tool in "${FILTERS[@]}"; do
    assert_refused '<stdin>:1: error: expected a stream from polyextract' "$tool" <empty
    assert_refused 'k.c:1: error: expected a stream from polyextract' "$tool" k.c
    assert_refused 'folder: error: cannot read' "$tool" folder
    assert_refused 'wide:1: error: expected text in UTF-8' "$tool" wide
    assert_refused "a second section 'source'" "$tool" twice
    assert_refused "expected version 1 of section 'scop', but found 2" "$tool" newer
  done
}

# Each tool with an input that gives it more than a kilobyte to write.
WRITERS=('polyextract k.c' 'polyextract --openscop k.c' 'schedule whole' 'trafo whole' 'tile whole' 'commgen whole'
  'scan whole' 'polyview whole' 'polyloom --always k.c')

@test "a full disk leaves the old file, and no other" {
  mkdir out
  echo precious >out/file
  for command in "${WRITERS[@]}"; do
    # shellcheck disable=SC2086
    TMPDIR=$PWD/out run -1 prlimit --fsize=1000 $command -o out/file
    assert_contains "$output" 'error: cannot write: File too large'
    [[ $(<out/file) == precious && $(ls -A out) == file ]]
    run -1 bash -c "$command >/dev/full"
    assert_contains "$output" 'cannot write: No space'
  done
}

@test "a closed pipe ends a tool without a word" {
  mkfifo pipe
  # The reader is gone before the tool starts.
  exec {reader}<>pipe
  exec {writer}>pipe {reader}<&-
  for command in "${WRITERS[@]}"; do
    status=0
    # shellcheck disable=SC2086
    env --default-signal=PIPE $command 1>&"$writer" 2>err || status=$?
    ((status == 141)) || fail "$command: status $status"
    [[ ! -s err ]] || fail "$command: $(<err)"
  done
}

@test "an interrupt leaves the old file, and no other" {
  mkdir out
  mkfifo pipe
  echo precious >out/file
  for tool in polyextract "${FILTERS[@]}" commgen polyview 'polyloom --keep out'; do
    # shellcheck disable=SC2086
    TMPDIR=$PWD/out setsid env --default-signal=INT $tool pipe -o out/file &
    # This returns once the tool has opened its input.
    exec {writer}>pipe
    kill -INT -- -$!
    status=0
    wait $! || status=$?
    exec {writer}>&-
    ((status == 130)) || fail "$tool: status $status"
    [[ $(<out/file) == precious && $(ls -A out) == file ]]
  done
}

@test "an interrupt while commgen runs a compiler leaves no file" {
  mkdir out
  printf '#!/bin/sh\nkill -INT 0\n' >compiler
  chmod +x compiler
  TMPDIR=$PWD/out run -130 setsid -w env --default-signal=INT \
    commgen --type int --emit object --compiler ./compiler -o out/file <<<'s = +{x}'
  [[ -z $(ls -A out) ]]
}

# shellcheck disable=SC2016
@test "paths may have blanks, quotes and a leading dash" {
  for name in '-a b' "it's \"so\"" '$(touch x)*;\n' 'größe'; do
    mkdir -- "$name"
    cp -- k.c "$name/$name.c"
    polyextract -o "./$name/$name.scop" -- "$name/$name.c"
    polyextract --openscop -o "./$name/$name.osl" -- "$name/$name.c"
    schedule --emit sched -o "./$name/$name.sched" -- "$name/$name.scop"
    for tool in trafo tile commgen polyview scan; do
      "$tool" -o "./$name/out" -- "$name/$name.scop" "$name/$name.sched"
    done
    polyextract -- "$name/$name.c" "$name/$name.osl" | scan -o result.c
    build_exactly result.c result.o -c
    polyloom --always --keep "$name/kept" -o "$name/new.c" -- "$name/$name.c"
    [[ -s $name/kept/$name.tile && ! -e x ]]
    cp -- "$name/new.c" result.c
    assert_same_output k.c result.c
  done
}
