! expect: transform
! Pure functions of a module run on threads. Subroutines see and change what they can reach.
module physics
  implicit none
  real(8) :: ratio = 1.4d0, seen = 0, shared_value = 0
contains
  elemental real(8) function minmod(a, b)
    real(8), intent(in) :: a, b
    minmod = 0.5d0 * (sign(1d0, a) + sign(1d0, b)) * min(abs(a), abs(b))
  end function minmod

  pure function pressure(energy, steps) result(p)
    real(8), intent(in) :: energy
    integer, intent(in) :: steps
    real(8) :: p
    integer :: k
    p = (ratio - 1) * energy
    if (steps < 0) return
    do k = 1, steps
      p = p + minmod(p, tiny(1.0) + 1d0) / k
    end do
  end function pressure

  pure integer function share(total, parts)
    integer, intent(in) :: total, parts
    share = total / parts
  end function share

  subroutine visit(element, column, copy, count)
    real(8) :: element, column(:)
    integer :: copy, count
    seen = seen / 2 + element + column(2) + shared_value
    shared_value = -1
    copy = 0
    count = count + 1
  end subroutine visit
end module physics

program main
  use physics
  implicit none
  real(8) :: u(30, 20), slope(30, 20)
  integer :: i, j, parts, kept, count
  u = reshape([(mod(i * i, 17) / 3d0, i = 1, 600)], shape(u))
  slope = 0
  parts = command_argument_count()
  !$pragma scop
  slope(2:29, :) = minmod(u(3:, :) - u(2:29, :), u(2:29, :) - u(:28, :))
  do j = 1, 20
    do i = 1, 30
      u(i, j) = pressure(u(i, j) + slope(i, j), i - j)
      if (parts > 0) u(i, j) = u(i, share(20, parts))
    end do
  end do
  !$pragma endscop
  kept = 5
  count = 0
  !$pragma scop
  do j = 1, 20
    do i = 1, 30
      shared_value = u(i, j)
      call visit(slope(i, j), u(:, j), (kept), count)
      u(i, j) = shared_value * count + kept
    end do
  end do
  !$pragma endscop
  print *, u, slope, seen, kept, count, i, j
end program main
