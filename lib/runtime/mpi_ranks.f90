! Starts and stops the ranks, as mpi_ranks.c does. Addresses are 64-bit integers in these modules.
include 'team.f90'

! The first rank runs the program. The others wait until it has an order for them.
module polyloom_mpi_ranks
  use, intrinsic :: iso_c_binding
  use mpi
  implicit none
  ! What the other ranks do. A single rank and a forked child have none.
  integer(c_int), parameter :: absent = 0, waiting = 1, working = 2
  ! All files share this. The thread that gives an order holds the mutex `turn`.
  type, bind(c) :: shared_type
    integer(c_int) :: others, is_child
    integer(c_int64_t) :: turn(8)
  end type
  type(shared_type), target, volatile, bind(c, name='polyloom_mpi_shared') :: shared
  abstract interface
    subroutine polyloom_mpi_routine(values) bind(c)
      import
      integer(c_int64_t) :: values(0:*)
    end subroutine
    integer(c_int) function of_words(words) bind(c)
      import
      integer(c_int64_t) :: words(8)
    end function
  end interface
  ! These have no VALUE argument, since gfortran 12 forgets that attribute after the first call.
  procedure(of_words), bind(c, name='pthread_mutex_lock') :: lock
  procedure(of_words), bind(c, name='pthread_mutex_trylock') :: try_lock
  procedure(of_words), bind(c, name='pthread_mutex_unlock') :: unlock
  procedure(of_words), bind(c, name='feholdexcept') :: hold_traps
contains

  ! The address of a routine. It is an argument here, since gfortran would put the value of a
  ! direct c_funloc in memory that cannot be relocated.
  recursive integer(8) function address_of(routine)
    procedure(polyloom_mpi_routine) :: routine
    address_of = transfer(c_funloc(routine), 0_8)
  end function

  ! Each rank loads the program at another address, so a routine is known by its distance from this.
  recursive integer(8) function anchor()
    anchor = transfer(c_loc(shared), 0_8)
  end function

  recursive subroutine invoke(address, values)
    integer(8) :: address, values(0:*)
    procedure(polyloom_mpi_routine), pointer :: routine
    call c_f_procpointer(transfer(address, c_null_funptr), routine)
    call routine(values)
  end subroutine

  ! Passes an order from the first rank to the others, which sleep if it is long in coming. An
  ! order is the offset of a routine, or 0 to stop, and three numbers for that routine.
  subroutine pass_order(order, may_sleep)
    integer(8), asynchronous :: order(4)
    logical, intent(in) :: may_sleep
    integer(c_int) :: request, tries, error
    logical(kind(0_c_int)) :: done
    interface
      subroutine nap(seconds_and_nanoseconds, rest) bind(c, name='thrd_sleep')
        import
        integer(c_int64_t) :: seconds_and_nanoseconds(2)
        type(c_ptr), value :: rest
      end subroutine
    end interface
    call MPI_Ibcast(order, 4_c_int, MPI_INTEGER8, 0_c_int, MPI_COMM_WORLD, request, error)
    done = .false.
    tries = 0
    do while (.not. done)
      if (may_sleep .and. tries == 1000) call nap([0_8, 100000_8], c_null_ptr)
      if (tries < 1000) tries = tries + 1_c_int
      call MPI_Test(request, done, MPI_STATUS_IGNORE, error)
    end do
  end subroutine

  ! Runs when the program ends. Within a region, as from a signal handler, it cannot reach the other
  ! ranks. mpirun then ends them, and passes on any status but 0, for which MPI has to abort. That
  ! would lose what the units have buffered, so a child first goes on to the end and closes them.
  subroutine stop_ranks(status) bind(c, name='')
    integer(c_int), value :: status
    integer(8) :: order(4)
    integer(c_int) :: child, error
    interface
      integer(c_int) function spawn() bind(c, name='__fork')
        import
      end function
      subroutine await(child, status, options) bind(c, name='waitpid')
        import
        integer(c_int), value :: child, options
        integer(c_int) :: status
      end subroutine
    end interface
    if (shared%is_child /= 0) return
    if (try_lock(shared%turn) /= 0) then
      if (status /= 0) return
      child = spawn()
      if (child == 0) return
      if (child > 0) call await(child, error, 0_c_int)
      call MPI_Abort(MPI_COMM_WORLD, 0_c_int, error)
    end if
    shared%others = absent
    order = 0
    call pass_order(order, .false.)
    call MPI_Finalize(error)
  end subroutine

  subroutine forked() bind(c, name='')
    shared%others = absent
    shared%is_child = 1
  end subroutine

  ! MPI starts without traps and with all signals blocked, so its threads take none. They stay
  ! blocked on the other ranks, to which mpirun passes on those that are meant for the program. The
  ! first rank gets back the mask, handlers and floating-point environment that it had.
  subroutine polyloom_mpi_start()
    integer(c_int), parameter :: sig_block = 0, sig_setmask = 2
    integer(8), target :: every(16), mask(16), actions(32, 31), before(8), after(8)
    integer(8) :: order(4)
    integer(c_int) :: level, rank, ranks, error, s
    logical(kind(0_c_int)) :: is_started
    integer :: length
    type(c_funptr), volatile :: handler
    external :: polyloom_swap
    interface
      subroutine swap_mask(how, new, old) bind(c, name='sigprocmask')
        import
        integer(c_int), value :: how
        type(c_ptr), value :: new, old
      end subroutine
      subroutine swap_action(signal, new, old) bind(c, name='sigaction')
        import
        integer(c_int), value :: signal
        type(c_ptr), value :: new, old
      end subroutine
      subroutine set_variable(name, value, replaces) bind(c, name='setenv')
        import
        character(kind=c_char) :: name(*), value(*)
        integer(c_int), value :: replaces
      end subroutine
      subroutine at_fork(prepare, parent, child) bind(c, name='pthread_atfork')
        import
        type(c_funptr), value :: prepare, parent, child
      end subroutine
      subroutine at_exit(routine, argument) bind(c, name='on_exit')
        import
        type(c_funptr), value :: routine, argument
      end subroutine
      subroutine quit(status) bind(c, name='_exit')
        import
        integer(c_int), value :: status
      end subroutine
    end interface
    call MPI_Initialized(is_started, error)
    ! A program that the first rank runs inherits the variables of mpirun, but is no rank.
    call get_environment_variable('POLYLOOM_MPI_PARENT', length=length)
    if (is_started .or. length > 0) return
    before = 0
    error = hold_traps(before)
    every = -1
    call swap_mask(sig_block, c_loc(every), c_loc(mask))
    do s = 1, 31
      call swap_action(s, c_null_ptr, c_loc(actions(1, s)))
    end do
    call set_variable('POLYLOOM_MPI_PARENT' // c_null_char, '1' // c_null_char, 1_c_int)
    call MPI_Init_thread(MPI_THREAD_SERIALIZED, level, error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    do while (rank > 0)
      call pass_order(order, .true.)
      if (order(1) == 0) then
        call MPI_Finalize(error)
        call quit(0_c_int)
      end if
      call invoke(anchor() + order(1), order)
    end do
    shared%others = merge(waiting, absent, ranks > 1)
    handler = c_funloc(forked)
    call at_fork(c_null_funptr, c_null_funptr, handler)
    handler = c_funloc(stop_ranks)
    call at_exit(handler, c_null_funptr)
    do s = 1, 31
      call swap_action(s, c_loc(actions(1, s)), c_null_ptr)
    end do
    call swap_mask(sig_setmask, c_loc(mask), c_null_ptr)
    call polyloom_swap(after, before, .false.)
  end subroutine
end module
