// Eliminations with partial pivoting, as people write them. Each runs on regular matrices, and on
// ones that turn out singular at the start, within or at the end of a panel.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 150 };

/* Row pointers are exchanged, and a zero pivot returns its number. */
static int by_pointers(int n, double **a, int *order) {
  for (int j = 0; j < n; j++) {
    int best = j;
    for (int i = j + 1; i < n; i++)
      if (fabs(a[i][j]) > fabs(a[best][j])) best = i;
    order[j] = best;
    if (a[best][j] == 0) return j + best + 1;
    if (best != j) {
      double *held = a[j];
      a[j] = a[best];
      a[best] = held;
    }
    double inverse = 1 / a[j][j];
    for (int i = j + 1; i < n; i++) a[i][j] *= inverse;
    for (int i = j + 1; i < n; i++) {
      double *row = a[i], *top = a[j], times = row[j];
      for (int k = j + 1; k < n; k++) row[k] -= times * top[k];
    }
  }
  return 0;
}

/* The factors are not kept, a right-hand side goes along, and the counter tells where it ended. */
static int with_right_side(int n, double a[][MOST], double *b) {
  int i, j, k, p, sign = 1;
  double t, largest;
  for (j = 0; j < n - 1; j++) {
    p = j;
    largest = fabs(a[j][j]);
    for (i = j + 1; i < n; i++)
      if (fabs(a[i][j]) > largest) {
        largest = fabs(a[i][j]);
        p = i;
      }
    if (p != j) {
      for (k = j; k < n; k++) {
        t = a[j][k];
        a[j][k] = a[p][k];
        a[p][k] = t;
      }
      t = b[j], b[j] = b[p], b[p] = t;
      sign = -sign;
    }
    if (largest == 0) {
      printf("no pivot in row %d\n", p);
      break;
    }
    for (i = j + 1; i < n; i++) {
      t = a[i][j] / a[j][j];
      for (k = j; k < n; k++) a[i][k] = a[i][k] - t * a[j][k];
      b[i] -= t * b[j];
    }
  }
  return sign * j;
}

/* A flat matrix with more columns than rows, whose pivot row is scaled. It never stops. */
static void flat(int n, int width, double *a) {
  for (int j = 0; j < n; j++) {
    int p = j;
    for (int i = j; i < n; i++) p = fabs(a[i * width + j]) > fabs(a[p * width + j]) ? i : p;
    for (int k = 0; k < width; k++) {
      const double t = a[p * width + k];
      a[p * width + k] = a[j * width + k];
      a[j * width + k] = t;
    }
    const double pivot = a[j * width + j] != 0 ? a[j * width + j] : 1;
    for (int k = j; k < width; k++) a[j * width + k] /= pivot;
    for (int i = j + 1; i < n; i++)
      for (int k = j + 1; k < width; k++) a[i * width + k] -= a[i * width + j] * a[j * width + k];
  }
}

/* No exchange, but a test of each pivot. */
static int unpivoted(int n, double a[][MOST], double *last) {
  for (int j = 0; j < n; j++) {
    *last = a[j][j];
    if (*last == 0) return -j - 1;
    for (int i = j + 1; i < n; i++) {
      a[i][j] /= a[j][j];
      for (int k = j + 1; k < n; k++) a[i][k] -= a[i][j] * a[j][k];
    }
  }
  return 0;
}

/* These three must get no panels. The pivot may lie in a row that is finished. */
static void from_any_row(int n, double a[][MOST]) {
  for (int j = 0; j < n; j++) {
    int p = j;
    for (int i = 0; i < n; i++)
      if (fabs(a[i][j]) > fabs(a[p][j])) p = i;
    for (int k = 0; k < n; k++) {
      double t = a[j][k];
      a[j][k] = a[p][k];
      a[p][k] = t;
    }
    for (int i = j + 1; i < n; i++)
      for (int k = j + 1; k < n; k++) a[i][k] -= 0.01 * a[i][j] * a[j][k];
  }
}

/* The last row may be exchanged but is not updated. */
static void uneven_rows(int n, double a[][MOST]) {
  for (int j = 0; j < n; j++) {
    int p = j;
    for (int i = j + 1; i < n; i++)
      if (fabs(a[i][j]) > fabs(a[p][j])) p = i;
    for (int k = 0; k < n; k++) {
      double t = a[j][k];
      a[j][k] = a[p][k];
      a[p][k] = t;
    }
    for (int i = j + 1; i < n - 1; i++)
      for (int k = j + 1; k < n; k++) a[i][k] -= 0.01 * a[i][j] * a[j][k];
  }
}

/* The search looks at the next column. */
static void looks_ahead(int n, double a[][MOST]) {
  for (int j = 0; j < n - 1; j++) {
    int p = j;
    for (int i = j + 1; i < n; i++)
      if (fabs(a[i][j + 1]) > fabs(a[p][j])) p = i;
    for (int k = 0; k < n; k++) {
      double t = a[j][k];
      a[j][k] = a[p][k];
      a[p][k] = t;
    }
    for (int i = j + 1; i < n; i++)
      for (int k = j + 1; k < n; k++) a[i][k] -= 0.01 * a[i][j] * a[j][k];
  }
}

static double A[MOST][MOST], B[MOST], *rows[MOST];
static int order[MOST];

/* A column of zeros stays so, and gives a zero pivot. */
static void fill(int zeros) {
  unsigned seed = zeros + 1;
  for (int i = 0; i < MOST; i++) {
    for (int k = 0; k < MOST; k++) {
      seed = seed * 69069 + 1;
      A[i][k] = k == zeros ? 0 : (seed >> 8) / 8388608.0 - 1;
    }
    B[i] = i, order[i] = 0, rows[i] = A[MOST - 1 - i];
  }
}

static void show(int status) {
  unsigned long hash = status;
  for (size_t q = 0; q < sizeof A; q++) hash = hash * 31 + ((unsigned char *)A)[q];
  for (size_t q = 0; q < sizeof B; q++) hash = hash * 31 + ((unsigned char *)B)[q];
  for (int i = 0; i < MOST; i++) hash = hash * 31 + order[i] + (rows[i] - A[0]);
  printf("%d %lx\n", status, hash);
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 32, 33, 65, 149};
  static const int zeros[] = {-1, 0, 5, 31, 32, 63, 64, 70, 148};
  for (int s = 0; s < 7; s++)
    for (int z = 0; z < 9 && zeros[z] < sizes[s]; z++) {
      const int n = sizes[s];
      fill(zeros[z]), show(by_pointers(n, rows, order));
      fill(zeros[z]), rows[1] = rows[2], show(by_pointers(n, rows, order));
      fill(zeros[z]), show(with_right_side(n, A, B));
      fill(zeros[z]), flat(n, MOST, A[0]), show(0);
      fill(zeros[z]), show(unpivoted(n, A, B));
      if (z > 0) continue;
      fill(-1), from_any_row(n, A), show(0);
      fill(-1), uneven_rows(n, A), show(0);
      fill(-1), looks_ahead(n, A), show(0);
    }
  return 0;
}
