// Time loops as people write them. A loop that is marked "tiled" must get tiles of several steps,
// and one that is marked "left" must not.
#include <stdio.h>
#include <string.h>

enum { size = 200 };
typedef struct {
  int n, plane;
  double dt, dx;
  double *now, *next;
} Grid;

static void show(const double* a, int step) {
  double sum = 0;
  for (int k = 0; k < size * size; k++) sum = sum * 0.999 + a[k];
  printf("%d %a\n", step, sum);
}

static void sweep(int n, double weight, const double* from, double* to) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      to[i * n + j] = weight * (from[i * n + j - 1] + from[i * n + j + 1] + from[(i - 1) * n + j] +
                                from[(i + 1) * n + j]);
}

static void copy_edges(int n, double* a) {
  for (int i = 1; i < n - 1; i++) {
    a[i * n] = a[i * n + 1];
    a[i * n + n - 1] = a[i * n + n - 2];
  }
}

static void wrap_edges(int n, double* a) {
  for (int j = 0; j < n; j++) {
    a[j] = a[(n - 2) * n + j];
    a[(n - 1) * n + j] = a[n + j];
  }
}

static double relax(int n, const double* from, double* to) {
  double change = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      to[i * n + j] =
          0.3 * (from[(i - 1) * n + j] + from[(i + 1) * n + j - 1] + from[i * n + j + 1]);
      change += (to[i * n + j] - from[i * n + j]) * (to[i * n + j] - from[i * n + j]);
    }
  return change;
}

static void exchange(double** a, double** b) {
  double* kept = *a;
  *a = *b;
  *b = kept;
}

static void advance(Grid* grid) {
  const double weight = grid->dt / (grid->dx * grid->dx);
  sweep(grid->n, weight, grid->now, grid->next);
  exchange(&grid->now, &grid->next);
}

static void show_sometimes(const double* a, int step, int every) {
  if (every < 1) return;
  if (step % every != 0) return;
  show(a, step);
}

static void alternate(int n, int steps, double* a, double* b) {
  for (int t = 0; t < steps; t++) { // tiled
    sweep(n, 0.25, a, b);
    copy_edges(n, b);
    sweep(n, 0.24, b, a);
  }
}

static void swap(int n, int steps, double* a, double* b) {
  double* kept = 0;
  int t;
  for (t = 0; t < steps; t++) { // tiled
    sweep(n, 0.25, a, b);
    wrap_edges(n, b);
    kept = a, a = b, b = kept;
  }
  show(kept ? kept : a, t);
}

static void members(Grid* grid, int steps) {
  for (int t = 0; t < steps; t++) advance(grid); // tiled
  show(grid->now, steps);
}

static void printing(int n, int steps, int every, int verbose, double* a, double* b) {
  double time = 0;
  int t = 0;
  while (t < steps) { // tiled
    t++;
    sweep(n, 0.25, a, b);
    exchange(&a, &b);
    time += 0.1;
    if (verbose)
      if (t % every == 0 || t == 5) printf("%a\n", time);
    show_sometimes(a, t + 3, 3 * every);
  }
}

static void converging(int n, int steps, double limit, double* a, double* b) {
  double change = 1;
  int t;
  for (t = 1; t <= steps; t++) { // tiled
    change = relax(n, a, b);
    if (t % 16 == 0 && change < limit) break;
    double* kept = a;
    a = b;
    b = kept;
  }
  printf("%d %a\n", t, change);
}

static void planes(int n, size_t steps, double* a, double* b) {
  double* both[2] = {a, b};
  int now = 1;
  for (size_t t = 0; t < steps; ++t) { // tiled
    sweep(n, 0.25, both[now], both[1 - now]);
    now ^= 1;
  }
  show(both[now], now);
}

static void parity(int n, int first, int steps, double* a, double* b) {
  for (int t = first; t < steps; t++) { // tiled
    if (t % 2 == 0)
      sweep(n, 0.25, a, b);
    else
      sweep(n, 0.25, b, a);
  }
}

static void wave(int n, unsigned steps, double* old, double* now, double* next) {
  while (steps--) { // tiled
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i * n + j] =
            0.3 * (now[(i - 1) * n + j] + now[(i + 1) * n + j - 1] + now[i * n + j + 1]) -
            0.3 * old[i * n + j];
    double* kept = old;
    old = now;
    now = next;
    next = kept;
  }
  show(now, 0);
}

static void sweep_rows(int n, int m, double from[n][m], double (*to)[m]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      to[i][j] = 0.25 * (from[i][j - 1] + from[i][j + 1] + from[i - 1][j] + from[i + 1][j]);
}

static void sweep_flat(int n, const double* first, double* second) {
  const double(*from)[n] = (const double(*)[n])first;
  double(*to)[n] = (void*)second;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      to[i][j] = 0.25 * (from[i][j - 1] + from[i][j + 1] + from[i - 1][j] + from[i + 1][j]);
}

// The procedure may take the rows to be shorter than they are here.
static void rows(int n, int length, int steps, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) { // tiled
    sweep_rows(n, length, a, b);
    double(*kept)[n] = a;
    a = b;
    b = kept;
  }
}

static void rows_by_casts(int n, int steps, double* a, double* b) {
  for (int t = 0; t < steps; t++) { // tiled
    sweep_flat(n, a, b);
    sweep_rows(n, n, (double(*)[n])b, (double(*)[n])a);
  }
}

static void copying_back(int n, int steps, double* a, double* b) {
  for (int t = 0; t < steps; t++) { // tiled
    memcpy(b, a, sizeof(double) * n * n);
    sweep(n, 0.25, b, a);
    a[n / 2 * n + n / 3] += 0.5 * t;
  }
}

static void by_the_clock(int n, double end, double* a, double* b) {
  double dt = 0.1, alarm = 2.5;
  for (double time = 0; time < end; time += dt) { // tiled
    if (time + dt > end) dt = end - time;
    sweep(n, 2 * dt, a, b);
    exchange(&a, &b);
    if (time >= alarm) {
      printf("%a\n", time);
      alarm += 2.5;
    }
  }
}

// The settings are there only while the loop needs them.
static void while_set(int n, int steps, const Grid* settings, double* a, double* b) {
  for (int t = 0; t < steps; t++) { // tiled
    sweep(settings->n, settings->dt, a, b);
    exchange(&a, &b);
    if (t % settings->n == 9) show(a, n);
    if (t == steps - 1) {
      puts("done");
      settings = NULL;
    }
  }
  for (int t = 0; t < steps - 99; t++) { // tiled
    sweep(settings->n, 2 * settings->dt, a, b);
    sweep(settings->n, 2 * settings->dt, b, a);
  }
}

static void tested_each_step(int n, int steps, double* a, double* b) {
  double change = 1;
  for (int t = 0; t < steps && change > 0.05; t++) { // left
    change = relax(n, a, b);
    exchange(&a, &b);
  }
  printf("%a\n", change);
}

// Both grids may be one, and the pointer that is read then follows the swap.
static void seen_through_another(Grid* grid, const Grid* other, int steps) {
  const int n = grid->n;
  for (int t = 0; t < steps; t++) { // tiled
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        grid->next[i * n + j] =
            0.3 * (grid->now[(i - 1) * n + j - 1] + grid->now[(i + 1) * n + j + 1] + other->now[j]);
    exchange(&grid->now, &grid->next);
  }
}

// The weight lies in the array that the steps change.
static void changing_weight(int n, int steps, Grid* grid, double* a) {
  double* inside = &grid->dt;
  for (int t = 0; t < steps; t++) { // left
    const double weight = grid->dt * 0.5;
    for (int i = 0; i < n; i++) a[i] = a[i] * weight + 1;
    *inside += 0.001;
  }
}

int main(void) {
  static double a[size * size], b[size * size], c[size * size];
  const int lengths[] = {0, 1, 5, 6, 37, 70};
  for (int run = 0; run < 6; run++) {
    const int steps = lengths[run];
    for (int k = 0; k < size * size; k++) a[k] = k % 17 * 0.1, b[k] = k % 13, c[k] = k % 7;
    Grid grid = {size, 0, 0.06, 0.5, a, b}, other = {size, 0, 0, 0, c, 0};
    alternate(size, steps, a, b);
    swap(size, steps, a, b);
    swap(size, steps, c, c);
    members(&grid, steps);
    printing(size, steps, 11, run % 2, a, b);
    printing(size, steps, 0, 0, a, b);
    converging(size, steps, run % 2 ? 0.05 : 0, a, b);
    planes(size, steps, a, b);
    parity(size, -run, steps, a, b);
    wave(size, steps, a, b, c);
    rows(size, size - run % 2, steps, (void*)a, (void*)b);
    rows_by_casts(size, steps, a, b);
    copying_back(size, steps, a, b);
    by_the_clock(size, steps * 0.113, a, b);
    while_set(size, steps, steps > 0 ? &grid : NULL, a, b);
    tested_each_step(size, steps, a, b);
    seen_through_another(&grid, &other, steps);
    seen_through_another(&grid, &grid, steps);
    changing_weight(size * size, steps, &grid, c);
    show(a, run), show(b, run), show(c, run);
  }
  return 0;
}
