/* A loop with error exits. The argument says which of them several iterations take. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static double a[400][50], b[400];

static void die(const char* what, int row) {
  fprintf(stderr, "%s in row %d\n", what, row);
  exit(3);
}

static double mean(const double* x, int n, int row) {
  double sum = 0;
  assert(n > 0);
  for (int i = 0; i < n; i++) {
    assert(x[i] != -1);
    if (x[i] == -2) die("a hole", row);
    sum += x[i];
  }
  return sum / n;
}

static void means(int n) {
  for (int row = 0; row < 400; row++) {
    assert(a[row][1] != -3);
    b[row] = mean(a[row], n, row);
    if (b[row] < -100) {
      printf("row %d is too low, after %g\n", row, b[row - 1]);
      exit(row % 100);
    }
  }
}

int main(int count, char** words) {
  const double marks[] = {1, -1, -2, -3, -99999};
  const double mark = marks[count > 1 ? atoi(words[1]) : 0];
  int row = 400;
  while (row-- > 0) a[row][1] = row == 155 || row == 201 || row == 305 ? mark : row;
  puts("start");
  means(50);
  printf("%g %g\n", b[7], b[399]);
}
