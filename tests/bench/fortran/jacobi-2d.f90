! Jacobi's method for Poisson's equation, in array sections.
subroutine kernel(steps, n, f, u, v) bind(c)
  use, intrinsic :: iso_c_binding, only: dp => c_double, c_int
  implicit none
  integer(c_int), value :: steps, n
  real(dp), intent(in) :: f(n, n)
  real(dp), intent(inout) :: u(n, n), v(n, n)
  integer :: t
  !$pragma scop
  do t = 1, steps
    v(2:n-1, 2:n-1) = 0.25_dp * (u(2:n-1, :n-2) + u(2:n-1, 3:) + u(:n-2, 2:n-1) + u(3:, 2:n-1) &
                                 - f(2:n-1, 2:n-1))
    u(2:n-1, 2:n-1) = 0.25_dp * (v(2:n-1, :n-2) + v(2:n-1, 3:) + v(:n-2, 2:n-1) + v(3:, 2:n-1) &
                                 - f(2:n-1, 2:n-1))
  end do
  !$pragma endscop
end subroutine kernel
