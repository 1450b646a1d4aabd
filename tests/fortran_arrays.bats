#!/usr/bin/env bats
# Fortran's array syntax, constructs and procedures, against what the compiler makes of them.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# assert_modelled NAME: every marked region of tests/fortran/NAME.f90 gets new loops, which print what
# the original does and stay within their arrays.
assert_modelled() {
  local file=$ROOT/tests/fortran/$1.f90
  polyloom --strict --always "$file" -o result.f90
  [[ $(grep -c '^ *if (polyloom_safe) then$' result.f90) -ge $(grep -c 'pragma scop' "$file") ]]
  build_exactly "$file" original -O2
  ./original >expected
  build_exactly result.f90 result -fcheck=bounds -I "$ROOT/tests/fortran"
  assert_prints expected ./result
}

# explain BODY: what polyloom says of a loop with these statements.
explain() {
  printf '%s\n' 'subroutine kernel(n, a, b, v)' 'integer :: n, i, j' \
    'real(8) :: a(n, n), b(n, n), v(n)' "$1" 'end subroutine' >kernel.f90
  run -0 polyloom --explain "${@:2}" kernel.f90 -o result.f90
}

@test "reductions of arrays have the compiler's bits, also with NaN, zeros and no elements" {
  assert_modelled array_reductions
}

@test "WHERE, FORALL, BLOCK and rearranged arrays compute what the original does" {
  assert_modelled array_statements
}

@test "submodules, pure procedures and functions that return arrays compute what the original does" {
  assert_modelled array_procedures
}

@test "arrays that are computed where they are read, and fused reductions, keep their bits" {
  assert_modelled array_fusion
  run -0 polyextract "$ROOT/tests/fortran/array_fusion.f90"
  assert_contains "$output" 'array later real_8_ rank 2 hidden'
  [[ $output != *'array flux real_8_ rank 2'* ]]
  assert_contains "$output" "check condition \"lbound(c, 2, 8) == -1\""
  [[ $(sed -n '/^region 1 /,/^region 2 /{/^region 2 /q;p}' <<<"$output" | grep -c 'rank 2 local') == 0 ]]
}

@test "a stencil, its MAXVAL and a copy share strips, in equal blocks for the threads" {
  explain $'b(:, 2:n-1) = a(:, 1:n-2) + a(:, 3:n)\nv(1) = maxval(abs(b - a))\na = b'
  [[ $(grep -c 'strips that go through all the sweeps' <<<"$output") == 3 ]]
  run -1 grep 'schedule(dynamic' result.f90
}

@test "bindings, operators, ASSOCIATE, MATMUL and WHERE in FORALL compute what the original does" {
  assert_modelled derived_types
}

@test "a loop of MATMULs goes on threads, and the statements around it share its region" {
  explain $'b = 2*b\ndo j = 1, n\n  a(:, j) = matmul(b, a(:, j))\nend do\nb = a + b'
  assert_contains "$output" 'new loops for 3 statements'
  assert_contains "$output" $'matmul(b, a(:, j))\n      on threads: j'
  grep -qF '= matmul(b(:, :), a(:, ' result.f90
}

@test "a selector does not stand for its name if the construct changes its subscripts" {
  explain $'associate (c => a(:, i))\n  do j = 1, n\n    i = j\n    b(:, j) = c\n  end do\nend associate'
  assert_contains "$output" "'c' is associated by values that the construct may change"
}

@test "a binding is not resolved if an extension may override it" {
  printf '%s\n' "include 'procedures.inc'" 'subroutine kernel(rule, a)' 'use procedures' \
    'class(law) :: rule' 'real(8) :: a(:, :)' 'do j = 1, 99' 'a(:, j) = rule%flux(a(:, j))' 'end do' \
    'end subroutine' >kernel.f90
  run -0 polyloom --explain -I "$ROOT/tests/fortran" kernel.f90 -o result.f90
  assert_contains "$output" "'flux' of an object whose dynamic type is not known"
}

@test "a submodule finds its parent through polyloom cc" {
  printf '%s\n' 'module parent' 'integer, parameter :: wp = 8' 'interface' 'module subroutine twice(a)' \
    'real(wp) :: a(:, :)' 'end subroutine' 'end interface' 'end module' >parent.f90
  printf '%s\n' 'submodule (parent) child' 'contains' 'module procedure twice' 'a = 2*a' \
    'end procedure' 'end submodule' >child.f90
  gfortran -c parent.f90
  polyloom cc gfortran -O2 -c child.f90
  assert_contains "$(nm child.o)" GOMP_parallel
  run -0 polyloom --explain child.f90 -o result.f90
  assert_contains "$output" 'no loop nest is taken'
}

@test "a submodule is left alone if its implicit types depend on the compiler" {
  printf '%s\n' 'module parent' 'implicit real(8) (a-h)' 'end module' 'submodule (parent) child' \
    'contains' 'subroutine twice(a)' 'dimension a(99, 99)' 'a = 2*a' 'do i = 1, 99' 'a(i, 1) = 0' \
    'end do' 'end subroutine' 'end submodule' >kernel.f90
  run -0 polyloom --explain kernel.f90 -o result.f90
  assert_contains "$output" "compilers disagree whether a parent's IMPLICIT rules hold"
}

@test "MAXVAL goes on threads" {
  explain 'v(1) = maxval(abs(a - b))'
  assert_contains "$output" 'on threads'
}

@test "a copy joins the nest before it" {
  explain $'do j = 1, n\n  b(:, j) = a(:, j)*v(j)\nend do\na = b'
  assert_contains "$output" 'new loops for 2 statements'
}

@test "a statement that allocates its target does not make the guard of a nest fail" {
  explain $'real(8), allocatable :: c(:, :)\nc = 2*a\ndo j = 1, n\n  b(:, j) = c(:, j)\nend do'
  assert_contains "$output" "this assignment allocates 'c'"
  assert_contains "$output" 'kernel.f90:6:1: note: '
}

@test "flang's sums of reals are left to flang" {
  command -v flang-new-19 || skip 'there is no flang'
  explain $'do j = 1, n\n  v(j) = sum(a(:, j))\nend do' --compiler flang-new-19
  assert_contains "$output" "this compiler's 'sum' has bits that depend on its options"
  polyloom --always "$ROOT/tests/fortran/array_reductions.f90" -o result.f90
  grep -q "index(compiler_version(), 'GCC') == 1" result.f90
}

@test "what is not modelled is named" {
  explain $'do j = 1, n\n  v(j) = norm2(a)\nend do'
  assert_contains "$output" "a call of the intrinsic function 'norm2'"
  explain $'do j = 1, n\n  a(1, j) = sum(matmul(a, b))\nend do'
  assert_contains "$output" "'matmul' in a reduction, a WHERE or a FORALL"
  explain $'do j = 1, n\n  block\n    real :: t = 0\n    v(j) = t\n  end block\nend do'
  assert_contains "$output" 'a BLOCK that declares more than plain local variables'
  local field=$'type field\n  real x\nend type\ntype(field) :: f\ndo j = 1, n\n'
  explain "$field"$'  v(j) = 2*f\nend do'
  assert_contains "$output" "the operator '*', whose procedure is not known"
  explain "$field"$'  call f%step(v(j))\nend do'
  assert_contains "$output" "a call of the type-bound procedure 'step'"
  explain $'do j = 1, n\n  v(j) = maxloc(a(:, j), 1, back=.true.)\nend do'
  assert_contains "$output" "a call of 'maxloc' with 'back'"
  explain $'do j = 1, n\n  a(:, j) = [(i, i = 1, n)]\nend do'
  assert_contains "$output" 'an array constructor that is not a plain list of values'
  explain $'forall (j = 1:n)\n  forall (i = 1:j, a(i, j) > 0) a(i, j) = 0\nend forall'
  assert_contains "$output" 'a FORALL with a mask and with bounds that depend on a counter'
}
