! POLYLOOM_REPORT, as in report.c. A column of `all` is a polyloom_tally: the key, the calls, those
! of the original, the nanoseconds, the start of the current call, and two texts.

! Prints the report that POLYLOOM_REPORT asks for. All files of a program share its table.
recursive subroutine polyloom_print() bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int64_t) :: all(32, 0:2047), t(32)
  common /polyloom_tallies/ all
  bind(c, name='polyloom_tallies_') :: /polyloom_tallies/
  character(400), target :: line
  character(216) :: texts
  integer :: top
  interface
    subroutine put(file, pieces, count) bind(c, name='writev')
      import
      integer(c_int), value :: file, count
      integer(c_size_t) :: pieces(2)
    end subroutine
  end interface
  do while (any(all(2, :) > 0))
    top = maxloc(all(4, :), 1, all(2, :) > 0) - 1
    t = all(:, top)
    all(2:4, top) = 0
    texts = transfer(t(6:), texts)
    write (line, '(2a, i0, a, i6.6, 3(a, i0))') texts(:index(texts, achar(0)) - 1), ': ', &
        t(4) / 10**9, '.', mod(t(4) / 1000, 10_8**6), ' s, calls ', t(2), ', new ', t(2) - t(3), &
        ', original ', t(3)
    if (t(3) > 0) line = trim(line) // '; failed: ' // texts(89:87 + index(texts(89:), achar(0)))
    line = trim(line) // achar(10)
    call put(2_c_int, [transfer(c_loc(line(1:1)), 0_c_size_t), len_trim(line, c_size_t)], 1_c_int)
  end do
end subroutine
recursive subroutine polyloom_count(wanted, place, failed, tests)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int64_t) :: all(32, 0:2047), key, now, rate, slot
  common /polyloom_tallies/ all
  bind(c, name='polyloom_tallies_') :: /polyloom_tallies/
  integer :: wanted, failed, at, k
  character(*) :: place, tests
  character(128) :: text
  interface
    subroutine polyloom_print() bind(c)
    end subroutine
    subroutine at_exit(routine) bind(c, name='atexit')
      import
      type(c_funptr), value :: routine
    end subroutine
  end interface
  if (wanted == 0) then
    call get_environment_variable('POLYLOOM_REPORT', text, status=k)
    wanted = merge(1, -1, k == 0 .and. text /= '' .and. text(:1) /= '0')
    if (wanted < 0) return
    call at_exit(c_funloc(polyloom_print))
  end if
  call system_clock(now, rate)
  now = now * (10**9 / rate)
  key = 1
  do at = 1, len(place)
    key = mod(key * 257 + ichar(place(at:at)), 2_8**44 - 1) + 1
  end do
  do k = 0, 2047
    slot = mod(key + k, 2048_8)
    if (all(1, slot) == 0 .or. all(1, slot) == key) exit
  end do
  if (k > 2047) return
  if (failed < 0) then
    all(4, slot) = all(4, slot) + now - all(5, slot)
    return
  end if
  text = place // achar(0)
  all(:16, slot) = [key, all(2, slot) + 1, all(3, slot) + min(failed, 1), all(4, slot), now, &
      transfer(text, key, 11)]
  if (failed == 0 .or. all(3, slot) > 1) return
  at = 1
  do k = 2, failed
    at = at + index(tests(at:), '|')
  end do
  text = tests(at:at + index(tests(at:), '|') - 2) // achar(0)
  all(17:, slot) = transfer(text, key, 16)
end subroutine
! Starts a run of a region, or with `failed` -1 ends it. 0 stands for the new loops, and any other
! number for the one of `tests` that failed. Each of those ends in a bar.
recursive subroutine polyloom_report(place, failed, tests)
  implicit none
  character(*) :: place, tests
  integer :: failed
  integer, save :: wanted = 0
  external :: polyloom_count
  if (wanted >= 0) call polyloom_count(wanted, place, failed, tests)
end subroutine
