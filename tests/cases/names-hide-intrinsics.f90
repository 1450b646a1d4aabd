! expect: transform
! The user's variables have the names of functions that tiled loops call, and of generated ones.
program names
  implicit none
  integer :: i, ii, kk, min, n_, n
  real(8) :: max(50, 50), shifta(50, 50), scratch(50, 50), polyloom_safe, modulo, int
  min = 47
  n = 43
  n_ = 41
  modulo = 0.5d0
  int = 0.25d0
  polyloom_safe = 1.5d0
  do ii = 1, 50
    do i = 1, 50
      shifta(i, ii) = 1d0 / (i + 2 * ii)
      scratch(i, ii) = 1d0 / (3 * i + ii)
    end do
  end do
  max = 1
  !$pragma scop
  do ii = 1, min
    do kk = 1, n_
      do i = 1, n
        max(i, ii) = max(i, ii) + polyloom_safe * shifta(i, kk) * scratch(kk, ii)
      end do
    end do
  end do
  !$pragma endscop
  print *, sum(max), max(43, 47), modulo, int
end program names
