! Lets heat spread along a rod whose ends keep their temperatures. v is work space with u's ends.
subroutine diffuse(n, steps, u, v)
  use kinds, only: wp
  implicit none
  integer, intent(in) :: n, steps
  real(wp), intent(inout) :: u(n), v(n)
  integer :: t, i

  !$pragma scop
  do t = 1, steps
    do i = 2, n - 1
      v(i) = 0.25_wp * (u(i - 1) + u(i + 1)) + 0.5_wp * u(i)
    end do
    do i = 2, n - 1
      u(i) = 0.25_wp * (v(i - 1) + v(i + 1)) + 0.5_wp * v(i)
    end do
  end do
  !$pragma endscop
end subroutine diffuse
