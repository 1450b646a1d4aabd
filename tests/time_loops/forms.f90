! Time loops in Fortran. The marks are those of forms.c.
module plate
  implicit none
  integer, parameter :: n = 200
  integer :: last_step
  real(8) :: dt = 0.06d0, dx = 0.5d0
  real(8), allocatable :: u(:, :), v(:, :)
contains
  subroutine sweep(from, to)
    real(8), intent(in) :: from(:, :)
    real(8), intent(inout) :: to(:, :)
    real(8) :: weight
    integer :: i, j
    weight = dt/(dx*dx)
    do j = 2, size(from, 2) - 1
      do i = 2, size(from, 1) - 1
        to(i, j) = weight*(from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))
      end do
    end do
  end subroutine

  subroutine copy_edges(a)
    real(8), intent(inout) :: a(n, n)
    a(1, :) = a(2, :)
    a(n, :) = a(n - 1, :)
  end subroutine

  subroutine step_and_swap()
    real(8), allocatable :: kept(:, :)
    call sweep(u, v)
    call move_alloc(u, kept)
    call move_alloc(v, u)
    call move_alloc(kept, v)
  end subroutine

  ! It also shortens the run, which must not change a loop that has started.
  subroutine show(a)
    real(8), intent(in) :: a(:, :)
    print '(z16)', sum(a)
    last_step = last_step - 7
  end subroutine

  subroutine in_module()
    integer :: t
    do t = 1, last_step ! tiled
      call step_and_swap()
      if (mod(t, 20) == 0) call show(u)
    end do
  end subroutine
end module

subroutine explicit_sweep(m, from, to)
  integer :: m, i, j
  real(8) :: from(m, m), to(m, m)
  do j = 2, m - 1
    do i = 2, m - 1
      to(i, j) = 0.49d0*(from(i - 1, j - 1) + from(i + 1, j + 1))
    end do
  end do
end subroutine

subroutine planes(m, steps, w)
  integer :: m, steps, t, old, new, kept
  real(8) :: w(m, m, 2)
  old = 1
  new = 2
  do 10 t = 1, steps ! tiled
    call explicit_sweep(m, w(1, 1, old), w(1, 1, new))
    kept = old
    old = new
    new = kept
10 continue
  print '(2i4)', t, old
end subroutine

subroutine flat(m, steps, a, b)
  integer :: m, steps, t, k
  real(8) :: a(m*m), b(m*m)
  do t = 1, steps ! tiled
    call explicit_sweep(m, a, b)
    do k = 1, m*m
      a(k) = 0.5d0*(a(k) + b(k))
    end do
  end do
end subroutine

subroutine pointers(m, steps, a, b)
  integer :: m, steps, t
  real(8) :: a(m, m), b(m, m)
  real(8), pointer :: now(:, :), next(:, :), kept(:, :)
  real(8) :: change
  allocate (now(m, m), next(m, m))
  now = a
  next = b
  t = 0
  change = 1
  do while (t < steps .and. change > 0.01d0) ! tiled
    t = t + 1
    next(2:m - 1, 2:m - 1) = 0.4d0*(now(1:m - 2, 1:m - 2) + now(3:m, 3:m))
    if (modulo(t, 12) == 0) then
      change = maxval(abs(next - now))
      print '(z16)', change
    end if
    kept => now
    now => next
    next => kept
  end do
  print '(i4, z17)', t, sum(now)
  deallocate (now, next)
end subroutine

program forms
  use plate
  implicit none
  integer, parameter :: lengths(5) = [0, 1, 6, 37, 70]
  real(8), allocatable :: kept(:, :)
  real(8) :: w(n, n, 2), time
  integer :: run, steps, t, i, j
  allocate (u(n, n), v(n, n))
  do run = 1, 5
    steps = lengths(run)
    do j = 1, n
      do i = 1, n
        u(i, j) = mod(i*j, 17)*0.1d0
        v(i, j) = mod(i + j, 13)
      end do
    end do
    do t = 1, steps ! tiled
      call sweep(u, v)
      call copy_edges(v)
      call explicit_sweep(n, v, u)
    end do
    time = 0
    do t = 1, steps ! tiled
      call sweep(u, v)
      time = time + dt
      if (t == 50) exit
      call move_alloc(u, kept)
      call move_alloc(from=v, to=u)
      call move_alloc(to=v, from=kept)
    end do
    print '(i4, z17)', t, time
    time = 0
    do while (time <= steps*dt) ! tiled
      call sweep(u, v)
      call sweep(v, u)
      time = time + dt
    end do
    last_step = steps
    call in_module()
    w(:, :, 1) = u
    w(:, :, 2) = v
    call planes(n, steps, w)
    call flat(n, steps, u, v)
    call pointers(n, steps, u, v)
    print '(3z17)', sum(u), sum(v), sum(w)
  end do
end program
