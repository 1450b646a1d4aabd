#!/usr/bin/env bats
# What polyextract makes of Fortran, and that the constructs in fortran/ keep their results.
# shellcheck disable=SC2016,SC2154 # `$0` is a subscript; Bats sets `stderr`.

load helpers
load model

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  file=k.f90
}

# kernel DECLARATIONS BODY [BEFORE [AFTER]]: writes $file, in which BODY starts in line 5.
kernel() {
  printf '%s\n' "${3:-}" '      subroutine kernel(n, a, b)' "$1" '!$pragma scop' "$2" \
    '!$pragma endscop' "${4:-}" '      end' >"$file"
}

# read_model [OPTION...]: leaves the section scop of $file in `output`.
read_model() {
  polyextract --strict "$@" "$file" >k.scop
  schedule --algorithm identity k.scop >/dev/null
  output=$(sed -n '/^%% scop/,/^%% end/p' k.scop)
}

model() {
  kernel "$@"
  read_model
}

# refuses MESSAGE DECLARATIONS BODY [BEFORE [AFTER]]: only a warning without --strict.
refuses() {
  kernel "${@:2}"
  run -1 polyextract --strict "$file"
  has "$1"
  polyextract "$file" >/dev/null 2>&1
}

# rejects MESSAGE DECLARATIONS BODY
rejects() {
  kernel "${@:2}"
  run -1 polyextract "$file"
  has "$1"
}

# The model without the places in the file.
essence() {
  polyextract --strict --emit scop "$@" | sed '/^file /d; s/ at [0-9:]*.*//; s/ line [0-9]*//'
}

# keeps_results FILE
keeps_results() {
  local flags=(-O0 -fopenmp -ffp-contract=off -w -std=legacy) result=result.${1##*.}
  polyloom --strict --always "$1" -o "$result"
  gfortran "${flags[@]}" "$1" -o original
  gfortran "${flags[@]}" "${@:2}" "$result" -o result
  ./original >expected
  assert_prints expected ./result
}

LOOP=$'do i = 1, n\n a(i) = b(i)\nend do'

@test "sections, components, pointers and constructs keep their results" {
  keeps_results "$ROOT/tests/fortran/modern.f90" -fcheck=all
}

@test "flat subscripts, strides, statement functions and jumps keep their results" {
  keeps_results "$ROOT/tests/fortran/legacy.f"
}

@test "the bounds of an OpenMP loop repeat no call, on which gfortran crashes" {
  kernel 'real(8) a(n, *), b(n, *), c(n, n)' 'do l = 1, k
    b(1:n, 1) = l
    b(1:n, 2:m) = b(1:n, 2:m) - (a(1:n, 2:m) - a(1:n, :m - 1))
    c(2:n, 1:m) = c(2:n, 1:m) - (a(2:n, :m) - a(1:n - 1, :m))
    a(1:n - 1, :m - 1) = a(1:n - 1, :m - 1) - c(2:n, 1:m - 1) + c(1:n - 1, 1:m - 1) &
      - b(1:n - 1, 2:m) + b(1:n - 1, :m - 1)
  end do'
  polyloom --always --l1 32K --l2 1M --vector-bits 256 k.f90 -o result.f90
  gfortran -O1 -fopenmp -fsyntax-only result.f90
  grep -q '_last = ' result.f90
}

@test "subscripts are listed backwards, and parentheses and conversions stay" {
  model 'real(8) :: a(-1:n, n); real b(n)' '
    do j = n, 1, -2
      do i = 0, j
        a(i, j) = (a(i - 1, j) + b(j))**2 - (i + 1)/2
      end do
    end do'
  has 'language Fortran free 132' 'element "a($1, $0)"' 'loop j down' 'S1[j, i] -> a[j, i - 1]' \
    '(unary real_8_ "()"' '"**"' '(convert real_8_ (element real b@2'
  lacks exit
}

@test "fixed form: tabs, columns past 72, blanks, case, CRLF and a byte-order mark" {
  printf '%s\n' '      subroutine s(n, a)' '      real*8 a(n)' '      do 10 i = 1, n' \
    '      a(i) = a(i)*1.5d0' '   10 continue' '      end' >clean.f
  printf '%b\r\n' '\xef\xbb\xbfC caf\xc3\xa9' '\tSUBROUTINE s(n,' '\t1 a)' '      RE AL * 8 a(n)' '' \
    "$(printf '%-72s%s' '      D O1 0i=1,n' '+1')" '     0a(i) = a(i)*1. ! one' '* and' '     !5d0' \
    ' 1 0\tCONTINUE' '      END' >messy.for
  assert_contains "$(essence clean.f)" 'S1[i] : 1 <= i <= n'
  diff <(essence clean.f) <(essence messy.for)
}

@test "free form: semicolons, split names, comments and strings" {
  printf '%s\n' 'subroutine s(n, alpha)' 'real alpha(n)' 'do i = 1, n' 'alpha(i) = 1' 'end do' 'end' >clean.f90
  printf '%s\n' 'subroutine s(n, alpha); real alpha(n)' "print *, 'a ! &" "  &; do' ! it's" \
    'outer: do i = 1, & ! to' '' '! the end' ' n; al&' ' &pha(i) = 1; enddo outer' 'end' >messy.f90
  assert_contains "$(essence clean.f90)" 'S1[i] -> alpha[i]'
  diff <(essence clean.f90) <(essence messy.f90)
}

@test "options set the form and the line length" {
  printf '%s\n' '      real a(9)' '      do i = 1, 9' "$(printf '%-72s%s' '      a(i) = 1' '2')" \
    '      end do' '      end' >k.txt
  assert_contains "$(essence --form fixed k.txt)" '"1"'
  assert_contains "$(essence --form fixed --line-length 132 k.txt)" '"12"'
  run -2 polyextract --form card k.txt
  run -2 polyextract --form free --line-length 10 k.txt
}

@test "INCLUDE files are found beside the source and with -I, and are not overwritten" {
  mkdir inc
  echo 'double precision a(n), b(n)' >inc/types.inc
  refuses "the included file 'types.inc' was not found" "include 'types.inc'" "$LOOP"
  read_model -I inc
  has '"double precision"'
  run -2 polyextract -I inc k.f90 -o inc/types.inc
  echo "include 'types.inc'" >types.inc
  run -1 polyextract k.f90
  has 'may nest 16 deep'
}

@test "modules come from the file or from --module, with renames and private names" {
  printf '%s\n' 'module sizes' 'integer, parameter :: dp = kind(1d0)' 'real(dp) :: x(9), i' \
    'private i' 'end module' >sizes.f90
  refuses "'y' cannot be resolved: it may come from the module 'sizes'" \
    'use sizes, y => x; integer i' 'do i = 1, n; y(i) = 1; end do'
  kernel 'use sizes, y => x' 'do i = 1, n; y(i) = x; end do'
  read_model --module sizes.f90
  has 'array y real_8_ rank 1' 'array x real rank 0' 'digits(y) == 53' 'extents 9'
}

@test "a macro that is a number stays symbolic, and the guard tests the others" {
  file=k.F90
  kernel 'REAL_T a(n), b(n)' $'do i = 1, LAST\n a(i) = TWICE(b(i)) + b(SHIFT)\nend do' \
    '#define TWICE(x) (2*(x))'
  read_model -DREAL_T='real(8)' -DLAST=n-1 -DSHIFT=100
  has preprocessed 'text "(SHIFT)" hint 100' '"(LAST) == (n - 1)"' 'digits(a) == 53' 'at 6:2'
  kernel 'real a(n), b(n)' $'do i = 1, n\n a(i) = AT(i)\nend do'
  run -1 polyextract --strict '-DAT(k)=b(k)' k.F90
  has "k.F90:6:9: error: cannot model this: other options may change the macro 'AT'"
  kernel '#include "missing.h"' "$LOOP"
  run -1 polyextract k.F90
  has 'k.F90:3: error: missing.h'
}

@test "a counter gets its last value only if that may be read" {
  model 'real a(n), b(n)' "$LOOP" '' 'do i = 1, 2; print *, i; end do'
  lacks 'exit "i"'
  for use in 'print*,i' 'if (n > 0) call f(i)' $'contains\nsubroutine inner; b(1) = i; end subroutine'; do
    model 'real a(n), b(n)' "$LOOP" '' "$use"
    has 'exit "i"'
  done
  for declaration in 'save' 'common i' 'data i /1/' 'target i' 'namelist /g/ i' 'f(x) = x + i'; do
    model "real a(n), b(n); $declaration" "$LOOP"
    has 'exit "i"'
  done
}

@test "flat subscripts, stepped variables and unknown steps become affine" {
  model 'real a(*), b(*)' 'k = 0
    do j = 1, m; do i = 1, n; k = k + 1; a(k) = b(i + (j - 1)*ld); end do; end do'
  has 'S1[j, i] -> a[j, i]' 'S1[j, i] -> b[j, i]'
  lacks 'array k'
  model 'real a(*)' 'do i = n, 1, inc; a(i) = 0; end do'
  has 'element "a(n + $0 * inc)"' 'check condition "inc /= 0"'
}

@test "a section goes through a new array only if it may read what it has set" {
  model 'real a(n, n)' 'do j = 2, n; a(j:, j) = a(j:, j) - a(j:, j - 1)*a(j - 1, j); end do'
  lacks local
  model 'real a(n)' 'a(2:n) = a(1:n - 1)'
  has 'array a_new real rank 1 local'
}

@test "a temporary under a condition on data is local, and a hoisted product goes back" {
  model 'real a(n, n), b(n)' 'do j = 1, n
      if (b(j) > 0) then
        t = sqrt(b(j)); s = 2.5
        a(:, j) = t*s
      end if
      u = alpha*b(j)
      do i = 1, n; a(i, j) = a(i, j) + u; end do
    end do'
  has 'real rank 0 local scope 1' 'array taken logical' '+ (alpha * b[j])'
  lacks 'array u '
}

@test "a temporary that only feeds an update goes into it" {
  model 'real a(n), b(n)' 'do i = 1, n; d = a(i) - 1; b(1) = b(1) + d*d; end do'
  has '(a[i] - 1) * (a[i] - 1)'
  lacks 'array d'
}

@test "a pure function is called, with what it reads that changes, and another is inlined" {
  local loop='do i = 1, n; a(i) = f(a(i)); g = i; end do'
  function_with() { printf '%s\n' 'contains' "$1 function f(x)" 'real, intent(in) :: x; real :: f' "$2" 'end function'; }
  model 'real a(n), g' "$loop" '' "$(function_with pure 'f = x + n')"
  has '# a[i] = f(a[i])'
  lacks 'array g'
  model 'real a(n), g' "$loop" '' "$(function_with pure 'f = x + g')"
  has '# a[i] = f(a[i])' 'array g real rank 0 exclusive' 'access g@1 read uncertain [n]'
  model 'real a(n), g' "$loop" '' "$(function_with '' 'f = x + g')"
  has '# a[i] = (a[i] + g)'
  refuses "a call of 'f', which may have effects" 'real a(n), g' "$loop" '' "$(function_with pure 'f = h(x)')"
}

@test "procedures that take elements, sections and whole arrays are inlined with their results" {
  keeps_results "$ROOT/tests/fortran/calls.f90" -fcheck=do
  run -0 --separate-stderr polyextract --verbose --emit scop "$ROOT/tests/fortran/calls.f90"
  has '# c[j][i] = c[j][i] + b[j][k] * a[i][k]' '# a[j][i] = a[i][j]' '# flat[j][i] = shifted(a[j][i])'
  [[ $(grep -o "a call of '[a-z_]*'" <<<"$stderr" | xargs) == 'a call of daxpy a call of run' ]]
}

@test "a product that is written as calls of an axpy gets its register block" {
  local axpy=$'subroutine axpy(m, alpha, x, y)\nreal(8) alpha, x(m), y(m)
    do i = 1, m; y(i) = y(i) + alpha*x(i); end do\nend subroutine' call
  local arrays='real(8) a(n, n), b(n, n), c(n, n)'
  has_block() {
    sed -i 's/kernel(n, a, b)/kernel(n, a, b, c)/' k.f90
    run -0 polyloom --strict --explain k.f90 -o result.f90
    has 'in registers'
  }
  for call in 'a(1, k), c(1, j)' 'a(:, k), c(1:n, j)'; do
    call="do j = 1, n; do k = 1, n; call axpy(n, b(k, j), $call); end do; end do"
    kernel "$arrays" "$call" "$axpy" && has_block
    kernel "$arrays" "$call" '' $'contains\n'"$axpy" && has_block
    kernel "use blas; $arrays" "$call" $'module blas\ncontains\n'"$axpy"$'\nend module' && has_block
  done
}

@test "a subroutine is not inlined if the call may run another, or a name would change its meaning" {
  local body=$'real x\nx = x + 1\nend subroutine' loop='do i = 1, n; call f(a(i)); end do'
  model 'real a(n)' "$loop" $'subroutine f(x)\n'"$body"
  lacks everything
  read_model --compiler 'gfortran -fPIC'
  has everything
  model 'real a(n)' "${loop/f(/second(}" $'subroutine second(x)\n'"$body"
  has everything
  model $'real a(n)\ninterface\nsubroutine f(x) bind(c)\nend subroutine\nend interface' "$loop" $'subroutine f(x)\n'"$body"
  has everything
  model 'real a(n), one' "$loop" $'subroutine f(x)\nparameter (one = 1)\nx = one\nend'
  has everything
  model 'real a(n)' "$loop" $'subroutine f(x)\nif (x > 0) y = x\nx = y\nend'
  has everything
  model 'real(8) a(n)' "$loop" $'subroutine f(x)\n'"$body"
  has everything
  printf '%s\n' 'module m' 'contains' 'subroutine f(x)' "$body" 'end module' >m.f90
  kernel 'use m; real a(n)' "$loop"
  read_model --module m.f90
  has everything
}

@test "the call that is blamed is the one that could not be inlined" {
  printf '%s\n' 'subroutine k(n, a)' 'real a(n)' 'do i = 1, n' 'call f(a(i))' 'call g(a(i))' 'end do' 'end' \
    'subroutine f(x)' 'x = x + 1' 'end' >k.f90
  run -0 polyextract --verbose k.f90
  assert_contains "$output" "k.f90:5:1: note: left as it is: a call of 'g'"
}

@test "--dump-ir shows the variables and statements of each procedure" {
  kernel 'real(8), intent(in) :: a(0:n, *); real b(n)' 'do j = 1, n
    if (a(0, j) > 0) b(2:) = a(2:n, j)
    call f(j, b); print *, k
  end do'
  polyextract --dump-ir k.f90 | diff - <(
    cat <<'END'
procedure kernel
  variable n: integer, parameter, reference, outlives
  variable a: const [1:*]const [0:n]const real(8), parameter, reference, shared, outlives
  variable b: [1:n]real, parameter, reference, shared, outlives
  variable j: integer
  count (j; 1; n; 1)
    if (a[j][0] > <real(8)>(0))
      b[2:] = <real>(a[j][2:n])
    call f(in(j), inout(b))
    opaque "the statement 'print'" ()
END
  )
}

@test "what may overlap or has unknown effects is named" {
  kernel '' 'do i = 1, n; call f(i); end do'
  run -0 polyextract --strict -o k.scop k.f90
  has "5:14: note: a call of 'f' may have any effect"
  refuses "5:1: error: cannot model this: a loop that is parallel already, with the directive 'target simd'" 'real a(n), b(n)' $'!$omp target simd\n'"$LOOP"
  refuses "may make 'x' overlap 'y'" 'real x(9), y(9); equivalence (x(2), y)' 'x = y'
  refuses "a call of the function 'sin'" 'real a(n); external sin' 'do i = 1, n; a(i) = sin(1.); end do'
  refuses "a call of 'f'" 'real a(n)' 'do i = 1, n; call f(i); a = 0; end do'
  refuses "something else may change the counter 'i'" 'common i' 'do i = 1, n; call f; end do'
  refuses "a call of 'f', which may move 'a'" 'real, allocatable :: a(:)' 'do i = 1, n; call f(a); end do'
  refuses "'b' has the attribute 'volatile'" 'real a(n), b(n); volatile b' "$LOOP"
  refuses "'x' is private to each thread" $'real x(9); common /c/ x\n!$omp threadprivate(/c/)' 'x = 0'
  refuses "the pointers 'r%p' may overlap" 'type t; real, pointer :: p(:); end type; type(t) r(9)' \
    'do i = 1, 9; r(i)%p(1) = 0; end do'
  refuses 'a jump leads to the label 7' 'real a(n), b(n); goto 7' "7 $LOOP"
  refuses 'declarations follow' $'record /r/ s\nreal(8) a(n), b(n)' "$LOOP"
  refuses "the statement 'print'" '' 'do i = 1, n; print *, i; end do'
  refuses 'markers that do not enclose whole statements' 'real a(n)' 'do i = 1, n; a(i) = 0' '' 'end do'
}

@test "invalid Fortran in a region is an error with its place" {
  rejects "k.f90:5:10: error: expected an expression, but found '*2'" 'real a(n)' 'a(1) = 1+*2'
  rejects "k.f90:5:3: error: expected ')'" 'real a(n)' 'a(1'
  rejects "k.f90:5:1: error: 'a' has rank 1, but 2 subscripts" 'real a(n)' 'a(1, 2) = 0'
  rejects "k.f90:5:8: error: 'x' is not declared" 'implicit none; integer n; real a(n), b' 'a(1) = x'
  rejects "k.f90:5:8: error: 'b' is not an array" '' 'n = 1; b(1) = 0'
  rejects 'k.f90:5:1: error: this construct has no END DO' '' 'do i = 1, n'
  rejects "k.f90:5:14: error: the counter 'i' is changed" '' 'do i = 1, n; i = 2; end do'
  rejects 'k.f90:5:5: error: a condition must be one truth value' '' 'if (n) a = 1'
  rejects 'k.f90:5:7: error: expected the end of the statement' '' 'a = b c'
  rejects 'k.f90:5:1: error: expected an executable statement' '' 'loop over i'
}

@test "without markers, nests are found around what is not understood" {
  printf '%s\n' 'subroutine s(n, a)' 'real a(n, n)' 'what is this?' 'do k = 1, n' 'call f(a)' \
    'do i = 1, n' 'a(i, k) = 0' 'end do' 'end do' '!$omp parallel' 'do i = 1, n' 'a(i, 1) = 1' \
    'end do' '!$omp end parallel' 'a = a*a' 'end' 'pure subroutine p(a)' \
    'real, intent(out) :: a(9)' 'do i = 1, 9' 'a(i) = 0' 'end do' 'end' >k.f90
  run -0 polyextract --verbose --emit scop k.f90
  has 'region 1 at 6:1' 'region 2 at 15:1' "5:1: note: left as it is: a call of 'f'" 'parallel already' 'region 3 at 19:1' 'serial pure'
  occurs 1 '^region.* serial'
  lacks 'region 4'
}

@test "input past the limits is refused quickly" {
  refuses 'nested too deeply' 'real a(n)' "a = $(printf '(%.0s' {1..5000})1$(printf ')%.0s' {1..5000})"
  refuses 'nested too deeply' 'real a(n)' "a = 1$(printf '+1%.0s' {1..5000})"
  rejects 'nested at most 200 deep' '' "$(printf 'if (n > 0) then\n%.0s' {1..5000})"
  refuses 'expand to too much' "real a(n); f0(x) = x$(printf '+x%.0s' {1..30})" 'a = f0(f0(f0(f0(b))))'
}
