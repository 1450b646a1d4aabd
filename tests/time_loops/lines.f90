! Tridiagonal systems along the rows, each solved by a call with work arrays of its own.
module tridiagonal
  implicit none
contains
  subroutine solve(n, side, middle, right, x)
    integer, intent(in) :: n
    real(8), intent(in) :: side(n), middle(n), right(n)
    real(8), intent(out) :: x(n)
    real(8) :: factor(n), rest(n), pivot
    integer :: i
    factor(1) = side(1)/middle(1)
    rest(1) = right(1)/middle(1)
    do i = 2, n
      pivot = middle(i) - factor(i - 1)*side(i)
      factor(i) = side(i)/pivot
      rest(i) = (right(i) - rest(i - 1)*side(i))/pivot
    end do
    x(n) = rest(n)
    do i = n - 1, 1, -1
      x(i) = rest(i) - factor(i)*x(i + 1)
    end do
  end subroutine

  subroutine along_rows(m, n, u, k)
    integer, intent(in) :: m, n
    real(8) :: u(m, n), k(m, n)
    real(8) :: side(n), middle(n), right(n), x(n)
    integer :: i, j
    do i = 1, m
      do j = 1, n
        side(j) = -k(i, j)
        middle(j) = 1 + 2*k(i, j)
        right(j) = u(i, j)
      end do
      call solve(n, side, middle, right, x)
      u(i, :) = x
    end do
  end subroutine
end module

program lines
  use tridiagonal
  implicit none
  real(8), allocatable :: u(:, :), k(:, :)
  integer :: n, i
  do n = 1, 130, 43
    u = reshape([(mod(i, 7)*1d0, i = 1, 150*n)], [150, n])
    k = 0.1d0 + u/3
    call along_rows(150, n, u, k)
    print '(z16)', sum(u)
  end do
end program
