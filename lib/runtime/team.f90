! Threads that leave the process as they found it, as in team.c.
include 'environment.f90'

! The number of this thread (1), of those in its team (2), or the most that a team may have (3).
! It asks by the names of C, since programs define stubs with those of Fortran.
recursive integer(8) function polyloom_ask(question)
  use, intrinsic :: iso_c_binding
  implicit none
  integer :: question
  abstract interface
    integer(c_int) function query() bind(c)
      import
    end function
  end interface
  procedure(query), bind(c, name='omp_get_thread_num') :: thread
  procedure(query), bind(c, name='omp_get_num_threads') :: team
  procedure(query), bind(c, name='omp_get_max_threads') :: most
  polyloom_ask = min(question - 1, 1)
  !$ if (question == 1) polyloom_ask = thread()
  !$ if (question == 2) polyloom_ask = team()
  !$ if (question == 3) polyloom_ask = most()
end function

recursive integer(8) function polyloom_most_threads()
  implicit none
  integer(8), external :: polyloom_ask
  polyloom_most_threads = polyloom_ask(3)
end function

! Sets the most threads that a team may have, and returns what that was.
recursive integer(8) function polyloom_set_threads(threads)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(8) :: threads
  integer(8), external :: polyloom_ask
  interface
    subroutine set(number) bind(c, name='omp_set_num_threads')
      import
      integer(c_int), value :: number
    end subroutine
  end interface
  polyloom_set_threads = polyloom_ask(3)
  !$ call set(int(threads, c_int))
end function

! The child of a fork has none of the threads that libgomp counts on, and so must use none.
recursive subroutine polyloom_forked() bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  interface
    subroutine set_levels(levels) bind(c, name='omp_set_max_active_levels')
      import
      integer(c_int), value :: levels
    end subroutine
  end interface
  !$ call set_levels(0_c_int)
end subroutine
! Whether Linux marks this process as forked, with no exec since. The seventh field after its name
! holds that flag.
recursive logical function polyloom_is_child()
  use, intrinsic :: iso_c_binding
  implicit none
  character(kind=c_char) :: text(256)
  integer(c_intptr_t) :: file
  integer(8) :: flags
  integer :: at, field
  interface
    integer(c_intptr_t) function open_file(name, mode) bind(c, name='fopen')
      import
      character(kind=c_char) :: name(*), mode(*)
    end function
    subroutine read_line(text, room, file) bind(c, name='fgets')
      import
      character(kind=c_char) :: text(*)
      integer(c_int), value :: room
      integer(c_intptr_t), value :: file
    end subroutine
    subroutine close_file(file) bind(c, name='fclose')
      import
      integer(c_intptr_t), value :: file
    end subroutine
  end interface
  text = ' '
  file = open_file('/proc/self/stat' // c_null_char, 'r' // c_null_char)
  if (file /= 0) call read_line(text, 256_c_int, file)
  if (file /= 0) call close_file(file)
  field = 8
  flags = 0
  do at = 1, 256
    if (text(at) == ')') field = 0
    if (text(at) == ')') flags = 0
    if (text(at) == ' ') field = field + 1
    if (field == 7 .and. text(at) /= ' ') flags = 10 * flags + ichar(text(at)) - ichar('0')
  end do
  polyloom_is_child = btest(flags, 6)
end function
! Starts the threads, with all signals blocked but those of faults. Returns whether they work:
! there must be room for them, and under stubs for OpenMP each would take itself for the first.
recursive logical function polyloom_start(threads)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(8) :: threads, firsts, t
  integer(8), external :: polyloom_ask
  logical, external :: polyloom_is_child
  integer(c_int64_t), parameter :: null = 0, faults = 5336
  integer(c_int), parameter :: sig_block = 0, sig_setmask = 2, never_unload = 4101
  integer(c_int64_t) :: blocked(16), before(16), ids(threads)
  type(c_funptr), volatile :: routine
  interface
    subroutine polyloom_forked() bind(c)
    end subroutine
    subroutine idle() bind(c, name='sched_yield')
    end subroutine
    subroutine mask(how, new, old) bind(c, name='pthread_sigmask')
      import
      integer(c_int), value :: how
      integer(c_int64_t) :: new(16), old(16)
    end subroutine
    integer(c_int) function spawn(id, attributes, routine, argument) bind(c, name='pthread_create')
      import
      integer(c_int64_t) :: id
      integer(c_int64_t), value :: attributes, argument
      type(c_funptr), value :: routine
    end function
    subroutine reap(id, result) bind(c, name='pthread_join')
      import
      integer(c_int64_t), value :: id, result
    end subroutine
    subroutine at_fork(prepare, parent, child) bind(c, name='pthread_atfork')
      import
      type(c_funptr), value :: prepare, parent, child
    end subroutine
    subroutine pin(library, mode) bind(c, name='dlopen')
      import
      character(kind=c_char) :: library(*)
      integer(c_int), value :: mode
    end subroutine
  end interface
  polyloom_start = .false.
  if (polyloom_is_child()) return
  blocked = not(faults)
  call mask(sig_block, blocked, before)
  routine = c_funloc(idle)
  do t = 2, threads
    if (spawn(ids(t), null, routine, null) /= 0) exit
  end do
  polyloom_start = t > threads
  do t = 2, t - 1
    call reap(ids(t), null)
  end do
  if (polyloom_start) then
    routine = c_funloc(polyloom_forked)
    call at_fork(c_null_funptr, c_null_funptr, routine)
    firsts = 0
    !$omp parallel num_threads(threads) reduction(+: firsts)
    if (mod(polyloom_ask(1), polyloom_ask(2)) == 0) firsts = firsts + 1
    !$omp end parallel
    polyloom_start = firsts == 1
    ! The threads outlive a library that is unloaded, and so must their code.
    call pin('libgomp.so.1' // c_null_char, never_unload)
  end if
  call mask(sig_setmask, before, blocked)
end function

! The number of threads for a loop: all, if it has enough work.
recursive integer(8) function polyloom_threads(enough)
  implicit none
  integer(8) :: all
  logical :: enough
  integer(8), external :: polyloom_ask
  logical, external :: polyloom_start
  integer(8), save :: started = 0
  !$omp threadprivate(started)
  all = 1
  if (enough .and. started >= 0) all = polyloom_ask(3)
  if (all > max(started, 1_8)) started = merge(all, -1_8, polyloom_start(all))
  polyloom_threads = merge(1_8, all, started < 0)
end function

! A thread takes on the floating-point environment of the region's caller, and learns its number.
recursive subroutine polyloom_join(caller, own, thread)
  implicit none
  integer(8) :: caller(8), own(8), thread
  integer(8), external :: polyloom_ask
  external :: polyloom_swap
  thread = polyloom_ask(1)
  if (thread > 0) call polyloom_swap(own, caller, .false.)
end subroutine

! It hands its flags to the caller, and is again as it was. The first thread hands them over too,
! since LLVM's OpenMP clears them after a team.
recursive subroutine polyloom_leave(caller, own, thread)
  implicit none
  integer(8) :: caller(8), own(8), thread, last(8), word
  external :: polyloom_swap
  if (thread == 0) own = 0
  call polyloom_swap(last, own, thread == 0)
  do word = 1, 8
    if (iand(last(word), not(caller(word))) == 0) cycle
    !$omp atomic
    caller(word) = ior(caller(word), last(word))
  end do
end subroutine
