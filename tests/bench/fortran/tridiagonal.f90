! Implicit diffusion along every column, by the Thomas algorithm, on assumed-shape arrays.
module diffusion
  use, intrinsic :: iso_c_binding, only: dp => c_double, c_int
  implicit none
contains
  subroutine advance(steps, diagonal, c, u)
    integer, intent(in) :: steps
    real(dp), intent(in) :: diagonal(:, :)
    real(dp), intent(inout) :: c(:, :), u(:, :)
    integer :: t, i, j
    !$pragma scop
    do t = 1, steps
      do j = 1, size(u, 2)
        c(1, j) = 1 / diagonal(1, j)
        u(1, j) = u(1, j) * c(1, j)
        do i = 2, size(u, 1)
          c(i, j) = 1 / (diagonal(i, j) - c(i - 1, j))
          u(i, j) = (u(i, j) + u(i - 1, j)) * c(i, j)
        end do
        do i = size(u, 1) - 1, 1, -1
          u(i, j) = u(i, j) + c(i, j) * u(i + 1, j)
        end do
      end do
    end do
    !$pragma endscop
  end subroutine advance

  subroutine kernel(steps, m, n, diagonal, c, u) bind(c)
    integer(c_int), value :: steps, m, n
    real(dp) :: diagonal(n, m), c(n, m), u(n, m)
    call advance(steps, diagonal, c, u)
  end subroutine kernel
end module diffusion
