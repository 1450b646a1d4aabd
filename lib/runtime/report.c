/* POLYLOOM_REPORT: how often and how long each region ran, and in which form. */
#include "environment.c"

/* For POLYLOOM_REPORT. All files of a program share this table, whatever their language. */
struct polyloom_tally {
  long long key_, calls_, originals_, nanoseconds_, start_;
  char place_[88], failed_[128];
};
enum { polyloom_slots = 2048 };
extern struct polyloom_tally polyloom_tallies_[polyloom_slots];
__attribute__((__weak__)) struct polyloom_tally polyloom_tallies_[polyloom_slots];
extern int polyloom_atexit(void (*)(void)) polyloom_symbol(atexit);
extern int polyloom_clock(int, long*) polyloom_symbol(clock_gettime);
static void polyloom_print(void) {
  struct polyloom_tally *all_ = polyloom_tallies_, *top_ = 0;
  do {
    if (top_) top_->calls_ = top_->originals_ = top_->nanoseconds_ = 0;
    top_ = 0;
    for (struct polyloom_tally* t_ = all_; t_ < all_ + polyloom_slots; t_++)
      if (t_->calls_ && (!top_ || t_->nanoseconds_ > top_->nanoseconds_)) top_ = t_;
  } while (top_ &&
           polyloom_dprintf(2, "%s: %lld.%06lld s, calls %lld, new %lld, original %lld%s%s\n",
               top_->place_, top_->nanoseconds_ / 1000000000, top_->nanoseconds_ / 1000 % 1000000,
               top_->calls_, top_->calls_ - top_->originals_, top_->originals_,
               top_->originals_ ? "; failed: " : "", top_->originals_ ? top_->failed_ : "") > 0);
}
/* Returns the time, or 0 if no report is wanted. polyloom_wanted is then -1. */
static int polyloom_wanted;
__attribute__((__unused__, __cold__, __noinline__)) static long long polyloom_now(void) {
  long now_[2] = {0, 0};
  if (!__atomic_load_n(&polyloom_wanted, __ATOMIC_RELAXED)) {
    const char* text_ = polyloom_getenv("POLYLOOM_REPORT");
    const int is_on_ = text_ && *text_ && *text_ != '0' && !polyloom_atexit(polyloom_print);
    __atomic_store_n(&polyloom_wanted, is_on_ ? 1 : -1, __ATOMIC_RELAXED);
  }
  if (__atomic_load_n(&polyloom_wanted, __ATOMIC_RELAXED) > 0) polyloom_clock(0, now_);
  return now_[0] * 1000000000LL + now_[1];
}
__attribute__((__unused__, __cold__, __noinline__)) static void polyloom_count(
    const char* place_, long long start_, const char* failed_) {
  const long long time_ = polyloom_now() - start_;
  long long key_ = 1;
  for (const char* c_ = place_; *c_; c_++) key_ = (key_ * 257 + (*c_ & 255)) % 0xfffffffffffLL + 1;
  for (int tries_ = 0; tries_ < polyloom_slots; tries_++) {
    struct polyloom_tally* t_ = &polyloom_tallies_[(key_ + tries_) % polyloom_slots];
    const long long owner_ = __sync_val_compare_and_swap(&t_->key_, 0, key_);
    if (owner_ && owner_ != key_) continue;
    if (!owner_) __builtin_strncpy(t_->place_, place_, sizeof t_->place_ - 1);
    if (failed_ && !__sync_fetch_and_add(&t_->originals_, 1))
      __builtin_strncpy(t_->failed_, failed_, sizeof t_->failed_ - 1);
    __sync_fetch_and_add(&t_->nanoseconds_, time_);
    __sync_fetch_and_add(&t_->calls_, 1);
    return;
  }
}
/* One run of a region, which is counted however its block is left. */
struct polyloom_call {
  const char *place_, *failed_;
  long long start_;
};
polyloom_routine __attribute__((__always_inline__)) void polyloom_ended(
    struct polyloom_call* run_) {
  if (__builtin_expect(run_->start_ != 0, 0))
    polyloom_count(run_->place_, run_->start_, run_->failed_);
}
/* A function, since a directive with default(none) would have to list the variable. */
polyloom_routine __attribute__((__always_inline__)) int polyloom_may_report(void) {
  return __atomic_load_n(&polyloom_wanted, __ATOMIC_RELAXED) >= 0;
}
#define polyloom_reported(place_) \
  struct polyloom_call polyloom_run __attribute__((__cleanup__(polyloom_ended))) = {place_, 0, 0}
/* These note the first test that fails: in the words of text_, or in its own. */
#define polyloom_needs(text_, ...) ((__VA_ARGS__) || (polyloom_run.failed_ = text_, 0))
#define polyloom_test(...) polyloom_needs(#__VA_ARGS__, __VA_ARGS__)
#define polyloom_tested(text_) \
  if (!polyloom_safe && !polyloom_run.failed_) polyloom_run.failed_ = text_
/* Where the compiler sees that the new loops cannot run, nothing but the original is to remain. */
#define polyloom_time() \
  polyloom_tested(polyloom_traps() ? "no exception traps" : "the build is the same"); \
  if ((!__builtin_constant_p(polyloom_safe) || polyloom_safe) && \
      __builtin_expect(polyloom_may_report(), 0)) \
  polyloom_run.start_ = polyloom_now()
