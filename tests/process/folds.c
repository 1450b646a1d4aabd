/* Minima and maxima in each of their forms, over values with NaN and zeros of both signs. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { rows = 37, columns = 531, size = rows * columns };
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) <= (b) ? (a) : (b))
static double a[rows][columns], b[rows][columns], flat[size], found[8];
static float narrow[rows][columns];

static void fold(double first) {
  double m = first, restarting = first, late = first, library = first, inside = first, long_one = first;
  float single = (float)first;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      if (a[i][j] > m) m = a[i][j];
  found[0] = m;
  for (int i = 0; i < rows; i++)
    for (int j = i * 14; j < columns - 20; j++) restarting = MAX(restarting, a[i][j]);
  found[1] = restarting;
  for (int i = rows - 1; i >= 0; i--)
    for (int j = 0; j < columns; j++)
      if (-a[i][j] <= late) late = -a[i][j];
  found[2] = late;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) single = MIN(single, narrow[i][j]);
  found[3] = single;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      const double change = a[i][j] - b[i][j];
      b[i][j] = change * 0;
      inside = MAX(inside, change);
    }
  found[4] = inside;
  for (int k = 0; k < size; k++) long_one = MAX(long_one, flat[k]);
  found[5] = long_one;
  printf("%d ", fetestexcept(FE_INVALID) != 0), feclearexcept(FE_INVALID);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) library = fmax(library, a[i][j]);
  found[6] = library + 0.0; /* C leaves the sign of its zero open */
  printf("%d", fetestexcept(FE_INVALID) != 0);
}

int main(void) {
  unsigned long seed = 1;
  for (int round = 0; round < 120; round++) {
    const double special[] = {0.0, -0.0, NAN, -INFINITY, 1, -2};
    const int kinds = 2 + round % 5, rarity = round % 3 ? 3000 : 1;
    for (int k = 0; k < size; k++) {
      seed = seed * 6364136223846793005u + 1442695040888963407u;
      const double x = (seed >> 40) % rarity ? -1.0 - (seed >> 50) : special[(seed >> 20) % kinds];
      flat[k] = a[k / columns][k % columns] = x, narrow[k / columns][k % columns] = (float)-x;
    }
    memset(b, 0, sizeof b);
    fold(special[round / 7 % 6]);
    for (int k = 0; k < 7; k++) isnan(found[k]) ? printf(" nan") : printf(" %a", found[k]);
    puts("");
  }
}
