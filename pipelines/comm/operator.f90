#if PF_SUM + PF_FUNC + PF_MYOP != 1
#error "a reduction needs exactly one of PF_SUM, PF_FUNC and PF_MYOP"
#endif
  ! The left operand always comes from the lower ranks. The result may be one of the operands.
  subroutine combine(left, right, result)
    @TYPE@, pointer, contiguous, intent(in) :: left(:), right(:), result(:)
    integer :: k
#if PF_MYOP
#include "function.f90"
#endif
    do k = 1, size(result)
#if PF_SUM
      result(k) = left(k) @OP@ right(k)
#else
      result(k) = @OP@(left(k), right(k))
#endif
    end do
  end subroutine

