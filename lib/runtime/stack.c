/* Whether the threads' stacks have room for the user's variables. */
#include "team.c"

#if (defined _OPENMP || defined POLYLOOM_OPENMP) && defined __linux__
extern unsigned long polyloom_self(void) polyloom_symbol(pthread_self);
extern int polyloom_get_attributes(unsigned long, void*) polyloom_symbol(pthread_getattr_np);
extern int polyloom_get_stack(void*, void**, __SIZE_TYPE__*) polyloom_symbol(pthread_attr_getstack);
extern int polyloom_drop_attributes(void*) polyloom_symbol(pthread_attr_destroy);
/* The bytes below the caller on this thread's stack; 0 if it runs on some other stack. */
static long polyloom_stack_left(void) {
  static __thread void* low_;
  static __thread __SIZE_TYPE__ size_;
  long attributes_[16];
  const int errno_ = *polyloom_errno();
  if (!low_ && !polyloom_get_attributes(polyloom_self(), attributes_)) {
    polyloom_get_stack(attributes_, &low_, &size_);
    polyloom_drop_attributes(attributes_);
  }
  *polyloom_errno() = errno_;
  const unsigned long left_ = (unsigned long)__builtin_frame_address(0) - (unsigned long)low_;
  return left_ <= size_ ? (long)left_ : 0;
}
polyloom_routine int polyloom_has_stack(long bytes_) {
  static __thread long others_;
  const int team_ = polyloom_threads(1);
  if (!others_ && team_ > 1) {
    long least_ = __LONG_MAX__;
#pragma omp parallel num_threads(team_) reduction(min : least_)
    if (polyloom_thread() > 0) least_ = polyloom_stack_left();
    others_ = least_ < __LONG_MAX__ ? least_ : 0;
  }
  return bytes_ + 65536 <= polyloom_stack_left() && (team_ == 1 || bytes_ + 65536 <= others_);
}
#else
#define polyloom_has_stack(bytes_) 0
#endif
