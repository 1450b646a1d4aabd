/* Threads that leave the process as they found it. */
#include "environment.c"

#if defined _OPENMP || defined POLYLOOM_OPENMP
/* Names of our own, since programs define stubs and macros with those of OpenMP. */
extern int polyloom_most_threads(void) polyloom_symbol(omp_get_max_threads);
extern int polyloom_team_size(void) polyloom_symbol(omp_get_num_threads);
extern int polyloom_thread(void) polyloom_symbol(omp_get_thread_num);
extern void polyloom_set_threads(int) polyloom_symbol(omp_set_num_threads);
extern void polyloom_set_levels(int) polyloom_symbol(omp_set_max_active_levels);
extern int polyloom_getpid(void) polyloom_symbol(getpid);
extern int polyloom_atfork(void (*)(void), void (*)(void), void (*)(void))
    polyloom_symbol(pthread_atfork);
extern int polyloom_sigmask(int, const void*, void*) polyloom_symbol(pthread_sigmask);
extern int polyloom_spawn(unsigned long*, void*, int (*)(void), void*)
    polyloom_symbol(pthread_create);
extern int polyloom_reap(unsigned long, void*) polyloom_symbol(pthread_join);
extern void* polyloom_dlopen(const char*, int) polyloom_symbol(dlopen) __attribute__((__weak__));
#ifdef __linux__
enum { polyloom_block = 0, polyloom_set_mask = 2, polyloom_faults = 0x14d8 };
#else
enum { polyloom_block = 1, polyloom_set_mask = 3, polyloom_faults = 0x1698 };
#endif
/* The child of a fork has none of the threads that libgomp counts on, and so must use none.
   Ranks other than the first wait in an earlier constructor, and leave this variable at 0. */
static int polyloom_process;
__attribute__((__constructor__)) static void polyloom_loaded(void) {
  polyloom_process = polyloom_getpid();
#ifdef __clang__
  /* LLVM's OpenMP sets errno when it starts, which would be on entry to a function with threads. */
  const int errno_ = *polyloom_errno();
  polyloom_team_size();
  *polyloom_errno() = errno_;
#endif
}
/* A library that the child loaded knows that only from the flags that Linux keeps. */
extern void* polyloom_fopen(const char*, const char*) polyloom_symbol(fopen);
extern int polyloom_fscanf(void*, const char*, ...) polyloom_symbol(fscanf);
extern int polyloom_fclose(void*) polyloom_symbol(fclose);
static int polyloom_is_child(void) {
  unsigned flags_ = 0;
  void* file_ = polyloom_fopen("/proc/self/stat", "re");
  if (file_) polyloom_fscanf(file_, "%*[^)]%*[)] %*c %*d %*d %*d %*d %*d %u", &flags_);
  if (file_) polyloom_fclose(file_);
  return (flags_ & 0x40) || (polyloom_process && polyloom_getpid() != polyloom_process);
}
static void polyloom_forked(void) { polyloom_set_levels(0); }
/* libgomp ends the program if there is no room for a thread. */
static int polyloom_has_room(int threads_) {
  unsigned long id_;
  if (threads_ < 2) return 1;
  if (polyloom_spawn(&id_, 0, polyloom_getpid, 0)) return 0;
  const int more_ = polyloom_has_room(threads_ - 1);
  return !polyloom_reap(id_, 0) && more_;
}
/* Starts the threads, with all signals blocked but those of faults. Returns whether they work:
   under the program's own stubs for OpenMP each would take itself for the first. */
static int polyloom_start(int threads_) {
  const unsigned long blocked_[32] = {~(unsigned long)polyloom_faults};
  unsigned long before_[32];
  const int errno_ = *polyloom_errno();
  int firsts_ = 0;
  polyloom_sigmask(polyloom_block, blocked_, before_);
  if (!polyloom_is_child() && polyloom_has_room(threads_) &&
      !polyloom_atfork(0, 0, polyloom_forked)) {
#pragma omp parallel num_threads(threads_) reduction(+ : firsts_)
    firsts_ += polyloom_thread() % polyloom_team_size() == 0;
    /* The threads outlive a library that is unloaded, and so must their code. */
    if (polyloom_dlopen) polyloom_dlopen("libgomp.so.1", 0x1005 /* NODELETE, NOLOAD, LAZY */);
  }
  polyloom_sigmask(polyloom_set_mask, before_, 0);
  *polyloom_errno() = errno_;
  return firsts_ == 1;
}
/* The number of threads for a loop: all, if it has enough work. */
polyloom_routine int polyloom_threads(int enough_) {
  static __thread int started_;
  const int all_ = enough_ && started_ >= 0 ? polyloom_most_threads() : 1;
  if (all_ > 1 && all_ > started_) started_ = polyloom_start(all_) ? all_ : -1;
  return started_ < 0 ? 1 : all_;
}
#else
#define polyloom_most_threads() 1
#define polyloom_team_size() 1
#define polyloom_thread() 0
#define polyloom_set_threads(threads_) (void)(threads_)
#define polyloom_threads(enough_) 1
#endif

/* A thread takes on the floating-point modes of the region's caller. The first thread is that
   caller, and keeps its flags to hand them over too: LLVM's OpenMP clears them after a team. */
polyloom_routine void polyloom_join(struct polyloom_visit* caller_, struct polyloom_visit* own_) {
  const polyloom_fp fp_ = __atomic_load_n(&caller_->fp_, __ATOMIC_RELAXED);
  polyloom_arrive(own_);
  if (own_->fp_ != fp_ && polyloom_thread() > 0) polyloom_set_fp(fp_);
}

/* It hands its flags and its error to the caller, and is again as it was. */
polyloom_routine void polyloom_leave(struct polyloom_visit* caller_, struct polyloom_visit* own_) {
  const polyloom_fp fp_ = polyloom_get_fp();
  if (fp_ & ~__atomic_load_n(&caller_->fp_, __ATOMIC_RELAXED))
    __atomic_fetch_or(&caller_->fp_, fp_, __ATOMIC_RELAXED);
  if (fp_ != own_->fp_) polyloom_set_fp(own_->fp_);
  polyloom_keep_error(own_, *polyloom_errno(), 0, 0);
  *polyloom_errno() = own_->errno_;
  if (!own_->error_) return;
  while (__atomic_exchange_n(&caller_->lock_, 1, __ATOMIC_ACQUIRE)) continue;
  polyloom_keep_error(caller_, own_->error_, own_->depth_, own_->place_);
  __atomic_store_n(&caller_->lock_, 0, __ATOMIC_RELEASE);
}
