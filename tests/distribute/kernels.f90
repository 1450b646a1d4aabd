! Usage: kernels NAME N STEPS [NAME N STEPS]...
! The kernels of kernels.c, with several kinds of array.
module kernels
  implicit none
  integer, parameter :: dp = kind(1d0)
  real(dp), parameter :: fifth = 0.2_dp
contains
  subroutine multiply(n, alpha, c, a, b)
    integer, intent(in) :: n
    real(dp), intent(in) :: alpha, a(n, n), b(n, n)
    real(dp), intent(inout) :: c(n, n)
    integer :: i, j, k
    !$pragma scop
    do j = 1, n
      do i = 1, n
        c(i, j) = c(i, j) * 0.5_dp
        do k = 1, n
          c(i, j) = c(i, j) + alpha * a(i, k) * b(k, j)
        end do
      end do
    end do
    !$pragma endscop
  end subroutine

  subroutine lu(n, a)
    integer, intent(in) :: n
    real(dp), intent(inout) :: a(n, *)
    integer :: i, j, k
    !$pragma scop
    do k = 1, n
      do j = k + 1, n
        a(k, j) = a(k, j) / a(k, k)
        do i = k + 1, n
          a(i, j) = a(i, j) - a(k, j) * a(i, k)
        end do
      end do
    end do
    !$pragma endscop
  end subroutine

  subroutine cholesky(n, a)
    integer, intent(in) :: n
    real(dp), intent(inout) :: a(n, n)
    integer :: i, j, k
    !$pragma scop
    do j = 1, n
      do i = 1, j - 1
        do k = 1, i - 1
          a(i, j) = a(i, j) - a(k, j) * a(k, i)
        end do
        a(i, j) = a(i, j) / a(i, i)
      end do
      do k = 1, j - 1
        a(j, j) = a(j, j) - a(k, j) * a(k, j)
      end do
      a(j, j) = sqrt(a(j, j))
    end do
    !$pragma endscop
  end subroutine

  subroutine paths(n, d)
    integer, intent(in) :: n
    real(dp), intent(inout) :: d(0:n - 1, 0:n - 1)
    integer :: i, j, k
    !$pragma scop
    do k = 0, n - 1
      do j = 0, n - 1
        do i = 0, n - 1
          d(i, j) = min(d(i, j), d(i, k) + d(k, j))
        end do
      end do
    end do
    !$pragma endscop
  end subroutine

  subroutine jacobi(n, steps, a, b)
    integer, intent(in) :: n, steps
    real(dp), intent(inout) :: a(:, :), b(:, :)
    integer :: t
    !$pragma scop
    do t = 1, steps
      b(2:n-1, 2:n-1) = fifth * (a(2:n-1, 2:n-1) + a(1:n-2, 2:n-1) + a(3:n, 2:n-1) &
                                 + a(2:n-1, 1:n-2) + a(2:n-1, 3:n))
      a(2:n-1, 2:n-1) = fifth * (b(2:n-1, 2:n-1) + b(1:n-2, 2:n-1) + b(3:n, 2:n-1) &
                                 + b(2:n-1, 1:n-2) + b(2:n-1, 3:n))
    end do
    !$pragma endscop
  end subroutine

  subroutine seidel(n, steps, a)
    integer, intent(in) :: n, steps
    real(dp), intent(inout) :: a(n * n)
    integer :: i, j, t
    !$pragma scop
    do t = 1, steps
      do j = 2, n - 1
        do i = 2, n - 1
          a((j-1)*n + i) = (a((j-2)*n + i) + a((j-1)*n + i - 1) + a((j-1)*n + i + 1) + a(j*n + i)) / 4
        end do
      end do
    end do
    !$pragma endscop
  end subroutine

  subroutine fdtd(n, steps, ex, ey, hz)
    integer, intent(in) :: n, steps
    real(dp), intent(inout) :: ex(n, n), ey(n, n), hz(n, n)
    integer :: t
    !$pragma scop
    do t = 1, steps
      ey(:, 1) = t
      ey(:, 2:) = ey(:, 2:) - 0.5d0 * (hz(:, 2:) - hz(:, :n-1))
      ex(2:, :) = ex(2:, :) - 0.5d0 * (hz(2:, :) - hz(:n-1, :))
      hz(:n-1, :n-1) = hz(:n-1, :n-1) &
                       - 0.7d0 * (ex(2:, :n-1) - ex(:n-1, :n-1) + ey(:n-1, 2:) - ey(:n-1, :n-1))
    end do
    !$pragma endscop
  end subroutine
end module

program main
  use kernels
  implicit none
  real(dp), allocatable :: a(:, :, :)
  character(16) :: name, word
  integer :: argument, n, steps, i, j, k
  integer(8) :: hash
  do argument = 1, command_argument_count() - 2, 3
    call get_command_argument(argument, name)
    call get_command_argument(argument + 1, word)
    read (word, *) n
    call get_command_argument(argument + 2, word)
    read (word, *) steps
    a = reshape([((mod(k * 7919_8, 1009_8) + 1) / 1024d0, k = 1, 3 * n * n)], [n, n, 3])
    do i = 1, n
      a(i, i, 1) = a(i, i, 1) + n
    end do
    select case (name)
    case ('product')
      call multiply(n, 1.25d0, a(:, :, 1), a(:, :, 2), a(:, :, 3))
    case ('lu')
      call lu(n, a)
    case ('cholesky')
      call cholesky(n, a)
    case ('paths')
      call paths(n, a)
    case ('jacobi')
      ! The elements of the second array run backward.
      call jacobi(n, steps, a(:, :, 1), a(n:1:-1, :, 2))
    case ('seidel')
      call seidel(n, steps, a)
    case ('fdtd')
      call fdtd(n, steps, a(:, :, 1), a(:, :, 2), a(:, :, 3))
    case default
      stop 2
    end select
    hash = 0
    do k = 1, 3
      do j = 1, n
        do i = 1, n
          hash = ieor(ishftc(hash, 7), transfer(a(i, j, k), hash))
        end do
      end do
    end do
    print '(a, 2(1x, i0), a, z16.16)', trim(name), n, steps, ': ', hash
  end do
end program
