! As support.c. The messengers are linked in.
include 'mpi_regions.f90'

module by_hand
  use polyloom_mpi_regions
  use, intrinsic :: iso_c_binding
  implicit none
contains
  subroutine inward(own) bind(c)
    integer(c_int64_t) :: own(0:*)
    call polyloom_mpi_add_run([0_8, own(1), own(1)])
    call polyloom_mpi_add_run([0_8, own(0) - 1, own(1)])
  end subroutine

  subroutine outward(own) bind(c)
    integer(c_int64_t) :: own(0:*)
    call polyloom_mpi_add_run([0_8, own(0:1)])
  end subroutine

  subroutine uses(own) bind(c)
    integer(c_int64_t) :: own(0:*)
    call polyloom_mpi_widen(polyloom_mpi_box, [0_8, own(0) - 1, own(1)])
  end subroutine

  subroutine sends(blocks) bind(c)
    integer(c_int64_t) :: blocks(0:*)
    if (blocks(2) == blocks(1) + 1) call polyloom_mpi_add_run([0_8, blocks(1), blocks(1)])
  end subroutine

  subroutine work(own) bind(c)
    integer(c_int64_t) :: own(0:*), first, last
    integer, pointer :: a(:)
    first = polyloom_mpi_layout(0, 0) + own(0) + 1
    last = first + own(1) - own(0)
    call c_f_pointer(polyloom_mpi_data(0), a, [last])
    a(first:last) = a(first - 1:last - 1)
  end subroutine

  subroutine region(values) bind(c)
    integer(c_int64_t) :: values(0:*), last
    last = values(4) - 1
    call polyloom_mpi_add_array([1_8, 4_8])
    call polyloom_mpi_add_stage(work, inward, outward, uses, polyloom_mpi_nothing, [0_8, 1_8, last])
    call polyloom_mpi_add_link(sends, [0_8, 0_8])
    call polyloom_mpi_scatter()
    call polyloom_mpi_step([0_8, 1_8, last, 1_8, 0_8])
    call polyloom_mpi_step([0_8, 1_8, last, 1_8, 1_8])
    call polyloom_mpi_gather()
  end subroutine
end module

program support
  use polyloom_mpi_ranks, only: polyloom_mpi_start
  use by_hand
  implicit none
  integer, target :: a(0:19)
  integer :: i
  call polyloom_mpi_start()
  a = [(i, i = 0, 19)]
  if (.not. polyloom_mpi_ready()) stop 1
  call polyloom_mpi_launch(region, [0_8, 2_8, 1_8, 1_8, 10_8], [0_8, 9_8, 1_8], &
      [polyloom_mpi_address(a(0)), polyloom_mpi_address(a(2))])
  print '(20(1x, i0))', a
end program
