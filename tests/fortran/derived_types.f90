! Type-bound and generic procedures, defined operators, ASSOCIATE, MATMUL, and WHERE in FORALL.
include 'arrays.inc'

module shapes
  implicit none
  private
  public :: pair, law, steeper_law, tally, operator(*), operator(.dot.), operator(.half.), blend, assignment(=)
  type pair
    real(8) :: x = 0, y = 7
  contains
    procedure :: plus
    generic :: operator(+) => plus
  end type
  type law
    real(8) :: rate
  contains
    procedure :: flux => linear
    procedure, pass(self), non_overridable :: damp
  end type
  type, extends(law) :: steeper_law
  contains
    procedure :: flux => quadratic
  end type
  type tally
    real(8) :: total
  end type
  interface operator(*)
    module procedure scaled
  end interface
  interface operator(.dot.)
    module procedure inner
  end interface
  interface operator(.half.)
    module procedure half
  end interface
  interface assignment(=)
    module procedure add_to
  end interface
  interface blend
    module procedure blend_integer, blend_real
  end interface
contains
  pure type(pair) function plus(p, q)
    class(pair), intent(in) :: p, q
    plus = pair(p%x + q%x, p%y + q%x)
  end function
  ! Its result keeps the default of y.
  function scaled(factor, p) result(q)
    real(8), intent(in) :: factor
    type(pair), intent(in) :: p
    type(pair) :: q
    q%x = factor*p%y
  end function
  pure real(8) function inner(p, q)
    type(pair), intent(in) :: p, q
    inner = p%x*q%x + p%y*q%y
  end function
  elemental real(8) function half(x)
    real(8), intent(in) :: x
    half = x/2
  end function
  subroutine add_to(old, new)
    type(tally), intent(inout) :: old
    type(tally), intent(in) :: new
    old%total = old%total + new%total
  end subroutine
  elemental real(8) function linear(self, x)
    class(law), intent(in) :: self
    real(8), intent(in) :: x
    linear = self%rate*x
  end function
  elemental real(8) function quadratic(self, x)
    class(steeper_law), intent(in) :: self
    real(8), intent(in) :: x
    quadratic = self%rate*x*x
  end function
  subroutine damp(x, self)
    real(8), intent(inout) :: x(:)
    class(law), intent(in) :: self
    x = x - self%rate
  end subroutine
  pure real(8) function blend_integer(x, k)
    real(8), intent(in) :: x
    integer, intent(in) :: k
    blend_integer = x + k
  end function
  pure real(8) function blend_real(x, y)
    real(8), intent(in) :: x, y
    blend_real = x*y
  end function
end module

module kernels
  use shapes
  implicit none
contains
  subroutine bindings(n, m, a, b, v, w, s)
    integer :: n, m, i, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    type(law) :: gentle
    type(steeper_law) :: steep
    class(law), allocatable :: unknown
    gentle%rate = s(1)
    steep%rate = s(2)
    unknown = steep
    !$pragma scop
    do j = 1, m
      do i = 1, n
        b(i, j) = gentle%flux(a(i, j)) + blend(steep%flux(b(i, j)), j) - blend(v(i), w(j))
      end do
      call unknown%damp(a(:, j))
    end do
    a = steep%flux(a) + .half. b
    !$pragma endscop
  end subroutine
  subroutine operators(n, m, a, b, v, w, s)
    integer :: n, m, i, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    type(pair) :: p(n, m), q
    type(tally) :: sums(m)
    sums%total = w
    !$pragma scop
    do j = 1, m
      do i = 1, n
        q = pair(a(i, j), b(i, j))
        p(i, j) = q + v(i)*(q + pair(w(j), s(1)))
        p(i, j) = p(i, j) + p(i, j)
        a(i, j) = p(i, j) .dot. q
        sums(j) = tally(p(i, j)%y)
      end do
    end do
    !$pragma endscop
    b = p%x
    w = sums%total
  end subroutine
  subroutine associations(n, m, a, b, v, w, s)
    integer :: n, m, i, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    do j = 2, m
      associate (column => b(:, j), before => a(n:1:-1, j - 1), weight => w(j), last => n - 1)
        do i = 1, min(last, size(column))
          column(i) = column(i + 1) + weight*before(i)
        end do
        before(2:) = before(:last) + column(2:)
        weight = sum(before)
      end associate
    end do
    !$pragma endscop
  end subroutine
  subroutine products(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    real(8), allocatable :: c(:, :)
    allocate (c(n, n))
    !$pragma scop
    b = 2*b
    c = matmul(a, transpose(b))
    do j = 1, m
      b(:, j) = b(:, j) + matmul(c, a(:, j))
    end do
    do j = 2, m
      a(:, j) = matmul(a(:, j - 1), c)/n
    end do
    a = a + b
    !$pragma endscop
  end subroutine
  subroutine masks(n, m, a, b, v, w, s)
    integer :: n, m, j
    real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)
    !$pragma scop
    forall (j = 2:m)
      where (a(:, j) > 0) a(:, j) = b(:, j)/a(:, j)
      where (b(:, j - 1) > v)
        b(:, j) = b(:, j - 1) + w(j)
      elsewhere (a(:, j - 1) < 0)
        a(:, j) = b(:, j)
      end where
    end forall
    if (any(a > 0.5d0)) s(1) = 2
    b = b*s(1)
    !$pragma endscop
  end subroutine
end module

program main
  use kernels
  use samples
  implicit none
  call try('bindings', bindings)
  call try('operators', operators)
  call try('associations', associations, 1)
  call try('products', products, 1)
  call try('masks', masks, 1)
end program
