! The floating-point modes and exception flags, as in environment.c. All routines of these files are
! external procedures, so that compiling them leaves no module file.

! Saves the floating-point environment of this thread, which is the C library's fenv_t, in `old`.
! Then sets it to `new`, with the flags of the old one too if `keeps`.
recursive subroutine polyloom_swap(old, new, keeps)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int64_t) :: old(8), new(8), next(8)
  logical :: keeps
  abstract interface
    subroutine transfer_of(environment) bind(c)
      import
      integer(c_int64_t) :: environment(8)
    end subroutine
  end interface
  procedure(transfer_of), bind(c, name='fegetenv') :: get
  procedure(transfer_of), bind(c, name='fesetenv') :: set
  old = 0
  call get(old)
  next = ior(new, merge(old, 0_c_int64_t, keeps))
  if (any(next /= old)) call set(next)
end subroutine

! These two enclose a region with threads. The second gives the caller the flags of them all.
recursive subroutine polyloom_enter(caller)
  implicit none
  integer(8) :: caller(8)
  external :: polyloom_swap
  call polyloom_swap(caller, spread(0_8, 1, 8), .true.)
end subroutine
recursive subroutine polyloom_exit(caller)
  implicit none
  integer(8) :: caller(8), own(8)
  external :: polyloom_swap
  call polyloom_swap(own, caller, .true.)
end subroutine

! Whether an exception would trap. The new loops must not move a trap, and so do not run.
pure recursive logical function polyloom_traps()
  use, intrinsic :: iso_c_binding
  implicit none
  interface
    pure integer(c_int) function traps() bind(c, name='fegetexcept')
      import
    end function
  end interface
  polyloom_traps = traps() > 0
end function

! These two enclose arithmetic on padding. If it raised a new flag, the second clears that and
! returns true, and the real elements must be computed again by themselves.
recursive integer(8) function polyloom_watch()
  use, intrinsic :: iso_c_binding
  implicit none
  interface
    integer(c_int) function raised(flags) bind(c, name='fetestexcept')
      import
      integer(c_int), value :: flags
    end function
  end interface
  polyloom_watch = raised(-1_c_int)
end function
recursive logical function polyloom_undo(watched)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(8) :: watched
  integer(8), external :: polyloom_watch
  interface
    subroutine clear(flags) bind(c, name='feclearexcept')
      import
      integer(c_int), value :: flags
    end subroutine
  end interface
  polyloom_undo = polyloom_watch() /= watched
  if (polyloom_undo) call clear(int(not(watched), c_int))
end function
