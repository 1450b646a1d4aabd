! Prints a hash of every bit of the final temperatures.
program heat
  use, intrinsic :: iso_fortran_env, only: int64
  use kinds, only: wp
  implicit none
  integer, parameter :: n = 1000000, steps = 200
  real(wp), allocatable :: u(:), v(:)
  integer(int64) :: hash
  integer :: i

  allocate (u(n))
  do i = 1, n
    u(i) = real(mod(37 * i, 1009), wp)
  end do
  v = u
  call diffuse(n, steps, u, v)

  hash = 0
  do i = 1, n
    hash = ieor(ishftc(hash, 7), transfer(u(i), hash))
  end do
  print '(z16.16)', hash
end program heat
