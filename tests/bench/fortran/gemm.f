C     C = ALPHA A B + BETA C, WITH LEADING DIMENSIONS.
      SUBROUTINE MULT(M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      DIMENSION A(LDA,*), B(LDB,*), C(LDC,*)
!$pragma scop
      DO 40 J = 1, N
         DO 10 I = 1, M
            C(I,J) = C(I,J)*BETA
   10    CONTINUE
         DO 30 L = 1, K
            TEMP = ALPHA*B(L,J)
            DO 20 I = 1, M
               C(I,J) = C(I,J) + TEMP*A(I,L)
   20       CONTINUE
   30    CONTINUE
   40 CONTINUE
!$pragma endscop
      END

      SUBROUTINE KERNEL(M, N, K, ALPHA, BETA, A, B, C) BIND(C)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      VALUE M, N, K, ALPHA, BETA
      DIMENSION A(*), B(*), C(*)
      CALL MULT(N, M, K, ALPHA, B, N, A, K, BETA, C, N)
      END
