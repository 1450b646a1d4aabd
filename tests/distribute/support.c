// Tests the support for MPI without polyloom: a region written by hand moves each element of an
// array one place up in each of two steps. messengers.c comes from commgen.
#include "messengers.c"

#include "mpi_regions.c"

#include <stdio.h>

enum { N = 10 };

static void inward(const long* block) {
  polyloom_mpi_add_run((long[]){0, block[1], block[1]});
  polyloom_mpi_add_run((long[]){0, block[0] - 1, block[1]});
}

static void outward(const long* block) { polyloom_mpi_add_run((long[]){0, block[0], block[1]}); }

static void uses(const long* block) {
  polyloom_mpi_widen(polyloom_mpi_box, (long[]){0, block[0] - 1, block[1]});
}

static void sends(const long* blocks) {
  if (blocks[2] == blocks[1] + 1) polyloom_mpi_add_run((long[]){0, blocks[1], blocks[1]});
}

static void work(const long* block) {
  int* a = polyloom_mpi_data[0];
  const long start = polyloom_mpi_layout[0][0];
  for (long i = block[1]; i >= block[0]; i--) a[start + i] = a[start + i - 1];
}

static void region(const long* values) {
  const long last = values[4] - 1;
  polyloom_mpi_add_array((long[]){1, sizeof(int)});
  polyloom_mpi_add_stage(work, inward, outward, uses, polyloom_mpi_nothing, (long[]){0, 1, last});
  polyloom_mpi_add_link(sends, (long[]){0, 0});
  polyloom_mpi_scatter();
  for (long t = 0; t < 2; t++) polyloom_mpi_step((long[]){0, 1, last, 1, t});
  polyloom_mpi_gather();
}

int main(void) {
  // Only every other element belongs to the array.
  int a[2 * N];
  for (int i = 0; i < 2 * N; i++) a[i] = i;
  if (!polyloom_mpi_ready()) return 1;
  polyloom_mpi_launch(region, (long[]){0, 2, 1, 1, N}, (long[]){0, N - 1, 1},
                      (long[]){polyloom_mpi_address(a[0]), polyloom_mpi_address(a[2])});
  for (int i = 0; i < 2 * N; i++) printf(" %d", a[i]);
  return puts("") < 0;
}
