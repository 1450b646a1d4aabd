/* New loops that check their reads as they go, and may be abandoned. Their stores are then undone,
   and the original loops run. */
#include "memory.c"

/* The old values of an array that lies in bytes_ bytes from low_ on. For each size_ bytes, marks_
   has 0, or 1 more than the place among them at which a kept element starts. */
struct polyloom_journal {
  unsigned long low_, bytes_, size_;
  unsigned short* marks_;
  char* old_;
};

/* Does nothing unless *safe_, and clears it if there is no memory. */
polyloom_routine struct polyloom_journal polyloom_open_journal(
    int* safe_, const struct polyloom_shape* shape_, unsigned long size_) {
  struct polyloom_journal new_ = {0, 0, size_, 0, 0};
  if (!*safe_ || shape_->high_ == 0) return new_;
  const unsigned long bytes_ = shape_->high_ - shape_->low_;
  const unsigned long marked_ = (bytes_ / size_ * sizeof *new_.marks_ + 64) & ~63UL;
  new_.marks_ = (unsigned short*)__builtin_malloc(marked_ + bytes_);
  *safe_ = new_.marks_ != 0;
  if (!*safe_) return new_;
  __builtin_memset(new_.marks_, 0, marked_);
  new_.low_ = shape_->low_, new_.bytes_ = bytes_, new_.old_ = (char*)new_.marks_ + marked_;
  return new_;
}

/* Undoes the stores unless safe_, and frees the journal. */
polyloom_routine void polyloom_close_journal(int safe_, struct polyloom_journal all_) {
  for (unsigned long slot_ = 0; !safe_ && slot_ * all_.size_ < all_.bytes_; slot_++) {
    const unsigned long at_ = slot_ * all_.size_ + all_.marks_[slot_] - 1;
    if (all_.marks_[slot_]) __builtin_memcpy((char*)(all_.low_ + at_), all_.old_ + at_, all_.size_);
  }
  __builtin_free(all_.marks_);
}

/* Comes before each store to x_. Only the first keeps the old value. It stores no characters, after
   which compilers would load every pointer again. */
#define polyloom_keep(journal_, x_) \
  do { \
    const unsigned long polyloom_kept = (unsigned long)&(x_) - (journal_).low_; \
    if ((journal_).marks_[polyloom_kept / sizeof(x_)]) break; \
    (journal_).marks_[polyloom_kept / sizeof(x_)] = \
        (unsigned short)(polyloom_kept % sizeof(x_) + 1); \
    *(__typeof__(x_)*)(void*)((journal_).old_ + polyloom_kept) = (x_); \
  } while (0)

/* Whether the element x_, or one from x_ to y_, lies where the loops store. */
polyloom_routine int polyloom_hits_bytes(
    struct polyloom_journal all_, const void* x_, const void* y_, unsigned long size_) {
  const unsigned long a_ = (unsigned long)x_, b_ = (unsigned long)y_;
  const unsigned long before_ = (a_ < b_ ? b_ - a_ : a_ - b_) + size_ - 1;
  return __builtin_expect((a_ < b_ ? a_ : b_) - all_.low_ + before_ < all_.bytes_ + before_, 0) !=
         0;
}
#define polyloom_hits_range(journal_, x_, y_) \
  polyloom_hits_bytes(journal_, &(x_), &(y_), sizeof(x_))
#define polyloom_hits(journal_, x_) polyloom_hits_range(journal_, x_, x_)

/* How many elements from address_ on, stride_ bytes apart, end before the array of a journal
   starts; at most most_. Others, and those with negative subscripts, need the full test. */
polyloom_routine unsigned long polyloom_fence(
    struct polyloom_journal all_, const void* address_, double stride_, unsigned long most_) {
  const unsigned long at_ = (unsigned long)address_;
  if (stride_ < 1) return 0;
  if (at_ >= all_.low_ + all_.bytes_) return most_;
  const unsigned long clear_ = at_ < all_.low_ ? (all_.low_ - at_) / (unsigned long)stride_ : 0;
  return clear_ < most_ ? clear_ : most_;
}
#define polyloom_may_hit(fence_, subscript_) \
  __builtin_expect((unsigned long)(long)(subscript_) >= (fence_), 0)

/* Leaves the task at hand. The other tasks of its team do not depend on it, and run to their end.
 */
#define polyloom_abandon(safe_, label_) \
  do { \
    __atomic_store_n(&(safe_), 0, __ATOMIC_RELAXED); \
    goto label_; \
  } while (0)
#define polyloom_is_abandoned(safe_) (!__atomic_load_n(&(safe_), __ATOMIC_RELAXED))
