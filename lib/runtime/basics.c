/* What the new loops of any C region are made of. See emit/runtime.hpp for the rules of these
   files. They must be valid as C and as C++. */
#ifndef POLYLOOM_BASICS
#define POLYLOOM_BASICS

/* Compilers warn of branches that only other sizes take, and of loops that stay scalar. */
#define polyloom_pragma(text_) _Pragma(#text_)
#define polyloom_ignore(warning_) polyloom_pragma(GCC diagnostic ignored warning_)
/* clang-format off */
#ifdef __clang__
polyloom_ignore("-Wpass-failed")
#define polyloom_ignore_more polyloom_ignore("-Wsource-uses-openmp") \
  polyloom_ignore("-Wconstant-logical-operand")
#else
#define polyloom_ignore_more polyloom_ignore("-Wmaybe-uninitialized") \
  polyloom_ignore("-Wstringop-overflow") polyloom_ignore("-Waggressive-loop-optimizations") \
  polyloom_ignore("-Wrestrict") polyloom_ignore("-Wtype-limits")
#endif
#define polyloom_begin polyloom_pragma(GCC diagnostic push) polyloom_ignore_more \
  polyloom_ignore("-Wunknown-pragmas") polyloom_ignore("-Warray-bounds") \
  polyloom_ignore("-Wuninitialized") polyloom_ignore("-Wunused-but-set-variable") \
  polyloom_ignore("-Wunused-variable") polyloom_ignore("-Wshadow") polyloom_ignore("-Wvla") \
  polyloom_ignore("-Wmissing-braces") polyloom_ignore("-Wsign-compare") \
  polyloom_ignore("-Wtautological-compare")
#define polyloom_end polyloom_pragma(GCC diagnostic pop)
#define polyloom_size __attribute__((__unused__)) const long
#if defined __cplusplus && !defined _Bool
#define _Bool bool
#endif
/* clang-format on */

#define polyloom_text(...) #__VA_ARGS__
#define polyloom_expansion(...) polyloom_text(__VA_ARGS__)
#define polyloom_routine static inline __attribute__((__unused__))
/* Functions of libraries get names of our own, which the program's macros cannot capture. */
#define polyloom_symbol(name_) __asm__(polyloom_expansion(__USER_LABEL_PREFIX__) #name_)

/* An array of these values, which lasts as long as the call that it is passed to. */
#ifdef __cplusplus
    template <class item_, unsigned long length_>
    struct polyloom_items {
  item_ all_[length_];
};
template <class item_, class... given_>
inline polyloom_items<item_, sizeof...(given_)> polyloom_items_of(given_... values_) {
  return {{(item_)values_...}};
}
#define polyloom_list(item_, ...) polyloom_items_of<item_>(__VA_ARGS__).all_
#else
#define polyloom_list(item_, ...) ((item_[]){__VA_ARGS__})
#endif

/* Stands before a pointer to void that is stored in pointer_. */
#ifdef __cplusplus
#define polyloom_for(pointer_) (decltype(+(pointer_)))
#else
#define polyloom_for(pointer_)
#endif

/* GCC and Clang have this in C++11 too. */
#define polyloom_in_instance \
  polyloom_ignore("-Wpragmas") polyloom_ignore("-Wc++17-extensions") if constexpr

#define polyloom_pointer(name_, first_) __typeof__(&(first_)[0]) const name_ = first_

#define polyloom_same(a_, b_) (!__builtin_strcmp(polyloom_expansion(a_), polyloom_expansion(b_)))

static inline long polyloom_min(long a_, long b_) { return a_ < b_ ? a_ : b_; }

static inline long polyloom_max(long a_, long b_) { return a_ > b_ ? a_ : b_; }

#define polyloom_min3(a_, ...) polyloom_min(a_, polyloom_min(__VA_ARGS__))

#define polyloom_min4(a_, ...) polyloom_min(a_, polyloom_min3(__VA_ARGS__))

#define polyloom_min5(a_, ...) polyloom_min(a_, polyloom_min4(__VA_ARGS__))

#define polyloom_min6(a_, ...) polyloom_min(a_, polyloom_min5(__VA_ARGS__))

#define polyloom_max3(a_, ...) polyloom_max(a_, polyloom_max(__VA_ARGS__))

#define polyloom_max4(a_, ...) polyloom_max(a_, polyloom_max3(__VA_ARGS__))

#define polyloom_max5(a_, ...) polyloom_max(a_, polyloom_max4(__VA_ARGS__))

#define polyloom_max6(a_, ...) polyloom_max(a_, polyloom_max5(__VA_ARGS__))

static inline long polyloom_floor(long a_, long b_) { return a_ / b_ - (a_ % b_ < 0); }

#define polyloom_unrolled(name_, end_, step_) \
  polyloom_pragma(GCC unroll end_) for (long name_ = 0; name_ < end_; name_ += step_)

#define polyloom_aligned __attribute__((__aligned__(64)))

/* Whether two numbers differ in any bit. Compilers vectorise the forms for one size. */
#define polyloom_differs(a_, b_) __builtin_memcmp(&(a_), &(b_), sizeof(a_))

#define polyloom_bits(integer_, x_) \
  __extension__({ \
    union { \
      __typeof__(+(x_)) real_; \
      integer_ bits_; \
    } both_ = {x_}; \
    both_.bits_; \
  })
#define polyloom_differs16 polyloom_differs
#define polyloom_differs32(a_, b_) (polyloom_bits(int, a_) != polyloom_bits(int, b_))
#define polyloom_differs64(a_, b_) (polyloom_bits(long long, a_) != polyloom_bits(long long, b_))

#define polyloom_is_nan32(x_) ((polyloom_bits(int, x_) & 0x7fffffff) > 0x7f800000)
#define polyloom_is_nan64(x_) ((polyloom_bits(long long, x_) & __LONG_LONG_MAX__) > 0x7ffLL << 52)

#define polyloom_is_nan_or_minus_zero32(x_) \
  (polyloom_is_nan32(x_) | (polyloom_bits(int, x_) < -0x7fffffff))
#define polyloom_is_nan_or_minus_zero64(x_) \
  (polyloom_is_nan64(x_) | (polyloom_bits(long long, x_) < -__LONG_LONG_MAX__))

/* The values that change no maximum, no minimum, and no fmax or fmin. */
#if __FINITE_MATH_ONLY__
#define polyloom_highest(type_, name_) __##name_##_MAX__
#else
#define polyloom_highest(type_, name_) ((type_)__builtin_inf())
#endif
#define polyloom_lowest(type_, name_) (-polyloom_highest(type_, name_))
#define polyloom_nan(type_, name_) ((type_)__builtin_nan(""))

extern char* polyloom_getenv(const char*) polyloom_symbol(getenv);
extern int polyloom_unsetenv(const char*) polyloom_symbol(unsetenv);
extern int polyloom_dprintf(int, const char*, ...) polyloom_symbol(dprintf);

/* The tile size that POLYLOOM_TILE gives. A wrong one is removed, so that it is reported once. */
polyloom_routine long polyloom_tile(long usual_, long most_) {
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

#endif
