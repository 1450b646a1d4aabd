! gfortran vectorises neither of the first two nests, but could vectorise their new loops.
program scalar_math
  implicit none
  integer, parameter :: n = 400
  real(8) :: a(n, n), b(n, n)
  integer :: i, j
  a = reshape([(1 + mod(i, 97)/97d0, i = 1, n*n)], [n, n])
  call kernels(a, b)
  print '(z16)', iparity(transfer(a, [0_8])), iparity(transfer(b, [0_8]))
contains
  pure real(8) function wave(x)
    real(8), intent(in) :: x
    wave = cos(x)
  end function
  subroutine kernels(a, b)
    real(8) :: a(n, n), b(n, n)
    do j = 1, n
      do i = 2, n
        b(i, j) = exp(a(i, j)/3) + a(i, j)**0.3d0
        a(i, j) = a(i - 1, j)/2 + b(i, j)/8
      end do
    end do
    b(1, :) = 0
    print *, 'between'
    do i = 1, n
      do j = 2, n
        a(i, j) = wave(a(i, j - 1))
      end do
    end do
    print *, 'between'
    do j = 1, n
      do i = 1, n
        b(i, j) = sin(b(i, j))
      end do
    end do
  end subroutine
end program
