/* Starts and stops the ranks. The first runs the program, and the others wait for its orders.
   mpi_ranks.f90 does the same with the same shared variable, so the two languages can be linked. */
#include "mpi_messengers.h"
#include "team.c"

typedef void polyloom_mpi_routine(const long*);
/* What the other ranks do. A single rank and a forked child have none. */
enum { polyloom_mpi_absent, polyloom_mpi_waiting, polyloom_mpi_working };
/* All files share this. The thread that gives an order holds the mutex turn_. */
struct polyloom_mpi_state {
  int others_, is_child_;
  long turn_[8];
};
struct polyloom_mpi_state polyloom_mpi_shared __asm__("polyloom_mpi_shared")
#ifdef __cplusplus
    __attribute__((__weak__, __visibility__("hidden")));
#else
    __attribute__((__common__, __visibility__("hidden")));
#endif
extern int polyloom_mpi_lock(void*) polyloom_symbol(pthread_mutex_lock);
extern int polyloom_mpi_try_lock(void*) polyloom_symbol(pthread_mutex_trylock);
extern int polyloom_mpi_unlock(void*) polyloom_symbol(pthread_mutex_unlock);
polyloom_routine void polyloom_mpi_set_others(int state_) {
  __atomic_store_n(&polyloom_mpi_shared.others_, state_, __ATOMIC_RELAXED);
}
/* Each rank loads the program at another address, so a routine is known by its distance from the
   shared variable. */
#define polyloom_mpi_offset(routine_) ((long)(routine_) - (long)&polyloom_mpi_shared)
#define polyloom_mpi_routine_at(offset_) \
  ((polyloom_mpi_routine*)((long)&polyloom_mpi_shared + (offset_)))

/* Passes an order from the first rank to the others, which sleep if it is long in coming. An order
   is the offset of a routine, or 0 to stop, and three numbers for that routine. */
extern int polyloom_mpi_sleep(const long*, void*) polyloom_symbol(thrd_sleep);
polyloom_routine void polyloom_mpi_pass_order(long* order_, int may_sleep_) {
  const long seconds_and_nanoseconds_[2] = {0, 100000};
  MPI_Request request_;
  MPI_Ibcast(order_, 4, MPI_INT64_T, 0, MPI_COMM_WORLD, &request_);
  for (int done_ = 0, tries_ = 0; !done_; tries_ += tries_ < 1000) {
    if (may_sleep_ && tries_ == 1000) polyloom_mpi_sleep(seconds_and_nanoseconds_, 0);
    MPI_Test(&request_, &done_, MPI_STATUS_IGNORE);
  }
}

/* Runs when the program ends. Within a region, as from a signal handler, it cannot reach the other
   ranks. mpirun then ends them, and passes on any status but 0, for which MPI has to abort. */
extern int polyloom_mpi_flush(void*) polyloom_symbol(fflush);
polyloom_routine void polyloom_mpi_stop(void* unused_, int status_) {
  long order_[4] = {0, 0, 0, 0};
  (void)unused_;
  if (polyloom_mpi_shared.is_child_) return;
  if (polyloom_mpi_try_lock(polyloom_mpi_shared.turn_)) {
    if (status_ != 0) return;
    polyloom_mpi_flush(0);
    MPI_Abort(MPI_COMM_WORLD, 0);
  }
  polyloom_mpi_set_others(polyloom_mpi_absent);
  polyloom_mpi_pass_order(order_, 0);
  MPI_Finalize();
}
polyloom_routine void polyloom_mpi_forked(void) {
  polyloom_mpi_shared.others_ = polyloom_mpi_absent;
  polyloom_mpi_shared.is_child_ = 1;
}

/* MPI starts with all signals blocked, so its threads take none. They stay blocked on the other
   ranks, to which mpirun passes on those that are meant for the program. The first rank gets back
   the mask, handlers, floating-point flags and errno that it had. */
extern void polyloom_mpi_quit(int) polyloom_symbol(_Exit);
extern int polyloom_mpi_action(int, const void*, void*) polyloom_symbol(sigaction);
extern int polyloom_mpi_mask(int, const void*, void*) polyloom_symbol(pthread_sigmask);
extern int polyloom_mpi_setenv(const char*, const char*, int) polyloom_symbol(setenv);
extern int polyloom_mpi_at_fork(void (*)(void), void (*)(void), void (*)(void))
    polyloom_symbol(pthread_atfork);
extern int polyloom_mpi_at_exit(void (*)(void*, int), void*, void*) polyloom_symbol(__cxa_atexit);
extern void* polyloom_mpi_module polyloom_symbol(__dso_handle)
    __attribute__((__visibility__("hidden")));
__attribute__((__constructor__(101))) static void polyloom_mpi_start(void) {
  const long all_[16] = {-1, -1};
  long mask_[16], actions_[32][32], order_[4];
  int is_started_, level_, rank_, ranks_;
  static struct polyloom_visit before_;
  MPI_Initialized(&is_started_);
  /* A program that the first rank runs inherits the variables of mpirun, but is no rank. */
  if (is_started_ || polyloom_getenv("POLYLOOM_MPI_PARENT")) return;
  const int has_entered_ = polyloom_enter(&before_);
  polyloom_mpi_mask(0 /* SIG_BLOCK */, all_, mask_);
  for (int s_ = 1; s_ < 32; s_++) polyloom_mpi_action(s_, 0, actions_[s_]);
  polyloom_mpi_setenv("POLYLOOM_MPI_PARENT", "1", 1);
  MPI_Init_thread(0, 0, MPI_THREAD_SERIALIZED, &level_);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  while (rank_ > 0) {
    polyloom_mpi_pass_order(order_, 1);
    if (order_[0] == 0) {
      MPI_Finalize();
      polyloom_mpi_quit(0);
    }
    polyloom_mpi_routine_at(order_[0])(order_);
  }
  polyloom_mpi_set_others(ranks_ > 1 ? polyloom_mpi_waiting : polyloom_mpi_absent);
  polyloom_mpi_at_fork(0, 0, polyloom_mpi_forked);
  polyloom_mpi_at_exit(polyloom_mpi_stop, 0, (void*)&polyloom_mpi_module);
  for (int s_ = 1; s_ < 32; s_++) polyloom_mpi_action(s_, actions_[s_], 0);
  polyloom_mpi_mask(2 /* SIG_SETMASK */, mask_, 0);
  if (has_entered_) polyloom_set_fp(before_.fp_);
  *polyloom_errno() = 0;
}

/* Whether a region may run on all ranks: a thread that finds the others at work runs it alone. */
polyloom_routine int polyloom_mpi_ready(void) {
  return __atomic_load_n(&polyloom_mpi_shared.others_, __ATOMIC_RELAXED) == polyloom_mpi_waiting;
}
