! A loop with error exits. The argument says which of them several iterations take.
module rows
  implicit none
  real(8) :: a(50, 400), b(400)
contains
  subroutine mean(x, row, result)
    real(8), intent(in) :: x(:)
    integer, intent(in) :: row
    real(8), intent(out) :: result
    if (size(x) < 1) stop 9
    if (x(2) == -1) stop 'a hole'
    if (x(2) == -2) then
      print *, 'a gap in row', row
      stop 4
    end if
    result = sum(x)/size(x)
  end subroutine

  subroutine means(n)
    integer :: n, row
    do row = 1, 400
      call mean(a(1:n, row), row, b(row))
      if (b(row) < -100) &
        stop 5
      if (a(2, row) == -1) stop 6
    end do
  end subroutine
end module

program exits
  use rows
  character :: kind
  real(8), parameter :: marks(0:3) = [1, -2, -2, -99999]
  call get_command_argument(1, kind)
  a = 1
  a(2, [155, 201, 305]) = marks(index('123', kind))
  if (kind == '1') a(2, 300) = -1
  print *, 'start'
  call means(50)
  print *, b(7), b(400)
end program
