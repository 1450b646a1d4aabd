! expect: transform
program operators
  implicit none
  integer, parameter :: n = 37
  real(8) :: x(n, n), y(n, n), best(n)
  complex(8) :: z(n, n), w(n, n)
  logical :: mask(n, n), flag
  integer :: where(n), i, j, k
  do j = 1, n
    do i = 1, n
      x(i, j) = mod(5 * i + 3 * j, 13) / 7d0 - 0.9d0
      z(i, j) = cmplx(x(i, j), 1d0 / j, kind=8)
    end do
  end do
  w = 0
  !$pragma scop
  do j = 1, n
    do i = 1, n
      y(i, j) = -x(i, j)**2 + (-x(i, j))**3 - (x(i, j) - (0.1d0 + i)) / (j * (2 - 3 * i)) + 1.1d0**(-i)
      flag = x(i, j) > 0 .neqv. .not. (i < j .or. y(i, j) < -1)
      mask(i, j) = flag .eqv. mod(i - j, 3) == -1
      if (flag) y(i, j) = sqrt(x(i, j) + 9) * max(i, j - 2) / (i / 2 + 1)
    end do
  end do
  do j = 1, n
    do k = 1, n
      do i = 1, n
        w(i, j) = w(i, j) + (0.5d0, -1d0) * conjg(z(i, k)) * z(k, j)
      end do
    end do
  end do
  do i = 1, n
    best(i) = -9
    where(i) = 0
    do j = 1, n
      if (y(j, i) > best(i)) then
        best(i) = y(j, i)
        where(i) = j
      end if
    end do
  end do
  !$pragma endscop
  print *, y(:, 5), sum(y), count(mask), mask(3, :), sum(w), best, where
end program operators
