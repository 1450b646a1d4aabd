#include "mpi/runtime.hpp"

// The routines of c_runtime.cpp. Addresses are 64-bit integers. Those of routines come from
// `address`, since gfortran would put the value of `c_funloc` in memory that cannot be relocated.
namespace polyloom {

std::string_view fortranDeclarations() {
  return R"(use, intrinsic :: iso_c_binding
use mpi
implicit none
! All files share this: 1 if there are several ranks, and the number of the first one's process.
integer(c_int), target, bind(c, name='polyloom_mpi_shared') :: @shared(2)
! A longer message goes in pieces of this many bytes.
integer(8), parameter :: @piece = 4194304
! Where the elements of an array lie: the first one, its subscripts, and the strides in bytes.
type @view
  integer(8) :: base = 0, first(8) = 0, stride(8) = 0
end type
! Keys number the elements of all arrays, each within the box that the region uses.
type @array_type
  integer(8) :: rank = 0, bytes = 0, key = 0, size = 1, first(8) = 0, extent(8) = 0
  type(@view) :: user, own
  integer(c_int8_t), pointer :: memory(:) => null()
end type
type @stage_type
  integer(8) :: cycle, places(2)
  type(c_funptr) :: work, inward, outward, uses, keeps, to(0:64)
end type
type @job_type
  integer(8) :: values(0:127), box(0:3071), sizes, arrays, dimensions, stages, runs
  integer(8) :: addresses(1152), taken, layout(0:8, 0:127), left, used, credit
  integer :: rank, ranks
  type(c_ptr) :: data(0:127)
end type
type(@job_type), save :: @job
type(@array_type), allocatable, save :: @arrays(:)
type(@stage_type), save :: @stages(0:63)
! The key and the length of each run of the next message.
integer(8), allocatable, save :: @runs(:, :)
integer(c_int8_t), allocatable, target, save :: @buffer(:)
abstract interface
  subroutine @routine(values) bind(c)
    import
    integer(c_int64_t) :: values(0:*)
  end subroutine
end interface
interface
  integer(c_int) function @sleep(time) bind(c, name='usleep')
    import
    integer(c_int), value :: time
  end function
  integer(c_int) function @process() bind(c, name='getpid')
    import
  end function
  integer(c_int) function @page() bind(c, name='getpagesize')
    import
  end function
  integer(c_int) function @at_exit(routine) bind(c, name='atexit')
    import
    type(c_funptr), value :: routine
  end function
  integer(c_int) function @advise(at, bytes, advice) bind(c, name='madvise')
    import
    integer(c_int64_t), value :: at, bytes
    integer(c_int), value :: advice
  end function
  subroutine @leave(code) bind(c, name='_exit')
    import
    integer(c_int), value :: code
  end subroutine
end interface
)";
}

std::string_view fortranStartUp() {
  return R"(
subroutine @invoke(address, values)
  type(c_funptr), intent(in) :: address
  integer(8) :: values(0:*)
  procedure(@routine), pointer :: routine
  call c_f_procpointer(address, routine)
  call routine(values)
end subroutine
type(c_funptr) function @address(routine)
  procedure(@routine) :: routine
  @address = c_funloc(routine)
end function
integer(8) function @anchor()
  @anchor = transfer(c_loc(@shared), 0_8)
end function
subroutine @meet(idles)
  logical, intent(in) :: idles
  integer :: request, tries, error
  logical :: done
  call MPI_Ibarrier(MPI_COMM_WORLD, request, error)
  done = .false.
  tries = 0
  do while (.not. done)
    if (idles .and. tries == 1000) error = @sleep(100_c_int)
    tries = min(tries + 1, 1000)
    call MPI_Test(request, done, MPI_STATUS_IGNORE, error)
  end do
end subroutine
subroutine @stop() bind(c, name='')
  integer(8) :: order(4)
  integer :: error
  if (@shared(2) /= @process()) return
  order = 0
  call @meet(.false.)
  call @broadcast(order, 4, 0)
  @shared = 0
  call MPI_Finalize(error)
end subroutine
! The first rank runs the program. The others wait until it has a region for them.
subroutine @start()
  integer(8) :: order(4)
  integer :: level, rank, ranks, error
  logical :: started
  call MPI_Initialized(started, error)
  if (started) return
  call MPI_Init_thread(MPI_THREAD_SERIALIZED, level, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  @shared = [min(ranks - 1, 1), @process()]
  do while (rank > 0)
    call @meet(.true.)
    call @broadcast(order, 4, 0)
    if (order(1) == 0) then
      call MPI_Finalize(error)
      call @leave(0_c_int)
    end if
    call @invoke(transfer(@anchor() + order(1), c_null_funptr), order)
  end do
  error = @at_exit(c_funloc(@stop))
end subroutine
)";
}

std::string_view fortranRegionSupport() {
  return R"(
subroutine @fail()
  use, intrinsic :: iso_fortran_env, only: error_unit
  integer :: error
  write (error_unit, '(a, i0, a)') 'polyloom: rank ', @job%rank, ' is out of memory'
  flush (error_unit)
  call MPI_Abort(MPI_COMM_WORLD, 1, error)
end subroutine

! A box has the first, the last and the second subscript of each dimension.
subroutine @clear(box, dimensions)
  integer(8) :: box(3, *), dimensions(1)
  box(1, :dimensions(1)) = 2_8**61
  box(2:, :dimensions(1)) = -2_8**61
end subroutine
subroutine @widen(box, span)
  integer(8) :: box(3, 0:*), span(3)
  if (span(2) > span(3)) return
  box(1, span(1)) = min(box(1, span(1)), span(2))
  box(2, span(1)) = max(box(2, span(1)), span(3))
  box(3, span(1)) = min(box(1, span(1)) + 1, box(2, span(1)))
end subroutine

! Adds a run to the next message: an array, its slower subscripts, and a range of the fastest.
subroutine @note(run)
  integer(8) :: run(0:*), key, length, d
  integer(8), allocatable :: more(:, :)
  integer :: error
  associate (array => @arrays(run(0)))
    length = 1
    if (array%rank > 0) length = run(array%rank + 1) - run(array%rank) + 1
    if (length <= 0) return
    key = 0
    do d = 1, array%rank
      key = key * array%extent(d) + run(d) - array%first(d)
    end do
    key = key + array%key
  end associate
  if (@job%runs == size(@runs, 2, 8)) then
    allocate (more(2, 2 * @job%runs), stat=error)
    if (error /= 0) call @fail()
    more(:, :@job%runs) = @runs
    call move_alloc(more, @runs)
  end if
  @job%runs = @job%runs + 1
  @runs(:, @job%runs) = [key, length]
end subroutine
! Sorts the runs and joins those that meet.
subroutine @merge()
  integer(8) :: gap, i, j, next(2), kept
  gap = @job%runs
  do while (gap > 1)
    gap = ior(gap * 4 / 9, 1_8)
    do i = gap + 1, @job%runs
      next = @runs(:, i)
      do j = i, gap + 1, -gap
        if (@runs(1, j - gap) <= next(1)) exit
        @runs(:, j) = @runs(:, j - gap)
      end do
      @runs(:, j) = next
    end do
  end do
  kept = min(@job%runs, 1_8)
  do i = 2, @job%runs
    if (@runs(1, i) > sum(@runs(:, kept))) then
      kept = kept + 1
      @runs(:, kept) = @runs(:, i)
    else
      @runs(2, kept) = max(@runs(2, kept), sum(@runs(:, i)) - @runs(1, kept))
    end if
  end do
  @job%runs = kept
end subroutine
integer function @owner(key) result(a)
  integer(8), intent(in) :: key
  a = 0
  do while (key >= @arrays(a)%key + @arrays(a)%size)
    a = a + 1
  end do
end function
! The address of a run's first element. Cuts the run to what lies next to that in memory.
subroutine @locate(array, view, run, at)
  type(@array_type), intent(in) :: array
  type(@view), intent(in) :: view
  integer(8) :: run(2), at, rest, span, d
  logical :: dense
  at = view%base
  rest = run(1) - array%key
  span = 1
  dense = .true.
  do d = array%rank, 1, -1
    at = at + (mod(rest, array%extent(d)) + array%first(d) - view%first(d)) * view%stride(d)
    rest = rest / array%extent(d)
    dense = dense .and. view%stride(d) == span * array%bytes
    if (dense) span = span * array%extent(d)
  end do
  run(2) = min(run(2), span - mod(run(1) - array%key, span))
end subroutine

function @bytes(at, length) result(bytes)
  integer(8), intent(in) :: at, length
  integer(c_int8_t), pointer, contiguous :: bytes(:)
  call c_f_pointer(transfer(at, c_null_ptr), bytes, [length])
end function
subroutine @assign(to, from, length)
  integer(8) :: length
  integer(c_int8_t) :: to(length), from(length)
  to = from
end subroutine
subroutine @copy(to, from, length)
  integer(8) :: to, from, length
  call @assign(@bytes(to, length), @bytes(from, length), length)
end subroutine
subroutine @pass(peer, sends, at, length)
  integer :: peer
  logical :: sends
  integer(8) :: at, length
  integer(c_int8_t) :: none(1)
  none = 0
  if (sends) then
    call @exchange(@bytes(at, length), none, int(length), peer, -1)
  else
    call @exchange(none, @bytes(at, length), int(length), -1, peer)
  end if
end subroutine
! The job has the bytes of the message that are left, and those of its next piece that are in place.
subroutine @move(peer, sends, start, bytes)
  integer :: peer
  logical :: sends
  integer(8) :: start, bytes, at, length, part, buffer
  buffer = transfer(c_loc(@buffer), 0_8)
  at = start
  do while (at < start + bytes)
    length = min(@job%left, @piece)
    part = min(start + bytes - at, length - @job%used)
    if (part == length) then
      call @pass(peer, sends, at, length)
    else if (sends) then
      call @copy(buffer + @job%used, at, part)
      if (@job%used + part == length) call @pass(peer, sends, buffer, length)
    else
      if (@job%used == 0) call @pass(peer, sends, buffer, length)
      call @copy(at, buffer + @job%used, part)
    end if
    at = at + part
    @job%used = mod(@job%used + part, length)
    if (@job%used == 0) @job%left = @job%left - length
  end do
end subroutine
! Sends or receives the runs, in the user's arrays or in those that the loops use.
subroutine @transfer(peer, sends, users)
  integer :: peer
  logical :: sends, users
  integer(8) :: r, rest(2), run(2), at, own
  integer :: a
  call @merge()
  @job%left = 0
  @job%used = 0
  do r = 1, @job%runs
    @job%left = @job%left + @runs(2, r) * @arrays(@owner(@runs(1, r)))%bytes
  end do
  if (.not. sends) @job%credit = @job%credit - @job%left
  do r = 1, @job%runs
    rest = @runs(:, r)
    a = @owner(rest(1))
    do while (rest(2) > 0)
      run = rest
      if (users) call @locate(@arrays(a), @arrays(a)%user, run, at)
      if (.not. users) call @locate(@arrays(a), @arrays(a)%own, run, at)
      if (peer /= @job%rank) then
        call @move(peer, sends, at, run(2) * @arrays(a)%bytes)
      else if (associated(@arrays(a)%memory)) then
        call @locate(@arrays(a), @arrays(a)%own, run, own)
        call @copy(merge(own, at, sends), merge(at, own, sends), run(2) * @arrays(a)%bytes)
      end if
      rest = [rest(1) + run(2), rest(2) - run(2)]
    end do
  end do
  @job%runs = 0
end subroutine

! Finds block k of those that a rank owns among some places. False if there is none.
logical function @block(stage, rank, k, places, own)
  type(@stage_type), intent(in) :: stage
  integer, intent(in) :: rank
  integer(8), intent(in) :: k, places(2)
  integer(8) :: own(2), length, first, ranks
  ranks = @job%ranks
  if (stage%cycle == 0) then
    length = stage%places(2) - stage%places(1) + 1
    @block = k == 0 .and. length > 0
    if (.not. @block) return
    own = stage%places(1) + (length * rank + [ranks, length] - 1) / ranks
  else
    first = (places(1) - modulo(places(1), stage%cycle)) / stage%cycle
    own = (first + modulo(rank - first, ranks) + k * ranks) * stage%cycle + [0_8, stage%cycle - 1]
  end if
  own = [max(own(1), places(1)), min(own(2), places(2))]
  @block = own(1) <= own(2)
end function
! Calls a routine for each block that a rank has in a stage, as the first or the second block.
subroutine @visit(routine, stage, rank, second)
  type(c_funptr), intent(in) :: routine
  type(@stage_type), intent(in) :: stage
  integer, intent(in) :: rank, second
  integer(8) :: k
  if (.not. c_associated(routine)) return
  k = 0
  do while (@block(stage, rank, k, stage%places, @job%values(2 * second)))
    call @invoke(routine, @job%values)
    k = k + 1
  end do
end subroutine

! The next array: its rank, and the size of an element.
subroutine @array(form)
  integer(8) :: form(2), a, d, box(0:2)
  type(@array_type) :: array
  a = @job%arrays
  array%rank = form(1)
  array%bytes = form(2)
  if (a > 0) array%key = @arrays(a - 1)%key + @arrays(a - 1)%size + 1
  array%user%base = @job%addresses(@job%taken + 1)
  do d = 1, array%rank
    box = @job%box(3 * @job%dimensions:3 * @job%dimensions + 2)
    @job%dimensions = @job%dimensions + 1
    array%first(d) = box(0)
    array%extent(d) = box(1) - box(0) + 1
    array%size = array%size * array%extent(d)
    array%user%stride(d) = @job%addresses(@job%taken + 1 + d) - array%user%base
    if (box(0) == box(1)) array%user%stride(d) = array%bytes
  end do
  array%user%first = array%first
  @arrays(a) = array
  @job%taken = @job%taken + 1 + array%rank
  @job%arrays = a + 1
end subroutine
! The next stage: its routines, the length of a block or 0, and its first and last place.
subroutine @stage(work, inward, outward, uses, keeps, places)
  type(c_funptr), intent(in) :: work, inward, outward, uses, keeps
  integer(8) :: places(3)
  @stages(@job%stages) = &
    @stage_type(places(1), places(2:), work, inward, outward, uses, keeps, c_null_funptr)
  @job%stages = @job%stages + 1
end subroutine
! What a step sends to a stage. After the last stage come the results for the first rank.
subroutine @link(sends, stages)
  type(c_funptr), intent(in) :: sends
  integer(8) :: stages(2)
  @stages(stages(1))%to(stages(2)) = sends
end subroutine
! The first rank works in the user's array if its columns are dense. Others get the box that they
! use. With blocks dealt round they get addresses for all; what is not touched takes no memory.
subroutine @provide(array, box, has_gaps)
  type(@array_type) :: array
  integer(8) :: box(3, *), bytes, first, last, d
  logical :: has_gaps, dense
  integer :: error
  dense = @job%rank == 0 .and. all(mod(array%user%stride, array%bytes) == 0)
  if (array%rank > 0) dense = dense .and. array%user%stride(array%rank) == array%bytes
  array%own = array%user
  if (dense) return
  bytes = array%bytes
  do d = array%rank, 1, -1
    first = array%first(d)
    last = first + array%extent(d) - 1
    if (.not. has_gaps) first = max(first, box(1, d))
    if (.not. has_gaps) last = min(last, box(2, d))
    array%own%first(d) = merge(first, 0_8, first <= last)
    array%own%stride(d) = bytes
    bytes = bytes * max(last - first + 1, 0_8)
  end do
  allocate (array%memory(bytes + 4096), stat=error)
  if (error /= 0) call @fail()
  first = transfer(c_loc(array%memory(1)), 0_8)
  array%own%base = first + modulo(-first, 4096_8)
  ! Huge pages take less time to touch.
  if (bytes > @piece) error = @advise(array%own%base, bytes, merge(15_c_int, 14_c_int, has_gaps))
end subroutine
! Passes the first or the last values of each rank between it and the user's arrays.
subroutine @deal(inward)
  logical :: inward
  integer :: rank
  integer(8) :: s
  do rank = 0, @job%ranks - 1
    if (@job%rank > 0 .and. @job%rank /= rank) cycle
    do s = 0, @job%stages - 1
      if (inward) call @visit(@stages(s)%inward, @stages(s), rank, 0)
      if (.not. inward) call @visit(@stages(s)%outward, @stages(s), rank, 0)
    end do
    call @transfer(rank - @job%rank, inward .eqv. @job%rank == 0, @job%rank == 0)
  end do
end subroutine
subroutine @scatter()
  integer(8) :: s, a, d
  call @clear(@job%box, [@job%dimensions])
  do s = 0, @job%stages - 1
    call @visit(@stages(s)%uses, @stages(s), @job%rank, 0)
  end do
  d = 0
  do a = 0, @job%arrays - 1
    call @provide(@arrays(a), @job%box(3 * d:), any(@stages(:@job%stages - 1)%cycle > 0))
    d = d + @arrays(a)%rank
    @job%data(a) = transfer(@arrays(a)%own%base, c_null_ptr)
    @job%layout(1:, a) = @arrays(a)%own%stride / @arrays(a)%bytes
    @job%layout(0, a) = -sum(@job%layout(1:, a) * @arrays(a)%own%first)
  end do
  call @deal(.true.)
  @job%credit = @piece / 4
end subroutine
subroutine @gather()
  integer(8) :: a
  call @deal(.false.)
  do a = 0, @job%arrays - 1
    if (associated(@arrays(a)%memory)) deallocate (@arrays(a)%memory)
  end do
end subroutine
subroutine @work(stage, k, places)
  type(@stage_type), intent(in) :: stage
  integer(8), intent(in) :: k, places(2)
  integer(8) :: values(0:127)
  values = @job%values
  if (@block(stage, @job%rank, k, places, values)) call @invoke(stage%work, values)
end subroutine
! One step: its stage, its first and last place, the number of loops around it and their values.
! In round d each rank sends to the one d further on. Every other group of d ranks receives
! first, so no ring of ranks waits to send.
subroutine @step(step)
  integer(8) :: step(0:*), blocks, k, s, own
  integer :: rank, turn, d, peer
  logical :: sends
  type(c_funptr) :: finishes
  rank = @job%rank
  own = step(0)
  finishes = @stages(own)%to(@job%stages)
  @job%values(4 + @job%sizes:3 + @job%sizes + step(3)) = step(4:3 + step(3))
  blocks = 0
  do while (@block(@stages(own), rank, blocks, step(1), @job%values))
    blocks = blocks + 1
  end do
  if (blocks == 1) then
    call @work(@stages(own), 0_8, step(1))
  else if (blocks > 1) then
    !$omp parallel do schedule(dynamic)
    do k = 0, blocks - 1
      call @work(@stages(own), k, step(1))
    end do
  end if
  do turn = 2, 2 * @job%ranks - 1
    d = turn / 2
    sends = mod(rank / d, 2) == mod(turn, 2)
    peer = modulo(rank + merge(d, -d, sends), @job%ranks)
    k = 0
    do while (@block(@stages(own), merge(rank, peer, sends), k, step(1), @job%values))
      do s = 0, @job%stages - 1
        call @visit(@stages(own)%to(s), @stages(s), merge(peer, rank, sends), 1)
      end do
      if (c_associated(finishes) .and. merge(peer, rank, sends) == 0) then
        call @invoke(finishes, @job%values)
      end if
      k = k + 1
    end do
    call @transfer(peer, sends, .false.)
  end do
  if (.not. c_associated(finishes) .or. rank > 0 .or. step(1) > step(2)) return
  @job%values(0:1) = step(1:2)
  call @invoke(finishes, @job%values)
  call @transfer(0, .false., .true.)
end subroutine

! Gives back the pages of an array that lie between two keys.
subroutine @release(array, from, to)
  type(@array_type), intent(in) :: array
  integer(8), intent(in) :: from, to
  integer(8) :: page, ends(2)
  integer :: error
  page = @page()
  ends = (array%own%base + ([from, to] - array%key) * array%bytes + [page - 1, 0_8]) / page * page
  if (ends(1) < ends(2)) error = @advise(ends(1), ends(2) - ends(1), 4_c_int)
end subroutine
! Drops the values that no later step needs, once an eighth as many as it keeps have arrived.
subroutine @drop()
  integer(8) :: s, a, r, from
  if (@job%rank == 0 .or. @job%credit > 0) return
  do s = 0, @job%stages - 1
    call @visit(@stages(s)%keeps, @stages(s), @job%rank, 0)
  end do
  call @merge()
  @job%credit = @piece / 4
  r = 1
  do a = 0, @job%arrays - 1
    from = @arrays(a)%key
    do while (r <= @job%runs)
      if (@owner(@runs(1, r)) /= a) exit
      call @release(@arrays(a), from, @runs(1, r))
      from = sum(@runs(:, r))
      @job%credit = @job%credit + @runs(2, r) * @arrays(a)%bytes / 8
      r = r + 1
    end do
    call @release(@arrays(a), from, @arrays(a)%key + @arrays(a)%size)
  end do
  @job%runs = 0
end subroutine

! All ranks come here with an order: this routine, the region's, and the lengths of two lists.
subroutine @join(order) bind(c, name='')
  integer(c_int64_t) :: order(0:*)
  integer :: error
  call MPI_Comm_rank(MPI_COMM_WORLD, @job%rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, @job%ranks, error)
  call @broadcast(@job%values(4:), int(order(2)), 0)
  call @broadcast(@job%box, int(order(3)), 0)
  if (.not. allocated(@buffer)) then
    allocate (@buffer(@piece), @runs(2, 64), @arrays(0:127), stat=error)
    if (error /= 0) call @fail()
  end if
  @job%sizes = order(2)
  @job%arrays = 0
  @job%dimensions = 0
  @job%stages = 0
  @job%taken = 0
  call @invoke(transfer(@anchor() + order(1), c_null_funptr), @job%values)
end subroutine
! Runs a region on all ranks. Each array comes as the address of the first element of its box,
! and of the next one in each dimension.
subroutine @launch(region, sizes, box, addresses)
  type(c_funptr), intent(in) :: region
  integer(8), intent(in) :: sizes(:), box(:), addresses(:)
  integer(8) :: order(4)
  order(1) = transfer(@address(@join), 0_8) - @anchor()
  order(2:) = [transfer(region, 0_8) - @anchor(), size(sizes, 1, 8), size(box, 1, 8)]
  !$omp critical (polyloom_mpi_turn)
  @job%values(4:3 + order(3)) = sizes
  @job%box(:order(4) - 1) = box
  @job%addresses(:size(addresses)) = addresses
  call @meet(.false.)
  call @broadcast(order, 4, 0)
  call @join(order)
  !$omp end critical (polyloom_mpi_turn)
end subroutine
)";
}

} // namespace polyloom
