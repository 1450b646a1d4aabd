! What the programs on array syntax share: a caller for their kernels, with unusual values.
module samples
  implicit none
  integer(8) :: hash = 7
  abstract interface
    subroutine kernel_of(n, m, a, b, v, w, s)
      integer :: n, m
      real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    end subroutine
  end interface
contains
  ! Prints a line for each size, from `least` up, and each sort of data.
  subroutine try(name, kernel, least)
    character(*) :: name
    integer, optional :: least
    procedure(kernel_of) :: kernel
    integer, parameter :: sizes(6) = [0, 1, 2, 3, 9, 70], sorts = 7
    real(8), allocatable :: a(:, :), b(:, :), v(:), w(:)
    real(8) :: s(6)
    integer :: n, m, size_number, sort
    do size_number = 1, size(sizes)
      do sort = 1, sorts
        n = sizes(size_number)
        if (present(least)) then
          if (n < least) cycle
        end if
        m = n + 2
        allocate (a(n, m), b(n, m), v(n), w(m))
        call fill(a, n*m, sort, 1)
        call fill(b, n*m, 1, 2)
        call fill(v, n, 1, 3)
        call fill(w, m, 1, 4)
        call fill(s, 6, 1, 5)
        call kernel(n, m, a, b, v, w, s)
        hash = 7
        call mix([a, b, v, w, s], 2*n*m + n + m + 6)
        print '(a, 2i3, z17.16)', name, n, sort, hash
        deallocate (a, b, v, w)
      end do
    end do
  end subroutine
  ! Sort 1 is ordinary. The others hold zeros of both signs, NaNs, or infinities.
  subroutine fill(x, n, sort, seed)
    integer :: n, sort, seed, q
    real(8) :: x(n), nan, infinity, zero
    nan = transfer(9221120237041090560_8, nan)
    infinity = transfer(9218868437227405312_8, nan)
    zero = 0
    do q = 1, n
      x(q) = mod(37_8*q*q + 7919_8*q*seed, 20011_8)/1.1d4 - 0.9d0
      if (sort == 2) x(q) = sign(zero, x(q))
      if (sort == 3 .and. (q == 1 .or. x(q) > 0.5d0)) x(q) = nan
      if (sort == 4) x(q) = nan
      if (sort == 5) x(q) = merge(nan, -infinity, x(q) > 0)
      if (sort == 6) x(q) = merge(infinity, huge(zero), x(q) > -0.8d0)
      if (sort == 7) x(q) = anint(2*x(q))
    end do
  end subroutine
  ! Which NaN an operation passes on is the compiler's choice, so all NaNs count alike.
  subroutine mix(x, n)
    integer :: n, q
    real(8) :: x(n)
    do q = 1, n
      hash = ieor(ishftc(hash, 7), merge(1_8, transfer(x(q), hash), isnan(x(q))))
      hash = ieor(hash, ishft(hash, -29))
    end do
  end subroutine
end module
