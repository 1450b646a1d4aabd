// For LD_PRELOAD. When a rank ends, it appends a line to the file $METER: its number, the messages
// and bytes that it sent, the bytes that it received, and the most memory that it had, in KiB.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static long messages, sent, received;

// Open MPI's Fortran routines call the names with a P.
int PMPI_Sendrecv(const void* out, int outs, MPI_Datatype outType, int to, int outTag, void* in,
                  int ins, MPI_Datatype inType, int from, int inTag, MPI_Comm group,
                  MPI_Status* status) {
  __typeof__(PMPI_Sendrecv)* real = dlsym(RTLD_NEXT, "PMPI_Sendrecv");
  int size;
  MPI_Type_size(outType, &size);
  if (to != MPI_PROC_NULL) messages++, sent += (long)outs * size;
  if (from != MPI_PROC_NULL) received += (long)ins * size;
  return real(out, outs, outType, to, outTag, in, ins, inType, from, inTag, group, status);
}

int PMPI_Finalize(void) {
  __typeof__(PMPI_Finalize)* real = dlsym(RTLD_NEXT, "PMPI_Finalize");
  FILE* file = fopen(getenv("METER"), "a");
  struct rusage usage;
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  getrusage(RUSAGE_SELF, &usage);
  fprintf(file, "%d %ld %ld %ld %ld\n", rank, messages, sent, received, usage.ru_maxrss);
  fclose(file);
  return real();
}

extern __typeof__(PMPI_Sendrecv) MPI_Sendrecv __attribute__((alias("PMPI_Sendrecv")));
extern __typeof__(PMPI_Finalize) MPI_Finalize __attribute__((alias("PMPI_Finalize")));
