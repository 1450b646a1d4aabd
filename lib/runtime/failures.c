/* Error exits in a loop on threads. Each thread has one block of iterations, in their order. */
#include "pipeline.c"
#include "team.c"

/* How many threads have ended their blocks or failed, and the first that has failed. */
struct polyloom_failures {
  int stopped_, first_;
};
struct polyloom_member {
  struct polyloom_failures* all_;
  int thread_, team_;
};
static __thread struct polyloom_member polyloom_membership;

/* Comes before the statements of an error exit. It returns only on the thread whose iteration the
   original would have failed in, and only when no other thread is at work. */
polyloom_routine void polyloom_fail(void) {
  const struct polyloom_member own_ = polyloom_membership;
  int first_ = __INT_MAX__;
  if (!own_.all_) return;
  polyloom_membership.all_ = 0;
  while (own_.thread_ < first_ && !__atomic_compare_exchange_n(&own_.all_->first_, &first_,
                                      own_.thread_, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    continue;
  __atomic_fetch_add(&own_.all_->stopped_, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(&own_.all_->stopped_, __ATOMIC_SEQ_CST) < own_.team_ ||
         __atomic_load_n(&own_.all_->first_, __ATOMIC_SEQ_CST) != own_.thread_)
    polyloom_yield();
}

/* These two enclose a thread's block. A team of one stays a part of the team around it. */
polyloom_routine void polyloom_may_fail(struct polyloom_failures* all_, int thread_, int team_) {
  const struct polyloom_member own_ = {all_, thread_, team_};
  if (!polyloom_membership.all_ && team_ > 1) polyloom_membership = own_;
}
polyloom_routine void polyloom_succeed(struct polyloom_failures* all_) {
  if (polyloom_membership.all_ == all_) polyloom_membership.all_ = 0;
  __atomic_fetch_add(&all_->stopped_, 1, __ATOMIC_SEQ_CST);
}
