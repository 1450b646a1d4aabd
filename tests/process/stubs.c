/* The usual stand-ins for OpenMP in a serial build, and macros with the words of its directives. */
#include <stdio.h>
#if defined MACROS
#define omp_get_thread_num() 0
#define omp_get_max_threads() 1
#define dynamic 2
#define simd 4
#define parallel 0
#define nowait 1
#elif defined STATIC
static int omp_get_thread_num(void) { return 0; }
#else
int omp_get_thread_num(void) { return 0; }
int omp_get_num_threads(void) { return 1; }
#endif

enum { n = 500 };
static double a[n][n], b[n][n], c[n][n];

int main(void) {
  int wrong = omp_get_thread_num();
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] += 1, b[i][j] += j;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
  for (int k = 0; k < n * n; k++) wrong += c[k / n][k % n] != n * (k % n);
  printf("%d wrong\n", wrong);
}
