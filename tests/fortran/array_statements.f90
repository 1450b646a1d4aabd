! WHERE, FORALL, BLOCK, ASSOCIATE, and the intrinsic functions that rearrange an array.
include 'arrays.inc'

module kernels
  implicit none
contains
  subroutine where_in_one_pass(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    where (a > 0.5d0)
      a = a - 1
      b = a*b
    elsewhere (a > 0)
      where (b < 0) a = -a
    elsewhere
      b = b + maxval(v)
    end where
    !$pragma endscop
  end subroutine
  subroutine where_with_saved_masks(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    where (a(2:n, :) > a(1:n-1, :))
      a(1:n-1, :) = a(2:n, :) - 1
      where (b(2:n, :) > sum(a)/1000)
        b(1:n-1, :) = b(2:n, :) + a(2:n, :)
      elsewhere
        b(2:n, :) = 0
      end where
    elsewhere (a(2:n, :) > 0)
      a(2:n, :) = a(n:2:-1, :)
    end where
    !$pragma endscop
  end subroutine
  subroutine forall_in_place(n, m, a, b, v, w, s)
    integer :: n, m, i, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    forall (j = 2:m-1, i = 2:n-1) a(i, j) = a(i-1, j) + a(i, j+1) - a(i+1, j-1)
    forall (i = 1:n, j = 1:m, a(i, j) > 0) a(i, j) = -a(i, j)
    forall (j = 1:m) b(:, j) = b(:, j)/sum(b(:, j))
    forall (j = m:2:-2) b(1:n:2, j) = b(1:n:2, j-1) + b(1:n:2, m)
    !$pragma endscop
  end subroutine
  subroutine forall_with_several_statements(n, m, a, b, v, w, s)
    integer :: n, m, i, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    forall (j = 1:m-1, w(j) < w(j+1))
      w(j) = -w(j+1)
      forall (i = 1:n, a(i, j) > 0)
        a(i, j) = w(j+1)
        b(i, j) = a(i, j+1)
      end forall
    end forall
    forall (j = 1:n)
      forall (i = j:n) b(i, j) = b(j, i) + b(n, j)
    end forall
    !$pragma endscop
  end subroutine
  subroutine rotations(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    b = cshift(a, 1) + cshift(a, -1, 1) - cshift(a + b, shift=1, dim=2)
    a = cshift(a, m/2, 2)*2
    !$pragma endscop
  end subroutine
  subroutine shifts(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    b = eoshift(a, 2) - eoshift(b, -1, 0.5d0, 2)
    a = eoshift(a, dim=2, shift=n/3) + 1
    !$pragma endscop
  end subroutine
  subroutine rearrangements(n, m, a, b, v, w, s)
    integer :: n, m
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    a = spread(v, 2, m)*spread(w + 1, dim=1, ncopies=n) + a
    b(:, 1:n) = transpose(b(:, 1:n)) - merge(a(:, 1:n), 0d0, a(:, 1:n) > 0)
    !$pragma endscop
  end subroutine
  subroutine constructors(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    do j = 2, m
      s(1:3) = [s(3), w(j), s(1) + w(j-1)]*(/ 0.5d0, 1d0, -1d0 /)
      w(j) = dot_product(s(1:2), [1d0, 3d0])
    end do
    !$pragma endscop
  end subroutine
  subroutine scopes(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    do j = 1, m
      block
        real(8) :: w, column(0:n)
        integer :: i
        w = j
        column(0) = 0
        do i = 1, n
          column(i) = column(i-1) + w*a(i, j)
        end do
        associate (c => b)
          c(:, j) = column(1:n) - column(0:n-1)
        end associate
      end block
    end do
    !$pragma endscop
  end subroutine
end module

program main
  use kernels
  use samples
  implicit none
  call try('where_in_one_pass', where_in_one_pass)
  call try('where_with_saved_masks', where_with_saved_masks)
  call try('forall_in_place', forall_in_place)
  call try('forall_with_several_statements', forall_with_several_statements)
  call try('rotations', rotations)
  call try('shifts', shifts)
  call try('rearrangements', rearrangements)
  call try('constructors', constructors)
  call try('scopes', scopes)
end program
