#include "emit/c/runtime.hpp"

#include <algorithm>
#include <array>

namespace polyloom {
namespace {

/// In a definition, `@` is the prefix. Other names end in `_`, to miss the macros of a command
/// line.
struct Helper {
  std::string_view name;
  std::string_view definition;
};

constexpr std::array helpers = {
    Helper{
        "begin",
        R"(/* Compilers warn of branches that only other sizes take, and of loops that stay scalar. */
#define @pragma(text_) _Pragma(#text_)
#define @ignore(warning_) @pragma(GCC diagnostic ignored warning_)
#ifdef __clang__
@ignore("-Wpass-failed")
#define @ignore_more @ignore("-Wsource-uses-openmp") @ignore("-Wtautological-compare") \
  @ignore("-Wconstant-logical-operand")
#else
#define @ignore_more @ignore("-Wmaybe-uninitialized") \
  @ignore("-Wstringop-overflow") @ignore("-Waggressive-loop-optimizations") \
  @ignore("-Wrestrict") @ignore("-Wtype-limits")
#endif
#define @begin @pragma(GCC diagnostic push) @ignore_more \
  @ignore("-Wunknown-pragmas") @ignore("-Warray-bounds") \
  @ignore("-Wuninitialized") @ignore("-Wunused-but-set-variable") \
  @ignore("-Wunused-variable") @ignore("-Wshadow")
#define @end @pragma(GCC diagnostic pop)
#define @size __attribute__((__unused__)) const long
)"},
    Helper{"same", R"(#define @text(...) #__VA_ARGS__
#define @expansion(...) @text(__VA_ARGS__)
#define @same(a_, b_) \
  (__builtin_strcmp(@expansion(a_), @expansion(b_)) == 0)
)"},
    Helper{"min", "static inline long @min(long a_, long b_) { return a_ < b_ ? a_ : b_; }\n"},
    Helper{"max", "static inline long @max(long a_, long b_) { return a_ > b_ ? a_ : b_; }\n"},
    Helper{"min3", "#define @min3(a_, b_, c_) @min(@min(a_, b_), c_)\n"},
    Helper{"max3", "#define @max3(a_, b_, c_) @max(@max(a_, b_), c_)\n"},
    Helper{"unrolled", R"(#define @unrolled(name_, end_, step_) \
  @pragma(GCC unroll end_) for (long name_ = 0; name_ < end_; name_ += step_)
)"},
    Helper{"floor",
           "static inline long @floor(long a_, long b_) { return a_ / b_ - (a_ % b_ < 0); }\n"},
    Helper{"lane",
           "#define @lane(x_, lanes_) (long)((unsigned long)&(x_) / sizeof(x_) % lanes_)\n"},
    Helper{"note", R"(
/* The memory that the arrays of a loop nest span. Bit k of apart_ stands for array k mod 64. */
struct @span { unsigned long low_, high_, self_, apart_; };
struct @spans { struct @span *all_; unsigned long count_; int bad_; };

/* Adds a box of elements, given as the stride, first and last subscript of each dimension.
   The rows of an array that is written must not run into each other. */
static inline void @note(struct @spans *list_, const volatile void *base_,
    double size_, int array_, unsigned long apart_, int written_, int rank_, const double *box_) {
  double low_ = 0, high_ = size_;
  for (int d_ = 0; d_ < 3 * rank_; d_ += 3)
    if (box_[d_ + 1] > box_[d_ + 2]) return;
  for (int d_ = 0; d_ < 3 * rank_; d_ += 3) {
    const double step_ = __builtin_fabs(box_[d_]);
    double inner_ = size_;
    low_ += box_[d_] * box_[d_ + 1 + (box_[d_] < 0)];
    high_ += box_[d_] * box_[d_ + 2 - (box_[d_] < 0)];
    for (int e_ = 0; e_ < 3 * rank_; e_ += 3)
      if (e_ != d_ && __builtin_fabs(box_[e_]) <= step_)
        inner_ += __builtin_fabs(box_[e_]) * (box_[e_ + 2] - box_[e_ + 1]);
    if (written_ && box_[d_ + 1] < box_[d_ + 2] && inner_ > step_) list_->bad_ = 1;
  }
  if (!(__builtin_fabs(low_) + __builtin_fabs(high_) < 1e15)) list_->bad_ = 1;
  if (!list_->bad_ && list_->count_ % 8 == 0 && (list_->count_ & (list_->count_ - 1)) == 0) {
    void *more_ = __builtin_realloc(list_->all_, (2 * list_->count_ + 8) * sizeof *list_->all_);
    if (more_) list_->all_ = more_; else list_->bad_ = 1;
  }
  if (list_->bad_) return;
  list_->all_[list_->count_++] = (struct @span){(unsigned long)base_ + (long)low_,
      (unsigned long)base_ + (long)high_, 1UL << array_ % 64, apart_};
}

/* Whether the spans that must lie apart do. Frees the list. */
static inline int @apart(struct @spans *list_) {
  struct @span *all_ = list_->all_;
  const unsigned long count_ = list_->count_;
  unsigned long ends_[64] = {0}, seen_ = 0;
  for (unsigned long gap_ = count_; gap_ > 1;) {
    gap_ = gap_ * 4 / 9 | 1;
    for (unsigned long i_ = gap_, j_; i_ < count_; i_++) {
      const struct @span next_ = all_[i_];
      for (j_ = i_; j_ >= gap_ && all_[j_ - gap_].low_ > next_.low_; j_ -= gap_)
        all_[j_] = all_[j_ - gap_];
      all_[j_] = next_;
    }
  }
  for (unsigned long i_ = 0; i_ < count_; i_++) {
    unsigned long *end_ = &ends_[__builtin_ctzl(all_[i_].self_)];
    for (unsigned long rest_ = seen_ & all_[i_].apart_; rest_; rest_ &= rest_ - 1)
      if (ends_[__builtin_ctzl(rest_)] > all_[i_].low_) list_->bad_ = 1;
    if (*end_ < all_[i_].high_) *end_ = all_[i_].high_;
    seen_ |= all_[i_].self_;
  }
  __builtin_free(all_);
  return !list_->bad_;
}
)"},
    Helper{"threads", R"(#ifdef _OPENMP
extern int omp_get_max_threads(void), omp_get_thread_num(void);
#define @threads omp_get_max_threads()
#define @thread omp_get_thread_num()
#else
#define @threads 1
#define @thread 0
#endif
)"},
    Helper{"tile", R"(
extern char *@getenv(const char *) __asm__("getenv");
extern int @unsetenv(const char *) __asm__("unsetenv");
extern int @dprintf(int, const char *, ...) __asm__("dprintf");

/* The tile size that POLYLOOM_TILE gives. A wrong one is removed, so that it is reported once. */
static inline long @tile(long usual_, long most_) {
  const char *text_ = @getenv("POLYLOOM_TILE"), *at_ = text_;
  long size_ = 0;
  if (!text_) return usual_;
  for (; *at_ >= '0' && *at_ <= '9'; at_++) size_ = size_ > most_ ? size_ : size_ * 10 + *at_ - '0';
  if (size_ > 0 && !*at_) return size_ < most_ ? size_ : most_;
  @dprintf(2, "polyloom: POLYLOOM_TILE is not a positive integer; using the default size\n");
  @unsetenv("POLYLOOM_TILE");
  return usual_;
}
)"},
    Helper{"pipe", R"(
/* A pipeline. Slot s mod 256 holds the last step that the stage before stage s has done. */
struct @pipe { long done_[256][8] __attribute__((__aligned__(64))); };
extern int @yield(void) __asm__("sched_yield");
#define @stages (@threads < 255 ? @threads : 255)

static inline void @open(struct @pipe *pipe_) {
  for (int s_ = 0; s_ < 256; s_++) pipe_->done_[s_][0] = s_ ? -__LONG_MAX__ : __LONG_MAX__;
}

static inline void @wait(struct @pipe *pipe_, long stage_, long step_) {
  for (long tries_ = 0; __atomic_load_n(pipe_->done_[stage_ % 256], __ATOMIC_ACQUIRE) < step_;)
    if (++tries_ > 30000) @yield();
}

static inline void @post(struct @pipe *pipe_, long stage_, long step_) {
  __atomic_store_n(pipe_->done_[(stage_ + 1) % 256], step_, __ATOMIC_RELEASE);
}

/* Stages end in order, and leave their slots as they found them. */
static inline void @finish(struct @pipe *pipe_, long stage_) {
  @wait(pipe_, stage_, __LONG_MAX__);
  @post(pipe_, stage_ + 255, -__LONG_MAX__);
  @post(pipe_, stage_, __LONG_MAX__);
}
)"},
    Helper{"allocate", R"(
/* Scratch memory in aligned slices: one, or one for each thread. */
struct @scratch { void *memory_; unsigned long slice_; };

/* Does nothing unless *safe_, and clears it if there is no memory. */
static inline struct @scratch @allocate(int *safe_, double size_, int slices_) {
  struct @scratch new_ = {0, 0};
  if (*safe_ && size_ * slices_ < 1e12) {
    new_.slice_ = (unsigned long)size_ / 64 * 64 + 128;
    new_.memory_ = __builtin_malloc(new_.slice_ * slices_);
  }
  *safe_ = new_.memory_ != 0;
  return new_;
}

static inline void *@slice(struct @scratch all_, int slice_, long offset_) {
  return (char *)all_.memory_ + -(unsigned long)all_.memory_ % 64 + slice_ * all_.slice_ + offset_;
}
)"},
};

} // namespace

Runtime::Runtime(const std::string& source) {
  for (int n = 2; source.find(prefix_) != std::string::npos; ++n)
    prefix_ = "polyloom" + std::to_string(n) + "_";
}

std::string Runtime::use(const std::string& helper) {
  used_.insert(helper);
  return prefix_ + helper;
}

std::string Runtime::vectorType(const std::string& element, int lanes) {
  std::string name = prefix_ + element + "_x" + std::to_string(lanes);
  std::ranges::replace(name, ' ', '_');
  vectorTypes_.insert("typedef " + element + " " + name +
                      "_t\n    __attribute__((__vector_size__(" + std::to_string(lanes) +
                      " * sizeof(" + element + ")), __aligned__(1), __may_alias__));\n#define " +
                      name + "(first_) (*(" + name + "_t *)&(first_))\n");
  return name;
}

// A compiler keeps sqrt scalar unless it is told that nobody reads errno.
void Runtime::useVectorRoot(const std::string& element, int lanes) {
  const std::string name = vectorType(element, lanes);
  const bool isFloat = element == "float";
  const int bytes = lanes * (isFloat ? 4 : 8);
  const std::string head =
      "#define " + name + "_sqrt(x_) __extension__({ " + name + "_t v_ = (x_); \\\n  ";
  const std::string feature = bytes == 64 ? "defined __AVX512F__" : "defined __AVX__";
  vectorMacros_.insert(
      "#if " + (bytes == 16 || bytes == 32 || bytes == 64 ? feature : "0") + "\n" + head +
      "__asm__(\"vsqrtp" + (isFloat ? "s" : "d") + " %0, %0\" : \"+x\"(v_)); v_; })\n#else\n" +
      head + "for (int l_ = 0; l_ < " + std::to_string(lanes) + "; l_++) v_[l_] = __builtin_sqrt" +
      (isFloat ? "f" : "") + "(v_[l_]); v_; })\n#endif\n");
}

void Runtime::useVectorShift(const std::string& element, int lanes) {
  const std::string name = vectorType(element, lanes);
  const std::string head = "#define " + name + "_from(a_, b_, n_) ";
  std::string places;
  for (int l = 0; l < lanes; ++l)
    places += (l % 8 == 0 ? ", \\\n  n_ + " : ", n_ + ") + std::to_string(l);
  vectorMacros_.insert("#if defined __clang__ || __GNUC__ >= 12\n" + head +
                       "__builtin_shufflevector(a_, b_" + places + ")\n#else\n" + head +
                       "__extension__({ \\\n  " + name + "_t v_[2] = {a_, b_}; " + name + "(((" +
                       element + " *)v_)[n_]); })\n#endif\n");
}

std::string Runtime::definitions() const {
  std::string text = "/* Helpers for the loops that polyloom wrote. */\n";
  for (const Helper& helper : helpers) {
    if (!used_.contains(std::string(helper.name))) continue;
    for (const char c : helper.definition) text += c == '@' ? prefix_ : std::string(1, c);
  }
  for (const std::string& type : vectorTypes_) text += type;
  for (const std::string& macro : vectorMacros_) text += macro;
  return text;
}

} // namespace polyloom
