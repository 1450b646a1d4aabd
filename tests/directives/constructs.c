/* OpenMP constructs. A comment at the end of a line says which region starts there under -fopenmp:
   "taken" is one that holds the directive, and "serial" one within a construct that stays. */
#include <stdio.h>
#ifdef _OPENMP
#include <omp.h>
#else
static int omp_get_thread_num(void) { return 0; }
static int omp_get_num_threads(void) { return 1; }
#endif

enum { size = 60 };
static double a[size][size], b[size][size], c[size][size], row[size], shared_t = 7, scale = 3;
static int order[size], own = 1;
#pragma omp threadprivate(own)

static double scaled(int i, int j) { return scale * b[i][j]; }

static void product(int n) {
  int i = -1, j = -2, k = -3;
  double t = -4;
#ifdef _OPENMP /* taken */
#pragma omp parallel for private(j, k, t) \
    schedule(dynamic, 2) default(none) shared(a, b, c) firstprivate(n)
#endif
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      t = 0;
      for (k = 0; k < n; k++) t += a[i][k] * b[k][j];
      c[i][j] = t;
    }
  printf("%d %d %d %g\n", i, j, k, t);
}

static void work_array(int n) {
  double last = 0;
#pragma omp parallel for private(row, shared_t) lastprivate(last) /* taken */
  for (int i = 0; i < n; i++) {
    shared_t = i;
    for (int j = 0; j < n; j++) row[j] = a[i][j] + shared_t;
    for (int j = 0; j < n; j++) c[i][j] += row[n - 1 - j];
    last = row[3];
  }
  printf("%g %g %g\n", row[2], shared_t, last);
}

static void sums(int n) {
  double sum = 1, greatest = 0;
#pragma omp parallel for simd collapse(2) reduction(+ : sum) reduction(max : greatest) /* taken */
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      sum += a[i][j];
      if (b[i][j] > greatest) greatest = b[i][j];
    }
  printf("%g %g\n", sum, greatest);
}

static void conditional(int n) {
  double sum = 1, least = 99;
  int found = 0, all = 5, any = 0, none = 0;
#pragma omp parallel for reduction(+ : sum, found) reduction(min : least) /* taken */
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (a[i][j] > 3) {
        const double t = a[i][j] - b[i][j];
        sum += t;
        c[i][j] = t;
        if (t < least) least = t;
      } else {
        found++;
        sum -= 2;
      }
    }
  printf("%g %g %d\n", sum, least, found);
#pragma omp parallel for reduction(&& : all) reduction(|| : any, none) /* taken */
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      all = all && a[i][j] >= 0 && b[i][j] < 999;
      if (a[i][j] == 12) any = 1;
      none = a[i][j] < 0 || none;
    }
  printf("%d %d %d\n", all, any, none);
}

struct pair {
  double first, second;
};

static void records(int n, struct pair weights) {
  struct pair own = {1, 2};
  double t = 3;
#pragma omp parallel for private(own) firstprivate(weights, t) /* taken */
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      own.first = a[i][j] * weights.first;
      t = b[i][j] * weights.second;
      own.second = t;
      c[i][j] = own.first - own.second * t;
    }
  printf("%g %g\n", own.first, t);
}

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#define SHARED_LOOP(k, n) OMP(parallel for private(t)) for (int k = 0; k < (n); k++)
#define CLAUSES private(t) schedule(static)

static void from_macros(int n) {
  double t = 1, sum = 0;
  OMP(parallel for private(t), reduction(+ : sum)) /* taken */
  for (int i = 0; i < n; i++) t = a[i][1], sum += t;
  printf("%g %g\n", t, sum);
  SHARED_LOOP(i, n) { /* taken */
    _Pragma("omp simd private(t)")
    for (int j = 0; j < n; j++) c[i][j] += t = a[i][j];
  }
  printf("%g\n", t);
#pragma omp parallel for CLAUSES /* taken */
  for (int i = 0; i < n; i++) c[i][0] += t = a[i][2];
  printf("%g\n", t);
}

static void time_loop_around(int n, int threads) {
  for (int t = 0; t < 5; t++) { /* taken */
#pragma omp parallel for num_threads(threads) if (n > 10)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1]) / 4;
#pragma omp parallel for num_threads(threads)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = b[i][j] + 1;
  }
}

static void time_loop_within(int n) {
  int t = -1, i, j, steps = 0;
#pragma omp parallel private(t, j) /* taken */
  {
    const double half = 0.5;
    for (t = 0; t < 4; t++) {
#pragma omp for nowait
      for (i = 1; i < n - 1; i++)
        for (j = 0; j < n; j++) b[i][j] = half * (a[i - 1][j] + a[i + 1][j]);
#pragma omp master
      steps += 2;
#pragma omp barrier
#pragma omp for
      for (i = 1; i < n - 1; i++)
        for (j = 0; j < n; j++) a[i][j] = b[i][j];
#pragma omp single
      { a[0][t] = steps > 0; }
#pragma omp barrier
    }
  }
  printf("%d %d\n", t, steps);
}

static void scattered(int n, double (*to)[size], const int* index) {
#pragma omp parallel for /* taken */
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) to[index[i]][j] += a[i][k] * b[k][j];
}

static void lanes(int n, const int* index) {
  for (int i = 0; i < n; i++) { /* taken */
#pragma omp simd
    for (int j = 0; j < n; j++) c[i][index[j]] += a[i][j];
  }
}

static void thread_numbers(int n) {
#pragma omp parallel default(none) shared(a, b, c, n)
  for (int i = omp_get_thread_num(); i < n; i += omp_get_num_threads()) {
    if (omp_get_thread_num() < 0) continue;
    for (int k = 0; k < n; k++) /* serial */
      for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
    /* Inlined, the call would name a variable that the directive does not list. */
    for (int j = 0; j < n; j++) c[i][j] += scaled(i, j);
  }
}

static void orphan(int n) {
#pragma omp for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i]; /* serial */
}

/* Each of these depends on the number of threads, or on which thread runs what. */
static void left_alone(int n) {
  int team = 0, seen = 0, carried = 0, ones = 0;
  double partial = 5;
#pragma omp parallel num_threads(3) reduction(+ : team)
  {
    team++;
#pragma omp for
    for (int i = 0; i < n; i++) row[i] = i;
  }
#pragma omp parallel for num_threads(2) schedule(static) firstprivate(carried)
  for (int i = 0; i < n; i++) row[i] += carried++;
#pragma omp parallel for num_threads(2) schedule(static) reduction(+ : partial)
  for (int i = 0; i < n; i++) row[i] += partial += 1;
#pragma omp parallel for num_threads(2) schedule(static) reduction(+ : ones)
  for (int i = 0; i < n; i++) ones = 1;
#pragma omp parallel for num_threads(2) schedule(static) reduction(+ : seen)
  for (int i = 0; i < n; i++) row[i] += seen++;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    seen += i;
  }
  own = 2;
#pragma omp parallel for num_threads(2) schedule(static)
  for (int i = 0; i < n; i++) row[i] += own;
  printf("%d %d %g %d %g %g\n", team, seen, partial, ones, row[1], row[n - 1]);
}

static void show(void) {
  unsigned long hash = 0;
  for (const unsigned char *x = (void*)a, *y = (void*)c; x != (void*)(a + size); x++, y++)
    if (printf("%s", "") == 0) hash = hash * 31 + *x + 7 * *y;
  printf("%lx\n", hash);
}

int main(void) {
  for (int i = 0; i < size * size && printf("%s", "") == 0; i++) {
    a[i / size][i % size] = i % 13;
    b[i / size][i % size] = i % 7;
    order[i % size] = i * 7 % size;
  }
  product(size), show();
  work_array(size), show();
  sums(size);
  conditional(size), show();
  records(size, (struct pair){2, 3}), show();
  from_macros(size), show();
  time_loop_around(size, 3), show();
  time_loop_around(8, 2), show();
  time_loop_within(size), show();
  scattered(size, c, order), show();
  lanes(size, order), show();
  thread_numbers(size), show();
#pragma omp parallel
  orphan(size);
  show();
  left_alone(size);
}
