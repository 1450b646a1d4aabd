# For tests/random/run: the programs in C++ and those with Fortran's array syntax need no harness.
# Each prints lines that start with its seed, which must be the same for the original and the result.
# shellcheck disable=SC2154 # The variables are those of `attempt`.

# build_printing PROGRAM SOURCE COMMAND...
build_printing() {
  local more=(-I "$here" -Wall -Wextra)
  [[ $suffix == cpp ]] || more=(-I "$here/../fortran" "$here/fell_back.f90")
  "${@:3}" "${flags[@]}" "$2" "${more[@]}" -o "$1" 2>"$1.messages" || fail "$(<"$1.messages")"
}

# translate_printing VARIANT: half of the pipelines are told the compiler, and the others must suit any.
translate_printing() {
  local reading=(-I "$here" -I "$here/../fortran")
  if (($1 % 2 == 0)); then
    reading+=(--compiler "$compiler ${flags[*]}")
  elif [[ $suffix == cpp ]]; then
    reading+=("${flags[0]}")
  fi
  [[ ${words[0]} == polyextract ]] || words=(polyloom "${words[@]}")
  eval "${words[0]} ${reading[*]@Q} original.$suffix ${words[*]:1}" >"piped.$suffix"
}

# attempt_printing VARIANT COMPILER SEED...: does what `attempt` does. A quarter of the batches go
# through `polyloom cc`, which compiles twice; in C++ their loops stand in a header.
attempt_printing() {
  local words flags compiler=${compilers[$2]%% *} style=(--arrays) file=original.$suffix
  read -ra words <<<"${variants[$1]#@(exact|unmarked) }"
  read -ra words <<<"${words[*]/--reassociate/}"
  read -ra flags <<<"${compilers[$2]#* } -ffp-contract=off"
  [[ $suffix != cpp ]] || style=("--${flags[0]#-std=}")
  echo "${words[*]}; $compiler ${flags[*]}" >settings
  "$build/tests/random-programs" "${style[@]}" "${@:3}" || return
  cp "$file" "result.$suffix" && : >result.log
  build_printing original "$file" "$compiler" && mv original.messages original.log || return
  (
    ulimit -t 120
    if (($1 % 4 == 3)) && [[ ${words[0]} != polyextract ]]; then
      [[ $suffix != cpp ]] || { cp "$file" kernels.h && file=main.cpp && echo '#include "kernels.h"' >"$file"; }
      build_printing result "$file" polyloom cc "${words[@]}" "$work/spies/$compiler" &&
        ! grep 'compiled as it is' result.messages >&2
    else
      translate_printing "$1" && build_printing result "piped.$suffix" "$work/spies/$compiler"
    fi
  ) || return
  note_warnings original && note_warnings result && assert_no_new_warnings original result &&
    OMP_NUM_THREADS=1 timeout 300 ./original >expected &&
    OMP_NUM_THREADS=$(($3 / size % 3 + 2)) "${launcher[@]}" ./result >actual &&
    awk -f "$here/compare.awk" expected actual >outcomes &&
    awk -f "$here/describe.awk" "original.$suffix" "result.$suffix" outcomes
}
