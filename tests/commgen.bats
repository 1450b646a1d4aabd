#!/usr/bin/env bats
# commgen's routines, and its readers of requests, records, tables and templates.

load helpers
load streams
load comm/mpi

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  write_examples
}

# on_ranks RANKS PROGRAM
on_ranks() {
  timeout 120 mpirun -np "$@" </dev/null
}

# assert_line_refused MESSAGE LINE [OPTION...]: the line is the second of its file.
assert_line_refused() {
  printf '# first\n%s\n' "$2" >lines
  assert_refused "lines:2:$1" commgen --type double "${@:3}" lines
}

# assert_table_refused MESSAGE EDIT: the example table is refused once sed has made the edit.
assert_table_refused() {
  sed "$2" running.table >edited
  assert_refused "edited:$1" commgen --type double --templates . --table edited <<<'y = running{x}'
}

# assert_template_refused MESSAGE LINE...
assert_template_refused() {
  printf '%s\n' "${@:2}" | tee running.c >running.f90
  for language in c fortran; do
    assert_refused "$1" commgen --type double --language $language --templates . \
      --table running.table <<<'y = running{x}'
  done
}

@test "a sample of the C routines is right on 1, 2, 3, 4 and 7 ranks" {
  [[ $("$ROOT/tests/comm/run" c 17 | grep -c ': 73 routines are right') == 5 ]]
}

@test "a sample of the Fortran routines is right on 1, 2, 3, 4 and 7 ranks" {
  [[ $("$ROOT/tests/comm/run" fortran 23 | grep -c ': 54 routines are right') == 5 ]]
}

@test "the example runs in C and in Fortran" {
  commgen --type double spread.requests -o routines.c
  mpicc spread.c -o from-c
  [[ $(on_ranks 3 ./from-c) == '123 123 6 3' ]]
  commgen --type double --language fortran --emit object spread.requests -o routines.o
  mpif90 spread.f90 routines.o -o from-fortran
  [[ $(on_ranks 3 ./from-fortran) == '123 123 6 3' ]]
}

@test "a record gives the same routine as its request" {
  commgen --emit record spread.requests | diff - spread.records
  printf '%s\n' 'call f{a[n],b[n]} on g by ring' 'int64: s = *{x} as p' >requests
  printf '%s\n' '3 28 1 115' 'int64: 1 6 1 5 with * as p' >records
  commgen --type float --from-record --operator f records | diff - <(commgen --type float requests)
  # The words count, not the row.
  assert_contains "$(commgen --type float --from-record <<<'1 6 1 69')" 'MPI_Comm group)'
}

@test "a user's template and table work, with more than 16 defines" {
  {
    echo 'template 7 mine running'
    echo case PF_INOUT D{2..33}
    echo 'y = running{x}' Yes No{,,,,,,,,,,,,,} Yes Yes No{,,,,,,,,,,,,,,} Yes
  } >table
  [[ $(commgen --templates . --emit record <<<'y = running{x}') == '7 1 3 32769 1 1' ]]
  cat >>running.c <<'END'
#if D16 && D17 && D33 && !defined(D18)
int main(void) {
  @TYPE@ x = 5, y;
  MPI_Init(0, 0);
  @NAME@(&x, &y);
  printf("%d\n", y);
  return MPI_Finalize();
}
#endif
END
  commgen --templates . --type int --from-record -o program.c <<<'7 1 3 32769 1 1'
  mpicc program.c -o program
  [[ $(on_ranks 3 ./program | sort -n | numbers) == '5 10 15' ]]
}

@test "a bad argument at run time ends the job with a message" {
  commgen --type int32 --name spread -o program.c <<<'x = broadcast{x}'
  echo 'int main(void) { int x = 0; MPI_Init(0, 0); spread(&x, 2); return MPI_Finalize(); }' >>program.c
  mpicc program.c -o program
  run -1 on_ranks 2 ./program
  assert_contains "$output" 'spread: the root is not a rank'
}

@test "files from other systems and other spellings give the same routines" {
  mkdir windows
  for file in running.c running.table spread.requests; do
    { printf '\357\273\277' && sed 's/$/\r/' $file; } >windows/$file
  done
  commgen --type double windows/spread.requests | diff - <(commgen --type double spread.requests)
  for folder in . windows; do
    commgen --type int64 --templates $folder --table $folder/running.table -o $folder/out <<<'y = running{x}'
  done
  diff out windows/out
  commgen <<<$'\nDouble  Precision ::\tCALL MAX { a(:) , b(:) } ON g; # größte' |
    diff - <(commgen --type double <<<'call max{x[n],y[n]} on g')
}

@test "a routine is written once, and a name has one meaning" {
  [[ $(commgen --type int <<<$'s = +{x}\nt = +{y}' | grep -c '^void') == 1 ]]
  assert_refused "2:1: error: 'sum_int32' names another routine or function at <stdin>:1" \
    commgen --type int <<<$'s = +{x}\ns = +{x} by tree'
  assert_refused "'f' names another" commgen <<<$'int: s = f{x}\nfloat: s = f{x}'
  assert_refused "'A' names another" commgen --type int --language fortran <<<$'s = +{x} as a\ns = *{x} as A'
  assert_line_refused "1: error: 'f' names another" 's = f{x} as f'
}

@test "bad requests are refused with their place" {
  assert_line_refused "8: error: expected '}'" 's = +{x'
  assert_line_refused "5: error: expected '+', '*'" 's = -{x}'
  assert_line_refused "5: error: expected '+', '*'" "s = \`id\`{x}"
  assert_line_refused "5: error: 'f\$(id)' is not a name" "s = f\$(id){x}"
  assert_line_refused '1: error: expected a variable in ASCII' $'x\302\240= +{x}'
  assert_line_refused "5: error: 'while' is reserved" 's = while{x}'
  assert_line_refused "13: error: names that start with 'mpi_'" 's = +{x} as MPI_Send'
  assert_line_refused "1: error: the template uses the name 'rank'" 's = rank{x}'
  assert_line_refused "1: error: the template uses the name 'Run'" 's = +{x} as Run' --language fortran
  assert_line_refused "1: error: expected the type 'int32'" 'quad: s = +{x}'
  assert_line_refused "1: error: 'max' does not apply to the type 'complex'" 'complex: s = max{x}'
  assert_line_refused '1: error: the table has no case of this form' 's = +{x(n)}'
  assert_line_refused "1: error: this case has no template 'ring', only 'tree' or" 'x = broadcast{x} by ring'
  assert_line_refused "1: error: 'x' and 'X' are one variable" 'X = +{x}'
  assert_line_refused '1: error: expected a request (records need --from-record)' '1 1 1 19'
  assert_refused 'no type is given' commgen <<<'s = +{x}'
  assert_refused 'expected a request' commgen </dev/null
  assert_refused 'cut short' commgen <<<'%% scop 1'
}

@test "bad records are refused with their place" {
  assert_line_refused '1: error: the table has no template 99' '99 1 1 19' --from-record
  assert_line_refused '3: error: expected the number of a case from 1 to 36' '1 37 1 19' --from-record
  assert_line_refused '5: error: expected 1 word' '1 1 2 19 0' --from-record
  assert_line_refused '6: error: expected a word of 7 defines' '1 1 1' --from-record
  assert_line_refused '7: error: expected a word of 7 defines from 0 to 127' '1 1 1 128' --from-record
  assert_line_refused "10: error: expected 'with'" '1 1 1 19 4' --from-record
  assert_line_refused "1: error: the operator '+' does not fit" '1 1 1 19 with +' --from-record
  assert_line_refused '1: error: the define PF_SUM does not fit' '1 1 1 7' --from-record
  assert_refused 'exactly one of PF_SUM' commgen --type int --from-record <<<'1 1 1 3'
}

@test "bad tables are refused with their place" {
  assert_table_refused "1:1: error: expected 'template'" 1d
  assert_table_refused '2:1: error: there is a template 1 already' 1p
  assert_table_refused "2:1: error: expected 'template' or 'case'" 2d
  assert_table_refused "2:45: error: the define 'PF_INOUT' is listed twice" 's/PF_GROUP/PF_INOUT/'
  assert_table_refused '3:24: error: expected Yes or No for PF_INOUT' '3s/Yes/Ja/'
  assert_table_refused '4:1: error: this is the same case' 3p
  assert_table_refused '3:1: error: expected a case' 3,4d
  assert_table_refused "1:1: error: cannot find the template file 'absent.c'" '1s/running/absent/'
}

@test "bad templates are refused with their place" {
  assert_template_refused ":2:3: error: there is no substitution '@TYP@'" '' '  @TYP@ x;'
  assert_template_refused ":1: error: cannot find the template file 'absent'" '#include "absent"'
  assert_template_refused ':1: error: expected "FILE" or <FILE>' '#include'
  assert_template_refused 'included more than 16 deep' '#include "running.c"'
  assert_template_refused '@MPI_OP@, which this case lacks' '@NAME@ @MPI_OP@'
  assert_template_refused 'gives no routine' ''
  assert_template_refused ':2: error: unterminated #if' '' '#if PF_INOUT'
  assert_template_refused 'error: #error no scalars' '#if 0' '#include "begin.c"' '#else' ' # error no scalars' '#endif'
  grep -q '^./running.f90:4:' refused.err
}

@test "the command line" {
  while read -r option; do
    assert_contains "$(sed 's/\\-/-/g' "$ROOT/man/commgen.1")" "$option"
  done < <(commgen --help | grep -oE '^ +--[a-z-]+')
  for option in --type=quad --language=ada --emit={tree,object} '--name=a;b' --operator=+; do
    assert_exits 2 "${option%%=*}" commgen "$option" spread.requests
  done
  assert_exits 2 'would overwrite an input' commgen --table running.table -o running.table --list
  assert_refused "cannot run 'cc -v'" commgen --type int --emit object --compiler 'cc -v' -o out spread.requests
  [[ ! -e out ]]
}
