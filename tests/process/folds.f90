! Minima and maxima by comparison, over values with NaN and zeros of both signs.
program folds
  implicit none
  integer, parameter :: n = 150
  real(8) :: special(5), most, first
  real(8), save :: a(n, n)
  real(4) :: least
  integer(8) :: seed
  integer :: i, j, round
  special = [0d0, -0d0, 1d0, transfer(-1_8, 0d0), -2d0]
  seed = 1
  do round = 0, 59
    do j = 1, n
      do i = 1, n
        seed = mod(seed * 48271, 2147483647_8)
        a(i, j) = -1 - mod(seed, 97_8)
        if (mod(seed / 8, 1_8 + mod(round, 3) * 2000) == 0) a(i, j) = special(1 + mod(seed, 2_8 + mod(round, 4)))
      end do
    end do
    most = special(1 + mod(round / 7, 5)); first = most; least = real(-most, 4)
    !$pragma scop
    do j = 1, n
      do i = 1, n
        if (a(i, j) >= most) most = a(i, j)
      end do
    end do
    do j = 1, n
      do i = j, n
        if (first < a(i, j)) first = a(i, j)
      end do
    end do
    do j = n, 1, -1
      do i = 1, n
        if (real(-a(i, j), 4) < least) least = real(-a(i, j), 4)
      end do
    end do
    !$pragma endscop
    print *, most, first, least
  end do
end program
