C     THE UPPER TRIANGLE OF G = G + A'A.
      SUBROUTINE KERNEL(N, M, A, G) BIND(C)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      VALUE N, M
      DIMENSION A(M,N), G(N,N)
!$pragma scop
      DO 10 J = 1, N
      DO 10 I = 1, J
      DO 10 K = 1, M
   10 G(I,J) = G(I,J) + A(K,J)*A(K,I)
!$pragma endscop
      END
