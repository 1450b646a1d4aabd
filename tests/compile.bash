# How the tests compile C and Fortran. CC and FC name the compilers.

# Tests run more threads than there are cores, where spinning would take most of the time.
export OMP_WAIT_POLICY=passive

# Programs pass empty variable-length arrays on purpose.
# shellcheck disable=SC2034
SANITIZE=('-fsanitize=address,undefined' -fno-sanitize=vla-bound -fno-sanitize-recover=all)

# fail MESSAGE...
fail() {
  printf '%s\n' "$@" >&2
  return 1
}

# build_exactly SOURCE PROGRAM [FLAG...]: with OpenMP, and without fusing multiplications into
# additions. Later flags win, so -O0 or -fno-openmp may be among them.
build_exactly() {
  local libraries=(-lm) compiler=${CC:-gcc}
  [[ ${1,,} != *.f?(90|or) ]] || compiler=${FC:-gfortran}
  [[ " ${*:3} " != *' -'@(c|fsyntax-only)' '* ]] || libraries=()
  "$compiler" -O1 -fopenmp -ffp-contract=off "${@:3}" "$1" -o "$2" "${libraries[@]}"
}

# build_noting_warnings SOURCE PROGRAM [FLAG...]: also lists the kinds of warning in
# PROGRAM.warnings. Those about the markers do not count.
build_noting_warnings() {
  build_exactly "$@" -Wall -Wextra 2>"$2.log" || fail "$(<"$2.log")" || return
  note_warnings "$2"
}

# note_warnings NAME: lists the kinds of warning of NAME.log in NAME.warnings.
note_warnings() {
  sed -n '/pragma \(end\)\?scop/d; s/.*[Ww]arning: .*\[\(-W.*\)\]$/\1/p' "$1.log" | sort -u >"$1.warnings"
}

# assert_no_new_warnings ORIGINAL RESULT: both were built by build_noting_warnings.
assert_no_new_warnings() {
  local kinds
  kinds=$(comm -13 "$1.warnings" "$2.warnings")
  [[ -z $kinds ]] || fail "new warnings in $2:" "$(grep -A2 -F -e "$kinds" "$2.log")"
}
