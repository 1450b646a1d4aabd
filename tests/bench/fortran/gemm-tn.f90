! C = C + B A', as a sum of outer products.
subroutine kernel(m, n, p, a, b, c) bind(c)
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  implicit none
  integer(c_int), value :: m, n, p
  real(c_double), intent(in) :: a(m, p), b(n, p)
  real(c_double), intent(inout) :: c(n, m)
  integer :: i, j, k
  !$pragma scop
  do k = 1, p
    do concurrent (j = 1:m, i = 1:n)
      c(i, j) = c(i, j) + a(j, k) * b(i, k)
    end do
  end do
  !$pragma endscop
end subroutine kernel
