// Calls each kernel so that some calls take the new loops and some the original ones.
#include <stdio.h>

enum { size = 400 };
static double a[size * size], b[size * size];

void smooth(int n, double* out, const double* in);
void relax(int n, int m, double* out, const double* in);

int main(void) {
  for (int k = 0; k < size * size; k++) a[k] = k % 7;
  smooth(size, b, a);
  smooth(size, a + 1, a);
  smooth(size, b, a);
  for (int k = 0; k < 200; k++) relax(size, size, b, a);
  relax(3, size, b, a);
  printf("%a\n", b[size + 1]);
}
