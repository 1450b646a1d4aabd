C     SUCCESSIVE OVER-RELAXATION FOR LAPLACE'S EQUATION, IN PLACE.
      SUBROUTINE KERNEL(NSTEP, N, OMEGA, U) BIND(C)
      VALUE NSTEP, N, OMEGA
      DOUBLE PRECISION OMEGA, U(N,N)
!$pragma scop
      DO 10 IT = 1, NSTEP
      DO 10 J = 2, N-1
      DO 10 I = 2, N-1
         U(I,J) = U(I,J) + OMEGA*(0.25D0*(U(I,J-1) + U(I,J+1)
     $          + U(I-1,J) + U(I+1,J)) - U(I,J))
   10 CONTINUE
!$pragma endscop
      END
