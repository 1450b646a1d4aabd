! Procedures that are inlined into the loops that call them, and some that must not be.
module kernels
  implicit none
  integer, parameter :: dp = kind(1d0)
  real(dp) :: gain = 1.25_dp
  integer :: shift = 1
contains
  subroutine axpy(n, alpha, x, y)
    integer, intent(in) :: n
    real(dp), intent(in) :: alpha, x(n)
    real(dp), intent(inout) :: y(n)
    integer :: i
    if (n <= 0) return
    do i = 1, n
      y(i) = y(i) + alpha*x(i)
    end do
  end subroutine

  subroutine add_scaled(alpha, x, y)
    real(dp), intent(in) :: alpha, x(:)
    real(dp), intent(inout) :: y(:)
    y = y + alpha*x
  end subroutine

  subroutine smooth(x, y)
    real(dp), intent(in) :: x(0:)
    real(dp), intent(out) :: y(:)
    integer :: i
    do i = 1, size(y)
      y(i) = gain*(x(i - 1) + x(i + 1)) + ubound(y, 1)
    end do
  end subroutine

  subroutine twice(n, alpha, x, y)
    integer, value :: n
    real(dp) :: alpha, x(*), y(*)
    n = n - 1
    call axpy(n, alpha, x, y)
    call axpy(n, -alpha, x(2), y(2))
  end subroutine

  subroutine exchange(x, y)
    real(dp), intent(inout) :: x, y
    real(dp) :: t
    t = x
    x = y
    y = t
  end subroutine

  ! It changes the subscript of its other argument.
  subroutine step_and_store(k, x)
    integer, intent(inout) :: k
    real(dp), intent(out) :: x
    k = k + 1
    x = k
  end subroutine

  subroutine scale_column(n, a, j)
    integer, intent(in) :: n, j
    real(dp), intent(inout) :: a(0:n - 1, *)
    integer :: i
    do i = 0, n - 1
      a(i, j) = a(i, j)*gain + i
    end do
  end subroutine

  subroutine count_calls(x)
    real(dp), intent(inout) :: x
    integer, save :: calls = 0
    calls = calls + 1
    x = x + calls
  end subroutine

  real(dp) function dot(x, y)
    real(dp), intent(in) :: x(:), y(:)
    integer :: i
    dot = 0
    do i = 1, size(x)
      dot = dot + x(i)*y(i)
    end do
  end function

  real(dp) function clipped(x, limit)
    real(dp), intent(in) :: x, limit
    clipped = x
    if (x < limit) return
    clipped = limit
  end function

  pure integer function at(i, j, n)
    integer, intent(in) :: i, j, n
    at = (j - 1)*n + i
  end function

  pure real(dp) function shifted(x)
    real(dp), intent(in) :: x
    shifted = x + shift
  end function
end module

subroutine daxpy(n, da, dx, incx, dy, incy)
  double precision da, dx(*), dy(*)
  ix = 1
  iy = 1
  do 10 i = 1, n
    dy(iy) = dy(iy) + da*dx(ix)
    ix = ix + incx
    iy = iy + incy
10 continue
  return
end

subroutine run(n, m, a, b, c)
  use kernels
  implicit none
  integer :: n, m, i, j, k
  real(dp) :: a(n, n), b(n, n), c(n, n), flat(n*n)

  do j = 1, m
    do k = 1, m
      call axpy(m, b(k, j), a(1, k), c(1, j))
    end do
  end do
  call show(c)
  do j = 1, m
    do k = 1, m
      call daxpy(m - 1, 0.5d0*b(k, j), a(2, k), 1, c(1, j), 1)
    end do
  end do
  call show(c)
  do j = 1, m
    do k = 1, m
      call add_scaled(b(k, j), a(k, :), c(:, j))
    end do
  end do
  call show(c)
  ! Elimination, with both vectors in one array.
  do k = 1, m
    do j = k + 1, m
      call add_scaled(-b(k, j)/64, c(k + 1:, k), c(k + 1:, j))
    end do
  end do
  call show(c)
  do j = 1, m
    call smooth(a(m:1:-1, j), b(1:2*(m/2) - 4:2, j))
  end do
  call show(b)
  do j = 1, m
    call twice(m, gain, a(:, j), c(:, j))
  end do
  call show(c)
  do j = 1, m
    call scale_column(n, c, j)
  end do
  call show(c)
  ! The second element of a row is not followed by the third.
  do j = 1, m
    call twice(m, gain, a(j, :), c(j, :))
  end do
  call show(c)
  do j = 1, m
    do i = 1, j - 1
      call exchange(a(i, j), a(j, i))
      b(i, j) = clipped(dot(a(:, i), c(:, j)), 1d3)
    end do
  end do
  call show(a + b)
  flat = 0
  k = 1
  do j = 1, m
    do i = 1, m - 1
      call step_and_store(k, flat(k))
    end do
  end do
  call show(reshape(flat, [n, n]) + k)
  do j = 1, m
    do i = 1, m
      shift = i + j
      flat(at(i, j, n)) = shifted(a(i, j))
    end do
  end do
  call show(reshape(flat, [n, n]) + shift)
  ! Each vector runs on into the next column, so the guard chooses the original loop.
  do j = 1, m - 1
    call axpy(n + 2, gain, a(1, j), c(1, j))
  end do
  call show(c)
  do j = 1, m
    call daxpy(m, gain, a(j, 1), n, c(j, 1), n)
    call count_calls(c(1, j))
  end do
  call show(c)
contains
  subroutine show(x)
    real(dp), intent(in) :: x(:, :)
    integer :: p
    print '(z16)', sum(x*reshape([(mod(p, 7) + 1, p = 1, n*n)], [n, n]))
  end subroutine
end subroutine

program calls
  implicit none
  integer, parameter :: n = 70
  real(8) :: a(n, n), b(n, n), c(n, n)
  integer :: i, m
  do m = 0, n, 35
    a = reshape([(mod(i*7, 31)/29d0, i = 1, n*n)], [n, n])
    b = transpose(a) - 0.3d0
    c = a*b
    call run(n, m, a, b, c)
  end do
end program
