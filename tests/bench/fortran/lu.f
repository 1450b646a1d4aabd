C     GAUSSIAN ELIMINATION WITHOUT PIVOTING, BY COLUMNS.
      SUBROUTINE KERNEL(N, A) BIND(C)
      VALUE N
      DOUBLE PRECISION A(N,N)
!$pragma scop
      DO 30 K = 1, N
         DO 20 J = K + 1, N
            A(K,J) = A(K,J)/A(K,K)
            DO 10 I = K + 1, N
               A(I,J) = A(I,J) - A(K,J)*A(I,K)
   10       CONTINUE
   20    CONTINUE
   30 CONTINUE
!$pragma endscop
      END
