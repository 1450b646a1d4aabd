/* Stages on threads, each of which keeps behind the one before it. */
#include "basics.c"

/* Slot s mod 256 holds the last step that the stage before stage s has done. */
struct polyloom_pipe {
  long done_[256][8] __attribute__((__aligned__(64)));
};

polyloom_routine void polyloom_open(struct polyloom_pipe* pipe_) {
  for (int s_ = 0; s_ < 256; s_++) pipe_->done_[s_][0] = s_ ? -__LONG_MAX__ : __LONG_MAX__;
}

extern int polyloom_yield(void) polyloom_symbol(sched_yield);
polyloom_routine void polyloom_wait(struct polyloom_pipe* pipe_, long stage_, long step_) {
  for (long tries_ = 0; __atomic_load_n(pipe_->done_[stage_ % 256], __ATOMIC_ACQUIRE) < step_;)
    if (++tries_ > 30000) polyloom_yield();
}

polyloom_routine void polyloom_post(struct polyloom_pipe* pipe_, long stage_, long step_) {
  __atomic_store_n(pipe_->done_[(stage_ + 1) % 256], step_, __ATOMIC_RELEASE);
}

/* Stages end in order, and leave their slots as they found them, so 255 may run at once. */
polyloom_routine void polyloom_finish(struct polyloom_pipe* pipe_, long stage_) {
  polyloom_wait(pipe_, stage_, __LONG_MAX__);
  polyloom_post(pipe_, stage_ + 255, -__LONG_MAX__);
  polyloom_post(pipe_, stage_, __LONG_MAX__);
}
