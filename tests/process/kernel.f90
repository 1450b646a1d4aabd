! What the hosts in this folder call. kernel.c does the same.
subroutine divide(n, a, b) bind(c)
  integer, value :: n
  real(8) :: a(n, n), b(n, n)
  do i = 1, n
    do j = 1, n
      b(j, i) = a(i, j) / 3
    end do
  end do
end subroutine

subroutine quotients(n, a, b, c) bind(c)
  integer, value :: n
  real(8) :: a(n, n), b(n, n), c(n, n)
  do i = 1, n
    do j = 1, i
      do k = 1, n
        c(j, i) = c(j, i) + a(k, i) / (b(j, k) - a(k, i))
      end do
    end do
  end do
end subroutine

subroutine improve(n, a, b, c) bind(c)
  integer, value :: n
  real(8) :: a(n, n), b(n, n), c(n, n)
  do i = 1, n
    do j = 1, n
      do k = 1, n
        if (a(k, i) + b(j, k) < c(j, i)) c(j, i) = a(k, i) + b(j, k)
      end do
    end do
  end do
end subroutine
