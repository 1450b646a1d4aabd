/* What the new loops of any C region are made of. See emit/runtime.hpp for the rules of these
   files. */

/* Compilers warn of branches that only other sizes take, and of loops that stay scalar. */
#define polyloom_pragma(text_) _Pragma(#text_)
#define polyloom_ignore(warning_) polyloom_pragma(GCC diagnostic ignored warning_)
/* clang-format off */
#ifdef __clang__
polyloom_ignore("-Wpass-failed")
#define polyloom_ignore_more polyloom_ignore("-Wsource-uses-openmp") \
  polyloom_ignore("-Wtautological-compare") polyloom_ignore("-Wconstant-logical-operand")
#else
#define polyloom_ignore_more polyloom_ignore("-Wmaybe-uninitialized") \
  polyloom_ignore("-Wstringop-overflow") polyloom_ignore("-Waggressive-loop-optimizations") \
  polyloom_ignore("-Wrestrict") polyloom_ignore("-Wtype-limits")
#endif
#define polyloom_begin polyloom_pragma(GCC diagnostic push) polyloom_ignore_more \
  polyloom_ignore("-Wunknown-pragmas") polyloom_ignore("-Warray-bounds") \
  polyloom_ignore("-Wuninitialized") polyloom_ignore("-Wunused-but-set-variable") \
  polyloom_ignore("-Wunused-variable") polyloom_ignore("-Wshadow")
#define polyloom_end polyloom_pragma(GCC diagnostic pop)
#define polyloom_size __attribute__((__unused__)) const long
/* clang-format on */

#define polyloom_text(...) #__VA_ARGS__
#define polyloom_expansion(...) polyloom_text(__VA_ARGS__)
#define polyloom_same(a_, b_) (!__builtin_strcmp(polyloom_expansion(a_), polyloom_expansion(b_)))

    static inline long polyloom_min(long a_, long b_) {
  return a_ < b_ ? a_ : b_;
}

static inline long polyloom_max(long a_, long b_) { return a_ > b_ ? a_ : b_; }

#define polyloom_min3(a_, b_, c_) polyloom_min(polyloom_min(a_, b_), c_)

#define polyloom_max3(a_, b_, c_) polyloom_max(polyloom_max(a_, b_), c_)

static inline long polyloom_floor(long a_, long b_) { return a_ / b_ - (a_ % b_ < 0); }

#define polyloom_unrolled(name_, end_, step_) \
  polyloom_pragma(GCC unroll end_) for (long name_ = 0; name_ < end_; name_ += step_)

/* The bits of a number, as an integer of its size. */
#define polyloom_bits(integer_, x_) \
  (__extension__(union { \
    __typeof__(x_) real_; \
    integer_ bits_; \
  }){x_} \
          .bits_)

extern char* polyloom_getenv(const char*) __asm__("getenv");
extern int polyloom_unsetenv(const char*) __asm__("unsetenv");
extern int polyloom_dprintf(int, const char*, ...) __asm__("dprintf");

/* The tile size that POLYLOOM_TILE gives. A wrong one is removed, so that it is reported once. */
static inline long polyloom_tile(long usual_, long most_) {
  const char *text_ = polyloom_getenv("POLYLOOM_TILE"), *at_ = text_;
  long size_ = 0;
  if (!text_) return usual_;
  for (; *at_ >= '0' && *at_ <= '9'; at_++) size_ = size_ > most_ ? size_ : size_ * 10 + *at_ - '0';
  if (size_ > 0 && !*at_) return size_ < most_ ? size_ : most_;
  polyloom_dprintf(
      2, "polyloom: POLYLOOM_TILE is not a positive integer; using the default size\n");
  polyloom_unsetenv("POLYLOOM_TILE");
  return usual_;
}
