#if 0
Opens a routine, and declares n, group, rank, ranks, tag and error whatever the case. It ends
inside the procedure run(out), whose array holds the input on entry and the result on return.
PF_MORE, if defined, lists further integer arguments. With PF_GATHERS, out has a block for each
rank. With PF_KEEPS_OUTPUT, a separate output enters as the caller had it.
PF_NO_TAG leaves out the tag. The template goes on with declarations, and closes with end.f90.
#endif
#if PF_INOUT
#define PF_DATA input, output
#define PF_RESULT output
#else
#define PF_DATA input
#define PF_RESULT input
#endif
#if PF_VECTOR
#define PF_SIZED PF_DATA, n
#else
#define PF_SIZED PF_DATA
#endif
#ifdef PF_MORE
#define PF_OWN PF_SIZED, PF_MORE
#else
#define PF_OWN PF_SIZED
#endif
#if PF_GROUP
#define PF_PARAMETERS PF_OWN, group
#else
#define PF_PARAMETERS PF_OWN
#endif
#if PF_VECTOR
#define PF_SHAPED(name) name(n)
#else
#define PF_SHAPED(name) name
#endif
subroutine @NAME@(PF_PARAMETERS)
  use, intrinsic :: iso_fortran_env
  use mpi
  implicit none
#if PF_VECTOR
  integer, intent(in) :: n
#else
  integer, parameter :: n = 1
#endif
#if PF_INOUT
  @TYPE@, intent(in) :: PF_SHAPED(input)
#endif
#ifdef PF_GATHERS
  @TYPE@, intent(inout) :: output(n, *)
#else
  @TYPE@, intent(inout) :: PF_SHAPED(PF_RESULT)
#endif
#ifdef PF_MORE
  integer, intent(in) :: PF_MORE
#endif
#if PF_GROUP
  integer, intent(in) :: group
#else
  integer, parameter :: group = MPI_COMM_WORLD
#endif
#ifndef PF_NO_TAG
  integer, parameter :: tag = 32767
#endif
  integer :: rank, ranks, error
#if !PF_VECTOR && !defined(PF_GATHERS)
  @TYPE@ :: one(1)
#endif

  call MPI_Comm_rank(group, rank, error)
  call MPI_Comm_size(group, ranks, error)
  call require(n >= 0, 'the length is negative')
#ifdef PF_GATHERS
  output(:, rank + 1) = input
  call run(output)
#elif PF_VECTOR
#if PF_INOUT && !defined(PF_KEEPS_OUTPUT)
  output = input
#endif
  call run(PF_RESULT)
#else
#if PF_INOUT && defined(PF_KEEPS_OUTPUT)
  one = output
#else
  one = input
#endif
  call run(one)
  PF_RESULT = one(1)
#endif
contains
  subroutine require(condition, cause)
    logical, intent(in) :: condition
    character(*), intent(in) :: cause
    if (condition) return
    write (error_unit, '(2a)') '@NAME@: ', cause
    flush (error_unit)
    call MPI_Abort(group, 1, error)
  end subroutine

#ifdef PF_REDUCES
#include "operator.f90"
#endif
  subroutine run(out)
#ifdef PF_GATHERS
    @TYPE@, intent(inout) :: out(n, 0:ranks - 1)
#else
    @TYPE@, intent(inout), target :: out(n)
#endif
