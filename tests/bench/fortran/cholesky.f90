! A = U'U in place, row by row.
subroutine kernel(n, a) bind(c)
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  implicit none
  integer(c_int), value :: n
  real(c_double), intent(inout) :: a(n, n)
  integer :: i, j, k
  !$pragma scop
  rows: do j = 1, n
    do k = 1, j - 1
      a(j, j) = a(j, j) - a(k, j) * a(k, j)
    end do
    a(j, j) = sqrt(a(j, j))
    do i = j + 1, n
      do k = 1, j - 1
        a(j, i) = a(j, i) - a(k, i) * a(k, j)
      end do
      a(j, i) = a(j, i) / a(j, j)
    end do
  end do rows
  !$pragma endscop
end subroutine kernel
