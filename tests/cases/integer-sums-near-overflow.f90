! expect: transform
! In their own order no sum overflows. In another, or on padding, many would.
program sums
  implicit none
  integer, parameter :: n = 38
  integer :: a(n, n), b(n, n), c(n, n), i, j, k, total
  integer(8) :: wide(n, n), all
  do j = 1, n
    do i = 1, n
      a(i, j) = (-1)**j * (40000 + i)
      b(i, j) = 40000 + i + j
      wide(i, j) = (-1)**i * (huge(1_8) / 2 - j)
    end do
  end do
  c = 0
  total = 0
  all = 0
  !$pragma scop
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
  do i = 1, n
    do j = 1, n
      total = total + 30000 * a(i, j)
    end do
  end do
  do j = 1, n
    do i = 1, n
      all = all + wide(i, j)
    end do
  end do
  !$pragma endscop
  print *, c(:, 1), c(n, :), total, all
end program sums
