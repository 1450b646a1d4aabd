! Each marked region must be modelled, and the program must print the same afterwards.
module kinds
  use, intrinsic :: iso_fortran_env, only: int64
  implicit none
  private
  public :: wp, grid, show, halo
  integer, parameter :: wp = selected_real_kind(p=12), halo = 1
  type :: cell
    real(wp) :: mass, speed(2)
  end type
  type :: base
    integer :: n
  end type
  type, extends(base) :: grid
    real(wp), allocatable :: u(:, :), v(:, :)
    type(cell) :: cells(20)
  end type
contains
  subroutine show(name, a)
    character(*) :: name
    real(wp) :: a(:, :)
    integer(int64) :: hash
    integer :: words(2*size(a)), q
    words = transfer(a, words)
    hash = 7
    do q = 1, size(words)
      hash = modulo(hash*1000003_int64 + words(q), 1099511627689_int64)
    end do
    print *, name, hash
  end subroutine
end module

module kernels
  use kinds, dp => wp
  implicit none
contains
  subroutine sections(n, a, b)
    integer, intent(in) :: n
    real(dp) :: a(:, :), b(0:, :)
    integer :: k
!$pragma scop
    a(2:n, :) = 0.5_dp*a(1:n - 1, :) + b(:n - 2, :)
    b = abs(a) - b/3
    a(1:n:2, 3) = a(n:1:-2, 3) + max(b(0, 1:n:2), 0.25_dp)
    do k = 1, n - 1
      a(k + 1:n, k + 1) = a(k + 1:n, k + 1) - a(k + 1:n, k)*a(k, k + 1)/7
      b(k, :) = b(:, k)
    end do
!$pragma endscop
  end subroutine

  subroutine components(g)
    type(grid) :: g
    integer :: i, j
    associate (u => g%u, n => g%n)
!$pragma scop
      do j = 1 + halo, n - halo; do i = lbound(u, 1) + 1, n
        g%v(i, j) = (u(i - 1, j) + u(i, j + halo))*g%cells(j)%speed(2)
      end do; end do
      g%cells(:)%mass = g%cells%mass + 1
      u = g%v**2 - g%cells(3)%mass
!$pragma endscop
    end associate
  end subroutine

  subroutine reallocates(a, b)
    real(dp), allocatable :: a(:, :)
    real(dp) :: b(:, :)
!$pragma scop
    a = 2*b
!$pragma endscop
  end subroutine

  subroutine control(n, a, last, w)
    integer :: n, last(3), i, j, k
    real(dp) :: a(n, n), t
    real(dp), optional :: w(n)
    i = -1; j = -2; k = -3
!$pragma scop
    do concurrent (i = 1:n, j = n:2:-2, i /= j)
      a(i, j) = a(i, j) + i - 2*j
    end do
    columns: do k = 1, n
      if (mod(k, 5) == 0) cycle columns
      if (a(1, k) > 0) then
        t = sqrt(a(1, k))
        do i = 2, n
          if (present(w)) a(i, k) = a(i, k) + t*w(i)
        end do
      else if (a(2, k) > 0) then
        a(:, k) = -a(:, k)
      end if
      select case (k)
      case default
        a(1, k) = 1
      case (2, 6:8)
        a(1, k) = merge(a(2, k), 3.0_dp, a(3, k) > 0)
      end select
      do i = 1, n
        if (a(i, k) > 0.8) exit
        a(i, k) = a(i, k)/2
      end do
      do while (abs(a(n, k)) > 0.1_dp)
        a(n, k) = a(n, k)/3
      end do
    end do columns
!$pragma endscop
    last = [i, j, k]
  end subroutine

  subroutine pointers(n, p, q)
    integer :: n, i, j
    real(dp), pointer :: p(:, :), q(:, :)
!$pragma scop
    do i = 1, n
      do j = 1, n
        p(i, j) = q(i, j)/2 + p(i, j)
      end do
    end do
!$pragma endscop
  end subroutine
end module

program main
  use kernels
  implicit none
  integer, parameter :: n = 20
  real(dp), target :: a(n, n), b(n, n)
  real(dp), pointer :: p(:, :), q(:, :)
  real(dp), allocatable :: c(:, :)
  type(grid) :: g
  integer :: last(3), i, j
  a = reshape([(mod(37*i*i, 211)/110.0_dp - 0.9_dp, i = 1, n*n)], shape(a))
  b = transpose(a)/3
  call sections(n, a, b); call show('sections', a); call show('sections', b)
  allocate (g%u(0:n, n), g%v(0:n, n))
  g%n = n; g%u = 0.5; g%u(1:, :) = a; g%v = 0
  g%cells%mass = a(:, 1); g%cells%speed(2) = b(:, 2)
  call components(g); call show('components', g%u)
  call reallocates(c, a); call show('unallocated', c)
  call reallocates(c, b); call show('same shape', c)
  call reallocates(c, a(:5, :)); call show('other shape', c)
  call control(n, a, last, b(:, 1)); call show('control', a); print *, last
  call control(n, b, last); call show('absent', b); print *, last
  p => a; q => b; call pointers(n, p, q); call show('apart', a)
  p => a(:, 2:); q => a(:, :n - 1); call pointers(n - 1, p, q); call show('shifted', a)
  p => a; q => a(n:1:-1, :); call pointers(n, p, q); call show('reversed', a)
  call hosted; call show('host', a); print *, i, j
contains
  subroutine hosted
!$pragma scop
    do j = 1, n, 3
      do i = j, n
        a(i, j) = a(i, j) + b(modulo(i, n) + 1, j)
      end do
    end do
!$pragma endscop
  end subroutine
end program
