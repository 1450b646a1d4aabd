c     Solves along the lines of a grid, with small routines that get
c     elements of its arrays, and with scratch in a COMMON block.
      program lines
      implicit double precision (a-h, o-z)
      common /fields/ r(2, 0:12, 12, 12)
      common /work/ blocks(2, 2, 0:12), scale
      common /sizes/ n, nread, trace
      logical trace
      n = 10
      nread = n
      trace = .false.
      r = reshape([(mod(i*i, 17), i = 1, size(r))], shape(r))
      blocks = 3
      call solve
      call across
      print *, sum(r), sum(blocks), scale
      end

      subroutine solve
      implicit double precision (a-h, o-z)
      common /fields/ r(2, 0:12, 12, 12)
      common /work/ blocks(2, 2, 0:12), scale
      common /sizes/ n, nread, trace
      logical trace
      do 30 k = 1, n
      do 30 j = 1, n
        call ends(blocks, n)
        do 10 i = 1, n - 1
          scale = r(1, i, j, k) / 32
          do 10 m = 1, 2
            blocks(m, 1, i) = scale + m
            blocks(m, 2, i) = blocks(m, 1, i - 1) / 4
   10   continue
        do 20 i = 1, nread
          if (r(2, i, j, k) .lt. 1) goto 20
          call apply(blocks(1, 1, i), r(1, i - 1, j, k), r(1, i, j, k))
   20   continue
   30 continue
      print *, k
      end

      subroutine across
      implicit double precision (a-h, o-z)
      common /fields/ r(2, 0:12, 12, 12)
      common /sizes/ n, nread, trace
      logical trace
      planes: do k = n, 1, -1
        if (r(1, 1, 1, k) .lt. 2) cycle planes
        call halve(r(1, 0, 1, k), 26*n)
      end do planes
      end

      subroutine ends(b, last)
      double precision b(2, 2, 0:last)
      b(:, :, 0) = 1
      b(:, :, last) = 2
      end

      subroutine apply(b, x, y)
      double precision b(2, 2), x(2), y(2)
      common /sizes/ n, nread, trace
      logical trace
      if (trace) print *, y
      do m = 1, 2
        y(m) = y(m) - (b(m, 1)*x(1) + b(m, 2)*x(2)) / 8
      end do
      end

      subroutine halve(x, length)
      double precision x(*)
      do i = 1, length
        if (x(i) .gt. 15) return
        x(i) = x(i) / 2
      end do
      end
