#ifndef KERNELS_H
#define KERNELS_H

void product(int m, int n, double c[m][n], double a[m][n], double b[n][n]);
void jacobi(int steps, int m, int n, double a[m][n], double b[m][n]);

/// The same for square arrays on the first rank, which all ranks call. They return on every rank.
void productByHand(int n, double* c, double* a, double* b);
void jacobiByHand(int steps, int n, double* a, double* b);

#endif
