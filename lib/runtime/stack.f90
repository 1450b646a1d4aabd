! Whether the threads' stacks have room for the user's variables, as in stack.c.
include 'team.f90'

! The bytes below the caller on this thread's stack; 0 if it runs on some other stack.
recursive integer(8) function polyloom_stack_left()
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int64_t), target :: attributes(16)
  integer(c_intptr_t), save :: low = 0, bytes = 0
  !$omp threadprivate(low, bytes)
  interface
    integer(c_intptr_t) function self() bind(c, name='pthread_self')
      import
    end function
    integer(c_int) function get_attributes(id, attributes) bind(c, name='pthread_getattr_np')
      import
      integer(c_intptr_t), value :: id
      integer(c_int64_t) :: attributes(16)
    end function
    subroutine get_stack(attributes, low, bytes) bind(c, name='pthread_attr_getstack')
      import
      integer(c_int64_t) :: attributes(16)
      integer(c_intptr_t) :: low, bytes
    end subroutine
    subroutine drop_attributes(attributes) bind(c, name='pthread_attr_destroy')
      import
      integer(c_int64_t) :: attributes(16)
    end subroutine
  end interface
  if (low == 0) then
    if (get_attributes(self(), attributes) == 0) then
      call get_stack(attributes, low, bytes)
      call drop_attributes(attributes)
    end if
  end if
  polyloom_stack_left = transfer(c_loc(attributes), low) - low
  if (polyloom_stack_left > bytes) polyloom_stack_left = 0
end function

recursive logical function polyloom_has_stack(bytes)
  implicit none
  integer(8) :: bytes, least, team
  integer(8), external :: polyloom_ask, polyloom_stack_left, polyloom_threads
  integer(8), save :: others = 0
  !$omp threadprivate(others)
  team = polyloom_threads(.true.)
  if (others == 0 .and. team > 1) then
    least = huge(least)
    !$omp parallel num_threads(team) reduction(min: least)
    if (polyloom_ask(1) > 0) least = polyloom_stack_left()
    !$omp end parallel
    if (least < huge(least)) others = least
  end if
  least = polyloom_stack_left()
  if (team > 1) least = min(least, others)
  polyloom_has_stack = bytes + 65536 <= least
end function
