! What the random time loops of tests/random/time_loops.cpp call.
module parts
  implicit none
  integer :: calls = 0
contains
  subroutine try(kernel)
    interface
      subroutine kernel(n, steps, every, flag)
        integer :: n, steps, every, flag
      end subroutine
    end interface
    integer :: run, steps, every
    do run = 0, 5
      steps = run*run*2 + mod(run, 2)
      every = 13 - run
      call kernel(merge(3, 9 + 7*run, run == 0), steps, every, mod(run, 3))
    end do
  end subroutine

  subroutine fill(n, a, b, c, w)
    integer :: n, k
    real(8) :: a(n*n), b(n*n), c(n*n), w(2*n*n)
    w = [(mod(k, 17)*0.125d0, k = 1, 2*n*n)]
    a = w(1:n*n)
    b = w(2:n*n + 1)
    c = w(1:2*n*n:2)
  end subroutine

  subroutine show(a)
    real(8), intent(in) :: a(:, :)
    print '(z16, i9)', sum(a), calls
  end subroutine

  subroutine report(a, step, every)
    real(8), intent(in) :: a(:, :)
    integer, intent(in) :: step, every
    if (mod(step, 2*every) /= 0) return
    print '(z16)', a(2, 2)
  end subroutine

  subroutine shorten(steps)
    integer :: steps
    if (steps > 9) steps = steps - 2
    print '(i4)', steps
  end subroutine

  logical function is_due()
    calls = calls + 1
    is_due = calls < 0
  end function

  subroutine sweep(n, weight, from, to)
    integer :: n, i, j
    real(8) :: weight, from(n, n), to(n, n)
    do j = 2, n - 1
      do i = 2, n - 1
        to(i, j) = weight*(from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))
      end do
    end do
  end subroutine

  subroutine relax(from, to, change)
    real(8) :: from(:, :), to(:, :), change
    integer :: i, j
    change = 0
    do j = 2, size(to, 2) - 1
      do i = 2, size(to, 1) - 1
        to(i, j) = 0.3d0*(from(i + 1, j) + from(i, j - 1) + from(i - 1, j + 1))
        change = change + to(i, j)*0.01d0
      end do
    end do
  end subroutine

  subroutine mix(from, old, to)
    real(8) :: from(:, :), old(:, :), to(:, :)
    integer :: n
    n = size(to, 1)
    to(2:n, 2:n) = 0.4d0*(from(1:n - 1, 2:n) + from(2:n, 1:n - 1)) - 0.1d0*old(2:n, 2:n)
  end subroutine

  subroutine copy(count, from, to)
    integer :: count
    real(8) :: from(count), to(count)
    to = from
  end subroutine

  subroutine copy_edges(n, a)
    integer :: n
    real(8) :: a(n, n)
    a(n, 2:n - 1) = a(n - 1, 2:n - 1)
  end subroutine

  subroutine wrap_edges(n, a)
    integer :: n
    real(8) :: a(n, n)
    a(:, 1) = a(:, n - 1)
  end subroutine

  subroutine pulse(n, a, step)
    integer, intent(in) :: n, step
    real(8) :: a(n, n)
    a(n/3, n/2) = a(n/3, n/2) + step*0.01d0
  end subroutine

  subroutine exchange(a, b)
    real(8), pointer :: a(:, :), b(:, :), kept(:, :)
    kept => a
    a => b
    b => kept
  end subroutine

  subroutine move_round(a, b)
    real(8), allocatable :: a(:, :), b(:, :), kept(:, :)
    call move_alloc(a, kept)
    call move_alloc(b, a)
    call move_alloc(kept, b)
  end subroutine
end module
