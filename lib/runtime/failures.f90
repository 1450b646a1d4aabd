! Error exits in a loop on threads, as in failures.c.
include 'team.f90'

! The action 0 gives the `address` of two numbers for a new team: how many threads have ended their
! blocks or failed, and the first that has failed. A thread starts its block with the action 1, ends
! it with 2, and fails with 3. A team within such a team stays a part of that, and gets no address.
recursive subroutine polyloom_failures(action, address)
  use, intrinsic :: iso_c_binding
  implicit none
  integer :: action
  integer(8) :: address
  integer(8), target, save :: own(2) = 0
  integer(8), save :: joined = 0, thread = 0, team = 0
  !$omp threadprivate(own, joined, thread, team)
  integer(8), pointer :: shared(:)
  integer(8) :: stopped, first
  integer(8), external :: polyloom_ask
  interface
    subroutine idle() bind(c, name='sched_yield')
    end subroutine
  end interface
  if (action == 0) address = 0
  if (action == 0 .and. joined == 0) then
    own = [0_8, huge(team)]
    address = transfer(c_loc(own), address)
  end if
  if (action == 1 .and. address /= 0) then
    joined = address
    thread = polyloom_ask(1)
    team = polyloom_ask(2)
  end if
  if (action < 2 .or. joined == 0 .or. (action == 2 .and. address == 0)) return
  call c_f_pointer(transfer(joined, c_null_ptr), shared, [2])
  joined = 0
  if (action == 3) then
    !$omp atomic
    shared(2) = min(shared(2), thread)
  end if
  !$omp flush
  !$omp atomic
  shared(1) = shared(1) + 1
  do while (action == 3)
    !$omp atomic read
    stopped = shared(1)
    !$omp flush
    !$omp atomic read
    first = shared(2)
    if (stopped == team .and. first == thread) exit
    call idle()
  end do
end subroutine

! Comes before the statements of an error exit.
recursive subroutine polyloom_fail()
  implicit none
  integer(8) :: unused
  external :: polyloom_failures
  unused = 0
  call polyloom_failures(3, unused)
end subroutine
