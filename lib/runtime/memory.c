/* The test that arrays lie apart, and scratch memory. */
#include "basics.c"

/* The memory that the arrays of a loop nest span. Bit k of apart_ stands for array k mod 64. */
struct polyloom_span {
  unsigned long low_, high_, self_, apart_;
};
struct polyloom_spans {
  struct polyloom_span* all_;
  unsigned long count_;
  int bad_;
};

/* Adds a box of elements, given as the stride, first and last subscript of each dimension.
   The rows of an array that is written must not run into each other. */
polyloom_routine void polyloom_note(struct polyloom_spans* list_, const volatile void* base_,
    double size_, int array_, unsigned long apart_, int written_, int rank_, const double* box_) {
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
  if (!(__builtin_fabs(low_) + __builtin_fabs(high_) < 0x1p50)) list_->bad_ = 1;
  if (!list_->bad_ && list_->count_ % 8 == 0 && (list_->count_ & (list_->count_ - 1)) == 0) {
    void* more_ = __builtin_realloc(list_->all_, (2 * list_->count_ + 8) * sizeof *list_->all_);
    list_->bad_ = !more_;
    if (more_) list_->all_ = (struct polyloom_span*)more_;
  }
  if (list_->bad_) return;
  const struct polyloom_span span_ = {(unsigned long)base_ + (long)low_,
      (unsigned long)base_ + (long)high_, 1UL << array_ % 64, apart_};
  list_->all_[list_->count_++] = span_;
}

extern void polyloom_qsort(void*, __SIZE_TYPE__, __SIZE_TYPE__, int (*)(const void*, const void*))
    polyloom_symbol(qsort);
/* For qsort: the order of two records that each start with an unsigned long. */
polyloom_routine int polyloom_by_first(const void* a_, const void* b_) {
  const unsigned long x_ = *(const unsigned long*)a_, y_ = *(const unsigned long*)b_;
  return (x_ > y_) - (x_ < y_);
}

/* Whether the spans that must lie apart do. Frees the list. */
polyloom_routine int polyloom_apart(struct polyloom_spans* list_) {
  struct polyloom_span* all_ = list_->all_;
  unsigned long ends_[64] = {0}, seen_ = 0;
  if (all_) polyloom_qsort(all_, list_->count_, sizeof *all_, polyloom_by_first);
  for (unsigned long i_ = 0; i_ < list_->count_; i_++) {
    unsigned long* end_ = &ends_[__builtin_ctzl(all_[i_].self_)];
    for (unsigned long rest_ = seen_ & all_[i_].apart_; rest_; rest_ &= rest_ - 1)
      if (ends_[__builtin_ctzl(rest_)] > all_[i_].low_) list_->bad_ = 1;
    if (*end_ < all_[i_].high_) *end_ = all_[i_].high_;
    seen_ |= all_[i_].self_;
  }
  __builtin_free(all_);
  return !list_->bad_;
}

/* Scratch memory in aligned slices: one, or one for each thread. */
struct polyloom_scratch {
  void* memory_;
  unsigned long slice_;
};

/* Does nothing unless *safe_, and clears it if there is no memory. */
polyloom_routine struct polyloom_scratch polyloom_allocate(int* safe_, double size_, int slices_) {
  struct polyloom_scratch new_ = {0, 0};
  if (*safe_ && size_ * slices_ < 0x1p40) {
    new_.slice_ = (unsigned long)size_ / 64 * 64 + 128;
    new_.memory_ = __builtin_malloc(new_.slice_ * slices_);
  }
  *safe_ = new_.memory_ != 0;
  return new_;
}

polyloom_routine void* polyloom_slice(struct polyloom_scratch all_, int slice_, long offset_) {
  return (char*)all_.memory_ + -(unsigned long)all_.memory_ % 64 + slice_ * all_.slice_ + offset_;
}
