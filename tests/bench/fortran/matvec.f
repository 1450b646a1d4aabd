C     GRADIENT STEPS ON |A'X - B|: EACH IS A PRODUCT WITH A' AND WITH A.
      SUBROUTINE KERNEL(NSTEP, M, N, RATE, A, B, R, X) BIND(C)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      VALUE NSTEP, M, N, RATE
      DIMENSION A(N,M), B(M), R(M), X(N)
!$pragma scop
      DO 30 IT = 1, NSTEP
         DO 10 J = 1, M
            R(J) = B(J)
            DO 10 I = 1, N
   10    R(J) = R(J) - A(I,J)*X(I)
         DO 20 J = 1, M
            DO 20 I = 1, N
   20    X(I) = X(I) + RATE*R(J)*A(I,J)
   30 CONTINUE
!$pragma endscop
      END
