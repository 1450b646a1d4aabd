! What the new loops of a Fortran region may need besides threads.

! The tile size that POLYLOOM_TILE gives. A wrong one is removed, so that it is reported once.
recursive integer(8) function polyloom_tile(usual, most)
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  integer(8) :: usual, most
  ! Not allocatable: under -fno-automatic gfortran would leave its status undefined.
  character(256) :: text
  integer :: length, status, at
  interface
    subroutine unset(name) bind(c, name='unsetenv')
      use, intrinsic :: iso_c_binding
      character(kind=c_char) :: name(*)
    end subroutine
  end interface
  call get_environment_variable('POLYLOOM_TILE', text, length, status)
  length = min(length, len(text))
  polyloom_tile = 0
  do at = 1, merge(length, 0, verify(text(:length), '0123456789') == 0)
    polyloom_tile = min(10 * polyloom_tile + index('123456789', text(at:at)), most)
  end do
  if (polyloom_tile > 0) return
  polyloom_tile = usual
  if (status > 0) return
  write (error_unit, '(3a)') 'polyloom: POLYLOOM_TILE is not ', 'a positive integer; ', &
      'using the default size'
  call unset('POLYLOOM_TILE' // achar(0))
end function
