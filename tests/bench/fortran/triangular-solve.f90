! Solves X U = B in place, by whole columns.
subroutine kernel(n, m, u, x) bind(c)
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  implicit none
  integer(c_int), value :: n, m
  real(c_double), intent(in) :: u(n, n)
  real(c_double), intent(inout) :: x(m, n)
  integer :: j, k
  !$pragma scop
  do j = 1, n
    do k = 1, j - 1
      x(:, j) = x(:, j) - u(k, j) * x(:, k)
    end do
    x(:, j) = x(:, j) / u(j, j)
  end do
  !$pragma endscop
end subroutine kernel
