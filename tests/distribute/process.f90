! Usage: process MODE. Distributed regions in a process whose state the ranks must respect. Its own
! procedures have names of the C library.
module grid
  implicit none
  integer, parameter :: n = 20000
  real(8) :: a(n), b(n), offset
  integer :: status = 0
contains
  subroutine divide(steps, by)
    integer :: steps, t, i
    real(8) :: by(n)
    !$pragma scop
    do t = 1, steps
      do i = 2, n
        b(i) = (a(i) + a(i - 1)) / by(i)
      end do
      do i = 2, n
        a(i) = b(i)
      end do
    end do
    !$pragma endscop
  end subroutine

  pure real(8) function shifted(x)
    real(8), intent(in) :: x
    shifted = x - offset
  end function

  subroutine shift()
    integer :: i
    !$pragma scop
    do i = 1, n
      b(i) = shifted(a(i))
    end do
    !$pragma endscop
  end subroutine

  subroutine leave()
    write (10, *) 'signal'
    call exit(status)
  end subroutine
end module

subroutine qsort()
end subroutine
subroutine fork()
end subroutine
subroutine getpid()
end subroutine

program process
  use, intrinsic :: ieee_arithmetic
  use grid
  implicit none
  character(1000) :: mode, word
  real(8) :: by(n)
  integer(8) :: set(16)
  interface
    subroutine mask(how, new, old) bind(c, name='sigprocmask')
      use, intrinsic :: iso_c_binding
      integer(c_int), value :: how
      type(c_ptr), value :: new, old
    end subroutine
  end interface
  target :: set
  call get_command_argument(1, mode)
  call get_command_argument(2, word)
  if (word /= '') read (word, *) status
  by = 3
  if (mode == 'all') then
    call block_termination()
    call get_command_argument(0, word)
    call execute_command_line('kill $PPID && ' // trim(word) // ' alone', exitstat=status)
    print *, 'system', status
    call try('exact', 1.5d0)
    call ieee_set_rounding_mode(ieee_up)
    call try('upward', 1d0)
    call ieee_set_rounding_mode(ieee_nearest)
    call try('nearest', 1d0)
    if (ieee_support_underflow_control(1d0)) call ieee_set_underflow_mode(.false.)
    call try('flushed', tiny(1d0))
    by(n) = 0
    call try('pole', 1.5d0)
    offset = 0.25d0
    a = 1
    call shift()
    print *, b(1), b(n)
  end if
  if (mode == 'alone') call try('alone', 1d0)
  if (mode == 'trap' .or. mode == 'exit') then
    open (10, file='log')
    call signal(merge(8, 14, mode == 'trap'), leave)
    a = 1
    if (mode == 'trap') by(n) = 0
    if (mode == 'trap') call ieee_set_halting_mode(ieee_divide_by_zero, .true.)
    if (mode == 'exit') call alarm(1, leave)
    call divide(2000000000, by)
  end if
contains
  subroutine try(what, value)
    character(*) :: what
    real(8) :: value
    logical :: raised(size(ieee_all))
    a = value
    call ieee_set_flag(ieee_all, .false.)
    call divide(1, by)
    call ieee_get_flag(ieee_all, raised)
    print '(a, 2z17, 5l2)', what, b(2), b(n), raised
  end subroutine

  subroutine block_termination()
    use, intrinsic :: iso_c_binding
    set = 0
    set(1) = 2**14
    call mask(0_c_int, c_loc(set), c_null_ptr)
  end subroutine
end program
