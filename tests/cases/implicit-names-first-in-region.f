! expect: transform
C     T, K AND S FIRST OCCUR IN THE REGION, AND ARE READ AFTER IT.
      PROGRAM FIRST
      PARAMETER (N = 45)
      DIMENSION A(N,N), B(N,N)
      SAVE
      DO 10 J = 1, N
      DO 10 I = 1, N
   10 A(I,J) = MOD(7*I + 3*J, 11) / 3.0
!$pragma scop
      S = 0
      DO 30 K = 1, N
         DO 20 L = 1, N
            T = A(L,K) * A(K,L)
            B(L,K) = T + T / 7
   20    CONTINUE
         S = S + B(K,K)
   30 CONTINUE
!$pragma endscop
      PRINT *, T, K, L, S, SUM(B)
      END
