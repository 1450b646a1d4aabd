// Usage: hosts MODE. A region in programs that do more than compute.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct cell { char mark; int value; };

static void divide(int n, struct cell* cells, const int* by) {
#pragma scop
  for (int i = 0; i < n; i++) cells[i].value /= by[i];
#pragma endscop
}

static long total(int n, int last) {
  struct cell* cells = malloc(n * sizeof *cells);
  int* by = malloc(n * sizeof *by);
  long sum = 0;
  for (int i = 0; i < n; i++) cells[i] = (struct cell){1, 1000 + i}, by[i] = i < n - 1 ? 3 : last;
  divide(n, cells, by);
  for (int i = 0; i < n; i++) sum += cells[i].mark + cells[i].value;
  free(cells), free(by);
  return sum;
}

int main(int argc, char** argv) {
  const char* mode = argv[argc - 1];
  long sum = total(100, 7);
  if (!strcmp(mode, "exit")) exit(3);
  if (!strcmp(mode, "abort")) abort();
  if (!strcmp(mode, "zero")) sum += total(100, 0);
  if (!strcmp(mode, "much")) sum += total(40000000, 1);
  if (!strcmp(mode, "fork")) {
    if (fork() == 0) return printf("%ld\n", total(50, 2)) < 0;
    wait(NULL);
  }
#pragma omp parallel for num_threads(4) reduction(+ : sum)
  for (int k = 1; k < 40; k++) sum += total(10 * k, k);
  printf("%ld\n", sum);
  return 0;
}
