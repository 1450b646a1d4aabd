# What `polyloom check` and `polyloom tune` share: building the user's program, and running it in a
# copy of the current folder.

# choose_compiler WORD...: sets `compiler` and `is_fortran` by the files among the words.
# shellcheck disable=SC2034 # the callers read them
choose_compiler() {
  if [[ " $* " =~ \.([fF]|for|FOR|ftn|fpp|f77|[fF]9[05]|[fF]0[38])\  ]]; then
    read -ra compiler <<<"${FC:-gfortran} ${FFLAGS--O3 -march=native}"
    is_fortran=true
  else
    read -ra compiler <<<"${CC:-cc} ${CFLAGS--O3 -march=native}"
    is_fortran=false
  fi
  compiler+=(-ffp-contract=off)
}

# is_parallel_already WORD...: whether a file among the words uses OpenMP.
is_parallel_already() {
  local word
  for word; do
    [[ ! -f $word ]] || ! grep -qIiE 'pragma[ "(]+omp|omp[.]h|omp_lib|^[ c*]*!?[$]omp' -- "$word" || return 0
  done
  return 1
}

# open_scratch: sets `scratch` to a folder that goes when the script ends, and leaves the current
# folder in its folder.tar. Links become copies, so that a program cannot write through one.
open_scratch() {
  local largest_mb=1024 size
  size=$(du -smL --exclude=.git . 2>/dev/null | cut -f1) || true
  if ((size > largest_mb)); then
    echo "polyloom: error: the programs run in copies of this folder, which has more than $largest_mb MB; use a smaller one" >&2
    exit 1
  fi
  scratch=$(realpath -- "$(mktemp -d)")
  trap 'chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
  tar -chf "$scratch/folder.tar" --ignore-failed-read --warning=none --exclude=.git \
    --exclude="./${scratch#"$(pwd -P)"/}" . || (($? == 1))
}

# fresh_folder: makes the copy $scratch/folder.
fresh_folder() {
  mkdir "$scratch/folder"
  tar -xf "$scratch/folder.tar" --warning=none -C "$scratch/folder"
}

# masked FIRST SECOND FILE [LIST]: FILE with [varies] for each word in which FIRST and SECOND differ.
# The lines that hold one are added to LIST.
masked() {
  first=$1 second=$2 list=${4-} awk '{
    split(((getline line <ENVIRON["first"]) > 0 ? line : ""), a)
    split(((getline line <ENVIRON["second"]) > 0 ? line : ""), b)
    varies = 0
    for (k = 1; k <= NF; k++) if (k in a && k in b && a[k] "" != b[k] "") { $k = "[varies]"; varies = 1 }
    if (varies && ENVIRON["list"] != "") print "  " $0 >>ENVIRON["list"]
    print
  }' <"$3"
}

# has_steady_number FILE...: whether masking has left a digit.
has_steady_number() {
  grep -q '[0-9]' -- "$@"
}
