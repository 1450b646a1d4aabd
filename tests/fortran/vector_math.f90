! Threads for the second nest take the address of the host's variables. gfortran then no longer
! vectorises the first.
program vector_math
  implicit none
  real(8), allocatable :: a(:, :), scale(:)
  real(8) :: width
  integer :: n
  call start
  call spread_out
  print '(z16)', iparity(transfer(a, [0_8]))
contains
  subroutine start
    integer :: i
    n = 400
    width = 1d0/(n + command_argument_count())
    allocate (a(n, n), scale(n))
    print *, 'starting'
    do i = 1, n
      scale(i) = (1 + i*width)**1.4d0
    end do
  end subroutine
  subroutine spread_out
    integer :: i, j
    do j = 1, n
      do i = 1, n
        a(i, j) = scale(i)*width + j
      end do
    end do
  end subroutine
end program
