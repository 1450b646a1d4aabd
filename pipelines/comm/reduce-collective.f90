! Reduction by the MPI library.
#define PF_NO_TAG
#include "begin.f90"
#if PF_MYOP
    external :: pf_apply_@NAME@
    integer :: op
    call MPI_Op_create(pf_apply_@NAME@, .false., op, error)
    call MPI_Allreduce(MPI_IN_PLACE, out, n, @MPI_TYPE@, op, group, error)
    call MPI_Op_free(op, error)
#else
    call MPI_Allreduce(MPI_IN_PLACE, out, n, @MPI_TYPE@, @MPI_OP@, group, error)
#endif
#include "end.f90"
#if PF_MYOP

subroutine pf_apply_@NAME@(lower, upper, n, datatype)
    use, intrinsic :: iso_fortran_env
    use mpi
    implicit none
    integer :: n, datatype, k
    @TYPE@ :: lower(n), upper(n)
#include "function.f90"
    if (datatype /= @MPI_TYPE@) error stop 'a reduction was given another type'
    do k = 1, n
      upper(k) = @OP@(lower(k), upper(k))
    end do
end subroutine
#endif
