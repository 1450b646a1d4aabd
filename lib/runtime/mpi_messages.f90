! The arrays of a distributed region, and the messages that move their elements: see mpi_messages.c.
include 'mpi_ranks.f90'

! A set of elements is a routine that adds its runs to a list. Sender and receiver both call it,
! then sort and merge the list, and so agree on a message that holds no subscripts.
module polyloom_mpi_messages
  use polyloom_mpi_ranks
  implicit none
  ! A longer message goes in pieces of this many bytes.
  integer(8), parameter :: piece = 4194304
  ! Where the elements of an array lie: the first one, its subscripts, and the strides in bytes.
  type view_type
    integer(8) :: base = 0, first(8) = 0, stride(8) = 0
  end type
  ! `first` and `extent` give the box that the region uses, with the slowest dimension first. The
  ! elements of all boxes are numbered with keys; `key` is this array's first.
  type array_type
    integer(8) :: rank = 0, bytes = 0, key = 0, size = 1, first(8) = 0, extent(8) = 0
    type(view_type) :: user, own
    integer(c_int8_t), pointer :: memory(:) => null()
  end type
  ! A message on its way: the bytes that are left, and those of its next piece that are in place.
  type message_type
    integer :: peer
    logical :: sends
    integer(8) :: left = 0, used = 0
  end type
  integer :: own_rank, ranks
  type(array_type), allocatable :: arrays(:)
  ! The key and the length of each run of the next message, and room for one piece of it.
  integer(8), allocatable :: runs(:, :)
  integer(c_int8_t), allocatable, target :: buffer(:)
  ! `credit` is the bytes that may still arrive before old values are dropped.
  integer(8) :: array_count, run_count = 0, credit = 0
  integer(c_int), parameter :: discard = 4, huge_pages = 14, small_pages = 15
  interface
    subroutine advise(at, bytes, advice) bind(c, name='madvise')
      import
      integer(c_int64_t), value :: at, bytes
      integer(c_int), value :: advice
    end subroutine
    subroutine copy(to, from, bytes) bind(c, name='memcpy')
      import
      integer(c_int64_t), value :: to, from, bytes
    end subroutine
  end interface
contains

  recursive subroutine polyloom_mpi_fail()
    use, intrinsic :: iso_fortran_env, only: error_unit
    integer(c_int) :: error
    write (error_unit, '(a, i0, a)') 'polyloom: rank ', own_rank, ' is out of memory'
    flush (error_unit)
    call MPI_Abort(MPI_COMM_WORLD, 1_c_int, error)
  end subroutine

  ! Adds a run to the next message: an array, its slower subscripts, and a range of the fastest.
  subroutine polyloom_mpi_add_run(run)
    integer(8) :: run(0:*), key, length, d
    integer(8), allocatable :: more(:, :)
    integer :: error
    associate (array => arrays(run(0)))
      length = 1
      if (array%rank > 0) length = run(array%rank + 1) - run(array%rank) + 1
      if (length <= 0) return
      key = 0
      do d = 1, array%rank
        key = key * array%extent(d) + run(d) - array%first(d)
      end do
      key = key + array%key
    end associate
    if (run_count == size(runs, 2, 8)) then
      allocate (more(2, 2 * run_count), stat=error)
      if (error /= 0) call polyloom_mpi_fail()
      more(:, :run_count) = runs
      call move_alloc(more, runs)
    end if
    run_count = run_count + 1
    runs(:, run_count) = [key, length]
  end subroutine

  ! Sorts the runs, joins those that meet, and says how many are left. The next run that is added
  ! starts a new list. Binding to C's qsort would clash with a subroutine of that common name.
  subroutine take_runs(last)
    integer(8) :: last, gap, r, at, next(2)
    gap = run_count
    do while (gap > 1)
      gap = ior(gap * 4 / 9, 1_8)
      do r = gap + 1, run_count
        next = runs(:, r)
        do at = r, gap + 1, -gap
          if (runs(1, at - gap) <= next(1)) exit
          runs(:, at) = runs(:, at - gap)
        end do
        runs(:, at) = next
      end do
    end do
    last = min(run_count, 1_8)
    do r = 2, run_count
      if (runs(1, r) > sum(runs(:, last))) then
        last = last + 1
        runs(:, last) = runs(:, r)
      else
        runs(2, last) = max(runs(2, last), sum(runs(:, r)) - runs(1, last))
      end if
    end do
    run_count = 0
  end subroutine

  integer function array_of(key) result(a)
    integer(8), intent(in) :: key
    a = 0
    do while (key >= arrays(a)%key + arrays(a)%size)
      a = a + 1
    end do
  end function

  ! Finds the address of a run's first element. Cuts the run to what lies next to that in memory.
  subroutine locate(array, view, run, at)
    type(array_type), intent(in) :: array
    type(view_type), intent(in) :: view
    integer(8) :: run(2), at, rest, span, d
    logical :: is_dense
    at = view%base
    rest = run(1) - array%key
    span = 1
    is_dense = .true.
    do d = array%rank, 1, -1
      at = at + (mod(rest, array%extent(d)) + array%first(d) - view%first(d)) * view%stride(d)
      rest = rest / array%extent(d)
      is_dense = is_dense .and. view%stride(d) == span * array%bytes
      if (is_dense) span = span * array%extent(d)
    end do
    run(2) = min(run(2), span - mod(run(1) - array%key, span))
  end subroutine

  subroutine pass_piece(message, at, length)
    type(message_type), intent(in) :: message
    integer(8), intent(in) :: at, length
    integer(c_int8_t), pointer, contiguous :: bytes(:)
    integer(c_int8_t) :: none(1)
    external :: polyloom_mpi_exchange
    call c_f_pointer(transfer(at, c_null_ptr), bytes, [length])
    none = 0
    if (message%sends) then
      call polyloom_mpi_exchange(bytes, none, int(length), message%peer, -1)
    else
      call polyloom_mpi_exchange(none, bytes, int(length), -1, message%peer)
    end if
  end subroutine

  ! Moves the next bytes of a message. Only a piece that they do not fill goes through the buffer.
  subroutine move(message, start, bytes)
    type(message_type) :: message
    integer(8) :: start, bytes, at, length, part, room
    room = transfer(c_loc(buffer), 0_8)
    at = start
    do while (at < start + bytes)
      length = min(message%left, piece)
      part = min(start + bytes - at, length - message%used)
      if (part == length) then
        call pass_piece(message, at, length)
      else if (message%sends) then
        call copy(room + message%used, at, part)
        if (message%used + part == length) call pass_piece(message, room, length)
      else
        if (message%used == 0) call pass_piece(message, room, length)
        call copy(at, room + message%used, part)
      end if
      at = at + part
      message%used = mod(message%used + part, length)
      if (message%used == 0) message%left = message%left - length
    end do
  end subroutine

  ! Sends or receives the runs, in the user's arrays or in those that the loops use. The first rank
  ! as its own peer copies between the two.
  subroutine transfer_runs(peer, sends, in_users)
    integer, intent(in) :: peer
    logical, intent(in) :: sends, in_users
    type(message_type) :: message
    integer(8) :: last, r, rest(2), run(2), at, own
    message = message_type(peer, sends)
    call take_runs(last)
    do r = 1, last
      message%left = message%left + runs(2, r) * arrays(array_of(runs(1, r)))%bytes
    end do
    if (.not. sends) credit = credit - message%left
    do r = 1, last
      rest = runs(:, r)
      associate (array => arrays(array_of(rest(1))))
        do while (rest(2) > 0)
          run = rest
          if (in_users) call locate(array, array%user, run, at)
          if (.not. in_users) call locate(array, array%own, run, at)
          if (peer /= own_rank) then
            call move(message, at, run(2) * array%bytes)
          else if (associated(array%memory)) then
            call locate(array, array%own, run, own)
            call copy(merge(own, at, sends), merge(at, own, sends), run(2) * array%bytes)
          end if
          rest = [rest(1) + run(2), rest(2) - run(2)]
        end do
      end associate
    end do
  end subroutine

  ! Finds the memory that the loops use. The first rank works in the user's array if its columns are
  ! dense. Otherwise a rank gets the box that it uses, or with blocks that are dealt round,
  ! addresses for the region's whole box, of which only the part that it touches takes memory.
  subroutine provide(array, box, has_gaps)
    type(array_type) :: array
    integer(8) :: box(3, *), bytes, first, last, d
    logical :: has_gaps, is_dense
    integer :: error
    is_dense = own_rank == 0 .and. all(mod(array%user%stride, array%bytes) == 0)
    if (array%rank > 0) is_dense = is_dense .and. array%user%stride(array%rank) == array%bytes
    array%own = array%user
    if (is_dense) return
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
    if (error /= 0) call polyloom_mpi_fail()
    first = transfer(c_loc(array%memory(1)), 0_8)
    array%own%base = first + modulo(-first, 4096_8)
    ! Huge pages take less time to touch, but would fill the gaps.
    if (bytes > piece) call advise(array%own%base, bytes, merge(small_pages, huge_pages, has_gaps))
  end subroutine

  ! Gives back the pages of an array that lie between two keys.
  subroutine release(array, from, to)
    type(array_type), intent(in) :: array
    integer(8), intent(in) :: from, to
    integer(8), parameter :: at_pagesz = 6
    integer(8) :: page, ends(2)
    interface
      integer(c_int64_t) function ask_kernel(question) bind(c, name='getauxval')
        import
        integer(c_int64_t), value :: question
      end function
    end interface
    page = ask_kernel(at_pagesz)
    ends = (array%own%base + ([from, to] - array%key) * array%bytes + [page - 1, 0_8]) / page * page
    if (ends(1) < ends(2)) call advise(ends(1), ends(2) - ends(1), discard)
  end subroutine

  ! Gives back the pages that hold none of the runs. The credit becomes an eighth of what is kept.
  subroutine keep_only_runs()
    integer(8) :: last, a, r, from
    call take_runs(last)
    credit = piece / 4
    r = 1
    do a = 0, array_count - 1
      from = arrays(a)%key
      do while (r <= last)
        if (array_of(runs(1, r)) /= a) exit
        call release(arrays(a), from, runs(1, r))
        from = sum(runs(:, r))
        credit = credit + runs(2, r) * arrays(a)%bytes / 8
        r = r + 1
      end do
      call release(arrays(a), from, arrays(a)%key + arrays(a)%size)
    end do
  end subroutine
end module
