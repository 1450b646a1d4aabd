/* What arithmetic obeys and leaves behind besides its results: the floating-point modes, the
   exception flags, and errno. */
#include "basics.c"

/* A thread's floating-point modes and exception flags, and whether an exception would trap. */
typedef unsigned long long polyloom_fp;
#if defined __x86_64__
polyloom_routine polyloom_fp polyloom_get_fp(void) {
  unsigned sse_;
  unsigned short modes_, flags_;
  __asm__ __volatile__(
      "stmxcsr %0; fnstcw %1; fnstsw %2" : "=m"(sse_), "=m"(modes_), "=m"(flags_) : : "memory");
  return sse_ | (modes_ | (flags_ & 0x3fULL) << 16) << 32;
}
polyloom_routine void polyloom_set_fp(polyloom_fp fp_) {
  unsigned x87_[7] = {(unsigned)fp_};
  __asm__ __volatile__("ldmxcsr %0" : : "m"(x87_[0]) : "memory");
  if (polyloom_get_fp() == fp_) return;
  __asm__ __volatile__("fnstenv %0" : "=m"(x87_));
  x87_[0] = fp_ >> 32 & 0xffff;
  x87_[1] = (x87_[1] & ~0xffU) | (unsigned)(fp_ >> 48);
  __asm__ __volatile__("fldenv %0" : : "m"(x87_) : "memory");
}
#define polyloom_traps() (~polyloom_get_fp() & 0x3f00001f80)
#elif defined __aarch64__
polyloom_routine polyloom_fp polyloom_get_fp(void) {
  polyloom_fp modes_, flags_;
  __asm__ __volatile__("mrs %0, fpcr; mrs %1, fpsr" : "=r"(modes_), "=r"(flags_) : : "memory");
  return modes_ | flags_ << 32;
}
polyloom_routine void polyloom_set_fp(polyloom_fp fp_) {
  __asm__ __volatile__(
      "msr fpcr, %0; msr fpsr, %1" : : "r"(fp_ & 0xffffffff), "r"(fp_ >> 32) : "memory");
}
#define polyloom_traps() (polyloom_get_fp() & 0x9f00)
#else /* If the program is linked without these functions, the original loops run. */
extern int polyloom_getenvironment(void*) polyloom_symbol(fegetenv) __attribute__((__weak__));
extern int polyloom_setenvironment(void*) polyloom_symbol(fesetenv) __attribute__((__weak__));
extern int polyloom_gettraps(void) polyloom_symbol(fegetexcept) __attribute__((__weak__));
polyloom_routine polyloom_fp polyloom_get_fp(void) {
  polyloom_fp all_[8] = {0};
  polyloom_getenvironment(all_);
  return all_[0];
}
#define polyloom_set_fp(fp_) \
  polyloom_setenvironment(polyloom_list(polyloom_fp, fp_, 0, 0, 0, 0, 0, 0, 0))
#define polyloom_traps() \
  (!polyloom_getenvironment || !polyloom_setenvironment || !polyloom_gettraps || \
      polyloom_gettraps() > 0)
#endif

#ifdef __linux__
extern int* polyloom_errno(void) polyloom_symbol(__errno_location) __attribute__((__const__));
#else /* macOS and FreeBSD */
extern int* polyloom_errno(void) polyloom_symbol(__error) __attribute__((__const__));
#endif
enum { polyloom_domain_error = 33, polyloom_range_error = 34 };

/* What a thread had when it came to the new loops, and the last error of a mathematical function
   since. place_ says where that call stands in the original order. */
struct polyloom_visit {
  polyloom_fp fp_;
  int errno_, error_, depth_, lock_;
  long place_[33];
};

polyloom_routine void polyloom_arrive(struct polyloom_visit* visit_) {
  visit_->fp_ = polyloom_get_fp();
  visit_->errno_ = *polyloom_errno();
  *polyloom_errno() = visit_->error_ = visit_->depth_ = visit_->lock_ = 0;
}

/* Keeps an error, unless one from a later place is known. */
polyloom_routine void polyloom_keep_error(
    struct polyloom_visit* visit_, int error_, int depth_, const long* place_) {
  int d_ = 0;
  if (error_ != polyloom_domain_error && error_ != polyloom_range_error) return;
  while (d_ < depth_ && d_ < visit_->depth_ && place_[d_] == visit_->place_[d_]) d_++;
  if (d_ < visit_->depth_ && (d_ == depth_ || place_[d_] < visit_->place_[d_])) return;
  for (; d_ < depth_; d_++) visit_->place_[d_] = place_[d_];
  visit_->depth_ = depth_;
  visit_->error_ = error_;
}

/* Follows a statement that may set errno, if the order of the errors matters. */
#ifdef __NO_MATH_ERRNO__
#define polyloom_order_error(visit_, ...) (void)0
#else
#define polyloom_order_error(visit_, ...) \
  (void)(!*polyloom_errno() ? 0 \
                            : (polyloom_keep_error(visit_, *polyloom_errno(), \
                                   sizeof(polyloom_list(long, __VA_ARGS__)) / sizeof(long), \
                                   polyloom_list(long, __VA_ARGS__)), \
                                  *polyloom_errno() = 0))
#endif

/* Starts a region. Returns whether the new loops may run: they must not move a trap. */
polyloom_routine int polyloom_enter(struct polyloom_visit* caller_) {
  if (polyloom_traps()) return 0;
  polyloom_arrive(caller_);
  return 1;
}

/* Ends a region that was entered: the caller gets the flags and the error of all threads. */
polyloom_routine void polyloom_exit(struct polyloom_visit* caller_) {
  const polyloom_fp own_ = polyloom_get_fp();
  if (caller_->fp_ & ~own_) polyloom_set_fp(own_ | caller_->fp_);
  polyloom_keep_error(caller_, *polyloom_errno(), 0, 0);
  *polyloom_errno() = caller_->error_ ? caller_->error_ : caller_->errno_;
}

/* These two enclose arithmetic on padding. If it raised a new flag or set errno, the second undoes
   that and returns true, and the real elements must be computed again by themselves. */
polyloom_routine long long polyloom_watch(void) {
  const polyloom_fp is_error_ = *polyloom_errno() == polyloom_domain_error;
  return (long long)(polyloom_get_fp() | is_error_ << 63);
}
polyloom_routine int polyloom_undo(long long watched_) {
  if (polyloom_watch() == watched_) return 0;
  if (watched_ >= 0 && *polyloom_errno() == polyloom_domain_error) *polyloom_errno() = 0;
  polyloom_set_fp((polyloom_fp)watched_ << 1 >> 1);
  return 1;
}
