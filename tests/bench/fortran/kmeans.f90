! The assignment step of k-means: each point gets the number, from 0, of its nearest centre.
subroutine kernel(points, centres, dim, point, centre, label) bind(c)
  use, intrinsic :: iso_c_binding, only: sp => c_float, c_int
  implicit none
  integer(c_int), value :: points, centres, dim
  real(sp), intent(in) :: point(dim, points), centre(dim, 0:centres - 1)
  integer(c_int), intent(out) :: label(points)
  real(sp) :: least, distance
  integer :: p, c, d, best
  !$pragma scop
  do p = 1, points
    least = huge(1.0_sp)
    best = 0
    do c = 0, centres - 1
      distance = 0
      do d = 1, dim
        distance = distance + (point(d, p) - centre(d, c))**2
      end do
      if (distance < least) then
        least = distance
        best = c
      end if
    end do
    label(p) = best
  end do
  !$pragma endscop
end subroutine kernel
