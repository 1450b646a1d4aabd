! Temporary arrays that need no memory, and reductions that share strips with the sweeps around them.
include 'arrays.inc'

module kernels
  implicit none
contains
  pure function slope(x) result(d)
    real(8), intent(in) :: x(:, :)
    real(8) :: d(size(x, 1), size(x, 2))
    d = 0
    d(2:size(x, 1)-1, :) = (x(3:, :) - x(:size(x, 1)-2, :))/2
  end function
  subroutine forwarded(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    b = b - slope(a*a)
    a = a + 1/slope(b)
    !$pragma endscop
  end subroutine
  ! The operands of each temporary change before it is read.
  subroutine kept(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    a = a - slope(a)
    do j = 1, m
      block
        real(8) :: t(n)
        t = a(:, j)*s(1)
        s(1) = w(j)
        b(:, j) = t
        t = v + 1
        v(n:1:-1) = t
      end block
    end do
    !$pragma endscop
  end subroutine
  ! Only the first work array is dead after the nests.
  subroutine work_arrays(n, m, a, b, v, w, s)
    integer :: n, m, i, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6), flux(n, m), later(n, m)
    !$pragma scop
    do j = 1, m
      do i = 1, n
        flux(i, j) = a(i, j)*v(i)
        later(i, j) = a(i, j) + 1
      end do
    end do
    do j = 2, m
      do i = 1, n
        b(i, j) = flux(i, j) - flux(i, j - 1) + later(i, j)
      end do
    end do
    !$pragma endscop
    a = later
  end subroutine
  subroutine converging(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    b(2:n-1, 2:m-1) = a(1:n-2, 2:m-1) + a(2:n-1, 1:m-2) + a(2:n-1, 3:m)
    s(1) = maxval(abs(b - a))
    s(2) = count(b > a)
    a = b
    !$pragma endscop
  end subroutine
  subroutine least_of_sweep(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    b = a*b
    s(1) = minval(b)
    a = b/s(1)
    !$pragma endscop
  end subroutine
  ! The second array gets other bounds than its ALLOCATE suggests.
  subroutine with_bounds(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    real(8), allocatable :: c(:, :), d(:, :)
    allocate (c(0:n-1, -1:m-2), d(n, m))
    c = a
    d = a
    if (n == 9) deallocate (d)
    d = c
    !$pragma scop
    do j = 1, 2
      d = d + c*b
      c(:, 0) = d(:, 1)
    end do
    !$pragma endscop
    a = c
    b = d
  end subroutine
end module

program main
  use kernels
  use samples
  implicit none
  call try('forwarded', forwarded)
  call try('kept', kept)
  call try('work_arrays', work_arrays)
  call try('converging', converging)
  call try('least_of_sweep', least_of_sweep)
  call try('with_bounds', with_bounds, 1)
end program
