#!/usr/bin/env bats
# Fortran programs of the kinds that break loop optimizers, and the form of Fortran output. A case
# is named after its file in cases/. One that starts with `! expect: transform` must be modelled.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

check_case() {
  local file=$ROOT/tests/cases/$BATS_TEST_DESCRIPTION suffix=${BATS_TEST_DESCRIPTION##*.} options=()
  [[ $(head -n 1 "$file") != *'expect: transform' ]] || options=(--strict)
  polyloom "${options[@]}" "$file" -o "default.$suffix"
  polyloom "${options[@]}" --always "$file" -o "always.$suffix"
  [[ ${#options[@]} == 0 ]] || grep -q 'end block' "always.$suffix"

  build_noting_warnings "$file" original
  ./original >expected

  build_exactly "default.$suffix" serial -O0 -fno-openmp
  ./serial | diff expected -

  build_noting_warnings "always.$suffix" always -Wno-function-elimination
  assert_no_new_warnings original always
  assert_prints expected ./always

  build_exactly "always.$suffix" checked -O0 -fcheck=all -ftrapv
  assert_prints expected ./checked
}

# A product of matrices, as product.f90.
write_product() {
  cat >product.f90 <<'END'
program product
  implicit none
  integer :: i, j, k, n
  real(8) :: a(300, 300), b(300, 300), c(300, 300)
  n = 291
  a = reshape([(1d0 / i, i = 1, size(a))], shape(a))
  b = transpose(a)
  c = 0
  !$pragma scop
  do j = 1, n
    do i = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
  !$pragma endscop
  print *, c(:, 290), sum(c)
end program product
END
}

@test "every Fortran case has a test" {
  for file in "$ROOT"/tests/cases/*.[fF]*; do
    grep -qF "\"${file##*/}\"" "$BATS_TEST_FILENAME" || fail "no test for $file"
  done
}

@test "the output is standard Fortran 2008 within 100 columns" {
  write_product
  assert_preserved product.f90
  mv result.f90 standard.f90
  assert_contains "$(<standard.f90)" 'omp parallel'
  assert_contains "$(<standard.f90)" 'allocate ('
  gfortran -std=f2008 -pedantic -Werror -fopenmp -ffree-line-length-100 -fsyntax-only standard.f90
}

@test "MIN, MAX and ABS reduce and go into register blocks, as their forms in C do" {
  write_product
  sed -i 's/real(8) ::/integer ::/; s|1d0 / i|mod(i, 97) * mod(i, 31)|; s/  c = 0/  c = 999/' product.f90
  sed -i 's/c(i, j) + a(i, k) \* b(k, j)/min(c(i, j), abs(a(i, k) - 7 * b(k, j)))/' product.f90
  assert_preserved product.f90 --keep kept
  grep -q hold kept/product.tile
  sed -i 's/c(i, j) = min(c(i, j),/c(1, 290) = max(c(1, 290),/' product.f90
  assert_preserved product.f90
  grep -qE 'reduction\(max' result.f90
}

@test "sweeps in vectors are right at every length, under both compilers" {
  cat >sweeps.f90 <<'END'
program sweeps
  real :: u(40, 40), v(40, 40)
  u = reshape([(1.0 / i, i = 1, 1600)], shape(u)); v = 0
  do n = 1, 40
    !$pragma scop
    do k = 1, n
      v(2:n-1, 2:n-1) = (u(:n-2, 2:n-1) + u(3:n, 2:n-1) + u(2:n-1, :n-2) + u(2:n-1, 3:n)) / 4
      u(2:n-1, 2:n-1) = (v(:n-2, 2:n-1) + v(3:n, 2:n-1) + v(2:n-1, :n-2) + v(2:n-1, 3:n)) / 4
    end do
    !$pragma endscop
    print *, sum(u)
  end do
end
END
  assert_preserved sweeps.f90 --strict --always --vector-bits 256
  assert_contains "$(<result.f90)" 'omp simd'
  FC=flang-new-19 assert_same_output sweeps.f90 result.f90
}

@test "flang builds the output, in both forms" {
  write_product
  FC=flang-new-19 assert_preserved product.f90 --strict
  FC=flang-new-19 assert_preserved "$ROOT/tests/cases/implicit-names-first-in-region.f" --always
}

@test "flang takes no assignment at the start of a block for a statement function" {
  cat >first.f90 <<'SOURCE'
program first
  integer :: a(9), i, n
  n = 9
  a = 1
  !$pragma scop
  a(n) = 5
  do i = 1, n
    a(i) = a(i) + i
  end do
  !$pragma endscop
  print *, a
end
SOURCE
  polyextract first.f90 | scan --strict -o result.f90
  FC=flang-new-19 assert_same_output first.f90 result.f90
}

@test "the original runs if the compiler reads past the column at which polyloom stopped" {
  {
    printf '      %s\n' 'REAL A(99)' 'A = 1' 'DO I = 1, 99'
    printf '%-72s%s\n' '      A(I) = A(I) + I' '* 2'
    printf '      %s\n' 'END DO' 'PRINT *, SUM(A)' END
  } | sed -e "3i!\$pragma scop" -e "5a!\$pragma endscop" >cut.f
  assert_preserved cut.f --strict --always
  assert_same_output cut.f result.f -ffixed-line-length-132
}

@test "the output follows its macros, or else runs the original" {
  cat >macros.F <<'SOURCE'
#define WEIGHT (0.125000000000d0 + 0.25000000000000d0 * SCALE)
      PROGRAM MACROS
      IMPLICIT NONE
      INTEGER I, J
      REAL*8 A(N,N)
      A = 1
!$pragma scop
      DO 10 J = 1, N
      DO 10 I = 2, N
      A(I,J) = A(I-1,J) *
     &WEIGHT
   10 CONTINUE
!$pragma endscop
      PRINT *, SUM(A), __LINE__
      END
SOURCE
  polyloom --strict --always -DN=40 -DSCALE=2 macros.F -o result.F
  assert_same_output macros.F result.F -DN=40 -DSCALE=2
  assert_same_output macros.F result.F -DN=23 -DSCALE=3
  assert_same_output macros.F result.F -DN=40 -DSCALE=2.5
}

@test "the conditions of a piecewise schedule become Fortran" {
  write_product
  cat >product.sched <<'END'
S1[j, i, k] -> [0, j, k, i] if { (i * j) % 3 && !(i * i > n) || (i & 4) == (j > 9 ? 4 : 0) }
S1[j, i, k] -> [1, j, k, i]
END
  polyloom --strict --assume-legal product.f90 product.sched -o result.f90
  assert_contains "$(<result.f90)" 'iand('
  assert_same_output product.f90 result.f90
}

@test "Make builds the parallel program" {
  write_product
  printf '%s\n' "include $ROOT/pipelines/polyloom.mk" 'FC = gfortran' >Makefile
  make product.par.o
  polyloom --compiler 'gfortran -fopenmp' product.f90 | diff - product.par.f90
  assert_contains "$(nm product.par.o)" GOMP_parallel
}

@test "new lines end as the file's do" {
  write_product
  polyloom product.f90 | sed 's/$/\r/' >expected.f90
  sed -i 's/$/\r/' product.f90
  polyloom product.f90 | cmp - expected.f90
}

@test "array-sections-overlap.f90" { check_case; }
@test "column-72-continuation.f" { check_case; }
@test "equivalence-common.f" { check_case; }
@test "functions-like-arrays.f" { check_case; }
@test "implicit-names-first-in-region.f" { check_case; }
@test "implicit-typing-mixed-case.f90" { check_case; }
@test "integer-sums-near-overflow.f90" { check_case; }
@test "labelled-do-shared-label.f" { check_case; }
@test "long-names-fixed-form.f" { check_case; }
@test "lower-bounds-integer-division.f90" { check_case; }
@test "module-assumed-shape-one-line-if.f90" { check_case; }
@test "names-hide-intrinsics.f90" { check_case; }
@test "negative-steps-final-values.f90" { check_case; }
@test "operators-logical-complex.f90" { check_case; }
@test "pointer-target-overlap.f90" { check_case; }
@test "pure-functions-and-calls.f90" { check_case; }
@test "runtime-step-unknown-sign.f90" { check_case; }
