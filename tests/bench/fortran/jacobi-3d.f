C     SEVEN-POINT SMOOTHING OF A CUBE, TWO SWEEPS TO A STEP.
      SUBROUTINE KERNEL(NSTEP, N, U, V) BIND(C)
      VALUE NSTEP, N
      REAL*8 U(N,N,N), V(N,N,N)
!$pragma scop
      DO 30 IT = 1, NSTEP
        DO 10 K = 2, N-1
        DO 10 J = 2, N-1
        DO 10 I = 2, N-1
          V(I,J,K) = .4D0*U(I,J,K) + .1D0*(U(I,J,K-1) + U(I,J,K+1)
     1      + U(I,J-1,K) + U(I,J+1,K) + U(I-1,J,K) + U(I+1,J,K))
   10   CONTINUE
        DO 20 K = 2, N-1
        DO 20 J = 2, N-1
        DO 20 I = 2, N-1
          U(I,J,K) = .4D0*V(I,J,K) + .1D0*(V(I,J,K-1) + V(I,J,K+1)
     1      + V(I,J-1,K) + V(I,J+1,K) + V(I-1,J,K) + V(I+1,J,K))
   20   CONTINUE
   30 CONTINUE
!$pragma endscop
      END
