/* Runs each program of a batch in both versions, at many sizes and on 1 to 4 threads, and compares
 * all that they leave in memory. Prints `SEED ok NEW` or `SEED failed: CAUSE` for each, where
 * NEW counts the runs at sizes above 2 that did not fall back on the original code. Its arguments
 * are the names of members of `options`. */
#define _GNU_SOURCE
#include "harness.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE__
#include <pmmintrin.h>
#endif

/* The runner renames the original's list. */
extern const struct program original_programs[], programs[];
/* It is there if the result was linked with threads. */
__attribute__((weak)) void omp_set_num_threads(int threads);

static struct {
  /* Real numbers start as small integers, so that their sums are exact in any order. */
  int exact;
  /* Some runs have other rounding modes, or flush tiny numbers to zero. */
  int modes;
  /* Exception flags are compared, and some runs have extreme numbers or traps. */
  int flags;
  /* So is errno, which Fortran does not have. */
  int errors;
  /* Signed integers may overflow, so some runs start with large ones. */
  int wrapping;
  /* Integers of different types may overlap. */
  int punned;
  /* The results of a run that makes a NaN are the compiler's choice, as with Fortran's MIN. */
  int loose_nans;
} options;

enum { MOST_BLOCKS = 2048 };

enum environment { USUAL, UPWARD, DOWNWARD, TOWARD_ZERO, FLUSHING, EXTREMES, TRAPPING };
static const char* const environment_names[] = {
    "as usual",         "rounding up",          "rounding down", "rounding toward zero",
    "flushing to zero", "with extreme numbers", "with traps"};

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
  enum environment environment;
  /* The exceptions that trap, those that the kernel raised, and its errno. */
  int traps, raised, error;
  int has_changed_modes;
  long sizes[3];
  int count;
  struct block blocks[MOST_BLOCKS];
} runs[2], *run;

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

static double draw_real(const struct block* block) {
  const int is_float = block->bytes == sizeof(float);
  if (options.exact) return draw(5) - 2.0;
  const double value = draw(20011) / 10005.5 - 1;
  /* Products of two are subnormal. */
  if (run->environment == FLUSHING) return value * (is_float ? 1e-19 : 1e-154);
  /* About one in each array, so that only some threads meet them. */
  if (run->environment != EXTREMES || draw(block->elements) > 0) return value;
  const double extremes[] = {0, is_float ? FLT_MAX : DBL_MAX, is_float ? FLT_MIN : DBL_MIN};
  return copysign(extremes[draw(3)], value);
}

static void fill(const struct block* block) {
  const int is_large = options.wrapping && run->setting->layout == PADDED;
  for (long k = 0; k < block->elements; k++) {
    char* element = block->memory + k * block->bytes;
    if (block->contents == REAL) {
      const double value = draw_real(block);
      if (block->bytes == sizeof(float)) *(float*)element = (float)value;
      if (block->bytes == sizeof(double)) *(double*)element = value;
      if (block->bytes > (int)sizeof(double)) *(long double*)element = value;
      continue;
    }
    const long value = block->contents == SIGNED     ? (draw(41) - 20) * (is_large ? 107374182 : 1)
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

void lend_array_(const int* contents, const int* bytes, void* const* memory, const long* elements) {
  lend_array(*contents, *bytes, *memory, *elements);
}

static int is_integer(enum contents contents) {
  return contents == SIGNED || contents == UNSIGNED;
}

/* A place on an earlier array: the same start, nearly, or one common element. */
static void* overlapping_place(enum contents contents, int bytes, long elements) {
  const int start = (int)draw(run->count + 1);
  for (int k = 0; k < run->count; k++) {
    const struct block* host = &run->blocks[(start + k) % run->count];
    const int may_pun = options.punned && is_integer(contents) && is_integer(host->contents);
    if (!host->may_overlap || (!may_pun && (host->contents != contents || host->bytes != bytes)))
      continue;
    const long shifts[] = {0, 0, 1, -1, 3, host->length * host->bytes / bytes - 1, 1 - elements};
    const long first =
        host->first * host->bytes / bytes + shifts[draw(sizeof shifts / sizeof *shifts)];
    if (first >= 0 && (first + elements) * bytes <= host->elements * host->bytes)
      return host->memory + first * bytes;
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

/* The modes of the floating-point unit, without its flags. */
static long modes(void) {
  long bits = fegetround() + ((long)fegetexcept() << 16);
#ifdef __SSE__
  bits += (long)(_mm_getcsr() & ~_MM_EXCEPT_MASK) << 32;
#endif
  return bits;
}

static long modes_at_entry;

void enter_kernel(void) {
  if (run->environment == UPWARD) fesetround(FE_UPWARD);
  if (run->environment == DOWNWARD) fesetround(FE_DOWNWARD);
  if (run->environment == TOWARD_ZERO) fesetround(FE_TOWARDZERO);
#ifdef __SSE__
  if (run->environment == FLUSHING)
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
  feclearexcept(FE_ALL_EXCEPT);
  /* A flag that was set before must stay. */
  if (run->environment == DOWNWARD) feraiseexcept(FE_DIVBYZERO);
  feenableexcept(run->traps);
  modes_at_entry = modes();
  errno = EILSEQ;
}

void leave_kernel(void) {
  run->error = errno;
  /* Compilers fold and drop inexact operations as they like. */
  run->raised = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  run->has_changed_modes = modes() != modes_at_entry;
  fesetenv(FE_DFL_ENV);
}

void record(double value) {
  unsigned long long bits = 0;
  if (!isnan(value) && !(options.exact && value == 0)) memcpy(&bits, &value, sizeof value);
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
  return (isnan(x) && isnan(y)) || (x == y && (options.exact || !signbit(x) == !signbit(y)));
}

static void execute(struct run* into, const struct program* program, const struct setting* setting,
                    enum environment environment, int traps) {
  run = into;
  while (run->count > 0)
    if (!run->blocks[--run->count].is_lent) free(run->blocks[run->count].memory);
  run->setting = setting;
  run->environment = environment;
  run->traps = traps;
  run->state = program->seed * 100ULL + (setting - settings);
  run->recorded = 0;
  program->call();
}

/* What the result left otherwise than the original, or NULL. */
static const char* difference(void) {
  static char what[80];
  for (int b = 0; b < runs[0].count; b++) {
    const struct block *expected = &runs[0].blocks[b], *actual = &runs[1].blocks[b];
    if (memcmp(expected->memory, actual->memory, expected->elements * expected->bytes) == 0)
      continue;
    for (long k = 0; k < expected->elements; k++) {
      if (is_same(expected, actual, k)) continue;
      snprintf(what, sizeof what, "element %ld of block %d", k - expected->first, b);
      return what;
    }
  }
  if (runs[0].recorded != runs[1].recorded) return "a recorded value";
  if (runs[1].has_changed_modes) return "the floating-point mode";
  if (!options.flags) return NULL;
  if (runs[0].raised != runs[1].raised)
    snprintf(what, sizeof what, "the set of exceptions (%#x for %#x)", runs[1].raised,
             runs[0].raised);
  else if (options.errors && runs[0].error != runs[1].error)
    snprintf(what, sizeof what, "errno (%d for %d)", runs[1].error, runs[0].error);
  else
    return NULL;
  return what;
}

/* Every other setting of a program has an unusual one. */
static enum environment environment_for(int seed, int setting) {
  const enum environment wanted =
      (seed + setting) % 2 ? 1 + (seed + setting) / 2 % TRAPPING : USUAL;
  const int is_allowed = wanted >= EXTREMES ? options.flags : options.modes;
  return is_allowed && !options.exact ? wanted : USUAL;
}

static void check(int p) {
  static const char* const layouts[] = {"apart", "padded", "with short rows", "overlapping"};
  const int seed = original_programs[p].seed;
  int new_count = 0;
  for (int s = 0; s < (int)(sizeof settings / sizeof *settings); s++) {
    const enum environment environment = environment_for(seed, s);
    execute(&runs[0], &original_programs[p], &settings[s], environment, 0);
    if (options.loose_nans && runs[0].raised & FE_INVALID) continue;
    /* What the original does not raise must not trap in the result. */
    const int traps =
        environment == TRAPPING ? (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) & ~runs[0].raised : 0;
    for (int threads = 1; threads <= 4; threads++) {
      if (omp_set_num_threads) omp_set_num_threads(threads);
      fallbacks = 0;
      execute(&runs[1], &programs[p], &settings[s], environment, traps);
      const char* what = difference();
      if (what) {
        printf("%d failed: %s differs at sizes %ld, %ld, %ld, arrays %s, %s, on %d threads\n", seed,
               what, run->sizes[0], run->sizes[1], run->sizes[2], layouts[run->setting->layout],
               environment_names[environment], threads);
        return;
      }
      new_count += fallbacks == 0 && run->sizes[0] > 2 && run->sizes[1] > 2 && run->sizes[2] > 2;
    }
  }
  printf("%d ok %d\n", seed, new_count);
}

/* All programs run in this process, since a forked child may have neither threads nor ranks. The
 * runner halves a batch that crashes. */
int main(int argc, char** argv) {
  for (int k = 1; k < argc; k++) {
    options.exact |= strcmp(argv[k], "exact") == 0;
    options.modes |= strcmp(argv[k], "modes") == 0;
    options.flags |= strcmp(argv[k], "flags") == 0;
    options.errors |= strcmp(argv[k], "errors") == 0;
    options.wrapping |= strcmp(argv[k], "wrapping") == 0;
    options.punned |= strcmp(argv[k], "punned") == 0;
    options.loose_nans |= strcmp(argv[k], "loose_nans") == 0;
  }
  for (int p = 0; original_programs[p].call; p++) check(p);
  return 0;
}
