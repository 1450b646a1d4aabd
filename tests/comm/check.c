/* Checks generated routines against sequential results, on the whole job and on groups.
   calls.h, written by calls.awk, lists them. With -DFORTRAN they are Fortran subroutines. */
#include <complex.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef FORTRAN
typedef int32_t logical;
#define USER(name, T) T name##_(const T *a, const T *b) { return (T)user(*a, *b, k_##T); }
#else
typedef _Bool logical;
#define USER(name, T) T name(T a, T b) { return (T)user(a, b, k_##T); }
#endif
typedef int32_t int32;
typedef int64_t int64;
typedef float _Complex fcomplex;
typedef double _Complex dcomplex;
#define TYPES(X) X(int32) X(int64) X(float) X(double) X(fcomplex) X(dcomplex) X(logical)

/* Holds every value of the tests exactly. */
typedef double _Complex Value;
#define X(T) k_##T,
typedef enum { TYPES(X) } Type;
#undef X
typedef enum { Sum, Product, And, Or, Neqv, Max, Min, Iand, Ior, Ieor, User,
               Broadcast, Allgather, Exchange } Op;

typedef struct {
  void *in, *out;
  int n, root, to, from;
  MPI_Comm group;
  MPI_Fint handle;
} Arguments;

typedef struct {
  const char *request;
  void (*call)(Arguments *);
  Type type;
  Op op;
  int is_in_place, is_vector, has_group, is_segmented;
} Routine;

/* 256 a + b stands for the map x -> a x + b modulo 251. Composing maps does not commute. */
static double composed(double left, double right) {
  const int f = (int)left, g = (int)right;
  return (f / 256) * (g / 256) % 251 * 256 + ((g / 256) * (f % 256) + g % 256) % 251;
}

static Value user(Value a, Value b, Type type) {
  return type == k_logical ? a : composed(creal(a), creal(b)) + I * composed(cimag(a), cimag(b));
}

#define X(T) USER(my_##T, T)
TYPES(X)
#undef X

#include "calls.h"

static Value load(const void *data, Type type, int k) {
#define X(T) if (type == k_##T) return ((const T *)data)[k];
  TYPES(X)
#undef X
  abort();
}

static void store(void *data, Type type, int k, Value value) {
#define X(T) if (type == k_##T) ((T *)data)[k] = (T)value;
  TYPES(X)
#undef X
}

static double part(const Routine *r, unsigned seed) {
  seed = (seed ^ seed >> 15) * 2246822519U;
  seed = (seed ^ seed >> 13) * 3266489917U >> 12;
  if (r->type == k_logical) return r->op == And ? seed % 5 != 0 : r->op == Or ? seed % 5 == 0 : seed % 2;
  if (r->op == User) return (1 + seed % 250) * 256 + seed / 256 % 251;
  if (r->op == Product) return (seed % 2 ? -1.0 : 1.0) * (1 + seed / 2 % 2);
  return (seed % 2001 - 1000.0) * (r->type == k_int64 || r->type == k_double ? 8589934593.0 : 1);
}

static Value input(const Routine *r, int rank, int k) {
  const unsigned seed = 1000003U * rank + 2U * k + 7919U * (r - routines);
  return part(r, seed) + (r->type == k_fcomplex || r->type == k_dcomplex ? I * part(r, seed + 1) : 0);
}

static Value combined(const Routine *r, Value a, Value b) {
  const int64_t i = (int64_t)creal(a), j = (int64_t)creal(b);
  switch (r->op) {
  case Sum: return a + b;
  case Product: return a * b;
  case And: case Iand: return i & j;
  case Or: case Ior: return i | j;
  case Neqv: case Ieor: return i ^ j;
  case Max: return i > j ? a : b;
  case Min: return i < j ? a : b;
  default: return user(a, b, r->type);
  }
}

/* What the buffers hold where nothing is to be written. */
static const double untouched = 1;

static Value expected(const Routine *r, const Arguments *a, int rank, int ranks, int k) {
  if (k >= (r->op == Allgather ? ranks : 1) * a->n) return untouched;
  if (r->op == Broadcast) return input(r, a->root, k);
  if (r->op == Allgather) return input(r, k / a->n, k % a->n);
  if (r->op == Exchange && a->from >= 0) return input(r, a->from, k);
  if (r->op == Exchange) return r->is_in_place ? input(r, rank, k) : untouched;
  Value result = input(r, 0, k);
  for (int other = 1; other < ranks; other++) result = combined(r, result, input(r, other, k));
  return result;
}

/* The round varies the root, and the exchange between a shift with open ends and a rotation. */
static void check(const Routine *r, MPI_Comm group, int n, int round) {
  int rank, ranks;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  const int room = (r->op == Allgather ? ranks : 1) * n + 2;
  void *in = malloc(room * sizeof(Value)), *out = malloc(room * sizeof(Value));
  Arguments a = {in, r->is_in_place ? in : out, n, (round + (r - routines)) % ranks,
                 (rank + 1) % ranks, (rank + ranks - 1) % ranks, group, MPI_Comm_c2f(group)};
  if (round % 2 && rank == 0) a.from = -1;
  if (round % 2 && rank == ranks - 1) a.to = -1;
  for (int k = 0; k < room; k++) {
    store(in, r->type, k, k < n ? input(r, rank, k) : untouched);
    store(out, r->type, k, untouched);
  }
  r->call(&a);
  for (int k = 0; k < room; k++)
    if (load(a.out, r->type, k) != expected(r, &a, rank, ranks, k) ||
        (!r->is_in_place && k < n && load(in, r->type, k) != input(r, rank, k))) {
      printf("wrong: %s, at %d of %d on rank %d of %d\n", r->request, k, n, rank, ranks);
      fflush(stdout);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  free(in);
  free(out);
}

int main(int argc, char **argv) {
  const int total = sizeof routines / sizeof *routines;
  int rank;
  MPI_Comm reversed;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 3 == 1, -rank, &reversed);
  for (const Routine *r = routines; r < routines + total; r++) {
    const MPI_Comm group = r->has_group ? reversed : MPI_COMM_WORLD;
    check(r, group, r->is_vector ? 5 : 1, 0);
    if (r->is_vector || r->op > User) check(r, group, !r->is_vector, 1);
    /* Past the size that MPI buffers, and for rings past one segment. */
    if (r->is_vector) check(r, group, r->is_segmented ? 33001 : 4201, 3);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) printf("%d routines are right\n", total);
  MPI_Finalize();
  return 0;
}
