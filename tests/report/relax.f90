subroutine relax(n, m, out, in) bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int), value :: n, m
  real(c_double) :: out(m, m), in(m, m)
  integer :: i, j
  do i = 2, n - 1
    do j = 1, n
      out(i, j) = 0.5d0 * (in(i - 1, j) + in(i + 1, j))
    end do
  end do
end subroutine
