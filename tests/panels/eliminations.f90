! Eliminations with partial pivoting, on regular matrices and on ones that turn out singular.
module eliminations
  implicit none
contains
  ! By columns, with a scalar for the pivot row's element.
  subroutine by_columns(n, lda, a, order, info)
    integer, intent(in) :: n, lda
    real(8), intent(inout) :: a(lda, n)
    integer, intent(out) :: order(n), info
    integer :: i, j, k, p
    real(8) :: t
    info = 0
    do j = 1, n
      p = j
      do i = j + 1, n
        if (abs(a(i, j)) > abs(a(p, j))) p = i
      end do
      order(j) = p
      if (a(p, j) == 0) then
        info = j
        return
      end if
      do k = 1, n
        t = a(j, k)
        a(j, k) = a(p, k)
        a(p, k) = t
      end do
      do i = j + 1, n
        a(i, j) = a(i, j) / a(j, j)
      end do
      do k = j + 1, n
        t = a(j, k)
        do i = j + 1, n
          a(i, k) = a(i, k) - t * a(i, j)
        end do
      end do
    end do
  end subroutine

  ! With sections and MAXLOC. The counter tells where it ended.
  integer function by_sections(a) result(j)
    real(8), intent(inout) :: a(:, :)
    real(8) :: row(size(a, 2))
    integer :: k, n, p
    n = size(a, 1)
    j = 0
    do j = 1, n - 1
      p = j - 1 + maxloc(abs(a(j:n, j)), 1)
      if (a(p, j) == 0) exit
      if (p /= j) then
        row = a(j, :)
        a(j, :) = a(p, :)
        a(p, :) = row
      end if
      a(j + 1:n, j) = a(j + 1:n, j) / a(j, j)
      do k = j + 1, size(a, 2)
        a(j + 1:n, k) = a(j + 1:n, k) - a(j + 1:n, j) * a(j, k)
      end do
    end do
  end function
end module

program main
  use eliminations
  implicit none
  integer, parameter :: most = 150, sizes(*) = [0, 1, 2, 31, 32, 65, 149]
  integer, parameter :: zeros(*) = [0, 1, 5, 31, 32, 63, 64, 70, 149]
  real(8) :: a(most, most)
  integer :: order(most), s, z, n, info
  do s = 1, size(sizes)
    do z = 1, size(zeros)
      n = sizes(s)
      if (zeros(z) > n) exit
      call fill(zeros(z))
      call by_columns(n, most, a, order, info)
      call show(info)
      call fill(zeros(z))
      call show(by_sections(a(1:n, 1:n + 1)))
    end do
  end do
contains
  subroutine fill(zeros)
    integer, intent(in) :: zeros
    integer(8) :: seed
    integer :: i, k
    seed = zeros + 1
    order = 0
    do k = 1, most
      do i = 1, most
        seed = mod(seed * 48271, 2147483647_8)
        a(i, k) = merge(0d0, seed / 1d9 - 1, k == zeros)
      end do
    end do
  end subroutine

  subroutine show(status)
    integer, intent(in) :: status
    integer(8) :: hash
    integer :: i, k
    hash = 0
    do k = 1, most
      do i = 1, most
        hash = ieor(ishftc(hash, 7), transfer(a(i, k), hash))
      end do
    end do
    print *, status, hash, sum(order)
  end subroutine
end program
