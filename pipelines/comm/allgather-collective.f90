! All-gather by the MPI library.
#define PF_GATHERS
#define PF_NO_TAG
#include "begin.f90"
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, n, @MPI_TYPE@, group, error)
#include "end.f90"
