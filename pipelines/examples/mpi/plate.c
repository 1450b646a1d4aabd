// Usage: echo SIDE STEPS | plate PICTURE.pgm
// Nothing here knows of MPI. Under mpirun, the input is read and the picture is written once.
#include <stdio.h>
#include <stdlib.h>

void relax(int steps, int n, double now[n][n], double next[n][n]);

int main(int argc, char** argv) {
  int n, steps;
  if (argc != 2 || scanf("%d %d", &n, &steps) != 2 || n < 1) {
    fputs("usage: echo SIDE STEPS | plate PICTURE.pgm\n", stderr);
    return 2;
  }
  double(*now)[n] = calloc(n, sizeof *now), (*next)[n] = calloc(n, sizeof *next);
  FILE* picture = fopen(argv[1], "wb");
  if (!now || !next || !picture) {
    perror(argv[1]);
    return 1;
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) now[i][j] = (i / 50 + j / 50) % 2 ? 255 : 0;

  relax(steps, n, now, next);

  fprintf(picture, "P5 %d %d 255\n", n, n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) fputc((int)now[i][j], picture);
  printf("The centre is at %.6f degrees.\n", now[n / 2][n / 2]);
  return fclose(picture) != 0;
}
