c     Each plane needs factors of its own, and then the plane before it.
      program planes
      implicit none
      integer n, k
      double precision v(40, 40, 20), u(40, 40, 20), factor(40, 40)
      logical trace
      common /grid/ v, u, factor, n, trace
      n = 38
      trace = .false.
      v = 1
      u = reshape([(mod(k*7, 23), k = 1, size(u))], shape(u))
      factor = 0
      do k = 2, 20
        if (trace) print *, k
        call prepare(k)
        call solve(v, factor, 40, n, k)
      end do
      print *, sum(v), sum(factor), k
      end

      subroutine prepare(k)
      implicit none
      integer n, i, j, k
      double precision v(40, 40, 20), u(40, 40, 20), factor(40, 40)
      logical trace
      common /grid/ v, u, factor, n, trace
      do j = 2, n
        do i = 2, n
          factor(i, j) = -1 / (3 + u(i, j, k)**2 / (i + u(i, j, k - 1)))
        end do
      end do
      end

      subroutine solve(v, f, ld, n, k)
      implicit none
      integer ld, n, i, j, k
      double precision v(ld, ld, *), f(ld, ld)
      do j = 2, n
        do i = 2, n
          v(i, j, k) = v(i, j, k - 1) + f(i, j) * v(i - 1, j, k)
        end do
      end do
      end
