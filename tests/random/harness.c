/* Runs each program of a batch in both versions, at many sizes and on 1 to 4 threads, and compares
 * all that they leave in memory. Prints `SEED ok NEW` or `SEED failed: CAUSE` for each, where
 * NEW counts the runs at sizes above 2 that did not fall back on the original code. With an
 * argument, real numbers start as small integers, so that their sums are exact in any order. */
#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

extern const struct program original[], result[];

enum { MOST_BLOCKS = 2048, CPU_SECONDS = 60, WALL_SECONDS = 900, MISMATCH = 3 };

/* A size above PERCENT is that many percent of the program's largest. */
enum { PERCENT = 1000 };
enum layout { APART, PADDED, SHORT_ROWS, OVERLAPPING };
static const struct setting {
  int sizes[3];
  enum layout layout;
} settings[] = {
    {{0, 0, 0}, APART},       {{1, 1, 1}, APART},          {{2, 3, 1}, PADDED},
    {{0, 5, 4}, APART},       {{5, 0, 3}, APART},          {{4, 6, 0}, APART},
    {{-2, 4, 3}, APART},      {{3, -1, 5}, APART},         {{4, 3, -3}, APART},
    {{3, 2, 2}, APART},       {{8, 8, 8}, APART},          {{7, 5, 9}, PADDED},
    {{6, 7, 5}, SHORT_ROWS},  {{5, 5, 5}, OVERLAPPING},    {{7, 4, 6}, OVERLAPPING},
    {{3, 9, 4}, OVERLAPPING}, {{1100, 1020, 7}, APART},    {{1019, 1100, 5}, PADDED},
    {{9, 1012, 1100}, APART}, {{1045, 1051, 1039}, APART},
};

struct block {
  enum contents contents;
  int bytes;
  int may_overlap;
  long elements;
  /* The array that it was made for. */
  long first, length;
  char* memory;
  int is_lent;
};

static struct run {
  const struct setting* setting;
  unsigned long long state, recorded;
  long sizes[3];
  int count;
  struct block blocks[MOST_BLOCKS];
} runs[2], *run;

static int is_exact;
/* The runner makes the result count its uses of the original code here. */
int fallbacks;

static long draw(long choices) {
  run->state = run->state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (long)(run->state >> 33) % choices;
}

long pick_size(int which, long least, long largest) {
  long size = run->setting->sizes[which];
  if (size > PERCENT) size = (size - PERCENT) * largest / 100;
  return run->sizes[which] = size < least ? least : size > largest ? largest : size;
}

long pick_leading(long length, int may_overlap) {
  if (length <= 0) return 0;
  if (run->setting->layout == SHORT_ROWS && may_overlap) return draw(2) ? length - 1 : draw(length);
  return run->setting->layout == PADDED ? length + 1 + draw(3) : length;
}

long span_of(long a0, long a1, long a2, long l1, long l2) {
  return a0 <= 0 || a1 <= 0 || a2 <= 0 ? 0 : ((a0 - 1) * l1 + a1 - 1) * l2 + a2;
}

static void fill(const struct block* block) {
  for (long k = 0; k < block->elements; k++) {
    char* element = block->memory + k * block->bytes;
    if (block->contents == REAL) {
      const double value = is_exact ? draw(5) - 2.0 : draw(20011) / 10005.5 - 1;
      if (block->bytes == sizeof(float)) *(float*)element = (float)value;
      if (block->bytes == sizeof(double)) *(double*)element = value;
      if (block->bytes > (int)sizeof(double)) *(long double*)element = value;
      continue;
    }
    const long value = block->contents == SIGNED     ? draw(41) - 20
                       : block->contents == UNSIGNED ? draw(41)
                                                     : draw(block->contents == INDEX ? 7 : 2);
    if (block->bytes == sizeof(char)) *element = (char)value;
    if (block->bytes == sizeof(short)) *(short*)element = (short)value;
    if (block->bytes == sizeof(int)) *(int*)element = (int)value;
    if (block->bytes == sizeof(long)) *(long*)element = value;
  }
}

static struct block* add_block(enum contents contents, int bytes, void* memory, long elements) {
  if (run->count == MOST_BLOCKS) abort();
  const int parts = contents == COMPLEX ? 2 : 1;
  struct block* block = &run->blocks[run->count++];
  *block = (struct block){.contents = contents == COMPLEX ? REAL : contents,
                          .bytes = bytes / parts,
                          .elements = elements * parts,
                          .memory = memory};
  fill(block);
  return block;
}

void lend_array(enum contents contents, int bytes, void* memory, long elements) {
  add_block(contents, bytes, memory, elements)->is_lent = 1;
}

/* A place on an earlier array of the same type: the same start, nearly, or one common element. */
static void* overlapping_place(enum contents contents, int bytes, long elements) {
  const int start = (int)draw(run->count + 1);
  for (int k = 0; k < run->count; k++) {
    const struct block* host = &run->blocks[(start + k) % run->count];
    if (!host->may_overlap || host->contents != contents || host->bytes != bytes) continue;
    const long shifts[] = {0, 0, 1, -1, 3, host->length - 1, 1 - elements};
    const long first = host->first + shifts[draw(sizeof shifts / sizeof *shifts)];
    if (first >= 0 && first + elements <= host->elements) return host->memory + first * bytes;
  }
  return NULL;
}

void* take_array(enum contents contents, int bytes, int may_overlap, long elements) {
  const int overlaps = may_overlap && run->setting->layout == OVERLAPPING && contents != COMPLEX;
  void* place = overlaps && draw(3) ? overlapping_place(contents, bytes, elements) : NULL;
  if (place) return place;
  const long margin = overlaps ? elements + 32 : 0;
  const long total = elements + 2 * margin;
  struct block* block = add_block(contents, bytes, calloc(total, bytes), total);
  block->may_overlap = may_overlap;
  block->first = margin;
  block->length = elements;
  return block->memory + margin * bytes;
}

void* take_rows(enum contents contents, int bytes, int may_overlap, long rows, long columns) {
  const long count = rows < 0 ? 0 : rows;
  const long length = columns < 0 ? 0 : columns;
  void** table = calloc(count, sizeof *table);
  add_block(INDEX, 1, table, 0);
  char* all = run->setting->layout == APART ? take_array(contents, bytes, 0, count * length) : NULL;
  for (long r = 0; r < count; r++)
    table[r] = all ? all + r * length * bytes : take_array(contents, bytes, may_overlap, length);
  return table;
}

void record(double value) {
  unsigned long long bits = 0;
  if (!isnan(value) && !(is_exact && value == 0)) memcpy(&bits, &value, sizeof value);
  run->recorded = (run->recorded ^ bits ^ bits >> 32) * 1099511628211ULL + 1;
}

void record_(const double* value) {
  record(*value);
}

void fell_back_(void) {
  fallbacks++;
}

static long double real_at(const struct block* block, long k) {
  if (block->bytes == sizeof(float)) return ((float*)block->memory)[k];
  if (block->bytes == sizeof(double)) return ((double*)block->memory)[k];
  return ((long double*)block->memory)[k];
}

void observe(double value) {
  record(value);
  if (run->count == 0) return;
  const struct block* block = &run->blocks[draw(run->count)];
  if (block->may_overlap && block->contents == REAL && block->length > 0)
    record((double)real_at(block, block->first + draw(block->length)));
}

/* The sign of a NaN is the compiler's choice, and a long double has padding. */
static int is_same(const struct block* a, const struct block* b, long k) {
  if (memcmp(a->memory + k * a->bytes, b->memory + k * a->bytes, a->bytes) == 0) return 1;
  if (a->contents != REAL) return 0;
  const long double x = real_at(a, k), y = real_at(b, k);
  return (isnan(x) && isnan(y)) || (x == y && (is_exact || !signbit(x) == !signbit(y)));
}

static void execute(struct run* into, const struct program* program,
                    const struct setting* setting) {
  run = into;
  while (run->count > 0)
    if (!run->blocks[--run->count].is_lent) free(run->blocks[run->count].memory);
  run->setting = setting;
  run->state = program->seed * 100ULL + (setting - settings);
  run->recorded = 0;
  program->call();
}

static void fail(int seed, int threads, const char* what) {
  static const char* const layouts[] = {"apart", "padded", "with short rows", "overlapping"};
  printf("%d failed: %s differs at sizes %ld, %ld, %ld, arrays %s, on %d threads\n", seed, what,
         run->sizes[0], run->sizes[1], run->sizes[2], layouts[run->setting->layout], threads);
  exit(MISMATCH);
}

static void compare(int seed, int threads) {
  for (int b = 0; b < runs[0].count; b++) {
    const struct block *expected = &runs[0].blocks[b], *actual = &runs[1].blocks[b];
    if (memcmp(expected->memory, actual->memory, expected->elements * expected->bytes) == 0)
      continue;
    for (long k = 0; k < expected->elements; k++) {
      if (is_same(expected, actual, k)) continue;
      char what[64];
      snprintf(what, sizeof what, "element %ld of block %d", k - expected->first, b);
      fail(seed, threads, what);
    }
  }
  if (runs[0].recorded != runs[1].recorded) fail(seed, threads, "a recorded value");
}

static void check(int p) {
  int new_count = 0;
  for (size_t s = 0; s < sizeof settings / sizeof *settings; s++) {
    execute(&runs[0], &original[p], &settings[s]);
    for (int threads = 1; threads <= 4; threads++) {
#ifdef _OPENMP
      omp_set_num_threads(threads);
#endif
      fallbacks = 0;
      execute(&runs[1], &result[p], &settings[s]);
      compare(original[p].seed, threads);
      new_count += fallbacks == 0 && run->sizes[0] > 2 && run->sizes[1] > 2 && run->sizes[2] > 2;
    }
  }
  printf("%d ok %d\n", original[p].seed, new_count);
}

int main(int argc, char** argv) {
  (void)argv;
  is_exact = argc > 1;
  for (int p = 0; original[p].call; p++) {
#ifdef ONE_PROCESS
    // Under MPI, a child would have no other ranks.
    check(p);
    continue;
#endif
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
      setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
      alarm(WALL_SECONDS);
      check(p);
      fflush(stdout);
      _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) return 1;
    if (WIFSIGNALED(status))
      printf("%d failed: %s\n", original[p].seed, strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0 && WEXITSTATUS(status) != MISMATCH)
      printf("%d failed: exit status %d\n", original[p].seed, WEXITSTATUS(status));
  }
  return 0;
}
