! All-pairs shortest paths, by Floyd and Warshall.
subroutine kernel(n, d) bind(c)
  use, intrinsic :: iso_c_binding, only: c_int
  implicit none
  integer(c_int), value :: n
  integer(c_int), intent(inout) :: d(n, n)
  integer :: i, j, k
  !$pragma scop
  do k = 1, n
    do j = 1, n
      do i = 1, n
        d(i, j) = min(d(i, j), d(k, j) + d(i, k))
      end do
    end do
  end do
  !$pragma endscop
end subroutine kernel
