! Runs a distributed region: see mpi_regions.c.
include 'mpi_messages.f90'

! Each rank calls the region's routine, which describes it with add_array, add_stage and add_link,
! and runs it with scatter, step and gather. Such routines take one list of values: the first and
! last place of two blocks, the sizes, and the counters of the steps.
module polyloom_mpi_regions
  use polyloom_mpi_messages, polyloom_mpi_long => c_int64_t, polyloom_mpi_point => c_f_pointer
  use, intrinsic :: iso_c_binding, only: c_int64_t
  implicit none
  private
  public :: polyloom_mpi_long, polyloom_mpi_point
  public :: polyloom_mpi_routine, polyloom_mpi_nothing, polyloom_mpi_fail, polyloom_mpi_ready, &
      polyloom_mpi_address, polyloom_mpi_launch, polyloom_mpi_clear, polyloom_mpi_widen, &
      polyloom_mpi_add_run, polyloom_mpi_add_array, polyloom_mpi_add_stage, polyloom_mpi_add_link, &
      polyloom_mpi_scatter, polyloom_mpi_step, polyloom_mpi_drop, polyloom_mpi_gather
  ! For each dimension of each array: the first, the last and the second subscript.
  integer(8), public :: polyloom_mpi_box(3, 0:1024)
  ! For the loops: each array's memory, then its offset and strides in elements.
  type(c_ptr), public :: polyloom_mpi_data(0:127)
  integer(8), public :: polyloom_mpi_layout(0:8, 0:127)
  ! A stage has a range of places, which are dealt round in blocks of `cycle`, or cut into one block
  ! for each rank if that is 0. The rest are addresses of routines. For a block, `work` runs one
  ! step; `inward`, `outward` and `keeps` add the runs that it starts from, leaves, and still needs;
  ! and `uses` widens a box to its subscripts. `to` adds what a step sends to a block of each stage,
  ! and then to the first rank.
  type stage_type
    integer(8) :: cycle, places(2), work, inward, outward, uses, keeps, to(0:64)
  end type
  type(stage_type) :: stages(0:63)
  integer(8) :: values(0:127), size_count, dimension_count, stage_count
  ! On the first rank, the addresses that launch was given.
  integer(8) :: corners(1152)
  ! The floating-point environment of the region's caller, with the flags of this rank.
  integer(8) :: caller(8)
contains

  recursive subroutine polyloom_mpi_nothing(list) bind(c, name='')
    integer(c_int64_t) :: list(0:*)
    if (.false.) list(0) = 0
  end subroutine

  recursive integer(8) function polyloom_mpi_address(element)
    type(*), target :: element
    polyloom_mpi_address = transfer(c_loc(element), 0_8)
  end function

  ! Where the executable or shared library that holds an address was loaded.
  recursive integer(8) function load_address(address)
    integer(8), intent(in) :: address
    integer(8) :: found(4)
    interface
      subroutine describe(address, found) bind(c, name='dladdr')
        import
        integer(c_int64_t), value :: address
        integer(c_int64_t) :: found(4)
      end subroutine
    end interface
    found = 0
    call describe(address, found)
    load_address = found(2)
  end function

  ! Whether a region may run on all ranks: a thread that finds the others at work runs it alone.
  ! They can find only the routines that were linked together with the shared variable.
  recursive logical function polyloom_mpi_ready()
    logical, save :: is_known = .false., is_in_reach = .false.
    if (.not. is_known) is_in_reach = load_address(anchor()) == load_address(address_of(run_region))
    is_known = .true.
    polyloom_mpi_ready = shared%others == waiting .and. is_in_reach
  end function

  recursive subroutine polyloom_mpi_clear(box, dimensions)
    integer(8) :: box(3, *), dimensions(1)
    box(1, :dimensions(1)) = 2_8**61
    box(2:, :dimensions(1)) = -2_8**61
  end subroutine

  ! Widens a box, given a dimension and a range of its subscripts.
  recursive subroutine polyloom_mpi_widen(box, span)
    integer(8) :: box(3, 0:*), span(3)
    if (span(2) > span(3)) return
    box(1, span(1)) = min(box(1, span(1)), span(2))
    box(2, span(1)) = max(box(2, span(1)), span(3))
    box(3, span(1)) = min(box(1, span(1)) + 1, box(2, span(1)))
  end subroutine

  ! Finds block k of those that a rank owns among some places. False if there is none.
  recursive logical function finds_block(stage, rank, k, places, own)
    type(stage_type), intent(in) :: stage
    integer, intent(in) :: rank
    integer(8), intent(in) :: k, places(2)
    integer(8) :: own(2), length, first, total
    total = ranks
    if (stage%cycle == 0) then
      length = stage%places(2) - stage%places(1) + 1
      finds_block = k == 0 .and. length > 0
      if (.not. finds_block) return
      own = stage%places(1) + (length * rank + [total, length] - 1) / total
    else
      first = (places(1) - modulo(places(1), stage%cycle)) / stage%cycle
      own = (first + modulo(rank - first, total) + k * total) * stage%cycle + [0_8, stage%cycle - 1]
    end if
    own = [max(own(1), places(1)), min(own(2), places(2))]
    finds_block = own(1) <= own(2)
  end function

  ! Calls a routine for each block that a rank has in stage s, as the first or the second block.
  subroutine for_blocks(routine, s, rank, is_second)
    integer(8) :: routine, s, k
    integer, intent(in) :: rank
    logical, intent(in) :: is_second
    if (routine == 0) return
    k = 0
    do while (finds_block(stages(s), rank, k, stages(s)%places, values(merge(2, 0, is_second))))
      call invoke(routine, values)
      k = k + 1
    end do
  end subroutine

  ! Adds the next array, given its rank and the size of an element. A key is left out between two
  ! arrays, so that their runs never meet.
  subroutine polyloom_mpi_add_array(form)
    integer(8) :: form(2), corner, d, box(3)
    type(array_type) :: array
    array = array_type(form(1), form(2), user=view_type(), own=view_type())
    if (array_count > 0) array%key = arrays(array_count - 1)%key + arrays(array_count - 1)%size + 1
    corner = array_count + dimension_count + 1
    array%user%base = corners(corner)
    do d = 1, array%rank
      box = polyloom_mpi_box(:, dimension_count + d - 1)
      array%first(d) = box(1)
      array%extent(d) = box(2) - box(1) + 1
      array%size = array%size * array%extent(d)
      array%user%stride(d) = corners(corner + d) - array%user%base
      if (box(1) == box(2)) array%user%stride(d) = array%bytes
    end do
    array%user%first = array%first
    arrays(array_count) = array
    dimension_count = dimension_count + array%rank
    array_count = array_count + 1
  end subroutine

  subroutine polyloom_mpi_add_stage(work, inward, outward, uses, keeps, places)
    procedure(polyloom_mpi_routine) :: work, inward, outward, uses, keeps
    integer(8) :: places(3)
    stages(stage_count) = stage_type(places(1), places(2:), address_of(work), address_of(inward), &
        address_of(outward), address_of(uses), address_of(keeps), 0)
    stage_count = stage_count + 1
  end subroutine

  ! Says what a step of one stage sends to another.
  subroutine polyloom_mpi_add_link(sends, pair)
    procedure(polyloom_mpi_routine) :: sends
    integer(8) :: pair(2)
    stages(pair(1))%to(pair(2)) = address_of(sends)
  end subroutine

  ! Passes the first or the last values of each rank between it and the user's arrays.
  subroutine deal(is_inward)
    logical, intent(in) :: is_inward
    integer :: rank
    integer(8) :: s
    do rank = 0, ranks - 1
      if (own_rank > 0 .and. own_rank /= rank) cycle
      do s = 0, stage_count - 1
        call for_blocks(merge(stages(s)%inward, stages(s)%outward, is_inward), s, rank, .false.)
      end do
      call transfer_runs(rank - own_rank, is_inward .eqv. own_rank == 0, own_rank == 0)
    end do
  end subroutine

  subroutine polyloom_mpi_scatter()
    integer(8) :: s, a, d
    call polyloom_mpi_clear(polyloom_mpi_box, [dimension_count])
    do s = 0, stage_count - 1
      call for_blocks(stages(s)%uses, s, own_rank, .false.)
    end do
    d = 0
    do a = 0, array_count - 1
      call provide(arrays(a), polyloom_mpi_box(1, d), any(stages(:stage_count - 1)%cycle > 0))
      d = d + arrays(a)%rank
      polyloom_mpi_data(a) = transfer(arrays(a)%own%base, c_null_ptr)
      polyloom_mpi_layout(1:, a) = arrays(a)%own%stride / arrays(a)%bytes
      polyloom_mpi_layout(0, a) = -sum(polyloom_mpi_layout(1:, a) * arrays(a)%own%first)
    end do
    call deal(.true.)
    credit = piece / 4
  end subroutine

  subroutine polyloom_mpi_gather()
    integer(8) :: a
    call deal(.false.)
    do a = 0, array_count - 1
      if (associated(arrays(a)%memory)) deallocate (arrays(a)%memory)
    end do
  end subroutine

  ! Runs one step of this rank's block k. Only here do the caller's modes hold, and flags count.
  recursive subroutine work_on(stage, k, places)
    type(stage_type), intent(in) :: stage
    integer(8), intent(in) :: k, places(2)
    integer(8) :: list(0:127), own(8)
    external :: polyloom_swap, polyloom_leave
    list = values
    call polyloom_swap(own, caller, .false.)
    if (finds_block(stage, own_rank, k, places, list)) call invoke(stage%work, list)
    call polyloom_leave(caller, own, 1_8)
  end subroutine

  ! Runs one step, given its stage, its first and last place, the number of loops around it and
  ! their counters. Then, in round d, each rank sends to the one d further on. Every other group of
  ! d ranks receives first, so no ring of ranks waits to send.
  subroutine polyloom_mpi_step(step)
    integer(8) :: step(0:*), places(2), own, finishes, blocks, threads, k, s
    integer(8), external :: polyloom_threads
    integer :: turn, d, peer, receiver
    logical :: sends
    own = step(0)
    places = step(1:2)
    finishes = stages(own)%to(stage_count)
    values(4 + size_count:3 + size_count + step(3)) = step(4:3 + step(3))
    blocks = 0
    do while (finds_block(stages(own), own_rank, blocks, places, values))
      blocks = blocks + 1
    end do
    if (blocks == 1) then
      call work_on(stages(own), 0_8, places)
    else if (blocks > 1) then
      threads = polyloom_threads(.true.)
      !$omp parallel do schedule(dynamic) num_threads(threads)
      do k = 0, blocks - 1
        call work_on(stages(own), k, places)
      end do
    end if
    do turn = 2, 2 * ranks - 1
      d = turn / 2
      sends = mod(own_rank / d, 2) == mod(turn, 2)
      peer = modulo(own_rank + merge(d, -d, sends), ranks)
      receiver = merge(peer, own_rank, sends)
      k = 0
      do while (finds_block(stages(own), merge(own_rank, peer, sends), k, places, values))
        do s = 0, stage_count - 1
          call for_blocks(stages(own)%to(s), s, receiver, .true.)
        end do
        if (finishes /= 0 .and. receiver == 0) call invoke(finishes, values)
        k = k + 1
      end do
      call transfer_runs(peer, sends, .false.)
    end do
    ! The first rank copies the finished results of all ranks into the user's arrays.
    if (finishes == 0 .or. own_rank > 0 .or. places(1) > places(2)) return
    values(0:1) = places
    call invoke(finishes, values)
    call transfer_runs(0, .false., .true.)
  end subroutine

  ! Drops the values that no later step needs, once enough new ones have arrived.
  subroutine polyloom_mpi_drop()
    integer(8) :: s
    if (own_rank == 0 .or. credit > 0) return
    do s = 0, stage_count - 1
      call for_blocks(stages(s)%keeps, s, own_rank, .false.)
    end do
    call keep_only_runs()
  end subroutine

  ! Carries out an order on any rank. It has the offsets of this routine and of the region's, and
  ! the numbers of sizes and of dimensions. The first rank ends with the exception flags of all.
  subroutine run_region(order) bind(c, name='')
    integer(c_int64_t) :: order(0:*)
    integer(8) :: own(8)
    integer :: error
    external :: polyloom_mpi_broadcast
    call MPI_Comm_rank(MPI_COMM_WORLD, own_rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    call polyloom_mpi_broadcast(caller, 8, 0)
    call polyloom_mpi_broadcast(values(4), int(order(2)), 0)
    call polyloom_mpi_broadcast(polyloom_mpi_box, 3 * int(order(3)), 0)
    if (.not. allocated(buffer)) then
      allocate (buffer(piece), runs(2, 64), arrays(0:127), stat=error)
      if (error /= 0) call polyloom_mpi_fail()
    end if
    size_count = order(2)
    array_count = 0
    dimension_count = 0
    stage_count = 0
    call invoke(anchor() + order(1), values)
    own = caller
    call MPI_Reduce(own, caller, 8, MPI_INTEGER8, MPI_BOR, 0, MPI_COMM_WORLD, error)
  end subroutine

  ! Runs a region on all ranks. `list` has the numbers of addresses, sizes and dimensions at 1 to 3,
  ! and then the sizes. For each array, `addresses` has that of the first element of its box, and
  ! that of the next one in each dimension.
  recursive subroutine polyloom_mpi_launch(region, list, box, addresses)
    procedure(polyloom_mpi_routine) :: region
    integer(8) :: list(0:*), box(3, 0:*), addresses(*), order(4), last(8)
    integer(c_int) :: error
    external :: polyloom_enter, polyloom_swap
    order = [address_of(run_region) - anchor(), address_of(region) - anchor(), list(2:3)]
    error = lock(shared%turn)
    shared%others = working
    call polyloom_enter(caller)
    values(4:3 + list(2)) = list(4:3 + list(2))
    polyloom_mpi_box(:, :list(3) - 1) = box(:, :list(3) - 1)
    corners(:list(1)) = addresses(:list(1))
    call pass_order(order, .false.)
    call run_region(order)
    call polyloom_swap(last, caller, .false.)
    shared%others = waiting
    error = unlock(shared%turn)
  end subroutine
end module
