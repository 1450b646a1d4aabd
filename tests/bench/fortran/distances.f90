! Euclidean distances between two sets of points, in a module procedure with assumed shapes.
module metric
  use, intrinsic :: iso_c_binding, only: dp => c_double, c_int
  implicit none
contains
  subroutine distances(x, y, distance)
    real(dp), intent(in) :: x(:, :), y(:, :)
    real(dp), intent(out) :: distance(:, :)
    real(dp) :: total, delta
    integer :: i, j, d
    !$pragma scop
    do i = 1, size(x, 2)
      do j = 1, size(y, 2)
        total = 0
        do d = 1, size(x, 1)
          delta = x(d, i) - y(d, j)
          total = total + delta * delta
        end do
        distance(j, i) = sqrt(total)
      end do
    end do
    !$pragma endscop
  end subroutine distances

  subroutine kernel(m, n, dim, x, y, distance) bind(c)
    integer(c_int), value :: m, n, dim
    real(dp), intent(in) :: x(dim, m), y(dim, n)
    real(dp), intent(out) :: distance(n, m)
    call distances(x, y, distance)
  end subroutine kernel
end module metric
