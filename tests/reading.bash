# What the suites on calls and on compilers share. They run in the test's temporary directory.

# regions FILE [COMPILER]: the number of regions that polyextract finds, asking COMPILER if given.
regions() {
  polyextract ${2:+--compiler "$2"} --emit scop "$1" | awk '/^region / { n++ } END { print n + 0 }'
}

# assert_regions NUMBER FILE [COMPILER]
assert_regions() {
  local found
  found=$(regions "${@:2}")
  [[ $found == "$1" ]] ||
    fail "expected $1 regions, found $found" "$(polyextract ${3:+--compiler "$3"} --verbose "$2" 2>&1 >/dev/null)"
}

# assert_like_compiler COMPILER FILE [OPERAND...]: built with COMPILER and the further operands, the
# results with and without asking that compiler both print what the original does. Only the first is
# tried if ONLY_ASKED is set.
assert_like_compiler() {
  local compiler asked results=(asked) result
  read -ra compiler <<<"$1"
  [[ -n ${ONLY_ASKED-} ]] || results+=(unasked)
  "${compiler[@]}" -w "${@:2}" -o original.exe -lm
  ./original.exe >expected.out
  for result in "${results[@]}"; do
    asked=()
    [[ $result == unasked ]] || asked=(--compiler "$1")
    polyextract "${asked[@]}" "$2" | schedule | trafo | tile --always | scan -o "$result.${2##*.}"
    "${compiler[@]}" -w -fopenmp "$result.${2##*.}" "${@:3}" -o "$result.exe" -lm
    assert_prints expected.out "./$result.exe"
  done
}

# c_program BODY: writes k.c from the declarations on standard input and a nest over i and j with
# this body. It prints a hash of the array a.
c_program() {
  cat - >k.c
  cat >>k.c <<END
int printf(const char *, ...);
enum { n = 300 };
double a[n][n];
void kernel(int m) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++) { $1 }
}
int main(void) {
  unsigned long hash = 0, k = 0;
  ${SETUP-}
  kernel(n);
again:
  hash = hash * 31 + (unsigned long)(long)(a[k / n][k % n] * 1e9);
  if (++k < n * n) goto again;
  printf("%lu\n", hash);
}
END
}

# fortran_program FILE BODY: likewise, with standard input as the inside of a module.
fortran_program() {
  { echo 'module m' && cat && echo 'end module'; } >"$1"
  cat >>"$1" <<END
program p
  use m
  integer, parameter :: n = 300
  real(8), save :: a(n, n)
  ${SETUP-}
  a = 1
  last = n - command_argument_count()
  do j = 1, last
    do i = 1, last
      $2
    end do
  end do
  print '(z16)', sum(ishft(transfer(a, [0_8]), -32) + 3 * ibits(transfer(a, [0_8]), 0, 32))
end program
END
}
