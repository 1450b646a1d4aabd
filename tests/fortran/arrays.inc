! What the programs on array syntax share: data with unusual values, and a checksum of bits.
module samples
  implicit none
  integer(8) :: hash = 7
  integer, parameter :: sizes(6) = [0, 1, 2, 3, 9, 70], sorts = 7
contains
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
