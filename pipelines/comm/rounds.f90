#if 0
For reductions in rounds. The result so far is in mine, and messages arrive in theirs.
PF_MERGE combines the two into mine, and PF_FINISH leaves that in out. PF_LOCALS lists integers.
#endif
#define PF_REDUCES
#include "begin.f90"
    @TYPE@, allocatable, target :: spare(:)
    @TYPE@, pointer, contiguous :: mine(:), theirs(:)
#if PF_SWITCH
    @TYPE@, pointer, contiguous :: was(:)
#define PF_MERGE(left,right) call combine(left,right, theirs); was => mine; mine => theirs; theirs => was
#define PF_FINISH if (associated(mine, spare)) out = spare
#else
#define PF_MERGE(left,right) call combine(left,right, mine)
#define PF_FINISH
#endif
#define PF_SEND(to) call MPI_Send(mine, n, @MPI_TYPE@, to, tag, group, error)
#define PF_RECEIVE(buffer,from) call MPI_Recv(buffer, n, @MPI_TYPE@,from, tag, group, MPI_STATUS_IGNORE, error)
    integer :: PF_LOCALS

    allocate (spare(n), stat=error)
    call require(error == 0, 'out of memory')
    mine => out
    theirs => spare
