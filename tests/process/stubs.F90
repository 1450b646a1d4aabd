! Stand-ins for OpenMP in a serial build, macros with the words of its directives, and one array as
! both the input and the output of a sweep.
#define dynamic 2
#define private 1
integer function omp_get_thread_num()
  omp_get_thread_num = 0
end function
integer function omp_get_max_threads()
  omp_get_max_threads = 1
end function

subroutine add(n, a, b, c)
  real(8) :: a(n, n), b(n, n), c(n, n)
  do j = 2, n - 1
    do i = 2, n - 1
      c(i, j) = a(i, j) + b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1)
    end do
  end do
end subroutine

program stubs
  integer, parameter :: n = 501
  real(8), save :: a(n, n), b(n, n), c(n, n)
  a = 1; c = 0
  b = spread([(i, i = 1, n)], 2, n)
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + b(i, k) * a(k, j)
      end do
    end do
  end do
  print *, count(c /= n * b)
  b = 2
  call add(n, a, b, a)
  print *, minval(a), maxval(a)
end program
