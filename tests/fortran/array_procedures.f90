! Submodules, pure procedures, and functions that return arrays.
include 'arrays.inc'

module kernels
  implicit none
  integer, parameter, private :: wp = 8
  interface
    module subroutine in_submodule(n, m, a, b, v, w, s)
      integer :: n, m
      real(wp) :: a(:, :), b(n, m), v(:), w(m), s(6)
    end subroutine
    module subroutine in_descendant(n, m, a, b, v, w, s)
      integer :: n, m
      real(wp) :: a(:, :), b(n, m), v(:), w(m), s(6)
    end subroutine
  end interface
contains
  pure function slope(x) result(d)
    real(8), intent(in) :: x(:, :)
    real(8) :: d(size(x, 1), size(x, 2))
    integer :: last
    last = size(x, 2)
    d = 0
    d(:, 2:last-1) = (x(:, 3:last) - x(:, 1:last-2))/2
  end function
  pure function sums_so_far(x, first)
    real(8), intent(in) :: x(0:), first
    real(8) :: sums_so_far(size(x)), sums(-1:size(x) - 1)
    integer :: i
    sums(-1) = first
    do i = 0, size(x) - 1
      sums(i) = sums(i - 1) + x(i)
    end do
    sums_so_far = sums(0:)
  end function
  subroutine array_results(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    b = b - slope(a)*slope(slope(b))
    a = slope(a*b + 1)
    do j = 1, m
      a(:, j) = sums_so_far(a(n:1:-1, j) - v, w(j))
      w(j) = sum(sums_so_far(b(2:n, j), s(1)))
    end do
    !$pragma endscop
  end subroutine
  pure subroutine multiply(x, y, z)
    real(8), intent(in) :: x(:, :), y(:, :)
    real(8), intent(inout) :: z(:, :)
    integer :: i, j, k
    !$pragma scop
    do j = 1, size(z, 2)
      do k = 1, size(x, 2)
        do i = 1, size(z, 1)
          z(i, j) = z(i, j) + x(i, k)*y(k, j)
        end do
      end do
    end do
    !$pragma endscop
  end subroutine
  subroutine in_pure_procedure(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    call multiply(a(:, 1:n), a, b)
  end subroutine
end module

submodule (kernels) child
  real(wp), parameter :: half = 0.5_wp
contains
  module subroutine in_submodule(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(wp) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    do j = 1, m - 2
      w(j) = half*sum(b(:, 1:3)*a(:, j:j+2))
    end do
    !$pragma endscop
  end subroutine
end submodule

submodule (kernels:child) grandchild
contains
  module procedure in_descendant
    ! The arguments keep the kind that the interface gave them.
    integer, parameter :: wp = 4
    !$pragma scop
    b = half*b + sum(b) + real(a, wp)
    !$pragma endscop
  end procedure
end submodule

program main
  use kernels
  use samples
  implicit none
  call try('array_results', array_results)
  call try('in_pure_procedure', in_pure_procedure)
  call try('in_submodule', in_submodule)
  call try('in_descendant', in_descendant)
end program
