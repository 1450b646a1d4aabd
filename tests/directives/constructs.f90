! OpenMP constructs. A comment at the end of a line says which region starts there under -fopenmp:
! "taken" is one that holds the directive, and "serial" one within a construct that stays.
module fields
  implicit none
  integer, parameter :: m = 60
  real(8) :: a(m, m), b(m, m), c(m, m), column(-1:m)
  integer :: order(m)
contains
  subroutine multiply(n)
    integer, intent(in) :: n
    integer :: i, j, k
    real(8) :: t
    i = -1; j = -2; k = -3; t = -4
    !$OMP PARALLEL DO PRIVATE(T) & ! taken
    !$omp& default(none) shared(a, b, c, &
    !$omp n) schedule(static)
    do j = 1, n
      do i = 1, n
        t = 0
        do k = 1, n
          t = t + a(i, k) * b(k, j)
        end do
        c(i, j) = t
      end do
    end do
    !$omp end parallel do
    print *, i, j, k, t
  end subroutine

  subroutine work_arrays(n)
    integer, intent(in) :: n
    integer :: i, j
    real(8) :: last, work(0:n)
    column = 5
    work = 6
    print *, n
    !$omp parallel do private(column, work) lastprivate(last) ! taken
    do j = 1, n
      column(-1) = j
      work = 1
      do i = 0, n
        column(i) = column(i - 1) + work(n - i)
      end do
      c(1:n, j) = c(1:n, j) + column(1:n)
      last = column(3)
    end do
    print *, column(2), work(2), last
  end subroutine

  subroutine sums(n)
    integer, intent(in) :: n
    integer :: i, j
    real(8) :: total, greatest
    total = 1
    greatest = 0
    !$omp parallel do simd collapse(2) reduction(+: total) reduction(max: greatest) ! taken
    do j = 1, n
      do i = 1, n
        total = total + a(i, j)
        greatest = max(greatest, b(i, j))
      end do
    end do
    !$omp end parallel do simd
    print *, total, greatest
  end subroutine

  subroutine conditional(n)
    integer, intent(in) :: n
    integer :: i, j
    real(8) :: total, least
    logical :: every, some
    total = 1; least = 99; every = .true.; some = .false.
    !$omp parallel do reduction(+: total) reduction(min: least) reduction(.AND.: every) reduction(.or.: some) ! taken
    do j = 1, n
      do i = 1, n
        if (a(i, j) > 3) then
          total = total + a(i, j)
          least = min(least, b(i, j))
          if (b(i, j) > 5) some = .true.
        end if
        every = every .and. (a(i, j) < 12)
      end do
    end do
    print *, total, least, every, some
  end subroutine

  subroutine time_loop_around(n, threads)
    integer, intent(in) :: n, threads
    integer :: t, i, j
    do t = 1, 5 ! taken
      !$omp parallel do num_threads(threads) if (n .gt. 10)
      do j = 2, n - 1
        do i = 2, n - 1
          b(i, j) = (a(i, j - 1) + a(i, j + 1) + a(i - 1, j)) / 4
        end do
      end do
      !$omp parallel do num_threads(threads)
      do j = 2, n - 1
        a(2:n - 1, j) = b(2:n - 1, j) + 1
      end do
      !$omp end parallel do
    end do
  end subroutine

  subroutine time_loop_within(n)
    integer, intent(in) :: n
    integer :: t, i, j, steps
    real(8) :: half
    steps = 0
    t = -1
    !$omp parallel private(half) ! taken
    half = 0.5d0
    do t = 1, 4
      !$omp do
      do j = 2, n - 1
        do i = 1, n
          b(i, j) = half * (a(i, j - 1) + a(i, j + 1))
        end do
      end do
      !$omp end do nowait
      !$omp master
      steps = steps + 2
      !$omp end master
      !$omp barrier
      !$omp do
      do j = 2, n - 1
        a(1:n, j) = b(1:n, j)
      end do
      !$omp single
      a(t, 1) = 1
      !$omp end single
    end do
    !$omp end parallel
    print *, t, steps
  end subroutine

  subroutine scattered(n)
    integer, intent(in) :: n
    integer :: i, j, k
    !$omp parallel do ! taken
    do j = 1, n
      do k = 1, n
        do i = 1, n
          c(i, order(j)) = c(i, order(j)) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine critical_sum(n, x)
    integer, intent(in) :: n
    real(8) :: x(n, n)
    integer :: i, j, k, columns
    columns = 0
    !$omp parallel do default(none) shared(a, b, x, columns, n)
    do j = 1, n
      do k = 1, n ! serial
        x(:, j) = x(:, j) + a(:, k) * b(k, j)
      end do
      !$omp critical (counting)
      columns = columns + 1
      !$omp end critical (counting)
    end do
    !$omp parallel default(private) shared(a, x) firstprivate(n)
    call orphan(n)
    !$omp end parallel
    !$omp parallel workshare
    x = x + a
    !$omp end parallel workshare
    !$omp parallel num_threads(3) reduction(+: columns)
    columns = columns + 1
    !$omp do
    do i = 1, n
      column(i) = i
    end do
    !$omp end parallel
    print *, columns
  end subroutine

  subroutine orphan(n)
    integer, intent(in) :: n
    integer :: i, j
    !$omp do
    do j = 1, n
      do i = 1, n ! serial
        c(i, j) = c(i, j) + a(j, i)
      end do
    end do
  end subroutine

  subroutine show()
    print *, sum(a), sum(c), a(7, 9), c(5, 11)
  end subroutine
end module

program constructs
  use fields
  implicit none
  integer :: i
  a = reshape([(mod(i, 13), i = 1, m * m)], [m, m])
  b = reshape([(mod(i, 7), i = 1, m * m)], [m, m])
  order = [(mod(7 * i, m) + 1, i = 1, m)]
  call multiply(m); call show()
  call work_arrays(m); call show()
  call sums(m)
  call conditional(m)
  call time_loop_around(m, 3); call show()
  call time_loop_around(8, 2); call show()
  call time_loop_within(m); call show()
  call scattered(m); call show()
  call critical_sum(m, c); call show()
end program
