C     Each marked region must be modelled, and the program must print
C     the same afterwards.
      SUBROUTINE FLAT(M, N, LDA, A, B)
      IMPLICIT REAL*8 (A-H, O-Z)
      DIMENSION A(*), B(*)
!$pragma scop
      K = 0
      DO 10 J = 1, N
      DO 10 I = 1, M
         K = K + 1
   10 A((J-1)*LDA + I) = A((J-1)*LDA + I)/2 + B(K)*J
!$pragma endscop
      END

      SUBROUTINE STRIDE(N, INC, X, LAST)
      DOUBLE PRECISION X(*)
!$pragma scop
      IX = 1
      IF (INC .GE. 0) THEN
         DO 10 I = 1, N
            X(IX) = X(IX)/2 + I
            IX = IX + INC
   10    CONTINUE
      END IF
      DO 20 LAST = N, 3, INC - 3
         X(LAST) = X(LAST) - X(LAST+1)/3
   20 CONTINUE
!$pragma endscop
      END

C     The first subscript may run through all the columns.
      SUBROUTINE COLUMN(M, N, A)
      DOUBLE PRECISION A(N, *)
!$pragma scop
      DO 10 I = 1, M
      DO 10 J = 1, 3
   10 A(I, J) = A(I, J)/2 + J
!$pragma endscop
      END

      SUBROUTINE MIXED(N, A)
      PARAMETER (NW = 3, HALF = .5)
      DOUBLE PRECISION A(N, N), W, SQ, X
      COMPLEX*16 Z
      COMMON /WEIGHT/ W(-NW:NW), TOTAL
      SQ(X) = X*X - HALF
      NEAR(X) = 3*SQ(X)
!$pragma scop
      DO 20 J = 1, N
         IF (A(1,J) .LT. 0.) GO TO 20
         DO 10 I = 1, N
            IP = MIN(I + 1, N)
            Z = DCMPLX(A(IP,J), 1.E-1)*(0., 1.)
            A(I,J) = -SQ(A(I,J) + 1)**2/9 + W(MOD(I, NW)) + NEAR(W(1))
     $         + DIMAG(Z)*2.**(-1)
            IF (1.LT.I.AND.I.NE.J) TOTAL = TOTAL + SNGL(A(I,J))
   10    CONTINUE
   20 CONTINUE
!$pragma endscop
      END

C     A variable is read after a jump back, and one in the next call.
      SUBROUTINE JUMPS(N, A)
      DOUBLE PRECISION A(N, N), S
      SAVE S
      DATA S /1D0/
      A(1,1) = S
      I = 0
      KOUNT = 0
    5 A(2,1) = A(2,1) + I
      IF (KOUNT - 2) 6, 30, 30
    6 KOUNT = KOUNT + 1
!$pragma scop
      DO 10 I = 1, N - KOUNT
         S = A(I,2)/2
         A(I,3) = S
   10 CONTINUE
!$pragma endscop
      GO TO 5
   30 END

      DOUBLE PRECISION A(400), B(400), W
      COMMON /WEIGHT/ W(7), TOTAL
      DO 10 I = 1, 400
         A(I) = MOD(37*I*I, 211)/110D0 - .9D0
         B(I) = MOD(41*I*I, 199)/100D0
   10 W(MOD(I, 7) + 1) = B(I)
      TOTAL = 0
      CALL FLAT(17, 19, 20, A, B)
      CALL FLAT(17, 19, 5, A, B)
      CALL FLAT(0, 19, 5, A, B)
      DO 20 INC = -1, 4
         IF (INC .NE. 3) CALL STRIDE(30, INC, A, LAST)
   20 PRINT *, LAST
      CALL COLUMN(20, 20, A)
      CALL COLUMN(70, 20, A)
      CALL MIXED(20, A)
      CALL JUMPS(20, A)
      CALL JUMPS(20, B)
      PRINT '(4Z18)', A, B(1), TOTAL
      END
