! The intrinsic functions that reduce an array, against the compiler's own.
include 'arrays.inc'

module kernels
  implicit none
contains
  subroutine sums(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    do j = 1, m
      w(j) = sum(a(:, j)*b(:, j)) - product(a(1:n:3, j)) + dot_product(a(:, j), real(v, 4))
    end do
    w = w + sum(a, 1) + sum(b, mask=a > 0, dim=1)
    v = v/sum(a - sum(b)) + sum(transpose(a)) + product(b, 2, b < 0)
    !$pragma endscop
  end subroutine
  subroutine extrema(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    s(1) = maxval(a)
    s(2) = minval(a - b)
    s(3) = maxval(abs(a))
    s(4) = maxval(a, b > 0)
    s(5) = minval(real(a, 4), mask=b > 0)
    s(6) = maxval(abs(real(a, 4)))
    v = maxval(a, 2)
    w = minval(a, 1, b < 0)
    !$pragma endscop
  end subroutine
  subroutine integers(n, m, a, b, v, w, s)
    integer :: n, m, k(n, m)
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    k = merge(3, -2, a > 0)*merge(5, 1, b > 0.3d0)
    s(1) = sum(k) + count(a > b)
    s(2) = maxval(k)
    s(3) = minval(k, a < 0)
    v = count(a < b, dim=2, kind=8) + real(maxval(int(k, 2), 2, b > 0), 8)
    !$pragma endscop
  end subroutine
  subroutine searches(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    do j = 1, m
      if (any(a(:, j) > 0.8d0)) w(j) = 1
      if (all(b(:, j) < 0.8d0) .or. dot_product(a(:, j) > 0, v > 0)) w(j) = w(j) + 2
      if (any(a(:, j:j) < -0.8d0)) w(j) = w(j) + 4
    end do
    v = merge(v, -v, all(a > -0.85d0, 2))
    !$pragma endscop
  end subroutine
  subroutine places(n, m, a, b, v, w, s)
    integer :: n, m, j, k(n, m)
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    k = merge(3, -2, a > 0)
    do j = 1, m
      w(j) = maxloc(a(:, j), 1) + 100*minloc(a(:, j), 1, b(:, j) > 0) + 10000*maxloc(k(:, j), dim=1)
    end do
    v = minloc(a, dim=2)
    s(1:2) = maxloc(a)
    s(3:4) = minloc(k, mask=b > 0)
    !$pragma endscop
  end subroutine
  subroutine rows_of_any_length(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    do j = 1, m
      w(j) = sum(a(1:count(b(:, j) > 0), j))
    end do
    !$pragma endscop
  end subroutine
  subroutine own_target(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    a = a - spread(sum(a, 1), 1, n)
    b(:, 1) = sum(b, 2)
    b = b/maxval(b)
    !$pragma endscop
  end subroutine
end module

program main
  use kernels
  use samples
  implicit none
  call try('sums', sums)
  call try('extrema', extrema)
  call try('integers', integers)
  call try('searches', searches)
  call try('places', places)
  call try('rows_of_any_length', rows_of_any_length)
  call try('own_target', own_target)
end program
