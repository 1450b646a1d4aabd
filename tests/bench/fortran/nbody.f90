! One step of direct gravitational summation, on an array of a derived type.
subroutine kernel(n, dt, softening, body) bind(c)
  use, intrinsic :: iso_c_binding, only: sp => c_float, c_int
  implicit none
  type, bind(c) :: body_t
    real(sp) :: x, y, z, mass, vx, vy, vz
  end type body_t
  integer(c_int), value :: n
  real(sp), value :: dt, softening
  type(body_t), intent(inout) :: body(n)
  real(sp) :: ax, ay, az, dx, dy, dz, squared, pull
  integer :: i, j
  !$pragma scop
  do i = 1, n
    ax = 0; ay = 0; az = 0
    do j = 1, n
      dx = body(j)%x - body(i)%x
      dy = body(j)%y - body(i)%y
      dz = body(j)%z - body(i)%z
      squared = dx**2 + dy**2 + dz**2 + softening
      pull = body(j)%mass / (squared * sqrt(squared))
      ax = ax + pull * dx
      ay = ay + pull * dy
      az = az + pull * dz
    end do
    body(i)%vx = body(i)%vx + dt * ax
    body(i)%vy = body(i)%vy + dt * ay
    body(i)%vz = body(i)%vz + dt * az
  end do
  body%x = body%x + dt * body%vx
  body%y = body%y + dt * body%vy
  body%z = body%z + dt * body%vz
  !$pragma endscop
end subroutine kernel
