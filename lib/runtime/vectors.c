/* Operations on the vectors of GCC and Clang that their operators lack. */
#include "environment.c"

#define polyloom_vector(lane_, lanes_, name_) \
  typedef lane_ name_ \
      __attribute__((__vector_size__(lanes_ * sizeof(lane_)), __aligned__(1), __may_alias__))

/* The number of elements from the last aligned address to x_. */
#define polyloom_lane(x_, lanes_) (long)((unsigned long)&(x_) / sizeof(x_) % lanes_)

/* The vector that starts n_ lanes into a_ and goes on in b_. */
#if defined __clang__ || __GNUC__ >= 12
#define polyloom_from_8(n_) n_, n_ + 1, n_ + 2, n_ + 3, n_ + 4, n_ + 5, n_ + 6, n_ + 7
#define polyloom_from_16(n_) polyloom_from_8(n_), polyloom_from_8(n_ + 8)
#define polyloom_from_32(n_) polyloom_from_16(n_), polyloom_from_16(n_ + 16)
#define polyloom_from_64(n_) polyloom_from_32(n_), polyloom_from_32(n_ + 32)
#define polyloom_from(lanes_, a_, b_, n_) \
  __builtin_shufflevector(a_, b_, polyloom_from_##lanes_(n_))
#else
#define polyloom_from(lanes_, a_, b_, n_) \
  __extension__({ \
    __typeof__(+(a_)) v_[2] = {a_, b_}; \
    __builtin_memmove(v_, (char*)v_ + (n_) * sizeof v_[0][0], sizeof v_[0]); \
    v_[0]; \
  })
#endif

/* The square roots of a vector, where `kind_` is d for double and s for float. */
#define polyloom_root_d __builtin_sqrt
#define polyloom_root_s __builtin_sqrtf
#define polyloom_sqrt(kind_, x_) \
  __extension__({ \
    __typeof__(+(x_)) v_ = (x_); \
    for (unsigned l_ = 0; l_ < sizeof v_ / sizeof v_[0]; l_++) \
      v_[l_] = polyloom_root_##kind_(v_[l_]); \
    v_; \
  })

/* Compilers keep that scalar for the sake of errno, so these look for a negative lane instead. */
#define polyloom_whole_sqrt(kind_, x_, negative_) \
  __extension__({ \
    __typeof__(+(x_)) v_ = (x_), zero_ = {0}; \
    if (__builtin_expect(negative_, 0)) *polyloom_errno() = polyloom_domain_error; \
    __asm__("vsqrtp" #kind_ " %0, %0" : "+x"(v_)); \
    v_; \
  })

#ifdef __AVX__
#define polyloom_sqrt128(kind_, x_) \
  polyloom_whole_sqrt( \
      kind_, x_, __builtin_ia32_movmskp##kind_(__builtin_ia32_cmpp##kind_(v_, zero_, 17)))
#else
#define polyloom_sqrt128 polyloom_sqrt
#endif

#ifdef __AVX__
#define polyloom_sqrt256(kind_, x_) \
  polyloom_whole_sqrt(kind_, x_, \
      __builtin_ia32_movmskp##kind_##256(__builtin_ia32_cmpp##kind_##256(v_, zero_, 17)))
#else
#define polyloom_sqrt256 polyloom_sqrt
#endif

#ifdef __AVX512F__
#define polyloom_sqrt512(kind_, x_) \
  polyloom_whole_sqrt(kind_, x_, __builtin_ia32_cmpp##kind_##512_mask(v_, zero_, 17, -1, 4))
#else
#define polyloom_sqrt512 polyloom_sqrt
#endif
