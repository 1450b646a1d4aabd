! A convolution layer with a window of 3 x 3, in DO CONCURRENT and arrays with a halo.
subroutine kernel(outputs, inputs, h, w, image, weight, bias, out) bind(c)
  use, intrinsic :: iso_c_binding, only: sp => c_float, c_int
  implicit none
  integer(c_int), value :: outputs, inputs, h, w
  real(sp), intent(in) :: image(0:w + 1, 0:h + 1, inputs), bias(outputs)
  real(sp), intent(in) :: weight(-1:1, -1:1, inputs, outputs)
  real(sp), intent(out) :: out(w, h, outputs)
  real(sp) :: total
  integer :: o, y, x, c, ky, kx
  !$pragma scop
  do concurrent (x = 1:w, y = 1:h, o = 1:outputs)
    total = bias(o)
    do c = 1, inputs
      do ky = -1, 1
        do kx = -1, 1
          total = total + image(x + kx, y + ky, c) * weight(kx, ky, c, o)
        end do
      end do
    end do
    out(x, y, o) = total
  end do
  !$pragma endscop
end subroutine kernel
