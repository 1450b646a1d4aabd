! The procedures and types that random array statements use.
module procedures
  implicit none
  type law
    real(8) :: rate = 0.5d0
  contains
    procedure :: flux
    procedure, pass(self) :: damp
  end type
  type pair
    real(8) :: x, y = 1
  contains
    procedure :: plus
    generic :: operator(+) => plus
  end type
  interface operator(.dot.)
    module procedure inner
  end interface
  interface smoothed
    module procedure smoothed_vector, slope
  end interface
contains
  pure function smoothed_vector(x) result(y)
    real(8), intent(in) :: x(:)
    real(8) :: y(size(x))
    y = x
    y(2:) = y(2:) + x(:size(x) - 1)
  end function
  pure function slope(x) result(y)
    real(8), intent(in) :: x(:, :)
    real(8) :: y(size(x, 1), size(x, 2))
    y = 0
    y(:, 2:size(x, 2) - 1) = x(:, 3:) - x(:, :size(x, 2) - 2)
  end function
  elemental real(8) function clipped(x)
    real(8), intent(in) :: x
    clipped = x
    if (x > 0.5d0) clipped = 1 - x
  end function
  elemental real(8) function flux(self, x)
    class(law), intent(in) :: self
    real(8), intent(in) :: x
    flux = self%rate*x
  end function
  pure subroutine damp(x, self)
    real(8), intent(inout) :: x(:)
    class(law), intent(in) :: self
    x = x - self%rate
  end subroutine
  pure type(pair) function plus(p, q)
    class(pair), intent(in) :: p, q
    plus%x = p%x + q%y
  end function
  pure real(8) function inner(p, q)
    type(pair), intent(in) :: p, q
    inner = p%x*q%y - p%y*q%x
  end function
end module
